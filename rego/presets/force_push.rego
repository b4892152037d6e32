# METADATA
# description: Denies pushes that can overwrite other people's commits.
# custom:
#   preset: force-push
#   groups: {recommended: 20}
#   needs: {programs: [git push], uncertain: [git]}
package regent.presets.force_push

import data.regent.shell.deny_match
import data.regent.shell.judge

rule := "preset/force-push/force"

matches contains judge.match(command, rule, reason) if {
	commands := input.shell.internal.programs["git push"]
	some command in commands
	forces(command)
	reason := concat(" ", [
		"`%s` forces the push, which can overwrite other people's commits.",
		"Use `--force-with-lease` instead of `--force`, `--mirror` or a `+` before the branch.",
	])
}

matches contains judge.uncertain_match(command, rule) if {
	commands := input.shell.internal.uncertain.git
	some command in commands
	deny_match.could_have_subcommand(command, "push")
	could_force(command)
}

forces(command) if {
	some flag in command.flags
	flag in {"-f", "--force", "--mirror"}
}

forces(command) if {
	some operand in command.operands
	startswith(operand.text, "+")
}

# The same can be asked for in a setting.
forces(command) if {
	some setting in command.values
	"-c" in setting.flags
	regex.match(`(?i)^remote\..+\.(mirror(=(true|yes|on|0*[1-9].*))?$|push=\+)`, setting.text)
}

could_force(command) if forces(command)

could_force(command) if command.uncertain_flags
