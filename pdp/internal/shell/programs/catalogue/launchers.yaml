# Tools that run a command in a project's environment.

hatch:
  effects:
    publish: publish
  style: exact
  options: -e|--env= -p|--project= -v -q
  subcommands:
    run: {runs: command}
rye:
  effects:
    publish: publish
  style: exact
  subcommands:
    run: {options: --pyproject= -l|--list, runs: command}
pixi:
  effects:
    setup: shell-hook
  style: exact
  options: -v -q
  subcommands:
    exec run: {options: -e|--environment= --manifest-path= -s|--spec= --frozen --locked --clean-env, runs: script-or-command}
corepack: {runs: command, subcommands: {}}
shx: {options: --silent --verbose, runs: command}
cross-env: {runs: command, assigns: true}
dotenv:
  options: -e|-f|--file= -v= -c=? -o|--override --no-override
  runs: command
  sets: -v
  subcommands:
    run: {runs: command}
rbenv pyenv nodenv goenv jenv plenv phpenv luaenv swiftenv scalaenv exenv anyenv asdf:
  effects:
    setup: init|virtualenv-init
  style: exact
  subcommands:
    exec: {runs: command}
opam cabal stack dune:
  effects:
    setup: env, config env
    publish: publish, upload --publish
  style: exact
  subcommands:
    exec: {options: --switch= --package= -v -q, runs: command}
rustup:
  style: exact
  options: -v -q
  subcommands:
    run: {options: --install, runs: command, skip: 1}
nvm:
  style: exact
  subcommands:
    exec: {options: "--silent --lts=?", runs: command, hook: optional-number}
direnv:
  effects:
    setup: export|hook
  style: exact
  subcommands:
    exec: {runs: command, skip: 1}
mise rtx:
  effects:
    setup: activate|env|hook-env
  style: exact
  options: -C|--cd= -q -v -y
  subcommands:
    exec|x: {options: -c|--command=, after: --, chdir: -C, scripts: -c}
nix-shell: {style: exact, options: --run= --command=, scripts: --run --command}
nix:
  effects:
    setup: print-dev-env
  style: exact
  options: --extra-experimental-features= -L -v
  subcommands:
    develop shell: {after: -c --command}
nodemon: {style: exact, options: -x|--exec=, scripts: -x}
concurrently:
  style: anywhere
  options: -n|--names= -c|--prefix-colors= -p|--prefix= -s|--success= -m|--max-processes= --restart-tries=
  hook: each-operand
watchexec:
  options: -w|--watch= -e|--exts= -f|--filter= -i|--ignore= -d|--debounce= -s|--signal= --shell= -c|--clear=? -r|--restart -n -q
    -p
  runs: script
  direct: -n
rtk:
  style: exact
  options: -v|--verbose -u|--ultra-compact --skip-env
  runs: command
  subcommands:
    proxy err test summary run: {options: -c|--command=, runs: script-or-command, scripts: -c}
    # These read files, and run no program of that name.
    read smart json log: {after: --}
devbox:
  style: exact
  options: -q|--quiet
  effects:
    setup: shellenv, global shellenv, generate direnv
  subcommands:
    run: {options: -c|--config= -e|--env= --env-file= --environment= --pure -l|--list, runs: script-or-command, after: --}
devenv:
  style: exact
  effects:
    setup: print-dev-env|direnvrc
  subcommands:
    shell: {runs: command, after: --}
flox guix:
  style: exact
  effects:
    setup: activate $
  subcommands:
    activate shell environment: {after: --}
dotenvx:
  style: exact
  options: -l|--log-level= -q|--quiet -v|--verbose -d|--debug
  subcommands:
    run: {options: -f|--env-file= -e|--env= --env-vault-file= -o|--overload --strict --convention= --ignore=, runs: command, after: --}
env-cmd dotenvy godotenv:
  options: -f|--file= -e|--environments= -r|--rc-file= -o -x|--expand-envs --fallback --no-override --silent --use-shell --verbose
  runs: command
  after: --
cross-env-shell: {runs: script, assigns: true}
envdir envchain: {options: -s|--set -l|--list --unset, runs: command, skip: 1, inert: -s -l --unset}
summon envconsul: {options: -p|--provider= -f= -e|--environment= -D= --yaml= -i|--ignore=, runs: command, after: --}
teller berglas phase esc saml2aws aws-okta aws-sso varlock secretspec fnox vfox proto ghcup mirrord:
  style: exact
  subcommands:
    exec run env: {after: --}
nx:
  like: teller
  effects:
    publish: release publish !-d, release -y|--yes !-d
lerna:
  style: exact
  effects:
    publish: publish
  subcommands:
    exec: {after: --}
sops:
  effects:
    reveal: decrypt !-i|--in-place|--output, -d|--decrypt !-i|--in-place|--output
  style: exact
  subcommands:
    exec-env exec-file: {options: --background --pristine --same-process --no-fifo --user= --filename=, runs: script, skip: 1}
foreman honcho forego overmind nf:
  style: exact
  options: -e|--env= -f|--procfile= -d|--root=
  subcommands:
    run: {runs: script-or-command}
volta:
  style: exact
  subcommands:
    run: {options: --node= --npm= --pnpm= --yarn= --bundled-npm --no-yarn --no-pnpm --env= --quiet --verbose, runs: command}
fnm:
  style: exact
  effects:
    setup: env
  subcommands:
    exec: {options: --using=, runs: command, after: --}
rvm: {style: exact, after: do exec}
chruby-exec wait-for-it wait-for-it.sh wait-for telepresence bear lldb: {after: --}
gdb: {after: --args -args}
pkgx: {options: -q|--quiet -s|--silent -C|--chdir= -v, runs: command, hook: versioned}
spring: {effects: {starts: rails|rake}}
coverage: {effects: {starts: "run * !-m, -m=*"}}
ddtrace-run winpty with-contenv: {options: -d|--debug -p|--profiling -i|--info, runs: command}
opentelemetry-instrument:
  options: --service_name= --traces_exporter= --metrics_exporter= --logs_exporter= --exporter_otlp_endpoint= --exporter_otlp_protocol=
  runs: command
newrelic-admin:
  subcommands:
    run-program: {runs: command}
devcontainer:
  style: exact
  subcommands:
    exec: {options: --workspace-folder= --container-id= --config= --id-label= --remote-env=, runs: command, place: elsewhere}
toolbox:
  style: exact
  subcommands:
    run: {options: -c|--container= -d|--distro= -r|--release=, runs: command}
distrobox:
  style: exact
  subcommands:
    enter: {after: -- -e}
ddev lando:
  style: exact
  effects:
    destroy: delete|destroy
    starts: artisan|drush|wp|console|php|rails|manage.py
    queries: mysql|psql
  subcommands:
    exec: {options: -s|--service= -d|--dir= --raw, runs: script-or-command, after: --, place: elsewhere}
    ssh: {options: -c|--command=, scripts: -c, place: elsewhere}
