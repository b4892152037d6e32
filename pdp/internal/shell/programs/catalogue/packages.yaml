# Languages' package managers.

shared/npm:
  style: loose
  options: -g|--global -f|--force -s|--silent -y|--yes -D|--save-dev --registry= --tag= --access= --otp= --loglevel=
    --ignore-scripts --dry-run --json --script-shell= --node-options= --userconfig= --globalconfig= --editor= --git= --shell=
    --browser=
  risky: --script-shell --node-options --userconfig --globalconfig --editor --git --shell --browser
  uses: []
shared/yarn:
  like: shared/npm
  options: -C|--dir|--cwd= -F|--filter= -r|--recursive -w|--workspace-root --frozen-lockfile
  harmless: -s --loglevel -C -F -r -w
  effects:
    publish: publish|unpublish|deprecate, npm publish, workspace * publish, workspace|workspaces ... npm publish
    reset: "@reset-scripts, run @reset-scripts, workspace * @reset-scripts"
    starts: "*, run *, workspace * *, workspace * run|exec *"
  subcommands:
    install|i remove|rm|uninstall|un update|up|upgrade run|run-script test|t publish|npm+publish: {}
npm:
  effects:
    publish: publish|unpublish|deprecate
    reset: run @reset-scripts
    starts: run *
    reveal: ... get *_auth*|*_password*
  like: shared/npm
  options: --prefix|-C= -w|--workspace= --workspaces|--ws --omit= --cache= --no-progress --no-color --package= -c|--call= --no
    --no-install -q|--quiet --include-workspace-root --offline --prefer-offline --prefer-online --ignore-existing
    --legacy-peer-deps -v --location|-L=
  shorthands: {--location=global: -g}
  harmless: -s --loglevel --prefix -w --workspaces --no-progress --no-color
  subcommands:
    install|i|in|ins|inst|insta|instal|isnt|isnta|isntal|isntall|add uninstall|un|unlink|remove|rm|r: {}
    run|run-script|rum|urn test|t|tst ci|clean-install|ic|install-clean update|up|upgrade|udpate: {}
    publish|pu|pub|publ|publi|publis: {}
    unpublish|unp|unpu|unpub|unpubl|unpubli|unpublis: {}
    exec|x: {style: resumes, options: -p|--package=, runs: command, skip: 1, scripts: -c, hook: npm-exec}
    config|c ls|list view|v|info|show login|adduser|add-user: {}
    explore: {style: resumes, runs: script, skip: 1}
pnpm:
  like: shared/yarn
  options: --package= --reporter= --workspace-concurrency= --allow-build= -c|--shell-mode --parallel --stream
  chdir: -C
  subcommands:
    dlx exec: {runs: command, chdir: -C, hook: pnpm-exec}
yarn:
  like: shared/yarn
  options: --verbose
  chdir: -C
  subcommands:
    dlx: {options: -p|--package= -q|--quiet, runs: command, hook: versioned}
    exec: {runs: script-or-command}
bun:
  like: shared/yarn, tsx
  effects: {starts: "*, run *"}
  options: -b|--bun
  harmless: -s --loglevel --cwd -F -w
  interprets: {verbs: run repl eval}
  chdir: --cwd
  subcommands:
    exec: {runs: script}
    x: {options: -p|--package= --silent --verbose, runs: command, hook: versioned}
npx pnpx bunx:
  style: exact
  options: -p|--package= -c|--call= -w|--workspace= --prefix= --registry= --cache= --loglevel= --node-options= --userconfig=
    -y|--yes --no --no-install -q|--quiet -s|--silent --workspaces|--ws --include-workspace-root --offline --prefer-offline
    --prefer-online --ignore-existing --ignore-scripts --legacy-peer-deps -g|--global -b|--bun -v
  runs: command
  scripts: -c
  hook: versioned
  subcommands: {}
pip pip3 pip3.*:
  options: -q|--quiet -v|--verbose --python= --log|--log-file= --proxy= --cache-dir= --no-cache-dir --isolated --no-input
    --disable-pip-version-check --no-color --require-virtualenv --timeout= --retries= --cert=
  harmless: -q -v --no-cache-dir --no-input --disable-pip-version-check --no-color --require-virtualenv
  risky: --python --log
  uses: [reads: -r -c]
  subcommands:
    install: {like: pip uninstall, options: --report=, risky: -t --prefix --root --report}
    uninstall:
      options: -r|--requirement= -c|--constraint= -e|--editable= -i|--index-url= --extra-index-url= -f|--find-links= -t|--target=
        --prefix= --root= -U|--upgrade --user --force-reinstall --break-system-packages --no-deps -y|--yes
pipx:
  like: pip
  subcommands:
    run: {options: --spec= --pip-args= -i|--index-url= --no-cache --path -e|--editable, runs: command, hook: versioned}
gem:
  effects:
    publish: push|yank
  options: -q|--quiet -v|--verbose -y|--yes --directory= --project= --no-color
  harmless: -q -v --directory --project --no-color
  uses: []
  subcommands: {}
shared/uv:
  style: exact
  options: --directory= --project= --cache-dir= --config-file= --color= --allow-insecure-host= -q|--quiet -v|--verbose
    -n|--no-cache --offline --native-tls --no-config --no-progress --managed-python --no-managed-python --no-python-downloads
    --preview --no-color
  chdir: --directory
uv:
  effects:
    publish: publish
    setup: generate-shell-completion
  like: shared/uv
  harmless: -q -v --directory --project --no-color
  uses: []
  subcommands:
    run:
      options: --from= -w|--with= --with-editable= --with-requirements= -p|--python= --package= --extra= --no-extra= --group=
        --no-group= --only-group= --env-file= --index= --default-index= -i|--index-url= --extra-index-url= -f|--find-links=
        --index-strategy= --resolution= --prerelease= --exclude-newer= --link-mode= -P|--upgrade-package= --reinstall-package=
        --refresh-package= --python-platform= -c|--constraints= -m|--module -s|--script --all-extras --all-groups --all-packages
        --dev --no-dev --only-dev --no-default-groups --no-editable --exact --no-env-file --isolated --active --no-sync --locked
        --frozen --no-project --no-index -U|--upgrade --reinstall --refresh --no-sources --no-build --no-binary
        --no-build-isolation --compile-bytecode
      runs: command
      chdir: --directory
      hook: uv-run
    tool:
      subcommands:
        run: {like: uv run, hook: versioned}
uvx: {like: "shared/uv, uv tool run", subcommands: {}}
poetry:
  effects:
    publish: publish
    setup: env activate
  like: gem
  options: --directory|-C= --project|-P= -n|--no-interaction --ansi --no-ansi --no-plugins --no-cache
  chdir: --directory
  subcommands:
    run: {runs: command, chdir: --directory}
pipenv:
  effects:
    setup: --completion $
  like: gem
  options: --python= --bare
  subcommands:
    run: {runs: command}
pdm:
  effects:
    publish: publish
    setup: venv activate, --pep582
  like: gem
  options: -c|--config=
  subcommands:
    run: {options: -p|--project= --venv= -g|--global -s|--site-packages -l|--list, runs: command}
conda mamba micromamba:
  effects:
    setup: shell.bash|shell.zsh|shell.posix hook|activate, shell hook|activate
  like: gem
  options: -r|--root-prefix=
  subcommands:
    run:
      options: -n|--name= -p|--prefix= --cwd= -a|--attach= -e|--env= --dev --no-capture-output --live-stream --clean-env
      runs: command
      chdir: --cwd
      sets: -e
bundle bundler:
  like: gem
  options: -V
  subcommands:
    exec|exe|ex|e: {options: --gemfile= --keep-file-descriptors --no-keep-file-descriptors, runs: script-or-command}
composer:
  like: gem
  options: -d|--working-dir= -n
  subcommands:
    exec: {options: -l|--list, runs: command}
shared/reset-scripts:
  words: db?reset db?reset:* db?drop db?drop:* db?wipe db?nuke db?fresh reset?db drop?db resetdb dropdb reset?database prisma:reset
    migrate?reset migrate?fresh schema:drop
