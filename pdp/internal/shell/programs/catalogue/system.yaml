# Programs that manage disks, processes, services and packages, and the shell's own commands.

mkfs mkfs.* mke2fs mkswap mkdosfs mkntfs newfs newfs_hfs newfs_apfs blkdiscard pvcreate pvremove:
  options: -t|--type= -L|--label= -V|--version
  uses: [writes: operands]
lvremove vgremove:
  like: mke2fs
  effects:
    destroy: "* !-t|--test"
wipefs: {options: -a|--all -o|--offset= -t|--types= -n|--no-act -f|--force, uses: [{writes: operands, when: -a -o, unless: -n}]}
fdisk gdisk cfdisk: {options: -l|--list -x|--list-details -s|--getsz, uses: [{writes: operands, unless: -l -x -s}]}
sfdisk: {options: -l|--list -d|--dump -J|--json -s|--show-size -n|--no-act, uses: [{writes: operands, unless: -l -d -J -s -n}]}
sgdisk:
  options: -Z|--zap-all -z|--zap -o|--clear -d|--delete= -n|--new= -p|--print
  uses: [{writes: operands, when: -Z -z -o -d -n}]
parted: {options: -s|--script -l|--list -a|--align=, uses: [{writes: first, verbs: mklabel mktable mkpart rm resizepart}]}
badblocks: {options: -w -b= -c= -o=, uses: [{writes: first, when: -w}, writes: -o]}
ddrescue: {uses: [reads: first, writes: second]}
cryptsetup:
  subcommands:
    luksFormat erase|luksErase: {uses: [writes: operands]}
nvme:
  subcommands:
    format sanitize: {uses: [writes: operands]}
diskutil:
  effects:
    destroy: erase*|reformat|zeroDisk|randomDisk|secureErase|partitionDisk, apfs delete*|erase*
  uses: []
  subcommands:
    eraseDisk|erasedisk: {uses: [writes: last]}
    eraseVolume|erasevolume|reformat: {uses: [writes: last]}
    zeroDisk|zerodisk|randomDisk|secureErase: {uses: [writes: last]}
    partitionDisk: {uses: [writes: first]}
mount umount lsblk blkid lsof fuser: {options: -t|--types= -o|--options=, uses: []}
kill:
  style: single-dash
  options: -9|-KILL|-SIGKILL -15|-TERM|-SIGTERM -1|-HUP|-SIGHUP -2|-INT|-SIGINT -s= -n= -l
  uses: []
  effects:
    kill: -1 $, ... *-1 $, <names-runtime !<names-other
shared/runtimes:
  words: node nodejs deno bun npm npx yarn pnpm python python? python?.? python?.?? ruby java php perl dotnet beam.smp erl bash sh zsh
    node.exe python.exe java.exe dotnet.exe ^node ^python . .?
pgrep pidof:
  options: -f|--full -x|--exact -u|--euid|--user= -U|--uid= --signal= -9
  uses: []
  effects:
    names-runtime: ... @runtimes, -u|-U $
pkill killall:
  like: pgrep
  effects:
    kill: ... @runtimes !-0, -u|-U $
killall5: {uses: [], effects: {kill: $}}
taskkill:
  effects:
    kill: ... @runtimes
pwsh powershell powershell_ise pwsh-preview cmd:
  effects:
    foreign-shell: "*, $ !--version !--help !-v"
init telinit:
  effects:
    shutdown: 0|1|6|s
loginctl launchctl pmset:
  effects:
    shutdown: reboot|poweroff|sleepnow|terminate-user|kill-user|terminate-session|kill-session
osascript:
  effects:
    shutdown: -e=*to?shut?down|*to?restart|*to?log?out|*to?sleep
ps top htop free uptime uname id whoami groups who w nproc printenv which whereis type whatis: {uses: []}
date: {options: "-s|--set= -d|--date= -f|--file= -r|--reference= -u|--utc -I|--iso-8601=?", risky: -s, uses: [reads: -f]}
hostname: {options: -F|--file= -b|--boot, risky: -F -b, uses: []}
man:
  options: -P|--pager= -H|--html=? -C|--config-file= -l|--local-file -M= -L= -S= -s=
  risky: -P -H -C
  scripts: -P -H
  uses: [{reads: operands, when: -l}]
shutdown reboot halt poweroff:
  options: -r|--reboot -h -H|--halt -P|--poweroff -c -k --show -w|--wtmp-only -f|--force
  uses: []
  effects:
    shutdown: "*, $"
    never: -c|-k|--show|-w, /a
crontab: {options: -r -l -e -i -u=}
service: {uses: []}
systemctl:
  effects:
    shutdown: poweroff|reboot|soft-reboot|halt|kexec|suspend|hibernate|hybrid-sleep|rescue|emergency,
      start|isolate poweroff.target|reboot.target|rescue.target
  options: --user --system --no-pager --now -q|--quiet -f|--force -a|--all -l|--full --failed --no-legend -t|--type=
    -p|--property= -n|--lines= -o|--output= -s|--signal= --state= -H|--host= -M|--machine= --root=
  harmless: --user --system --no-pager -q -l --no-legend
  uses: []
  subcommands: {}
journalctl:
  options: -u|--unit= -S|--since= -U|--until= -p|--priority= -o|--output= -g|--grep= -f|--follow --no-pager --vacuum-size=
    --vacuum-time= --vacuum-files= --rotate --flush --cursor-file=
  risky: --vacuum-size --vacuum-time --vacuum-files --rotate --flush --cursor-file
  uses: []
apt apt-get aptitude:
  options: -y|--yes|--assume-yes -q|--quiet -o|--option= -c|--config-file= -t|--target-release= -f|--fix-broken --purge
    --no-install-recommends -s|--simulate|--dry-run
  harmless: -y -q
  risky: -o -c
  uses: []
  subcommands: {}
dnf yum apk zypper brew snap:
  effects:
    setup: shellenv
  options: -y|--assumeyes -q|--quiet -f|--force
  harmless: -y -q
  uses: []
  subcommands:
    remove|erase|uninstall|rm|del: {}
sudoedit: {uses: [writes: operands]}
eval: {uses: []}
cd pushd popd pwd export unset set shift local declare typeset readonly alias trap exit return: {uses: []}
printf: {passes: output, echoes: operands, quiet: -v, style: leading, options: -v=, uses: []}
read: {options: -a= -d= -i= -n= -N= -p= -t= -u= -e -r -s, uses: []}
mapfile readarray: {options: -d= -n= -O= -s= -u= -C= -c= -t}
wait: {options: -p= -n -f, uses: []}
complete compgen: {options: -o= -A= -G= -W= -F= -C= -X= -P= -S= -V=}
