# METADATA
# description: |
#   Asks before deleting what is not the project's to delete, and before changing the
#   files that decide what runs later or who may log in.
# custom:
#   preset: workspace
#   groups: {careful: 10}
#   needs:
#     files: [delete, write, permit]
#     programs: [crontab, ln, ssh-copy-id, git config, claude mcp, codex mcp, gemini mcp]
package regent.presets.workspace

import data.regent.shell.deny_match
import data.regent.shell.judge
import data.regent.shell.places

temporary := `^((/private)?(/var)?/tmp|(/private)?/var/folders|/dev/shm|/run/user|~/(\.?tmp|AppData/Local/Temp))(/|$)`

# What a tool would fetch or make again.
caches := concat("|", [
	`(?i)/([^/]*[._-])?caches?(/|$)`,
	`/(__pycache__|node_modules|site-packages|DerivedData|\.tox|[^/]+\.egg-info)(/|$)`,
	`(/\.DS_Store|/Thumbs\.db|\.py[co]|\.sw[op]|/\.git/.*\.lock)$`,
	`/\.git/(rebase-(merge|apply)|[A-Z_]+MSG)$`,
	`^~/(\.npm|\.node-gyp|\.pnpm-store|\.ccache|go/pkg|\.m2/repository|\.cargo/(registry|git)|\.nuget/packages)(/|$)`,
	`^~/(\.gradle/(daemon|wrapper)|(\.local/share|Library)/pnpm/store|\.conda/pkgs)(/|$)`,
])

# Where people keep their things, for when the project is not known.
personal := `^(~|/Volumes|/mnt|(/run)?/media|/srv|/opt|/data|/backups?|/cygdrive|/[c-h])(/|$)|^/workspaces?$`

# Files that decide what runs later, by what a reason calls them.
settings := {
	"a start-up file": concat("|", [
		`(?i)^~/\.((ba|z|k|t?c)shrc|(bash_|z|x)?profile|zshenv|z?login|bash_(login|logout|aliases)|xinitrc|gitconfig)$`,
		`^~/\.config/(fish/(config\.fish|conf\.d)|autostart|systemd/user|environment\.d|zsh/\.z\w+|git/config)(/|$)`,
		`^~/Library/LaunchAgents(/|$)|^~/.*PowerShell_profile\.ps1$`,
	]),
	"the credentials of a tool or of a login": concat("|", [places.credentials, `^~/\.(aws/config|ssh)$`]),
	"Git's hooks or settings": `(?i)/\.git/(hooks(/|$)|config$)|/\.(husky|githooks)/[a-z]+(-[a-z]+)+$`,
	"a client's list of MCP servers": concat("|", [
		`(?i)/(\.mcp|\.claude|claude_desktop_config|mcp[_-]config|(cline_)?mcp_settings)\.json$`,
		`/(\.[^/]+|\.kiro/settings|User)/mcp\.json$`,
	]),
}

# Most paths are none of those, and one test shows that.
worth_a_look := `(?i)/[._][^./]|mcp|claude|^~/Library|profile`

matches contains judge.question(file, "preset/workspace/delete", concat(" ", ["`%s` would delete", lost])) if {
	files := input.shell.internal.files.delete
	some file in files
	not file.if_empty
	lost := loss(file)
}

matches contains match if {
	files := input.shell.internal.files.write
	some file in files
	regex.match(worth_a_look, file.path)
	some match in changed_settings(file)
}

matches contains match if {
	files := input.shell.internal.files.delete
	some file in files
	regex.match(worth_a_look, file.path)
	some match in changed_settings(file)
}

# A new link overwrites nothing, but it would be read.
matches contains match if {
	commands := input.shell.internal.programs.ln
	some command in commands
	count(command.operands) > 1
	some name in array.reverse(command.operands)[0].names
	some match in changed_settings(object.union(command, {"path": name}))
}

matches contains judge.question(file, "preset/workspace/permissions", what) if {
	files := input.shell.internal.files.permit
	some file in files
	file.tree
	file.path in {"~", "~/*", "~/.*", "~/${...}"}
	not file.container
	what := "`%s` would change the owner or mode of a whole home"
}

matches contains changes(command, what) if {
	programs := input.shell.internal.programs
	some name, commands in programs
	name in {"crontab", "ssh-copy-id", "git config", "claude mcp", "codex mcp", "gemini mcp"}
	some command in commands
	not command.container
	not "--help" in command.flags
	what := changed_by(name, command)
}

changes(item, what) := judge.question(item, "preset/workspace/settings", concat(" ", ["`%s` would change", what]))

changed_settings(file) := {changes(file, what) |
	not file.container
	not in_temporary_folder(file)
	not regex.match(`/known_hosts[^/]*$|/node_modules/`, file.path)
	some what, paths in settings
	names(file, paths)
}

names(file, paths) if regex.match(paths, file.path)

names(file, paths) if {
	file.glob
	some path in ["~/.bashrc", "~/.zshrc", "~/.profile"]
	regex.match(paths, path)
	deny_match.glob_could_be(file, path)
}

changed_by("crontab", command) := "a crontab" if {
	not "-l" in command.flags
	not "-T" in command.flags
}

changed_by("ssh-copy-id", command) := "who may log in to a machine" if not "-n" in command.flags

changed_by("git config", command) := "Git's hooks or settings" if {
	some i, operand in command.operands
	lower(operand.text) == "core.hookspath"
	command.operands[i + 1]
}

changed_by(name, command) := "a client's list of MCP servers" if {
	endswith(name, " mcp")
	regex.match(`^(add|remove|rm$)`, command.operands[1].text)
}

# What would be lost with a file, if that matters.
loss(file) := "the whole project" if {
	file.tree
	is_project(file)
	not stays_in_project(file)
} else := "the project's Git history" if {
	is_history(file)
	not disposable(file)
} else := "a container's data" if {
	is_data(file)
	not disposable(file)
} else := "something outside the project" if {
	not file.in_project
	not file.container
	is_outside(file)
	not in_temporary_folder(file)
	not disposable(file)
	not only_moves(file)
}

is_project(file) if file.in_project == "."

is_project(file) if {
	file.holds_project
	not file.if_empty
}

# A glob that matches these unlikely names matches everything in the folder.
is_project(file) if {
	file.glob
	regex.match(`^\./[^/]+$`, file.in_project)
	deny_match.glob_could_be(file, "*/any name")
	deny_match.glob_could_be(file, "*/other")
}

# It is renamed or packed, as by `mv * old/` or gzip.
stays_in_project(file) if {
	file.moved
	file.in_project
	{target |
		some target in input.shell.internal.files.write
		target.id == file.id
		not target.in_project
	} == set()
}

is_history(file) if regex.match(`(?i)^\./\.git(/|$)`, file.in_project)

is_history(file) if {
	file.tree
	regex.match(`^\./[^/]+$`, file.in_project)
	matches_history(file)
}

is_history(file) if {
	not file.in_project
	not file.container
	endswith(file.path, "/.git")
	not in_temporary_folder(file)
}

matches_history(file) if deny_match.glob_could_be(file, "*/.git")

matches_history(file) if ".git" in file.picked

is_data(file) if {
	file.volume
	file.tree
}

is_data(file) if {
	file.container
	regex.match(`^/data(/\*|/[^/]+\.(rdb|aof|db|sqlite3?))?$`, file.path)
}

is_outside(file) if file.outside

# With no project known, a home may hold it. So only what is near the top counts, or a tree.
is_outside(file) if {
	regex.match(personal, file.path)
	is_much(file)
	not regex.match(`^[^/]*/.+/(_?build|dist|target|out|tmp|\.?venv)(/|$)`, file.path)
}

is_much(file) if file.tree

is_much(file) if regex.match(`(?i)^~/([^/]+$|\.|(Documents|Desktop|Downloads|Pictures|Movies|Music|Videos)/)`, file.path)

in_temporary_folder(file) if {
	not file.in_project
	regex.match(temporary, file.path)
}

disposable(file) if regex.match(caches, file.path)

disposable(file) if {
	every name in file.picked {
		regex.match(caches, concat("/", [file.path, name]))
	}
}

# What is moved is kept, unless it is one of a home's own folders or goes where it will not last.
only_moves(file) if {
	file.moved
	not regex.match(`^~/(\.[^/]+|[A-Z][a-z]+|\*)$`, file.path)
	every target in input.shell.internal.files.write {
		not discards(target, file)
	}
}

only_moves(file) if {
	file.moved
	not input.shell.internal.files.write
}

discards(target, file) if {
	target.id == file.id
	regex.match(concat("|", [temporary, `^/dev/null`]), target.path)
	not target.in_project
}
