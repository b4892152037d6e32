# Programs that make, move, pack and remove files.

rm grm:
  options: -r|-R|--recursive -f|--force -d|--dir -v|--verbose -i -I --interactive=? --one-file-system --no-preserve-root
    --preserve-root=?
  uses: [{deletes: operands, tree: -r}]
rmdir unlink: {options: -p|--parents -v|--verbose, uses: [deletes: operands]}
rimraf del-cli trash trash-cli trash-put srm wipe: {uses: [{deletes: operands, tree: always}]}
shred:
  options: -n|--iterations= -s|--size= --random-source= -u --remove=? -f|--force -z|--zero -v|--verbose -x|--exact
  uses: [deletes: operands]
truncate: {options: -s|--size= -r|--reference= -c|--no-create, uses: [writes: operands]}
fallocate: {options: -l|--length= -o|--offset=, uses: [writes: operands]}
tee sponge: {passes: output, options: -a|--append -i|--ignore-interrupts, uses: [writes: operands]}
dd gdd dcfldd: {passes: output, masks: 'of=', uses: [reads: if=, writes: of=]}
cp gcp:
  like: mv
  options: -r|-R|--recursive -a|--archive -p --preserve=? --no-preserve= --parents -l|--link -s|--symbolic-link -L|--dereference
    -P|--no-dereference --reflink=? --sparse= --remove-destination
  uses: [{writes: last, unless: -t, holding: init}, {writes: -t, holding: operands}, {reads: sources, tree: -r -a}]
mv gmv:
  options: -t|--target-directory= -T|--no-target-directory -f|--force -i|--interactive -n|--no-clobber -v|--verbose -S|--suffix=
    -b --backup=? -u --update=?
  uses:
    - {writes: last, unless: -t, holding: init}
    - {writes: -t, holding: operands}
    - {deletes: sources, tree: always}
    - {reads: sources, tree: always}
install:
  like: mv
  options: -m|--mode= -o|--owner= -g|--group= -d|--directory -D -s|--strip --strip-program=
  risky: --strip-program
  uses: [{writes: last, unless: -t -d, holding: init}, {writes: -t, holding: operands}, reads: sources]
ln:
  like: mv
  options: -s|--symbolic -n|--no-dereference -r|--relative
  uses:
    - {writes: second, when: -f -b --backup, unless: -t, holding: first}
    - {writes: -t, when: -f -b --backup, holding: operands}
chmod chown chgrp:
  options: -R|--recursive -f|--silent|--quiet -v|--verbose -c|--changes -h|--no-dereference --no-preserve-root --preserve-root
    --reference= --from=
  uses: [{permits: operands, tree: -R}]
setfacl chattr: {options: -R|--recursive -m|--modify= -x|--remove=, uses: [{permits: operands, tree: -R}]}
mkdir: {options: -p|--parents -m|--mode= -v|--verbose, uses: []}
touch: {options: -d|--date= -r|--reference= -t= -c|--no-create, uses: [permits: operands]}
mktemp: {options: "-d|--directory -p= --tmpdir=? --suffix=", uses: []}
ls dir vdir exa eza lsd:
  options: -l -a|--all -A|--almost-all -R|--recursive -h|--human-readable -r|--reverse -d|--directory -t -S -1 -I|--ignore=
    --color=?
  uses: []
stat: {options: -c|--format= --printf= -L|--dereference, uses: []}
du df: {options: -h|--human-readable -s|--summarize -d|--max-depth= -B|--block-size= --exclude=, uses: []}
basename dirname realpath readlink namei lsattr getfacl locate mlocate plocate: {uses: []}
file: {options: -C|--compile -m|--magic-file= -f|--files-from= -b|--brief -i|--mime, risky: -C, uses: [reads: -f]}
tree: {options: -L= -I= -P= -o= -H= -R -a -d, risky: -o -R, uses: [writes: -o]}
find gfind:
  style: single-dash endless
  options: -name= -iname= -path= -ipath= -wholename= -iwholename= -regex= -iregex= -regextype= -lname= -ilname= -type= -xtype=
    -size= -perm= -user= -group= -uid= -gid= -inum= -links= -samefile= -fstype= -context= -mtime= -atime= -ctime= -mmin= -amin=
    -cmin= -used= -newer= -anewer= -cnewer= -newermt= -newerat= -newerct= -maxdepth= -mindepth= -printf= -files0-from= -D= -empty
    -nouser -nogroup -print -print0 -prune -ls -not -o|-or -delete -exec -execdir -ok -okdir -fprint= -fprint0= -fls= -fprintf==
    -a|-and -depth -xdev -mount -follow -noleaf -daystart -true -false -quit -executable -readable -writable -H -L -P -E -X -d -s -x
  risky: -delete -exec -execdir -ok -okdir -fprint -fprint0 -fls -fprintf
  wrappers: -exec -execdir -ok -okdir
  hook: find
  uses:
    - deletes: starts
      when: -delete
      tree: always
      here: true
      narrowed: -name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -size -empty -inum -samefile -mtime
        -atime -ctime -mmin -amin -cmin -newer -anewer -cnewer -newermt -perm -links -xtype -nouser -nogroup
    - writes: -fprint -fprint0 -fls -fprintf
fd fdfind:
  style: exact
  options: -x|--exec -X|--exec-batch -e|--extension= -t|--type= -E|--exclude= -d|--max-depth= -S|--size= -H|--hidden
    -I|--no-ignore -g|--glob
  risky: -x -X
  wrappers: -x -X
  hook: fd
  uses: []
tar gtar bsdtar:
  passes: output
  masks: '(^| -)\w*f [^-]|--file[ =][^-]'
  style: dashless anywhere
  options: -c|--create -x|--extract|--get -t|--list -r|--append -u|--update -A|--catenate|--concatenate --delete -f|--file=
    -C|--directory= -T|--files-from= -X|--exclude-from= --exclude= -z|--gzip -j|--bzip2 -J|--xz -v|--verbose
    -p|--preserve-permissions -P|--absolute-names -O|--to-stdout -b|--blocking-factor= -H|--format= -N|--newer=
    -K|--starting-file= -L|--tape-length= -V|--label= -g|--listed-incremental= --strip-components= --transform|--xform= --owner=
    --group= --mode= --mtime= --remove-files --index-file= --volno-file= -I|--use-compress-program=
    -F|--info-script|--new-volume-script= --to-command= --checkpoint=? --checkpoint-action= --rsh-command= --rmt-command=
  risky: -I -F -g --to-command --checkpoint-action --rsh-command --rmt-command --remove-files --index-file --volno-file
  scripts: --to-command -I -F --rsh-command --rmt-command
  hook: tar
  uses:
    - {reads: operands, under: -C, when: -c -r -u, tree: always}
    - {writes: -f, when: -c -r -u -A --delete}
    - {writes: -C, when: -x, unless: -O, holding: operands, here: true}
    - {writes: operands, under: -C, when: -x, unless: -O}
    - {deletes: operands, under: -C, when: --remove-files, tree: always}
    - reads: -T
zip:
  options: -r|--recurse-paths -m|--move -x|--exclude= -i|--include= -P|--password= -T|--test --unzip-command|-TT=
  risky: -m -T --unzip-command
  scripts: --unzip-command
  uses: [writes: first, {reads: rest, tree: -r}, {deletes: rest, when: -m, tree: -r}]
unzip: {options: -d= -P= -l -t -p -o -q, uses: [{writes: -d, unless: -l -t -p, here: true}, {writes: rest, under: -d, unless: -l -t -p}]}
gzip gunzip bzip2 bunzip2 xz unxz pigz:
  options: -c|--stdout|--to-stdout -d|--decompress -k|--keep -l|--list -t|--test -r|--recursive -f|--force -S|--suffix=
  uses: [{reads: operands, tree: -r}, {deletes: operands, unless: -c -k -l -t, tree: -r}]
patch:
  options: -p|--strip= -i|--input= -o|--output= -d|--directory= -r|--reject-file= -R|--reverse --dry-run
  uses: [{writes: first -o, under: -d, unless: --dry-run}, reads: -i]
vi vim nvim nano emacs ed ex pico micro: {options: -c= -s -u= -R, uses: [reads: operands, {writes: operands, unless: -R}]}
