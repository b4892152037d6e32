# Turning what the shell rules find into findings.
package regent.shell.judge

ranks := {"deny": 1, "require_approval": 2, "allow": 3}

# There is none for an allow, and so no finding.
verdicts := {"deny": "deny", "require_approval": "approval_required"}

finding(action, kind, where, rule, reason) := object.union(where, {
	"verdict": verdicts[action],
	"kind": kind,
	"rule": rule,
	"reason": reason,
})

# Without its facts, no shell rule would apply to a call.
missing_facts(block) := finding("deny", "shell_unreadable", {}, block, concat(" ", [
	"The input lacks the shell facts that this policy needs.",
	"Take it from `regent check --input`, with the same policy and release.",
]))

at(item) := {"id": item.id}

# The reason for a deny pattern.
denied(command, pattern) := sprintf(
	"`%s` is not allowed: the policy denies `%s`, however it is spelt. Do the task without it, or ask the user to run it.",
	[command.shown, pattern],
)

# The reason for a require_approval pattern.
held(command, pattern) := sprintf(
	"`%s` needs a person's approval: the policy asks for it before `%s`.",
	[command.shown, pattern],
)

# Arguments that cannot be read always deny.
problem(item) := finding("deny", "shell_unreadable", {}, rule, item.reason) if {
	rule := object.get(item, "rule", concat("", [item.block, "/path"]))
}

# So does input past a limit. The policy has a say in the other causes.
unresolved(item, _) := finding("deny", "shell_unreadable", at(item), item.block, item.reason) if item.cause == "limit"

unresolved(item, settings) := finding(chosen.action, "shell_unresolved", at(item), chosen.rule, item.reason) if {
	item.cause != "limit"
	chosen := for_cause(settings, item.cause, item.block)
}

# A script keeps the verdict that it got when it was written.
script(item) := finding("deny", "shell_rule", at(item), item.rule, reason) if {
	item.denies
	reason := sprintf(
		concat(" ", [
			"`%s` runs a command that the rule %s denies, as an earlier call wrote it.",
			"Write the whole file again without that command, or ask the user to run it.",
		]),
		[item.shown, item.rule],
	)
} else := finding("require_approval", "shell_rule", at(item), item.rule, reason) if {
	reason := sprintf(
		"`%s` needs a person's approval: as an earlier call wrote it, it may run a command that the rule %s stops.",
		[item.shown, item.rule],
	)
}

# An unknown word could complete a rule. That is dynamic, but no worse than the
# rule itself. It names the rule, whose approvers it needs.
possible_match(item, action, rule, settings) := finding(milder, "shell_unresolved", where, chosen.rule, reason) if {
	where := {"id": item.id, "might_match": rule}
	chosen := for_cause(settings, "dynamic", item.block)
	[_, milder] := max([[ranks[action], action], [ranks[chosen.action], chosen.action]])
	reason := sprintf(
		concat(" ", [
			"`%s` has a word that is only known when it runs, and that could make it match the rule `%s`.",
			"Spell out the subcommand and flags, and put other expansions in double quotes (\"$name\") or after `--`.",
		]),
		[item.shown, rule],
	)
}

# What a preset reports of a command, file or query. The reason is a format for
# the command's name.
match(item, rule, reason) := {
	"id": item.id,
	"if_cd_failed": object.get(item, "if_cd_failed", false),
	"block": item.block,
	"shown": item.shown,
	"uncertain": object.get(item, "uncertain", false),
	"redirect": object.get(item, "redirect", false),
	"action": "deny",
	"rule": rule,
	"reason": sprintf(reason, [item.shown]),
}

# The same, for what only needs a person's approval.
question(item, rule, what) := object.union(
	match(item, rule, concat("", [what, ", so it needs a person's approval."])),
	{"action": "require_approval"},
)

# The same, for a match that depends on an unknown word.
uncertain_match(item, rule) := object.union(match(item, rule, "%s"), {"uncertain": true})

preset(found, place, _) := finding(found.action, "shell_rule", where, rule, reason) if {
	not found.uncertain
	reason := reason_for(found)
	where := {"place": place, "id": found.id}
	rule := object.get(found, "exception", found.rule)
}

# What an exception lets through is a finding too, so that the log names it.
preset(found, place, _) := {
	"verdict": "allow",
	"kind": "exception",
	"place": place,
	"id": found.id,
	"rule": found.exception,
} if {
	found.action == "allow"
}

preset(found, _, settings) := possible_match(found, found.action, found.rule, settings) if found.uncertain

# Only a rule that denies has a say in what a failed cd would lead to.
reason_for(found) := found.reason if {
	not found.if_cd_failed
} else := concat(" ", [
	sprintf("If an earlier `cd` failed, `%s` would empty a folder that the policy protects.", [found.shown]),
	"Name the folder in the command, or write `cd /its/path && ` before it.",
]) if {
	found.action == "deny"
}

# Something that no pattern matches gets the default.
unmatched(subject, settings, advice) := finding("deny", "shell_default", at(subject), chosen.rule, advice) if {
	chosen := default_for(settings, subject.block)
	chosen.action == "deny"
}

unmatched(subject, settings, advice) := finding(chosen.action, "shell_default", at(subject), chosen.rule, reason) if {
	chosen := default_for(settings, subject.block)
	chosen.action == "require_approval"
	reason := concat(" ", ["This call needs a person's approval.", advice])
}

for_cause(settings, cause, block) := chosen if {
	chosen := setting(settings, cause, block)
} else := {"action": "deny", "rule": concat("", [block, "/unresolved"])}

# An allow list makes deny the default for all of the tool's commands.
default_for(settings, block) := chosen if {
	chosen := setting(settings, "default", block)
} else := min({[item.block != block, item.place, item] |
	some item in settings
	item.name == "implied default"
})[2]

# The setting that applies to a block's commands: its own, else the strictest of
# the tool's, else that of all_tools. A block with a path does not speak for the
# other blocks of its entry.
setting(settings, name, block) := min({[distance(item, block), ranks[item.action], item.place, item] |
	some item in settings
	item.name == name
})[3]

distance(item, block) := 0 if {
	item.block == block
} else := 2 if {
	startswith(item.block, "/all_tools/")
} else := 1 if {
	not sibling(item, block)
}

sibling(item, block) if startswith(block, item.not_for)
