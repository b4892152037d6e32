# Compilers and build tools.

go:
  effects:
    starts: run|tool *
    setup: env $
  style: single-dash
  options: -C=
  harmless: -C
  uses: [writes: -o -coverprofile -cpuprofile -memprofile -blockprofile -mutexprofile -trace -outputdir]
  subcommands:
    build install:
      options: -o= -exec= -toolexec= -overlay= -modfile= -pkgdir= -ldflags= -gcflags= -asmflags= -gccgoflags= -compiler=
        -debug-trace= -debug-actiongraph= -tags= -mod= -p= -buildmode= -pgo= -coverpkg= -covermode= -race -v -x -a -n -cover
        -trimpath
      risky: -o -exec -toolexec -overlay -modfile -pkgdir -ldflags -gcflags -asmflags -gccgoflags -compiler -debug-trace
        -debug-actiongraph
      scripts: -exec -toolexec
    generate: {like: go build, options: -run=}
    list: {like: go build, options: -f= -m -json -deps}
    run: {like: go build, style: leading}
    vet: {like: go build, options: -vettool= -fix, risky: -vettool -fix}
    test:
      like: go build
      options: -run|-test.run= -skip= -bench= -benchtime= -count= -cpu= -parallel= -timeout= -fuzz= -fuzztime= -shuffle= -list=
        -vet= -short -failfast -benchmem -json -c -coverprofile|-test.coverprofile= -cpuprofile|-test.cpuprofile=
        -memprofile|-test.memprofile= -blockprofile|-test.blockprofile= -mutexprofile|-test.mutexprofile= -trace|-test.trace=
        -outputdir|-test.outputdir= -test.testlogfile=
      risky: -coverprofile -cpuprofile -memprofile -blockprofile -mutexprofile -trace -outputdir -c -test.testlogfile
    env: {options: -w -u -json, risky: -w -u}
    clean: {options: -cache -modcache -testcache -i -r}
gofmt goimports gofumpt: {style: single-dash, options: -w -l -d -s -r= -cpuprofile=, risky: -w -cpuprofile, uses: []}
cargo:
  effects:
    publish: publish !-n, workspaces|ws publish, yank !--undo, release -x|--execute
    starts: sqlx
  style: exact plus
  options: --config= -Z= -C= --color= -q|--quiet -v|--verbose --locked --offline --frozen -p|--package= -F|--features=
    --manifest-path= --target= --target-dir= -j|--jobs= --bin= --example= -r|--release -f|--force --fix
  harmless: --color -q -v --locked --offline --frozen
  risky: --config -Z --target-dir --fix
  uses: []
  subcommands:
    build|b check|c test|t run|r doc|d remove|rm: {}
make gmake:
  effects:
    reset: ... @reset-scripts !-n
  options: -C|--directory= -f|--file|--makefile= -E|--eval= -I|--include-dir= -j|--jobs=? -n|--dry-run|--just-print
    -B|--always-make -k|--keep-going -s|--silent|--quiet
  risky: -f -E
  uses: [reads: -f]
just task: {uses: [], effects: {reset: "@reset-scripts !-n"}}
ninja ant tox nox: {uses: []}
mvn mvnw gradle gradlew sbt:
  options: --projects|-pl=
  uses: []
  effects:
    publish: ... deploy|release:perform|publish|*:publish|+publish|*publishSigned !-m,
      ... publishToSonatype|publishToMavenCentral|publishPlugins|publish*Repository !-m
    reset: ... flyway:clean|flywayClean|*:flywayClean|liquibase:dropAll|dropAll
gcc g++ cc c++ clang clang++ rustc:
  style: single-dash
  options: -o= -I= -L= -D= -x= -wrapper= -fplugin=
  risky: -wrapper -fplugin
  uses: [reads: operands, writes: -o]
pytest py.test:
  style: exact
  options: -k= -m= -p= -c= -o|--override-ini= -W= -r= -n= --basetemp= --junitxml|--junit-xml= -x|--exitfirst -q|--quiet
    -v|--verbose
  risky: --basetemp --junitxml
  uses: [{deletes: --basetemp, tree: always}, writes: --junitxml]
eslint ruff prettier: {style: exact, options: --fix --write -o|--output-file=, risky: --fix --write -o, uses: []}
java:
  effects:
    rewrite: ... *bfg*.jar
