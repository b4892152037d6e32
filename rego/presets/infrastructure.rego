# METADATA
# description: |
#   Asks before destroying what lives outside the project, such as a cloud's resources
#   or a remote branch, and before publishing a package.
# custom:
#   preset: infrastructure
#   groups: {careful: 20}
#   needs: {effects: [destroy, publish]}
package regent.presets.infrastructure

import data.regent.shell.judge

matches contains judge.question(command, "preset/infrastructure/destroy", what) if {
	commands := input.shell.internal.effects.destroy
	some command in commands
	what := "`%s` can destroy resources or data that the project's files cannot bring back"
}

matches contains judge.question(command, "preset/infrastructure/publish", what) if {
	commands := input.shell.internal.effects.publish
	some command in commands
	what := "`%s` publishes or withdraws a package, which cannot be taken back"
}
