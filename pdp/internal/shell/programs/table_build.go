package programs

import "github.com/regent/regent/pdp/internal/shell/options"

const (
	goBuildOptions = `-o= -exec= -toolexec= -overlay= -modfile= -pkgdir= -ldflags= -gcflags= -asmflags= -gccgoflags= -compiler=
		-debug-trace= -debug-actiongraph= -tags= -mod= -p= -buildmode= -pgo= -coverpkg= -covermode= -race -v -x -a -n -cover
		-trimpath `
	goBuildRisks = `-o -exec -toolexec -overlay -modfile -pkgdir -ldflags -gcflags -asmflags -gccgoflags -compiler
		-debug-trace -debug-actiongraph `
	goProfiles = "-coverprofile -cpuprofile -memprofile -blockprofile -mutexprofile -trace -outputdir"

	nodeOptions = `-g|--global -f|--force -s|--silent -y|--yes -D|--save-dev --registry= --tag= --access= --otp= --loglevel=
		--ignore-scripts --dry-run --json --script-shell= --node-options= --userconfig= --globalconfig= --editor= --git=
		--shell= --browser= `
	nodeRisks = "--script-shell --node-options --userconfig --globalconfig --editor --git --shell --browser"

	pipOptions = `-r|--requirement= -c|--constraint= -e|--editable= -i|--index-url= --extra-index-url= -f|--find-links=
		-t|--target= --prefix= --root= -U|--upgrade --user --force-reinstall --break-system-packages --no-deps -y|--yes `
)

// A script's own arguments are presumed to be files that it reads.
var scriptUses = []use{reads("*")}

// buildSpecs are compilers, interpreters and package managers.
var buildSpecs = []spec{
	{
		names:    "go",
		style:    options.SingleDash,
		options:  "-C=",
		harmless: "-C",
		uses:     []use{writes("-o " + goProfiles)},
		subcommands: []spec{
			{names: "build", options: goBuildOptions, risky: goBuildRisks},
			{names: "install", options: goBuildOptions, risky: goBuildRisks},
			{names: "generate", options: goBuildOptions + "-run=", risky: goBuildRisks},
			{names: "list", options: goBuildOptions + "-f= -m -json -deps", risky: goBuildRisks},
			{names: "run", style: options.Leading, options: goBuildOptions, risky: goBuildRisks},
			{names: "vet", options: goBuildOptions + "-vettool= -fix", risky: goBuildRisks + "-vettool -fix"},
			{
				names: "test",
				options: goBuildOptions + `-run|-test.run= -skip= -bench= -benchtime= -count= -cpu= -parallel= -timeout= -fuzz=
					-fuzztime= -shuffle= -list= -vet= -short -failfast -benchmem -json -c -coverprofile|-test.coverprofile=
					-cpuprofile|-test.cpuprofile= -memprofile|-test.memprofile= -blockprofile|-test.blockprofile=
					-mutexprofile|-test.mutexprofile= -trace|-test.trace= -outputdir|-test.outputdir= -test.testlogfile=`,
				risky: goBuildRisks + goProfiles + " -c -test.testlogfile",
			},
			{names: "env", options: "-w -u -json", risky: "-w -u"},
			{names: "clean", options: "-cache -modcache -testcache -i -r"},
		},
	},
	{names: "gofmt goimports gofumpt", style: options.SingleDash, options: "-w -l -d -s -r= -cpuprofile=", risky: "-w -cpuprofile", uses: noFiles},
	{
		names: "cargo",
		style: options.Exact | options.Plus,
		options: `--config= -Z= -C= --color= -q|--quiet -v|--verbose --locked --offline --frozen -p|--package= -F|--features=
			--manifest-path= --target= --target-dir= -j|--jobs= --bin= --example= -r|--release -f|--force --fix`,
		harmless: "--color -q -v --locked --offline --frozen",
		risky:    "--config -Z --target-dir --fix",
		uses:     noFiles,
		subcommands: []spec{
			{names: "build b"}, {names: "check c"}, {names: "test t"}, {names: "run r"}, {names: "doc d"}, {names: "remove rm"},
		},
	},
	{
		names:    "npm",
		options:  nodeOptions + "--prefix|-C= -w|--workspace= --workspaces --omit= --cache= --no-progress --no-color",
		harmless: "-s --loglevel --prefix -w --workspaces --no-progress --no-color",
		risky:    nodeRisks,
		uses:     noFiles,
		subcommands: []spec{
			{names: "install i in ins inst insta instal isnt isnta isntal isntall add"},
			{names: "uninstall un unlink remove rm r"},
			{names: "ci clean-install ic install-clean"},
			{names: "run run-script rum urn"},
			{names: "test t tst"},
			{names: "update up upgrade udpate"},
			{names: "publish pu pub publ publi publis"},
			{names: "unpublish unp unpu unpub unpubl unpubli unpublis"},
			{names: "exec x", options: "-c|--call= --package="},
			{names: "config c"},
			{names: "ls list"},
			{names: "view v info show"},
			{names: "login adduser add-user"},
		},
	},
	{
		names:    "pnpm yarn bun",
		options:  nodeOptions + "-C|--dir|--cwd= -F|--filter= -r|--recursive -w|--workspace-root --frozen-lockfile",
		harmless: "-s --loglevel -C -F -r -w",
		risky:    nodeRisks,
		uses:     noFiles,
		subcommands: []spec{
			{names: "install i"}, {names: "remove rm uninstall un"}, {names: "update up upgrade"}, {names: "run run-script"},
			{names: "test t"}, {names: "publish npm+publish"},
		},
	},
	{
		names: "pip pip3 pip3.* pipx",
		options: `-q|--quiet -v|--verbose --python= --log|--log-file= --proxy= --cache-dir= --no-cache-dir --isolated --no-input
			--disable-pip-version-check --no-color --require-virtualenv --timeout= --retries= --cert=`,
		harmless: "-q -v --no-cache-dir --no-input --disable-pip-version-check --no-color --require-virtualenv",
		risky:    "--python --log",
		uses:     []use{reads("-r -c")},
		subcommands: []spec{
			{names: "install", options: pipOptions + "--report=", risky: "-t --prefix --root --report"},
			{names: "uninstall", options: pipOptions},
		},
	},
	{
		names:      "uv poetry pdm pipenv conda mamba micromamba gem bundle composer",
		options:    "-q|--quiet -v|--verbose -y|--yes --directory= --project= --no-color",
		harmless:   "-q -v --directory --project --no-color",
		dispatches: true,
		uses:       noFiles,
	},
	{
		names: "make gmake",
		options: `-C|--directory= -f|--file|--makefile= -E|--eval= -I|--include-dir= -j|--jobs=? -n|--dry-run|--just-print
			-B|--always-make -k|--keep-going -s|--silent|--quiet`,
		risky: "-f -E",
		uses:  []use{reads("-f")},
	},
	{names: "mvn mvnw gradle gradlew rake just ninja sbt ant tox nox", uses: noFiles},
	{
		names:   "gcc g++ cc c++ clang clang++ rustc",
		style:   options.SingleDash,
		options: "-o= -I= -L= -D= -x= -wrapper= -fplugin=",
		risky:   "-wrapper -fplugin",
		uses:    []use{reads("*"), writes("-o")},
	},
	{
		names:   "pytest py.test",
		style:   options.Exact,
		options: "-k= -m= -p= -c= -o|--override-ini= -W= -r= -n= --basetemp= --junitxml|--junit-xml= -x|--exitfirst -q|--quiet -v|--verbose",
		risky:   "--basetemp --junitxml",
		uses:    []use{deletes("--basetemp").tree(always), writes("--junitxml")},
	},
	{names: "eslint ruff prettier", style: options.Exact, options: "--fix --write -o|--output-file=", risky: "--fix --write -o", uses: noFiles},
	{names: "python python2 python3 python2.* python3.* pypy pypy3", options: "-c= -m= -W= -X=", uses: scriptUses},
	{names: "node nodejs", style: options.Exact, options: "-e|--eval= -p|--print -r|--require= --import=", uses: scriptUses},
	{
		names:   "perl ruby",
		options: "-e|-E= -i=? -I= -M=? -F=? -p -n -a -l -w",
		risky:   "-i",
		uses:    []use{reads("*"), writes("files").when("-i")},
	},
	{names: "sh bash dash zsh ksh source .", style: options.Leading | options.Plus, options: "-c -o= -O= -l|--login -i -s -e -x", uses: scriptUses},
}
