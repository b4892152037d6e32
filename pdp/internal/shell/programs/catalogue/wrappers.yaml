# Programs that change how, when or how often a command runs.

command: {options: -p -v -V, runs: command, transparent: true, place: shell, inert: -v -V, uses: []}
builtin: {runs: command, place: shell, uses: []}
exec: {options: -a= -c -l, runs: command, uses: []}
jobs: {options: -l -n -p -r -s -x, runs: command, hook: jobs}
timeout gtimeout:
  options: -k|--kill-after= -s|--signal= -p|--preserve-status -f|--foreground -v|--verbose
  runs: command
  skip: 1
  transparent: true
  uses: []
time gtime:
  options: -o|--output= -f|--format= -a|--append -p|--portability -q|--quiet -v|--verbose -V -l -h
  risky: -o
  runs: command
  transparent: true
  uses: [writes: -o]
nice: {options: -n|--adjustment|-#=, runs: command, transparent: true, uses: []}
nohup: {runs: command, transparent: true, uses: []}
stdbuf: {options: -i|--input= -o|--output= -e|--error=, runs: command, transparent: true, uses: []}
env genv:
  options: -i|--ignore-environment -0|--null -u|--unset= -C|--chdir= -S|--split-string= -v|--debug -a|--argv0= -P=
    --block-signal=? --default-signal=? --ignore-signal=? --list-signal-handling
  runs: command
  assigns: true
  chdir: -C
  hook: env
  uses: []
ionice: {options: -c|--class= -n|--classdata= -p|--pid= -P|--pgid= -u|--uid= -t|--ignore, runs: command, inert: -p -P -u}
setsid: {options: -c|--ctty -f|--fork -w|--wait, runs: command}
taskset: {options: -a|--all-tasks -c|--cpu-list -p|--pid, runs: command, skip: 1, inert: -p}
chrt:
  options: -a|--all-tasks -b|--batch -d|--deadline -f|--fifo -i|--idle -o|--other -r|--rr -R|--reset-on-fork -m|--max -p|--pid
    -v|--verbose -T|--sched-runtime= -P|--sched-period= -D|--sched-deadline=
  runs: command
  inert: -p -m
  hook: optional-number
prlimit:
  options: -p|--pid= -o|--output= --noheadings --raw --verbose -c|--core=? -d|--data=? -e|--nice=? -f|--fsize=? -i|--sigpending=?
    -l|--memlock=? -m|--rss=? -n|--nofile=? -q|--msgqueue=? -r|--rtprio=? -s|--stack=? -t|--cpu=? -u|--nproc=? -v|--as=?
  runs: command
numactl:
  options: -i|--interleave= -p|--preferred= -m|--membind= -N|--cpunodebind= -C|--physcpubind= -l|--localalloc -a|--all -s|--show
    -H|--hardware
  runs: command
flock:
  style: resumes
  options: -s|--shared -x|-e|--exclusive -u|--unlock -n|--nb|--nonblock|--nonblocking -o|--close -F|--no-fork --verbose
    -w|--wait|--timeout= -E|--conflict-exit-code= -c|--command=
  runs: command
  skip: 1
  scripts: -c
busybox toybox: {options: --list --list-full --install -s, runs: command, inert: --list --list-full --install, subcommands: {}}
watch:
  options: -n|--interval= -d|--differences|--cumulative=? -b|--beep -c|--color -C|--no-color -e|--errexit -g|--chgexit
    -p|--precise -q|--equexit= -r|--no-rerun -t|--no-title -w|--no-wrap -x|--exec
  runs: script
  direct: -x
  uses: []
script:
  style: resumes
  options: -c|--command= -a|--append -e|--return -f|--flush --force -q|--quiet -E|--echo= -B|--log-io= -I|--log-in= -O|--log-out=
    -T|--log-timing= -m|--logging-format= -o|--output-limit= -t|--timing=? -F -k -r
  runs: command
  skip: 1
  shell: always
  scripts: -c
strace:
  options: -a= -b= -e= -E|--env= -I= -o|--output= -O= -p|--attach= -P|--trace-path= -s|--string-limit= -S= -u|--user= -U= -X= -A
    -c -C -d -D -f|--follow-forks -F -i -k -n -q -r -t -T -v -w -x -y -Y -z -Z --seccomp-bpf
  runs: command
  sets: -E
  hook: strace
ltrace: {options: -a= -A= -D= -e= -F= -l= -n= -o= -p= -s= -u= -w= -x= -b -c -C -f -i -L -r -S -t -T, runs: command}
valgrind: {options: -q|--quiet -v|--verbose -s -d, runs: command}
perf:
  subcommands:
    record stat trace:
      options: -e|--event= -o|--output= -p|--pid= -t|--tid= -C|--cpu= -r|--repeat= -F|--freq= -c|--count= -I= -x= --call-graph=
        --pre= --post= -a|--all-cpus -g -d -v -q
      runs: command
      scripts: --pre --post
caffeinate: {options: -d -i -m -s -u -t= -w=, runs: command}
chronic ifne: {options: -e -v -n, runs: command}
unbuffer: {options: -p, runs: command}
eatmydata catchsegv setpgid: {runs: command}
noglob nocorrect: {runs: command, place: shell}
dumb-init tini: {options: -c|--single-child -v|--verbose -r|--rewrite= -s -g -w -p= -e=, runs: command}
proxychains proxychains4: {options: -q -f=, runs: command}
torsocks: {options: -u= -p= -a= -P= -i -d -q, runs: command}
faketime: {options: -m -f -p= --exclude-monotonic, runs: command, skip: 1}
cpulimit: {options: -l|--limit= -p|--pid= -e|--exe= -P|--path= -c|--cpu= -v -z -i -b -f -m -q, runs: command}
rlwrap: {options: "-a=? -A -c -i -n -r -f= -H= -s= -S= -C= -b= -p=?", runs: command}
dbus-run-session: {options: --config-file= --dbus-daemon=, runs: command}
ssh-agent:
  options: -t= -c -s -D -d -k -a= -E= -P= -O=
  runs: command
  uses: []
  effects:
    setup: $
setarch: {style: resumes, options: -R|--addr-no-randomize -v -3 -B -F -I -L -S -T -X -Z, runs: command, skip: 1, shell: always}
arch: {style: single-dash, options: -arm64 -arm64e -x86_64 -i386 -32 -64 -c -arch= -d= -e=, runs: command, sets: -e}
xvfb-run:
  options: -a|--auto-servernum -d|--auto-display -l|--listen-tcp -e|--error-file= -f|--auth-file= -n|--server-num=
    -p|--xauth-protocol= -s|--server-args= -w|--wait=
  runs: command
entr: {options: -a -c -d -n -p -r -s -x -z, runs: command, hook: entr}
hyperfine:
  style: anywhere
  options: -w|--warmup= -m|--min-runs= -M|--max-runs= -r|--runs= -s|--setup= -p|--prepare= -c|--cleanup= -C|--conclude=
    -L|--parameter-list== -P|--parameter-scan== -D|--parameter-step-size= -S|--shell= -n|--command-name= -u|--time-unit= --style=
    --sort= --export-json= --export-csv= --export-markdown= --output= --input=
  scripts: -p -s -c -C
  hook: each-operand
at batch: {style: anywhere, options: -c -d -r -l -f= -q= -t= -m -M -v, inert: -c -d -r -l -f, hook: stdin}
xargs gxargs:
  options: -a|--arg-file= -I= -n|--max-args= -P|--max-procs= -d|--delimiter= -L= -0|--null -E= -e|--eof=? -i|--replace=? -J=
    -l|--max-lines=? -o|--open-tty -p|--interactive --process-slot-var= -R= -r|--no-run-if-empty -S= -s|--max-chars= --show-limits
    -t|--verbose -x|--exit
  runs: command
  hook: xargs
  uses: [reads: -a]
parallel:
  options: -0|--null -a|--arg-file= -C|--colsep= -d|--delimiter= -I= -j|--jobs|-P|--max-procs= -L= -n|--max-args= -N=
    -S|--sshlogin= --joblog= --results= --timeout= --delay= --retries= --halt= --block= --tmpdir= --workdir= --env=
    -k|--keep-order -q|--quote -m -X -t -u -v -r|--no-run-if-empty --tty --bar --eta --progress --tag --pipe --gnu --dry-run
    --will-cite --no-notice --line-buffer --group --xargs
  runs: script
  hook: parallel
screen:
  options: -S= -c= -e= -h= -p= -s= -t= -T= -a -A -d -D -i -l -L -m -O -q -Q -r -R -U -v -x -X
  runs: command
  inert: -r -R -x -v -l -Q
  hook: screen
tmux:
  effects:
    kill: kill-server !-L|-S
  style: separate
  options: -2 -C -D -l -N -u -v -V -c= -f= -L= -S= -T=
  scripts: -c
  hook: tmux
  subcommands:
    new-session|new: {options: -A -d -D -E -P -X -c= -e= -f= -F= -n= -s= -t= -x= -y=, runs: script-or-command, chdir: -c}
    new-window|neww: {options: -a -b -d -k -P -S -c= -e= -F= -n= -t=, runs: script-or-command, chdir: -c}
    split-window|splitw: {options: -b -d -f -h -I -v -P -Z -c= -e= -F= -l= -p= -t=, runs: script-or-command, chdir: -c}
    respawn-pane|respawnp respawn-window|respawnw: {options: -k -c= -e= -t=, runs: script-or-command, chdir: -c}
    display-popup|popup: {options: -B -C -E -b= -c= -d= -e= -h= -s= -S= -t= -T= -w= -x= -y=, runs: script-or-command, chdir: -d}
    run-shell|run pipe-pane|pipep: {options: -b -C -I -O -o -c= -d= -t=, runs: script}
    if-shell|if: {options: -b -F -t=, hook: tmux-if}
    send-keys|send: {options: -F -H -K -l -M -R -X -c= -N= -t=, hook: tmux-keys}
systemd-inhibit: {options: --what= --who= --why= --mode= --list --no-pager, runs: command}
systemd-cat: {options: -t|--identifier= -p|--priority=, runs: command}
