# METADATA
# description: |
#   Asks before shutting down, before killing processes wholesale, and before
#   commands for a shell that Regent cannot read.
# custom:
#   preset: machine
#   groups: {careful: 50}
#   needs: {effects: [shutdown, kill, foreign-shell]}
package regent.presets.machine

import data.regent.shell.judge

matches contains judge.question(command, "preset/machine/shutdown", "`%s` would stop or restart the machine") if {
	commands := input.shell.internal.effects.shutdown
	some command in commands
	not command.in_container
}

matches contains judge.question(command, "preset/machine/kill", what) if {
	commands := input.shell.internal.effects.kill
	some command in commands
	not command.in_container
	what := "`%s` would kill other programs' processes too, unlike `kill` with one process's id"
}

matches contains judge.question(command, "preset/machine/unreadable", what) if {
	commands := input.shell.internal.effects["foreign-shell"]
	some command in commands
	what := "`%s` runs commands in a language that Regent cannot read"
}
