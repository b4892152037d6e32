# Git.

shared/git-diff:
  options: --output= --ext-diff --no-ext-diff --no-index -p|-u|--patch -s|--no-patch --stat=? --numstat --shortstat --name-only
    --name-status --summary --check --raw --cached|--staged --quiet --exit-code --color=? --no-color --word-diff=?
    -w|--ignore-all-space -b|--ignore-space-change -U|--unified=? -M|--find-renames=? -S= -G= -O= --diff-filter=
    --output-indicator-new= --output-indicator-old= --src-prefix= --dst-prefix= --no-prefix --relative=? --binary -R
    -W|--function-context -z -C|--find-copies=? --no-renames --merge-base --ignore-blank-lines --color-words=?
  risky: --output --ext-diff
  uses: [writes: --output, {reads: operands, when: --no-index, tree: always}]
git:
  effects:
    destroy: push -d|--prune, push ... :?*
    reveal: credential fill
    rewrite: filter-branch, filter-repo !--analyze !--version, lfs migrate import|export !--no-rewrite
  style: separate
  options: -C= -c= --config-env= --git-dir= --work-tree= --namespace= --attr-source= --exec-path=? -p|--paginate -P|--no-pager
    --bare --no-optional-locks --no-replace-objects --literal-pathspecs --no-advice -v|--version -h|--help --super-prefix=
    --list-cmds=? --no-lazy-fetch --glob-pathspecs --noglob-pathspecs --icase-pathspecs --html-path --man-path --info-path
  harmless: -C -P --no-optional-locks --no-replace-objects --literal-pathspecs --no-advice
  risky: -c --config-env --exec-path
  chdir: -C
  hook: git
  uses: []
  subcommands:
    add|stage:
      options: -A|--all -u|--update -f|--force -p|--patch -n|--dry-run -N|--intent-to-add
      uses: [{reads: operands, tree: always}]
    am: {options: -3|--3way --abort --continue --skip}
    apply: {options: --check --stat -R|--reverse -3|--3way --unsafe-paths --directory=, risky: --unsafe-paths}
    archive: {options: -o|--output= --exec= --remote= --format= --prefix=, risky: -o --exec, scripts: --exec, uses: [writes: -o]}
    bisect:
      subcommands:
        run: {runs: command}
    blame|annotate: {options: -L= --contents= --output= -w -e -s, risky: --output, uses: [reads: --contents]}
    branch:
      options: -d|--delete -D -f|--force -m|--move -M -c|--copy -C -a|--all -r|--remotes -l|--list -v|--verbose
        -u|--set-upstream-to= --unset-upstream --edit-description -t|--track=? --show-current --contains= --no-contains=
        --merged= --no-merged= --points-at= --sort= --format= --color=? --no-color
      shorthands: {-C: -c -f, -D: -d -f, -M: -m -f}
    cat-file: {options: "-p -t -s -e --textconv --filters --batch=? --batch-check=?", passes: output, quiet: -t -s -e, uses: [reads: in-revision]}
    checkout:
      options: -b= -B= --orphan= -f|--force -p|--patch -t|--track=? -d|--detach -m|--merge -2|--ours -3|--theirs -q|--quiet
        --pathspec-from-file= --conflict= --no-track --recurse-submodules=?
      uses: [writes: operands]
    checkout-index: {options: -f|--force -a|--all -u|--index -q|--quiet -n|--no-create --prefix= --stage= --stdin}
    cherry-pick: {options: -m|--mainline= -n|--no-commit -X|--strategy-option= --abort --continue --skip}
    clean: {options: -f|--force -d -x -X -n|--dry-run -i|--interactive -e|--exclude= -q|--quiet}
    clone:
      style: anywhere
      options: -u|--upload-pack= -c|--config= --template= -b|--branch= -o|--origin= --depth= --filter= --reference=
        --separate-git-dir= --recurse-submodules|--recursive=? --bare --mirror --single-branch -q|--quiet -j=
      risky: -u -c --template
      scripts: -u
      hook: git-settings
    commit:
      options: -m|--message= -F|--file= -a|--all --amend -n|--no-verify --no-edit -e|--edit -s|--signoff --author= --date=
        -C|--reuse-message= -c|--reedit-message= --fixup= --squash= -t|--template= --trailer= -S|--gpg-sign=? --no-gpg-sign
        --allow-empty --allow-empty-message -u|--untracked-files=? -q|--quiet -v|--verbose --dry-run
      uses: [reads: -F]
    config:
      options: --global --system --local --worktree -f|--file= -l|--list --get --get-all --get-regexp --add --unset --unset-all
        --replace-all -e|--edit --show-origin --show-scope
      risky: -e
      uses: [reads: -f]
    diff: {like: shared/git-diff, uses: [writes: --output, {reads: operands, tree: --no-index}]}
    diff-index diff-files range-diff: {like: shared/git-diff}
    diff-tree: {like: shared/git-diff, options: -r}
    difftool: {like: shared/git-diff, options: -x|--extcmd= -t|--tool=, risky: -x -t, scripts: -x, uses: []}
    fetch:
      options: --upload-pack= -f|--force -p|--prune -t|--tags --all --depth= -q|--quiet -v|--verbose -j|--jobs=
        -o|--server-option= --dry-run
      risky: --upload-pack
      scripts: --upload-pack
    filter-branch:
      options: --tree-filter= --setup= --env-filter= --index-filter= --parent-filter= --msg-filter= --commit-filter= --tag-name-filter=
      scripts: --tree-filter --setup --env-filter --index-filter --parent-filter --msg-filter --commit-filter --tag-name-filter
    format-patch: {like: git log, options: -o|--output-directory= --stdout, risky: -o, uses: []}
    gc: {options: "--prune=? --aggressive --force"}
    grep:
      like: shared/search
      options: -O|--open-files-in-pager=? -E|--extended-regexp --cached --no-index
      risky: -O
      scripts: -O
    help: {options: -w|--web -i|--info -m|--man, risky: -w -i}
    init: {options: --template= -b|--initial-branch= --bare, risky: --template}
    log|whatchanged:
      like: shared/git-diff
      options: -n|--max-count|-#= --skip= --since|--after= --until|--before= --author= --committer= --grep= -L= --date= --format=?
        --pretty=? --oneline --graph --all --follow --decorate=? --reverse --merges --no-merges --first-parent --abbrev-commit
        -i|--regexp-ignore-case
    ls-remote: {options: --upload-pack|--exec= -t|--tags -h|--heads, risky: --upload-pack, scripts: --upload-pack}
    merge:
      options: -m|--message= -s|--strategy= -X|--strategy-option= --no-ff --ff --ff-only --squash --abort --continue --no-verify
    mv: {options: -f|--force -n|--dry-run -k, uses: [{deletes: init, tree: always}, {writes: last, holding: init}]}
    pull: {like: git fetch, options: "-j|--jobs=? -r|--rebase=? --ff --ff-only -s|--strategy= -X|--strategy-option="}
    push:
      options: -f|--force --force-with-lease=? --force-if-includes --no-force --mirror -d|--delete --prune --all|--branches --tags
        --follow-tags -u|--set-upstream -n|--dry-run --no-verify --verify --atomic -o|--push-option= --repo=
        --receive-pack|--exec= -q|--quiet -v|--verbose --porcelain --progress --signed=? --recurse-submodules=
      risky: --receive-pack
      scripts: --receive-pack
    prune: {options: -n|--dry-run -v|--verbose --expire=}
    read-tree: {options: --reset -u -m -i -n|--dry-run --prefix= --empty}
    rebase:
      options: -x|--exec= -i|--interactive --onto= -s|--strategy= -X|--strategy-option= --abort --continue --skip --root
        --autosquash --autostash -f|--force-rebase --no-verify -C= -S=? -r=?
      risky: -x
      scripts: -x
    reflog: {like: git log, options: --expire= --expire-unreachable= --dry-run}
    remote: {options: -v|--verbose}
    reset: {options: --hard --soft --mixed --merge --keep -p|--patch -q|--quiet --pathspec-from-file=}
    restore:
      options: -S|--staged -W|--worktree -s|--source= -p|--patch -2|--ours -3|--theirs -q|--quiet --pathspec-from-file=
      uses: [{writes: operands, unless: -S}, {writes: operands, when: -W}]
    rev-list: {like: git log, options: --count}
    rm: {options: -r -f|--force --cached -n|--dry-run -q|--quiet, uses: [{deletes: operands, unless: --cached -n, tree: -r}]}
    shortlog: {like: git log, options: -n|--numbered -s|--summary -e|--email}
    show: {like: git log, passes: output, uses: [writes: --output, reads: in-revision]}
    stash:
      like: shared/git-diff
      options: -m|--message= -u|--include-untracked -a|--all -k|--keep-index -S|--staged -q|--quiet --index
    status: {options: "-s|--short -b|--branch --porcelain=? -u|--untracked-files=? --ignored=?"}
    submodule:
      options: --init --recursive --remote -f|--force -q|--quiet --cached
      subcommands:
        foreach: {runs: script-and-arguments}
    switch: {options: -c|--create= -C|--force-create= -f|--force --discard-changes -d|--detach -m|--merge --orphan=}
    tag:
      options: -d|--delete -f|--force -a|--annotate -s|--sign -u|--local-user= -m|--message= -F|--file= -l|--list -n=? -v|--verify
        --contains= --no-contains= --merged= --no-merged= --points-at= --sort= --format=
      uses: [reads: -F]
    update-ref: {options: -d -m=}
    worktree: {options: -f|--force -b= -B= -d|--detach --porcelain -v|--verbose}
git-filter-repo git_filter_repo bfg:
  effects:
    rewrite: "* !--analyze, $ !--analyze !--version"
