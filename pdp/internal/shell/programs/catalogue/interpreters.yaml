# Shells and interpreters.

source .: {style: leading plus, options: -c -o= -O= -l|--login -i -s -e -x, uses: [reads: operands]}
bash rbash: {like: source, dialect: bash}
sh dash ash hush posh yash: {like: source, dialect: posix}
zsh ksh ksh93 mksh oksh pdksh: {like: source, dialect: korn}
fish csh tcsh: {like: source, dialect: other}
python pythonw pypy py ipython micropython:
  effects:
    starts: "* !-m, -m=*"
  style: exact
  options: -c= -m= -W= -X= -Q= --check-hash-based-pycs= -i -V|--version -h|--help
  interprets: {language: python, code: -c, last: -c -m, interactive: -i, exits: -V -h}
  uses: [reads: operands]
tsx ts-node:
  effects:
    starts: "*"
  style: exact
  options: -e|--eval= -p|--print -i|--interactive -v|--version -h|--help -c|--check --test --run= -r|--require= --import=
    --preload= --loader= --experimental-loader= --input-type= -C|--conditions= --env-file= --env-file-if-exists= --title=
    --inspect-port= --disable-warning= --unhandled-rejections= --redirect-warnings= --icu-data-dir= --openssl-config=
    --dns-result-order= --watch-path= --cwd= --max-http-header-size= --diagnostic-dir= --report-dir= --project= --tsconfig=
    --config= --ext=
  interprets: {language: node, code: -e -p, operand: -p, prints: -p, last: --run, interactive: -i, exits: -v -h -c --test}
node nodejs: {like: tsx, uses: [reads: operands]}
deno:
  like: tsx
  interprets: {verbs: run repl eval}
  subcommands: {}
  effects:
    publish: publish
    starts: run|task *
perl:
  passes: output
  quiet: -i
  effects:
    setup: -M=local::lib* !-e $
  style: exact
  options: -e|-E= -I= -M=? -m=? -i=? -F=? -x=? -C=? -D=? -V=? -p -n -a -l -w -v|--version -h|--help
  risky: -i
  interprets: {language: perl, code: -e, exits: -v -V -h}
  uses: [reads: operands, {writes: files, when: -i}]
ruby jruby truffleruby:
  passes: output
  quiet: -i
  effects:
    starts: "*"
  style: exact
  options: -e= -r= -I= -C= -X= -E|--encoding= --external-encoding= --internal-encoding= --enable= --disable= -F=? -i=? -x=? -K=?
    -W=? -p -n -a -l -w -c -h|--help --version
  risky: -i
  interprets: {language: ruby, code: -e, exits: -h --version -c}
  uses: [reads: operands -r, {writes: files, when: -i}]
php:
  effects:
    starts: "*"
  style: exact
  options: -r|--run= -R= -B= -E= -f|--file= -F= -c= -d= -z= -t= -v|--version -h|--help -l -i -m -s -w -S
  interprets: {language: php, code: -r -R -B -E, file: -f -F, exits: -v -h -l -i -m -s -w -S}
  subcommands: {}
lua luajit: {style: exact, options: -e= -l= -i -v, interprets: {language: lua, code: -e, interactive: -i, exits: -v}}
