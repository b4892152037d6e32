# What a policy's exceptions make of a preset's matches.
package regent.shell.exception

strictness := {"require_approval": 1, "allow": 2}

# A match with the action of the exception that applies to it, if one does.
applied(match, exceptions) := changed(match, narrowest) if {
	narrowest := min({[breadth(exception), strictness[exception.action], exception] |
		some exception in exceptions
		startswith(concat("", [match.rule, "/"]), concat("", [exception.rule, "/"]))
		covers(exception, match)
	})[2]
} else := match

covers(exception, _) if not exception.commands

# A pattern says nothing of redirects, so it makes no exception for them.
covers(exception, match) if {
	match.id in exception.commands
	not match.redirect
}

# One with a pattern comes first, and then one for a single rule.
breadth(exception) := [
	(object.keys(exception) & {"commands"}) == set(),
	0 - count(split(exception.rule, "/")),
]

changed(match, exception) := match if {
	match.action == exception.action
} else := object.union(match, {
	"action": exception.action,
	"exception": exception.name,
	"reason": held(match),
})

# A denial's first sentence says what the command would do, and the rest is advice.
held(match) := sprintf(
	"%s, so it needs a person's approval, as an exception to %s.",
	[trim_suffix(split(match.reason, ". ")[0], "."), match.rule],
)

# A command that a pattern of so many words matches, and those that the words name
# inside it, as `sudo apt-get install *` does. The * covers no risky flag of theirs.
commands(command, words) := {command.id} | {inner.id | some inner in named} if {
	named := [inner | some inner in command.launched; inner.at < words]
	every inner in named {
		inner.plain_from <= words
	}
}
