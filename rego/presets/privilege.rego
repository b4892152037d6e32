# METADATA
# description: Denies running commands as another user, outside a container.
# custom:
#   preset: privilege
#   groups: {recommended: 60}
#   needs: {programs: [sudo, sudoedit, su, doas, pkexec, run0, runuser]}
package regent.presets.privilege

import data.regent.shell.judge

matches contains judge.match(command, "preset/privilege/escalate", reason) if {
	some name, commands in input.shell.internal.programs
	name in {"sudo", "sudoedit", "su", "doas", "pkexec", "run0", "runuser"}
	some command in commands
	not command.container
	reason := "`%s` acts as another user. Run the command without it, or ask the user to run it."
}
