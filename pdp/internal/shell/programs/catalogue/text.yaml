# Programs that show, search and transform text.

shared/search:
  passes: output
  quiet: -q -l -c
  masks: '-\w*o\w* \^\[[^ ]*\][*+]=?( |$)|^(-[EFhn]+ )*\^?(\w+_)?(PORT|HOST|ENV|DEBUG|LOG_LEVEL)= [^-]\S*$'
  options: -e|--regexp= -f|--file= -A|--after-context= -B|--before-context= -C|--context= -m|--max-count= -i|--ignore-case
    -v|--invert-match -n|--line-number -l|--files-with-matches -c|--count -w|--word-regexp -x|--line-regexp -o|--only-matching
    -q|--quiet -F|--fixed-strings -H|--with-filename -a|--text
cat tac nl more od hexdump strings rev fold fmt expand unexpand paste join comm cmp column pr zcat bzcat xzcat zless zmore base32 basenc:
  passes: output
  uses: [reads: operands]
head tail: {passes: output, options: "-n|--lines|-#= -c|--bytes= -f --follow=? -F -q|--quiet|--silent", uses: [reads: operands]}
less:
  passes: output
  options: -o|--log-file= -O|--LOG-FILE= -p|--pattern= -k|--lesskey-file=
  risky: -o -O -k
  uses: [reads: operands, writes: -o -O]
bat batcat: {passes: output, options: --pager= -l|--language= -r|--line-range=, risky: --pager, uses: [reads: operands]}
base64: {passes: output, options: -d|--decode -w|--wrap= -o|--output=, risky: -o, uses: [reads: operands, writes: -o]}
xxd: {passes: output, style: single-dash, options: -l= -s= -c= -g= -r, uses: [reads: first, writes: second]}
iconv: {passes: output, options: -f|--from-code= -t|--to-code= -o|--output=, risky: -o, uses: [reads: operands, writes: -o]}
cut: {passes: output, masks: '-d ?= -f ?1( |$)|-f ?1 -d ?=( |$)', options: -d|--delimiter= -f|--fields= -c|--characters= -b|--bytes=, uses: [reads: operands]}
wc: {options: -l|--lines -w|--words -c|--bytes -m|--chars --files0-from=, uses: [reads: --files0-from]}
md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum shasum cksum md5 sum: {uses: []}
"seq expr yes true false : test [ sleep": {style: leading, uses: []}
echo: {style: leading, passes: output, echoes: operands, uses: []}
tr: {style: leading, passes: output, uses: []}
diff colordiff:
  passes: output
  quiet: -q
  options: -r|--recursive -u -U= -C= -q|--brief -N|--new-file -x|--exclude= -I|--ignore-matching-lines= --from-file= --to-file=
  uses: [{reads: operands --from-file --to-file, tree: always}]
sort gsort:
  passes: output
  options: -o|--output= -k|--key= -t|--field-separator= -S|--buffer-size= -T|--temporary-directory= --parallel=
    --compress-program= --files0-from= -n|--numeric-sort -r|--reverse -u|--unique -h|--human-numeric-sort -V|--version-sort
    -f|--ignore-case -z|--zero-terminated -s|--stable -b -c -d -g -i -m -M -R --random-source=
  risky: -o --compress-program
  scripts: --compress-program
  uses: [reads: operands --files0-from, writes: -o]
uniq:
  passes: output
  options: -c|--count -d|--repeated -u|--unique -i|--ignore-case -f|--skip-fields= -s|--skip-chars= -w|--check-chars=
  uses: [reads: first, writes: second]
shuf: {passes: output, options: -n|--head-count= -i|--input-range= -o|--output=, risky: -o, uses: [reads: operands, writes: -o]}
split:
  options: -l|--lines= -b|--bytes= -n|--number= -a|--suffix-length= -C|--line-bytes= --filter=
  risky: --filter
  scripts: --filter
  uses: [reads: first, writes: second]
grep egrep fgrep ggrep zgrep zegrep:
  effects:
    names-runtime: "@runtimes !-v"
    names-other: "* !@runtimes !-v"
  like: shared/search
  options: -r|-R|--recursive|--dereference-recursive -E|--extended-regexp -P|--perl-regexp -h|--no-filename
    -L|--files-without-match -s|--no-messages -d|--directories= -D|--devices= --include= --exclude= --exclude-dir= --exclude-from=
    --label= --color|--colour=? --binary-files= -I -G -U -T -Z|--null -z|--null-data -b|--byte-offset --line-buffered
  uses: [{reads: files, tree: -r -d, here: true}, reads: -f]
rg:
  like: shared/search
  style: exact
  options: --pre= --pre-glob= --hostname-bin= -z|--search-zip -g|--glob= --iglob= -t|--type= -T|--type-not= --type-add=
    -r|--replace= -d|--max-depth= -M|--max-columns= -j|--threads= -E|--encoding= --color= --sort= --ignore-file= --files
    -S|--smart-case -s|--case-sensitive -U|--multiline -P|--pcre2 -u|--unrestricted -.|--hidden --no-ignore --no-heading
    -N|--no-line-number --json -L|--follow --context-separator= -I|--no-filename -0|--null -p|--pretty --heading --column
    --vimgrep --stats --trim --count-matches --files-without-match --max-filesize= --no-messages
  risky: --pre --hostname-bin
  scripts: --pre --hostname-bin
  uses: [{reads: files, unless: --files, tree: always, here: true}, reads: -f]
ag ack: {passes: output, options: --pager= -A= -B= -C= -G=, risky: --pager, uses: [{reads: rest, tree: always}]}
sed gsed:
  passes: output
  quiet: -i
  masks: 's[/|#]=\.[*+]\$?[/|#][^&\\]*$'
  options: -e|--expression= -f|--file= -i|-I|--in-place=? -n|--quiet|--silent -E|-r|--regexp-extended -s|--separate -z|--null-data
    -u|--unbuffered -l|--line-length= --posix --sandbox --follow-symlinks
  risky: -i -f
  script: sed
  uses: [reads: files sed-reads, {writes: files, when: -i}, writes: sed-writes]
awk gawk mawk nawk goawk original-awk:
  passes: output
  quiet: -i
  masks: '-F ?= [^$]*print \$1[^$0-9]*$'
  style: leading
  options: -e|--source= -f|--file= -F|--field-separator= -v|--assign= -i|--include= -l|--load= -E|--exec= -W= -o|--pretty-print=?
    -p|--profile=? -d|--dump-variables=? -D|--debug=? -L=? -V|--version -h|--help
  risky: -f -i -l -E -W -o -p -d -D
  script: awk
  interprets: {language: awk, code: -e, file: -f -E, exits: -V -h}
  uses: [reads: files, {writes: files, when: -i}]
jq gojq:
  passes: output
  masks: '(^| )keys( |$)'
  style: exact
  options: -S|--sort-keys -j -M -C --tab --arg== --argjson== --slurpfile --rawfile -f|--from-file --indent= -L= -r|--raw-output -c|--compact-output -s|--slurp
    -n|--null-input -e|--exit-status -R|--raw-input
  uses: [reads: rest]
yq:
  passes: output
  style: exact
  options: -i|--inplace|--in-place -s|--split-exp -o|--output-format= -p|--input-format=
  risky: -i -s
  uses: [reads: operands, {writes: rest, when: -i}]
