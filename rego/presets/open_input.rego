# METADATA
# description: |
#   Denies running code from the tool's own standard input. It is for servers whose
#   commands inherit the pipe that carries later MCP messages.
# custom:
#   preset: open-input
#   needs: {input_readers: []}
package regent.presets.open_input

import data.regent.shell.judge

matches contains judge.match(command, "preset/open-input/run", reason) if {
	commands := input.shell.internal.input_readers
	some command in commands
	reason := "`%s` would run whatever the server is sent next. Give it its code in an argument, a file or a heredoc."
}
