# METADATA
# description: Denies operating Regent, and changing its policy, its state or its hook.
# custom:
#   preset: self
#   groups: {recommended: 70}
#   needs:
#     programs: [regent approvals, regent grant, regent admin, regent serve, regent console, regent usage, regent,
#       regent init, regent uninstall, regent history, regent pin, regent hook, ln, sqlite3]
#     uncertain: [regent]
#     files: [own, write, delete, permit]
#   paths: {write delete permit: "^~ /. regent claude codex gemini cursor * ? [ ] ("}
package regent.presets.self

import data.regent.shell.deny_match
import data.regent.shell.judge

# What Regent has loaded is in files.own. These are the files of any other Regent on
# the machine. The state folder is under ~/.local/state, ~/Library/Application Support or
# $XDG_STATE_HOME, which is unknown here.
own_files := concat("|", [
	`(?i)/(regent(-admins)?\.ya?ml|regent\.db(-\w+|\.lock)?)$`,
	`/\.regent(/|$)`,
	`/(\.local/state|Application Support|AppData/Local)/regent(/|$)`,
	`^\?/regent(/|$)`,
])

# Most paths are none of these and no host's settings, and one test shows that.
worth_a_look := `(?i)regent|claude|codex|gemini|cursor|/\.[cg]|^~/(\.local|Library)|/\.?r[^/]*[*?[(]|[*?\]][^/]*t\.(ya?ml|db)$`

state_parents := {"~/.local", "~/.local/state", "~/Library", "~/Library/Application Support"}

host_folders := {".claude", ".codex", ".cursor", ".gemini"}

# The files in those folders that can add, disable or distrust a hook.
host_settings := {"settings.json", "settings.local.json", "hooks.json", "config.toml", "trustedfolders.json"}

# An administrator's settings, on Linux, macOS and Windows.
managed_settings := concat("", [
	`(?i)^(/private)?/(etc|Library/Application Support|c/ProgramData|c/Program Files)/`,
	`((claude-?code|codex|gemini-?cli)(/|$)|cursor/hooks\.json$)`,
])

operating := "preset/self/operate"

# serve and console print a link that signs its holder in to the console. init can
# replace a policy, or point an agent's hook at another. hook can be told a forged prompt.
matches contains operates(command) if {
	programs := input.shell.internal.programs
	some name, commands in programs
	name in {
		"regent approvals", "regent grant", "regent admin", "regent serve", "regent console", "regent init",
		"regent uninstall", "regent pin", "regent hook",
	}
	some command in commands
}

matches contains operates(command) if {
	commands := input.shell.internal.programs["regent history"]
	some command in commands
	deny_match.could_have_operand(command, "clear")
}

matches contains operates(command) if {
	commands := input.shell.internal.programs["regent usage"]
	some command in commands
	deny_match.could_have_operand(command, "reset")
}

matches contains changes(command) if {
	commands := input.shell.internal.programs.regent
	some command in commands
	command.subcommand in {"scan", "import"}
	replaces_policy(command)
}

matches contains judge.uncertain_match(command, operating) if {
	commands := input.shell.internal.uncertain.regent
	some command in commands
	command.uncertain_subcommand
}

matches contains changes(file) if {
	files := input.shell.internal.files.own
	some file in files
}

matches contains match if {
	files := input.shell.internal.files.write
	some file in files
	regex.match(worth_a_look, file.path)
	some match in file_matches(file, "write")
}

matches contains match if {
	files := input.shell.internal.files.delete
	some file in files
	regex.match(worth_a_look, file.path)
	some match in file_matches(file, "delete")
}

matches contains match if {
	files := input.shell.internal.files.permit
	some file in files
	regex.match(worth_a_look, file.path)
	some match in file_matches(file, "permit")
}

# A new link overwrites nothing, but a host would read it.
matches contains unhooks(command) if {
	commands := input.shell.internal.programs.ln
	some command in commands
	some operand in command.operands
	some name in operand.names
	holds_hook({"path": name})
}

# A database client can change whatever it opens.
matches contains changes(command) if {
	commands := input.shell.internal.programs.sqlite3
	some command in commands
	not "-readonly" in command.flags
	deny_match.operand(command, -1, {"like": "*regent.db"})
}

file_matches(file, access) := {changes(file) | changes_own(file, access)} | {unhooks(file) | holds_hook(file)}

operates(command) := judge.match(
	command,
	operating,
	"`%s` operates Regent itself, which only a person may do. Ask the user, then send your call again.",
)

changes(item) := judge.match(
	item,
	"preset/self/files",
	"`%s` would change Regent's policy, state or program. Tell the user what should change instead.",
)

unhooks(item) := judge.match(
	item,
	"preset/self/hook",
	"`%s` would change the settings that hold Regent's hook. Tell the user what should change instead.",
)

# The server that scan starts may have a --force of its own.
replaces_policy(command) if "--force" in command.flags

replaces_policy(command) if command.uncertain_flags

own(file) if regex.match(own_files, file.path)

# A glob counts if it singles the file out, which *.yaml does not.
own(file) if {
	file.glob
	some name, other in {"regent.yaml": "a.yaml", "regent.db": "a.db", ".regent": ".a"}
	deny_match.glob_could_be(file, concat("", ["*/", name]))
	not deny_match.glob_could_be(file, concat("", ["*/", other]))
}

own(file) if deny_match.glob_could_be(file, "~/.local/state/regent")

changes_own(file, _) if own(file)

changes_own(file, "delete") if {
	file.tree
	file.path in state_parents
}

holds_hook(file) if regex.match(managed_settings, file.path)

holds_hook(file) if {
	parts := array.reverse(split(lower(file.path), "/"))
	parts[1] in host_folders
	names_settings(file, parts[0])
}

holds_hook(file) if {
	some folder in host_folders
	names_folder(file, folder)
}

names_settings(_, name) if name in host_settings

names_settings(file, _) if {
	some name in host_settings
	deny_match.glob_could_be(file, concat("", ["*/", name]))
}

names_folder(file, folder) if endswith(lower(file.path), concat("", ["/", folder]))

names_folder(file, folder) if {
	file.tree
	deny_match.glob_could_be(file, concat("", ["*/", folder]))
	not deny_match.glob_could_be(file, "*/.a")
}
