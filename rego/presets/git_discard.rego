# METADATA
# description: Requires approval to throw away work that only the local repository has.
# custom:
#   preset: git-discard
#   groups: {careful: 60}
#   needs: {programs: [git], uncertain: [git], effects: [rewrite]}
package regent.presets.git_discard

import data.regent.shell.deny_match
import data.regent.shell.judge

rule := "preset/git-discard/discard"

# The flags with which each subcommand discards work.
discarding_flags := {
	"reset": {"--hard"},
	"clean": {"--force"},
	"checkout": {"--force", "--", "--patch", "--ours", "--theirs", "--pathspec-from-file"},
	"switch": {"--force", "--discard-changes"},
	"restore": {"--worktree"},
	"checkout-index": {"--force"},
	"update-ref": {"-d"},
}

matches contains held(judge.match(command, rule, reason)) if {
	commands := input.shell.internal.programs.git
	some command in commands
	discards(command)
	not deny_match.stands(command, "--dry-run")
	not asks_for_help(command)
	reason := concat("", ["`%s` throws away local work, so it needs a person's approval.", instead(command)])
}

matches contains held(judge.uncertain_match(command, rule)) if {
	commands := input.shell.internal.uncertain.git
	some command in commands
	some subcommand in ["reset", "clean", "checkout", "switch", "restore", "stash"]
	deny_match.could_have_subcommand(command, subcommand)
}

matches contains judge.question(command, "preset/git-discard/rewrite", "`%s` rewrites the repository's history") if {
	commands := input.shell.internal.effects.rewrite
	some command in commands
}

# A stash only keeps what is in the working tree.
instead(command) := " `git stash -u` sets changes aside without that." if {
	command.subcommand in {"reset", "clean", "checkout", "switch", "restore"}
} else := ""

asks_for_help(command) if {
	some flag in ["-h", "--help"]
	flag in command.flags
	not command.operands[1]
}

held(match) := object.union(match, {"action": "require_approval"})

discards(command) if {
	some flag in discarding_flags[command.subcommand]
	flag in command.flags
}

discards(command) if {
	command.subcommand == "restore"
	not deny_match.stands(command, "--staged")
}

discards(command) if {
	command.subcommand == "stash"
	command.operands[1].text in {"drop", "clear"}
}

discards(command) if {
	command.subcommand == "branch"
	"--delete" in command.flags
	"--force" in command.flags
}

discards(command) if {
	command.subcommand == "worktree"
	command.operands[1].text == "remove"
	"--force" in command.flags
}

discards(command) if {
	command.subcommand == "rm"
	"--force" in command.flags
	not deny_match.stands(command, "--cached")
}

discards(command) if {
	command.subcommand == "read-tree"
	"--reset" in command.flags
	"-u" in command.flags
}

discards(command) if {
	command.subcommand == "submodule"
	command.operands[1].text in {"deinit", "update"}
	"--force" in command.flags
}

# The reflog and loose objects are how lost commits are found again.
discards(command) if {
	command.subcommand == "reflog"
	command.operands[1].text in {"expire", "delete", "drop"}
}

discards(command) if command.subcommand == "prune"

discards(command) if {
	command.subcommand == "gc"
	some value in command.values
	"--prune" in value.flags
	value.text in {"now", "all"}
}

# What follows a commit is a path.
discards(command) if {
	command.subcommand == "checkout"
	command.operands[2]
}

# A lone operand is a branch, unless it is written as a path.
discards(command) if {
	command.subcommand == "checkout"
	not "-b" in command.flags
	not "-B" in command.flags
	regex.match(path_like, command.operands[1].text)
	not regex.match(branch_like, command.operands[1].text)
}

branch_like := `^(feat|feature|fix|bugfix|hotfix|chore|dependabot|renovate|origin|upstream)/[^*?]*[^*?/]$`

path_like := concat("|", [
	`^[.:~/]|[*?]|/$|\.([a-z]{2,5}|[ch])$`,
	`(^|/)([A-Z][A-Za-z]*file(\.\w+)?|justfile|README|LICEN[CS]E|CHANGELOG|CODEOWNERS|NOTICE|AUTHORS|COPYING|VERSION|BUILD|gradlew)$`,
])
