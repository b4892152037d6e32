# METADATA
# description: |
#   Allows commands that only look. Like the * of an allow pattern, it does not
#   cover a flag or script that runs or writes something.
# custom:
#   preset: read-only
#   allows: true
#   needs: {written: [], changes: []}
package regent.presets.read_only

import data.regent.shell.judge

# What env, xargs and find run must be allowed too.
programs := {
	"ag", "awk", "b2sum", "base64", "basename", "cat", "cd", "cksum", "cmp", "column", "comm", "cut", "df", "diff",
	"dirname", "du", "echo", "egrep", "env", "expand", "expr", "fd", "fgrep", "file", "find", "fmt", "fold", "free",
	"grep", "groups", "head", "hexdump", "id", "join", "jq", "ls", "lsblk", "md5sum", "nl", "nproc", "od", "paste",
	"pgrep", "popd", "printenv", "printf", "ps", "pushd", "pwd", "read", "readlink", "realpath", "rev", "rg", "sed",
	"seq", "sha1sum", "sha256sum", "sha512sum", "shasum", "sleep", "sort", "stat", "strings", "tac", "tail", "tr",
	"tree", "type", "uname", "uptime", "wc", "whereis", "which", "who", "whoami", "xargs", "zcat",
}

# A further operand is a file to write, or a value to set.
most_operands := {"uniq": 1, "xxd": 1, "hostname": 0}

git_subcommands := {
	"blame", "cat-file", "check-ignore", "count-objects", "describe", "diff", "diff-tree", "for-each-ref", "grep", "log",
	"ls-files", "ls-tree", "merge-base", "name-rev", "rev-list", "rev-parse", "shortlog", "show", "show-ref", "status",
	"version", "--version",
}

git_pairs := {
	["stash", "list"], ["stash", "show"], ["worktree", "list"], ["remote", "get-url"], ["reflog", "show"],
	["submodule", "status"], ["config", "--get"], ["config", "--list"], ["config", "-l"], ["config", "get"],
	["config", "list"],
}

# These list when they are given no name and no other flag.
git_listings := {"branch", "tag", "remote", "reflog"}

listing_flags := {
	"-a", "--all", "-r", "--remotes", "-l", "--list", "-v", "--verbose", "-n", "--max-count", "--show-current", "--sort",
	"--format", "--color", "--no-color", "--contains", "--no-contains", "--merged", "--no-merged", "--points-at",
	"--oneline", "--date",
}

allowed contains command.id if {
	some name, commands in input.shell.internal.written
	some command in commands
	command.plain_from == 0
	only_looks(name, command)
}

only_looks(name, _) if name in programs

only_looks(name, command) if {
	command.operand_count <= most_operands[name]
	every i, kind in command.kinds {
		kind != "many"

		# A glob may be several operands.
		not regex.match(`[*?[(]`, command.words[i])
	}
}

# An operand that is not a format sets the clock.
only_looks("date", command) if command.operand_count == 0

only_looks("date", command) if {
	command.operand_count == 1
	some word in command.words
	startswith(word, "+")
}

only_looks("command", command) if command.words[0] in {"-v", "-V"}

only_looks("git", command) if command.words[0] in git_subcommands

only_looks("git", command) if array.slice(command.words, 0, 2) in git_pairs

only_looks("git", command) if {
	command.words[0] in git_listings
	not "\u0000" in command.words
	every flag in command.own_flags {
		flag in listing_flags
	}
	lists(command)
}

lists(command) if command.operand_count == 1

lists(command) if {
	command.words[0] in {"branch", "tag"}
	some flag in command.own_flags
	flag in {"--list", "--contains", "--no-contains", "--merged", "--no-merged", "--points-at"}
}

# What a denial offers instead.
summary contains {"program": name, "text": concat("", [name, " *"])} if some name in programs

summary contains {"program": "git", "text": concat(" ", ["git", name, "*"])} if some name in git_subcommands

matches contains judge.match(change, "preset/read-only/change", reason) if {
	changes := input.shell.internal.changes
	some change in changes
	not only_selects(change)
	reason := "`%s` could change something, and the policy only allows looking."
}

# Strings are searched too, since dialects disagree on where they end.
only_selects(change) if {
	every statement in split(change.sql, ";") {
		regex.match(`(?i)^[\s(]*($|(select|with|show|describe|desc|explain|values|table)\b)`, statement)
	}
	not regex.match(`(?i)\b(insert|update|delete|merge|into|create|alter|drop|truncate)\b`, change.sql)
}
