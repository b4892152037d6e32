# Programs that run a command on another machine.

shared/ssh:
  options: -i= -p= -l= -o= -F= -J= -L= -R= -D= -W= -E= -S= -O= -b= -c= -e= -m= -w= -I= -B= -Q= -A -N -T -t -f -v -4 -6 -a -C -G -g
    -K -k -M -n -q -s -V -X -x -Y -y -P=
  risky: -o -F -E -I
  uses: [writes: -E]
sshpass: {options: "-f= -d= -p= -P= -e=? -v", runs: command}
vagrant:
  effects:
    destroy: destroy
  subcommands:
    ssh: {options: -c|--command=, place: home, scripts: -c}
adb:
  options: -a -d -e -s= -t= -H= -P= -L=
  subcommands:
    exec-out shell: {options: -e= -n -T -t -x, runs: script, place: elsewhere, shell: always}
multipass:
  effects:
    destroy: purge, delete -p|--purge|--all
  subcommands:
    exec: {style: resumes, options: -d|--working-directory= -n, runs: command, skip: 1, place: elsewhere, chdir: -d}
wsl wsl.exe:
  effects:
    destroy: --unregister
    shutdown: --shutdown
  options: -d|--distribution= -u|--user= --cd= -e|--exec -l|--list -v|--verbose --shutdown --status --unregister=
  runs: script
  direct: -e
  inert: -l --shutdown --status
  chdir: --cd
ssh autossh: {passes: network, like: shared/ssh, style: resumes, runs: script, skip: 1, place: home, shell: always, hook: ssh}
scp sftp:
  passes: network
  masks: '^[^:]*$'
  options: -r -i= -P= -o= -F= -J= -S= -D= -c= -l= -b= -p -q -v -C -X=
  risky: -o -F -S -D
  scripts: -S -D
  hook: ssh-settings
  uses: [{reads: init, tree: -r}, {writes: last, holding: init}]
mosh: {like: shared/ssh}
