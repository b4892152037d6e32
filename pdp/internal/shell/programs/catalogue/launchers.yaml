# Tools that run a command in a project's environment.

hatch:
  style: exact
  options: -e|--env= -p|--project= -v -q
  subcommands:
    run: {runs: command}
rye:
  style: exact
  subcommands:
    run: {options: --pyproject= -l|--list, runs: command}
pixi:
  style: exact
  options: -v -q
  subcommands:
    exec run: {options: -e|--environment= --manifest-path= -s|--spec= --frozen --locked --clean-env, runs: script-or-command}
corepack: {runs: command, subcommands: {}}
cross-env: {runs: command, assigns: true}
dotenv:
  options: -e|-f|--file= -v= -c=? -o|--override --no-override
  runs: command
  sets: -v
  subcommands:
    run: {runs: command}
rbenv pyenv nodenv goenv asdf:
  style: exact
  subcommands:
    exec: {runs: command}
opam cabal stack dune:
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
  style: exact
  subcommands:
    exec: {runs: command, skip: 1}
mise rtx:
  style: exact
  options: -C|--cd= -q -v -y
  subcommands:
    exec|x: {options: -c|--command=, after: --, chdir: -C, scripts: -c}
aws-vault doppler op infisical:
  style: exact
  subcommands:
    exec run: {options: --command=, after: --, scripts: --command}
nix-shell: {style: exact, options: --run= --command=, scripts: --run --command}
nix:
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
