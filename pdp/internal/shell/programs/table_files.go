package programs

import "github.com/regent/regent/pdp/internal/shell/options"

const (
	copyOptions = `-t|--target-directory= -T|--no-target-directory -f|--force -i|--interactive -n|--no-clobber
		-v|--verbose -S|--suffix= -b --backup=? -u --update=? `
	ownerOptions = `-R|--recursive -f|--silent|--quiet -v|--verbose -c|--changes -h|--no-dereference
		--no-preserve-root --preserve-root --reference= --from=`

	// findTests pick some files out of a tree.
	findTests = `-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -size -empty -inum -samefile
		-mtime -atime -ctime -mmin -amin -cmin -newer -anewer -cnewer -newermt -perm -links -xtype -nouser -nogroup`
)

// Where cp and its like put their sources.
var (
	intoLast   = writes("last").holding("init").unless("-t")
	intoTarget = writes("-t").holding("*")
)

// fileSpecs are the programs that make, move, pack and remove files.
var fileSpecs = []spec{
	{
		names: "rm grm",
		options: `-r|-R|--recursive -f|--force -d|--dir -v|--verbose -i -I --interactive=? --one-file-system
			--no-preserve-root --preserve-root=?`,
		uses: []use{deletes("*").tree("-r")},
	},
	{names: "rmdir unlink", options: "-p|--parents -v|--verbose", uses: []use{deletes("*")}},
	{names: "rimraf trash trash-put srm wipe", uses: []use{deletes("*").tree(always)}},
	{
		names:   "shred",
		options: "-n|--iterations= -s|--size= --random-source= -u --remove=? -f|--force -z|--zero -v|--verbose -x|--exact",
		uses:    []use{deletes("*")},
	},
	{names: "truncate", options: "-s|--size= -r|--reference= -c|--no-create", uses: []use{writes("*")}},
	{names: "fallocate", options: "-l|--length= -o|--offset=", uses: []use{writes("*")}},
	{names: "tee sponge", options: "-a|--append -i|--ignore-interrupts", uses: []use{writes("*")}},
	{names: "dd gdd dcfldd", uses: []use{reads("if="), writes("of=")}},
	{
		names: "cp gcp",
		options: copyOptions + `-r|-R|--recursive -a|--archive -p --preserve=? --no-preserve= --parents -l|--link
			-s|--symbolic-link -L|--dereference -P|--no-dereference --reflink=? --sparse= --remove-destination`,
		uses: []use{intoLast, intoTarget, reads("sources").tree("-r -a")},
	},
	{names: "mv gmv", options: copyOptions, uses: []use{intoLast, intoTarget, deletes("sources").tree(always), reads("sources").tree(always)}},
	{
		names:   "install",
		options: copyOptions + "-m|--mode= -o|--owner= -g|--group= -d|--directory -D -s|--strip --strip-program=",
		risky:   "--strip-program",
		uses:    []use{intoLast.unless("-t -d"), intoTarget, reads("sources")},
	},
	{
		names:   "ln",
		options: copyOptions + "-s|--symbolic -n|--no-dereference -r|--relative",
		uses:    []use{writes("second").holding("first").when("-f -b --backup").unless("-t"), intoTarget.when("-f -b --backup")},
	},
	{names: "chmod chown chgrp", options: ownerOptions, uses: []use{permits("*").tree("-R")}},
	{names: "setfacl chattr", options: "-R|--recursive -m|--modify= -x|--remove=", uses: []use{permits("*").tree("-R")}},
	{names: "mkdir", options: "-p|--parents -m|--mode= -v|--verbose", uses: noFiles},
	{names: "touch", options: "-d|--date= -r|--reference= -t= -c|--no-create", uses: noFiles},
	{names: "mktemp", options: "-d|--directory -p= --tmpdir=? --suffix=", uses: noFiles},
	{
		names: "ls dir vdir exa eza lsd",
		options: `-l -a|--all -A|--almost-all -R|--recursive -h|--human-readable -r|--reverse -d|--directory -t -S -1
			-I|--ignore= --color=?`,
		uses: noFiles,
	},
	{names: "stat", options: "-c|--format= --printf= -L|--dereference", uses: noFiles},
	{names: "du df", options: "-h|--human-readable -s|--summarize -d|--max-depth= -B|--block-size= --exclude=", uses: noFiles},
	{names: "basename dirname realpath readlink namei lsattr getfacl locate mlocate plocate", uses: noFiles},
	{names: "file", options: "-C|--compile -m|--magic-file= -f|--files-from= -b|--brief -i|--mime", risky: "-C", uses: []use{reads("-f")}},
	{names: "tree", options: "-L= -I= -P= -o= -H= -R -a -d", risky: "-o -R", uses: []use{writes("-o")}},
	{
		names:   "find gfind",
		endless: true,
		style:   options.SingleDash,
		options: `-name= -iname= -path= -ipath= -wholename= -iwholename= -regex= -iregex= -regextype= -lname= -ilname=
			-type= -xtype= -size= -perm= -user= -group= -uid= -gid= -inum= -links= -samefile= -fstype= -context=
			-mtime= -atime= -ctime= -mmin= -amin= -cmin= -used= -newer= -anewer= -cnewer= -newermt= -newerat= -newerct=
			-maxdepth= -mindepth= -printf= -files0-from= -D= -empty -nouser -nogroup -print -print0 -prune -ls -not -o|-or
			-delete -exec -execdir -ok -okdir -fprint= -fprint0= -fls= -fprintf==`,
		risky:    "-delete -exec -execdir -ok -okdir -fprint -fprint0 -fls -fprintf",
		wrappers: "-exec -execdir -ok -okdir",
		uses: []use{
			deletes("starts").orHere().when("-delete").tree(always).narrowed(findTests),
			writes("-fprint -fprint0 -fls -fprintf"),
		},
	},
	{
		names: "fd fdfind",
		style: options.Exact,
		options: `-x|--exec -X|--exec-batch -e|--extension= -t|--type= -E|--exclude= -d|--max-depth= -S|--size=
			-H|--hidden -I|--no-ignore -g|--glob`,
		risky:    "-x -X",
		wrappers: "-x -X",
		uses:     noFiles,
	},
	{
		names:    "tar gtar bsdtar",
		dashless: true,
		options: `-c|--create -x|--extract|--get -t|--list -r|--append -u|--update -A|--catenate|--concatenate --delete
			-f|--file= -C|--directory= -T|--files-from= -X|--exclude-from= --exclude= -z|--gzip -j|--bzip2 -J|--xz
			-v|--verbose -p|--preserve-permissions -P|--absolute-names -O|--to-stdout -b|--blocking-factor= -H|--format=
			-N|--newer= -K|--starting-file= -L|--tape-length= -V|--label= -g|--listed-incremental= --strip-components=
			--transform|--xform= --owner= --group= --mode= --mtime= --remove-files --index-file= --volno-file=
			-I|--use-compress-program= -F|--info-script|--new-volume-script= --to-command= --checkpoint=?
			--checkpoint-action= --rsh-command= --rmt-command=`,
		risky: "-I -F -g --to-command --checkpoint-action --rsh-command --rmt-command --remove-files --index-file --volno-file",
		uses: []use{
			reads("* -C").tree(always).when("-c -r -u"),
			writes("-f").when("-c -r -u -A --delete"),
			writes("-C").orHere().holding("*").when("-x").unless("-O"),
			deletes("*").tree(always).when("--remove-files"),
			reads("-T"),
		},
	},
	{
		names:   "zip",
		options: "-r|--recurse-paths -m|--move -x|--exclude= -i|--include= -P|--password= -T|--test --unzip-command=",
		risky:   "-m -T --unzip-command",
		uses:    []use{writes("first"), reads("rest").tree("-r"), deletes("rest").tree("-r").when("-m")},
	},
	{names: "unzip", options: "-d= -P= -l -t -p -o -q", uses: []use{writes("-d").orHere().unless("-l -t -p")}},
	{
		names: "gzip gunzip bzip2 bunzip2 xz unxz pigz",
		options: `-c|--stdout|--to-stdout -d|--decompress -k|--keep -l|--list -t|--test -r|--recursive -f|--force
			-S|--suffix=`,
		uses: []use{reads("*").tree("-r"), deletes("*").tree("-r").unless("-c -k -l -t")},
	},
	{
		names:   "patch",
		options: "-p|--strip= -i|--input= -o|--output= -d|--directory= -r|--reject-file= -R|--reverse --dry-run",
		uses:    []use{writes("first -o").unless("--dry-run"), reads("-i")},
	},
	{names: "vi vim nvim nano emacs ed ex pico micro", options: "-c= -s -u= -R", uses: []use{reads("*"), writes("*").unless("-R")}},
}
