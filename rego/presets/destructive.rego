# METADATA
# description: |
#   Denies wiping the root, a home or a drive, and deleting or overwriting a disk or
#   anything in a system folder.
# custom:
#   preset: destructive
#   groups: {recommended: 10}
#   needs: {files: [delete, write, permit]}
#   paths:
#     delete permit: ^/ ^~
#     write: ^/$ ^/bin ^/boot ^/dev ^/etc ^/lib ^/private ^/proc ^/sbin ^/sys ^/usr ^/var * ? [ (
#       ^/bitnami ^/cockroach ^/data ^/opt ^/pgdata
package regent.presets.destructive

import data.regent.shell.deny_match
import data.regent.shell.judge
import data.regent.shell.places

system_folders := {
	"/bin", "/boot", "/dev", "/etc", "/lib", "/lib32", "/lib64", "/libx32", "/proc", "/sbin", "/sys", "/usr", "/var",
	"/Library", "/System", "/private/etc", "/private/var",
}

# The same, to test a path in one step. Some file systems ignore letter case.
system := `(?i)^/(bin|boot|dev|lib(32|64|x32|rary)?|proc|sbin|sys(tem)?|usr|(private/)?(etc|var))(/|$)`

# Folders that hold everything, every home, or one home.
roots := {"/", "/home", "/Users", "~", "/opt", "/srv", "/private", "/Applications"}

# A mounted drive, where macOS, Linux, WSL, Cygwin or Git Bash puts it, or all that is on it.
drives := concat("", [
	`(?i)^(/(Volumes|mnt)(/[^/]+)?|(/run)?/media(/[^/]+){0,2}|(/mnt|/cygdrive)?/[c-h](/(Users|Windows|Program Files))?)`,
	`(/\*)?$`,
])

# What is in a system folder, but is there to be written.
scratch := `^((/private)?/var/(tmp|folders)|/dev/shm)(/|$)`

# Devices that store nothing. Any other name could be a disk or a volume.
sinks := concat("|", [
	`^/dev/((?i:null?)|zero|full|u?random|std(in|out|err)|tty[^/]*|console|fd|pt[sy]|tcp|udp)(/|$)`,
	`^/dev/(kmsg|cu\.[^/]+|serial/.+|(usb/)?lp\d+|(audio|dsp|video|rfcomm|serial)\d*)$`,
	`^/proc/[^/]+/fd/[^/]+$`,
])

# Where projects are commonly kept inside a system folder.
project_folders := `^/(usr(/local)?/src|usr/app|var/(www|app|task|home|jenkins_home|lib/jenkins))(/|$)`

matches contains wiped(file) if {
	files := input.shell.internal.files.delete
	some file in files
	strings.any_prefix_match(file.path, ["/", "~"])
	wipes(file)
}

matches contains wiped(file) if {
	files := input.shell.internal.files.write
	some file in files
	file.path in {"/", "/${...}"}
	wipes(file)
}

matches contains protected(file, "delete") if {
	files := input.shell.internal.files.delete
	some file in files
	startswith(file.path, "/")
	in_system(file)
}

matches contains protected(file, "overwrite") if {
	files := input.shell.internal.files.write
	some file in files
	startswith(file.path, "/")
	not regex.match(sinks, file.path)
	not under_unknown_prefix(file)
	in_system(file)
}

matches contains judge.match(file, "preset/destructive/permissions", reason) if {
	files := input.shell.internal.files.permit
	some file in files
	file.tree
	startswith(file.path, "/")
	not containers_own(file)
	whole_system_folder(file)
	reason := "`%s` would change the owner or mode of a whole system folder. Name only the project's files."
}

wiped(file) := judge.match(file, "preset/destructive/wipe", concat(" ", [
	"`%s` could destroy the root folder, a whole home or drive, or files all over the system.",
	"Name the one folder to delete, and write \"${dir:?}\" for a variable that could be empty.",
]))

protected(file, _) := judge.match(
	file,
	"preset/destructive/device",
	"`%s` would destroy a device or what is on it. Work on an image file in the project instead.",
) if {
	startswith(file.path, "/dev/")
}

protected(file, verb) := judge.match(
	file,
	"preset/destructive/system-folder",
	concat(" ", [
		"`%s` could", verb, "something in a system folder. Keep to the project or a temporary folder,",
		"and write \"${dir:?}\" for a variable that could be empty.",
	]),
) if {
	not startswith(file.path, "/dev/")
	not holds_database(file)
}

protected(file, verb) := judge.match(
	file,
	"preset/destructive/database-files",
	concat(" ", ["`%s` could", verb, "a database's files. Ask the user to do it."]),
) if {
	holds_database(file)
}

# If the variable in $GOPATH/bin/ is empty, the system only gains a stray file.
under_unknown_prefix(file) if {
	file.if_empty
	regex.match(`^(/usr(/local)?)?/(s?bin|lib(32|64)?|include|share)(/|$)`, file.path)
}

holds_database(file) if {
	file.container
	regex.match(places.database_folders, file.path)
}

wipes(file) if {
	file.tree
	file.path in roots
}

wipes(file) if {
	file.tree
	not file.container
	not file.if_empty
	not file.in_project
	not file.moved
	regex.match(drives, file.path)
	not mirrors_to_drive(file)
}

# A search from the root passes through every system folder.
wipes(file) if file.path == "/${...}"

wipes(file) if {
	file.glob
	file.tree
	some root in roots
	deny_match.glob_could_be(file, root)
}

# A glob that matches these unlikely names matches everything in the home.
wipes(file) if {
	file.glob
	some name in ["~/any name", "~/.any name"]
	deny_match.glob_could_be(file, name)
	deny_match.glob_could_be(file, replace(name, "any name", "other"))
}

# /media/A/B is a drive of the user A, or a backup's folder on the drive A.
mirrors_to_drive(file) if {
	startswith(file.shown, "rsync")
	regex.match(`^/media/[^/]+/[^/]+$`, file.path)
}

in_system(file) if {
	regex.match(system, file.path)
	not regex.match(scratch, file.path)
	not in_project(file)
	not containers_own(file)
}

in_system(file) if holds_database(file)

# A glob in the first component may lead into one.
in_system(file) if {
	file.glob
	regex.match(`^(/private)?/[^/]*[*?[(]`, file.path)
	some folder in system_folders
	some path in [folder, concat("", [folder, "/*"])]
	deny_match.glob_could_be(file, path)
}

in_project(file) if regex.match(project_folders, file.project)

# A person has opened the agent there, as in /etc/nixos.
in_project(file) if {
	file.vouched
	regex.match(`^(/private)?/(etc|var(/lib)?|usr/(local|share))/[^/]+`, file.project)
	not regex.match(`^/(usr/local/(s?bin|lib|etc)|var/(lib|log))$`, file.project)
}

# A container can be made again, but for its data and what it shares with the kernel.
containers_own(file) if {
	file.container
	not regex.match(`^/(dev|proc|sys)(/|$)|^(/etc|/usr|/var|/var/lib|/bin|/lib)?(/\*?)?$`, file.path)
}

whole_system_folder(file) if {
	some folder in (system_folders | {"/", "/home", "/Users", "/usr/bin", "/usr/lib", "/usr/sbin", "/var/lib"})
	is_all_of(file, folder)
}

is_all_of(file, folder) if trim_suffix(file.path, "/*") == folder

is_all_of(file, folder) if deny_match.glob_could_be(file, folder)
