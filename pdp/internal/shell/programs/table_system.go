package programs

import "github.com/regent/regent/pdp/internal/shell/options"

const signals = "-9|-KILL|-SIGKILL -15|-TERM|-SIGTERM -1|-HUP|-SIGHUP -2|-INT|-SIGINT "

// systemSpecs are the programs that manage disks, processes, services and
// packages, and the shell's own commands.
var systemSpecs = []spec{
	{
		names:   "mkfs mkfs.* mke2fs mkswap mkdosfs mkntfs newfs newfs_hfs newfs_apfs blkdiscard pvcreate pvremove lvremove",
		options: "-t|--type= -L|--label= -V|--version",
		uses:    []use{writes("*")},
	},
	{
		names:   "wipefs",
		options: "-a|--all -o|--offset= -t|--types= -n|--no-act -f|--force",
		uses:    []use{writes("*").when("-a -o").unless("-n")},
	},
	{names: "fdisk gdisk cfdisk", options: "-l|--list -x|--list-details -s|--getsz", uses: []use{writes("*").unless("-l -x -s")}},
	{names: "sfdisk", options: "-l|--list -d|--dump -J|--json -s|--show-size -n|--no-act", uses: []use{writes("*").unless("-l -d -J -s -n")}},
	{
		names:   "sgdisk",
		options: "-Z|--zap-all -z|--zap -o|--clear -d|--delete= -n|--new= -p|--print",
		uses:    []use{writes("*").when("-Z -z -o -d -n")},
	},
	{names: "parted", options: "-s|--script -l|--list -a|--align=", uses: []use{writes("first").saying("mklabel mktable mkpart rm resizepart")}},
	{names: "badblocks", options: "-w -b= -c= -o=", uses: []use{writes("first").when("-w"), writes("-o")}},
	{names: "ddrescue", uses: []use{reads("first"), writes("second")}},
	{names: "cryptsetup", subcommands: []spec{{names: "luksFormat", uses: []use{writes("*")}}, {names: "erase luksErase", uses: []use{writes("*")}}}},
	{names: "nvme", subcommands: []spec{{names: "format", uses: []use{writes("*")}}, {names: "sanitize", uses: []use{writes("*")}}}},
	{
		names: "diskutil",
		uses:  noFiles,
		subcommands: []spec{
			{names: "eraseDisk erasedisk", uses: []use{writes("last")}},
			{names: "eraseVolume erasevolume reformat", uses: []use{writes("last")}},
			{names: "zeroDisk zerodisk randomDisk secureErase", uses: []use{writes("last")}},
			{names: "partitionDisk", uses: []use{writes("first")}},
		},
	},
	{names: "mount umount lsblk blkid lsof fuser", options: "-t|--types= -o|--options=", uses: noFiles},

	{names: "kill", style: options.SingleDash, options: signals + "-s= -n= -l", uses: noFiles},
	{names: "pkill killall pgrep", options: "-f|--full -x|--exact -u= -9", uses: noFiles},
	{names: "ps top htop free uptime uname id whoami groups who w nproc printenv which whereis type whatis", uses: noFiles},
	{names: "date", options: "-s|--set= -d|--date= -f|--file= -r|--reference= -u|--utc -I|--iso-8601=?", risky: "-s", uses: []use{reads("-f")}},
	{names: "hostname", options: "-F|--file= -b|--boot", risky: "-F -b", uses: noFiles},
	{names: "man", options: "-P|--pager= -H|--html=? -C|--config-file= -l|--local-file", risky: "-P -H -C", uses: []use{reads("*").when("-l")}},
	{names: "shutdown reboot halt poweroff", options: "-r|--reboot -h -H|--halt -P|--poweroff -c -f|--force", uses: noFiles},
	{names: "crontab", options: "-r -l -e -i -u="},
	{names: "service", uses: noFiles},
	{
		names: "systemctl",
		options: `--user --system --no-pager --now -q|--quiet -f|--force -a|--all -l|--full --failed --no-legend -t|--type=
			-p|--property= -n|--lines= -o|--output= -s|--signal= --state= -H|--host= -M|--machine= --root=`,
		harmless:   "--user --system --no-pager -q -l --no-legend",
		dispatches: true,
		uses:       noFiles,
	},
	{
		names: "journalctl",
		options: `-u|--unit= -S|--since= -U|--until= -p|--priority= -o|--output= -g|--grep= -f|--follow --no-pager
			--vacuum-size= --vacuum-time= --vacuum-files= --rotate --flush --cursor-file=`,
		risky: "--vacuum-size --vacuum-time --vacuum-files --rotate --flush --cursor-file",
		uses:  noFiles,
	},
	{
		names: "apt apt-get aptitude",
		options: `-y|--yes|--assume-yes -q|--quiet -o|--option= -c|--config-file= -t|--target-release= -f|--fix-broken
			--purge --no-install-recommends -s|--simulate|--dry-run`,
		risky:      "-o -c",
		harmless:   "-y -q",
		dispatches: true,
		uses:       noFiles,
	},
	{
		names:       "dnf yum apk zypper brew snap",
		options:     "-y|--assumeyes -q|--quiet -f|--force",
		harmless:    "-y -q",
		subcommands: []spec{{names: "remove erase uninstall rm del"}},
		uses:        noFiles,
	},

	{
		names: "sudo",
		options: `-u|--user= -g|--group= -i|--login -s|--shell -E --preserve-env=? -H|--set-home -n|--non-interactive
			-S|--stdin -e|--edit -D|--chdir= -p|--prompt=`,
		uses: []use{writes("*").when("-e")},
	},
	{names: "sudoedit", uses: []use{writes("*")}},
	{names: "xargs", options: "-a|--arg-file= -I= -n|--max-args= -P|--max-procs= -d|--delimiter= -L= -0|--null", uses: []use{reads("-a")}},
	{names: "time", options: "-o|--output= -f|--format=", risky: "-o", uses: []use{writes("-o")}},
	{names: "env timeout nice nohup stdbuf command builtin exec eval watch su doas", uses: noFiles},
	{names: "cd pushd popd pwd export unset set shift read local declare typeset readonly alias trap wait exit return", uses: noFiles},
}
