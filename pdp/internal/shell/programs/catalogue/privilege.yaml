# Programs that run a command as another user, or in other namespaces.

sudo sudo-rs:
  options: -u|--user= -g|--group= -i|--login -s|--shell -E --preserve-env=? -H|--set-home -n|--non-interactive -S|--stdin
    -e|--edit -D|--chdir= -p|--prompt= -A|--askpass -B|--bell -b|--background -C|--close-from= -h|--host= -K|--remove-timestamp
    -k|--reset-timestamp -l|--list -N|--no-update -P|--preserve-groups -R|--chroot= -r|--role= -T|--command-timeout= -t|--type=
    -U|--other-user= -V -v|--validate -a|--auth-type= -c|--login-class=
  runs: command
  assigns: true
  shell: -i -s
  inert: -e -l -V -v -K
  chdir: -D
  hook: sudo
  uses: [{writes: operands, when: -e}]
doas: {options: -a= -C= -u= -L -n -s, runs: command, shell: -s, inert: -C -L, uses: []}
pkexec: {options: -u|--user= --disable-internal-agent --keep-cwd, runs: command, shell: always}
run0:
  options: -u|--user= -g|--group= -D|--chdir= --setenv= --nice= --unit= --machine= --no-ask-password --pty --pipe
  runs: command
  shell: always
  chdir: -D
  sets: --setenv
su runuser:
  style: anywhere
  options: -c|--command|--session-command= -f|--fast -g|--group= -G|--supp-group= -l|--login -m|-p|--preserve-environment -P|--pty
    -s|--shell= -u|--user= -w|--whitelist-environment=
  runs: command
  hook: su
  uses: []
sg: {style: resumes, options: -c, runs: script, skip: 1, shell: always}
newgrp: {hook: stdin}
gosu su-exec: {runs: command, skip: 1}
setpriv:
  options: --reuid= --regid= --ruid= --rgid= --euid= --egid= --groups= --inh-caps= --ambient-caps= --bounding-set= --pdeathsig=
    --clear-groups --init-groups --keep-groups --no-new-privs --reset-env -d|--dump
  runs: command
fakeroot: {options: -l|--lib= --faked= -i= -s= -u|--unknown-is-real -b|--fd-base=, runs: command, shell: always}
chroot: {options: --userspec= --groups= --skip-chdir -u= -g= -G=, runs: command, skip: 1, place: elsewhere, shell: always}
nsenter:
  options: -a|--all -t|--target= -m|--mount=? -u|--uts=? -i|--ipc=? -n|--net=? -p|--pid=? -C|--cgroup=? -U|--user=? -T|--time=?
    -S|--setuid= -G|--setgid= -r|--root=? -w|--wd=? -W|--wdns= -F|--no-fork -Z|--follow-context --preserve-credentials
  runs: command
  shell: always
  chdir: -w -W
unshare:
  options: -m -u -i -n -p -U -C -T --mount=? --uts=? --ipc=? --net=? --pid=? --user=? --cgroup=? --time=? -f|--fork
    -r|--map-root-user -c|--map-current-user --map-auto --map-user= --map-group= --map-users= --map-groups= --kill-child=?
    --mount-proc=? --propagation= --setgroups= --keep-caps -R|--root= -w|--wd= -S|--setuid= -G|--setgid=
  runs: command
  shell: always
  chdir: -w
firejail: {options: "--noprofile --quiet --private=? --noroot --seccomp=? --nosound --no3d", runs: command, shell: always}
systemd-run:
  options: -u|--unit= -p|--property= -E|--setenv= -H|--host= -M|--machine= --uid= --gid= --nice= --slice= --description=
    --working-directory= --on-active= --on-calendar= --user --system --scope --wait --no-block -t|--pty -P|--pipe -q|--quiet
    -G|--collect -d|--same-dir -r|--remain-after-exit -S|--shell
  runs: command
  shell: -S
  chdir: --working-directory
  sets: -E
ip:
  style: single-dash
  options: -4 -6 -a|-all -s -d -o -j -p -c -br -n|-netns= -f|-family=
  subcommands:
    netns vrf:
      subcommands:
        exec: {runs: command, skip: 1}
