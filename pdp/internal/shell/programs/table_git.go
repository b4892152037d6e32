package programs

const (
	gitDiffOptions = `--output= --ext-diff --no-ext-diff --no-index -p|-u|--patch -s|--no-patch --stat=? --numstat --shortstat
		--name-only --name-status --summary --check --raw --cached|--staged --quiet --exit-code --color=? --no-color
		--word-diff=? -w|--ignore-all-space -b|--ignore-space-change -U|--unified=? -M|--find-renames=? -S= -G= -O=
		--diff-filter= --output-indicator-new= --output-indicator-old= `
	gitLogOptions = gitDiffOptions + `-n|--max-count|-#= --skip= --since|--after= --until|--before= --author= --committer=
		--grep= -L= --date= --format=? --pretty=? --oneline --graph --all --follow --decorate=? --reverse --merges --no-merges
		--first-parent --abbrev-commit -i|--regexp-ignore-case`
	gitFetchOptions = `--upload-pack= -f|--force -p|--prune -t|--tags --all --depth= -q|--quiet -v|--verbose -j|--jobs=
		-o|--server-option= --dry-run `
	gitDiffRisks = "--output --ext-diff"
)

var gitDiffUses = []use{writes("--output"), reads("*").tree(always).when("--no-index")}

var gitSpecs = []spec{{
	names: "git",
	options: `-C= -c= --config-env= --git-dir= --work-tree= --namespace= --attr-source= --exec-path=? -p|--paginate
		-P|--no-pager --bare --no-optional-locks --no-replace-objects --literal-pathspecs --no-advice -v|--version -h|--help`,
	separate: true,
	harmless: "-C -P --no-optional-locks --no-replace-objects --literal-pathspecs --no-advice",
	risky:    "-c --config-env --exec-path",
	uses:     noFiles,
	subcommands: []spec{
		{names: "add stage", options: "-A|--all -u|--update -f|--force -p|--patch -n|--dry-run -N|--intent-to-add", uses: []use{reads("*").tree(always)}},
		{names: "am", options: "-3|--3way --abort --continue --skip"},
		{names: "apply", options: "--check --stat -R|--reverse -3|--3way --unsafe-paths --directory=", risky: "--unsafe-paths"},
		{names: "archive", options: "-o|--output= --exec= --remote= --format= --prefix=", risky: "-o --exec", uses: []use{writes("-o")}},
		{names: "blame annotate", options: "-L= --contents= --output= -w -e -s", risky: "--output", uses: []use{reads("--contents")}},
		{
			names: "branch",
			options: `-d|--delete -D -f|--force -m|--move -M -c|--copy -C -a|--all -r|--remotes -l|--list -v|--verbose
				-u|--set-upstream-to= --unset-upstream --edit-description -t|--track=? --show-current --contains --no-contains
				--merged --no-merged --points-at= --sort= --format= --color=? --no-color`,
			shorthands: map[string]string{"-D": "-d -f", "-M": "-m -f", "-C": "-c -f"},
		},
		{names: "cat-file", options: "-p -t -s -e --textconv --filters --batch=? --batch-check=?"},
		{
			names: "checkout",
			options: `-b= -B= --orphan= -f|--force -p|--patch -t|--track=? -d|--detach -m|--merge -2|--ours -3|--theirs
				-q|--quiet --pathspec-from-file=`,
			uses: []use{writes("*")},
		},
		{names: "cherry-pick", options: "-m|--mainline= -n|--no-commit -X|--strategy-option= --abort --continue --skip"},
		{names: "clean", options: "-f|--force -d -x -X -n|--dry-run -i|--interactive -e|--exclude= -q|--quiet"},
		{
			names: "clone",
			options: `-u|--upload-pack= -c|--config= --template= -b|--branch= -o|--origin= --depth= --filter= --reference=
				--separate-git-dir= --recurse-submodules|--recursive=? --bare --mirror --single-branch -q|--quiet`,
			risky: "-u -c --template",
		},
		{
			names: "commit",
			options: `-m|--message= -F|--file= -a|--all --amend -n|--no-verify --no-edit -e|--edit -s|--signoff --author= --date=
				-C|--reuse-message= -c|--reedit-message= --fixup= --squash= -t|--template= --trailer= -S|--gpg-sign=?
				--no-gpg-sign --allow-empty --allow-empty-message -u|--untracked-files=? -q|--quiet -v|--verbose --dry-run`,
			uses: []use{reads("-F")},
		},
		{
			names: "config",
			options: `--global --system --local --worktree -f|--file= -l|--list --get --get-all --get-regexp --add --unset
				--unset-all --replace-all -e|--edit --show-origin --show-scope`,
			risky: "-e",
			uses:  []use{reads("-f")},
		},
		{names: "diff", options: gitDiffOptions, risky: gitDiffRisks, uses: []use{writes("--output"), reads("*").tree("--no-index")}},
		{names: "diff-tree", options: gitDiffOptions + "-r", risky: gitDiffRisks, uses: gitDiffUses},
		{names: "diff-index", options: gitDiffOptions, risky: gitDiffRisks, uses: gitDiffUses},
		{names: "diff-files", options: gitDiffOptions, risky: gitDiffRisks, uses: gitDiffUses},
		{names: "range-diff", options: gitDiffOptions, risky: gitDiffRisks, uses: gitDiffUses},
		{names: "difftool", options: "-x|--extcmd= -t|--tool= " + gitDiffOptions, risky: "-x -t " + gitDiffRisks},
		{names: "fetch", options: gitFetchOptions, risky: "--upload-pack"},
		{names: "format-patch", options: gitLogOptions + " -o|--output-directory= --stdout", risky: "-o " + gitDiffRisks},
		{names: "gc", options: "--prune=? --aggressive --force"},
		{names: "grep", options: searchOptions + "-O|--open-files-in-pager=? -E|--extended-regexp --cached --no-index", risky: "-O"},
		{names: "help", options: "-w|--web -i|--info -m|--man", risky: "-w -i"},
		{names: "init", options: "--template= -b|--initial-branch= --bare", risky: "--template"},
		{names: "log whatchanged", options: gitLogOptions, risky: gitDiffRisks, uses: gitDiffUses},
		{names: "ls-remote", options: "--upload-pack|--exec= -t|--tags -h|--heads", risky: "--upload-pack"},
		{
			names:   "merge",
			options: "-m|--message= -s|--strategy= -X|--strategy-option= --no-ff --ff --ff-only --squash --abort --continue --no-verify",
		},
		{names: "mv", options: "-f|--force -n|--dry-run -k", uses: []use{deletes("init").tree(always), writes("last").holding("init")}},
		{names: "pull", options: gitFetchOptions + "-r|--rebase=? --ff --ff-only -s|--strategy= -X|--strategy-option=", risky: "--upload-pack"},
		{
			names: "push",
			options: `-f|--force --force-with-lease=? --force-if-includes --no-force --mirror -d|--delete --prune --all|--branches
				--tags --follow-tags -u|--set-upstream -n|--dry-run --no-verify --verify --atomic -o|--push-option= --repo=
				--receive-pack|--exec= -q|--quiet -v|--verbose --porcelain --progress --signed=? --recurse-submodules=`,
			risky: "--receive-pack",
		},
		{
			names: "rebase",
			options: `-x|--exec= -i|--interactive --onto= -s|--strategy= -X|--strategy-option= --abort --continue --skip --root
				--autosquash --autostash -f|--force-rebase --no-verify`,
			risky: "-x",
		},
		{names: "reflog", options: gitLogOptions + " --expire= --expire-unreachable=", risky: gitDiffRisks, uses: gitDiffUses},
		{names: "remote", options: "-v|--verbose"},
		{names: "reset", options: "--hard --soft --mixed --merge --keep -p|--patch -q|--quiet --pathspec-from-file="},
		{
			names:   "restore",
			options: "-S|--staged -W|--worktree -s|--source= -p|--patch -2|--ours -3|--theirs -q|--quiet --pathspec-from-file=",
			uses:    []use{writes("*").unless("-S"), writes("*").when("-W")},
		},
		{names: "rev-list", options: gitLogOptions + " --count", risky: gitDiffRisks, uses: gitDiffUses},
		{names: "rm", options: "-r -f|--force --cached -n|--dry-run -q|--quiet", uses: []use{deletes("*").tree("-r").unless("--cached -n")}},
		{names: "shortlog", options: gitLogOptions + " -n|--numbered -s|--summary -e|--email", risky: gitDiffRisks, uses: gitDiffUses},
		{names: "show", options: gitLogOptions, risky: gitDiffRisks, uses: gitDiffUses},
		{
			names:   "stash",
			options: gitDiffOptions + "-m|--message= -u|--include-untracked -a|--all -k|--keep-index -S|--staged -q|--quiet --index",
			risky:   gitDiffRisks,
			uses:    gitDiffUses,
		},
		{names: "status", options: "-s|--short -b|--branch --porcelain=? -u|--untracked-files=? --ignored=?"},
		{names: "submodule", options: "--init --recursive --remote -f|--force"},
		{names: "switch", options: "-c|--create= -C|--force-create= -f|--force --discard-changes -d|--detach -m|--merge --orphan="},
		{
			names: "tag",
			options: `-d|--delete -f|--force -a|--annotate -s|--sign -u|--local-user= -m|--message= -F|--file= -l|--list -n=?
				-v|--verify --contains --no-contains --merged --no-merged --points-at --sort= --format=`,
			uses: []use{reads("-F")},
		},
		{names: "update-ref", options: "-d -m="},
		{names: "worktree", options: "-f|--force -b= -B= -d|--detach --porcelain -v|--verbose"},
	},
}}
