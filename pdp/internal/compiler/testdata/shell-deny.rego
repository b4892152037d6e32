# Compiled by Regent. Change the policy, not this file.
#
# Each rule of the policy adds a finding when it applies, and the least finding
# decides. A finding's order is [verdict, kind of rule, place in the policy].
package regent.policy

import data.regent.presets.privilege
import data.regent.shell.deny_match
import data.regent.shell.judge

decision := min(findings)

# The tools that the policy lists, and the default for any other.
findings contains object.get(
	{
		"run": {"order": [3, 3, 1], "verdict": "allow", "rule": "/tools/run"},
	},
	input.tool,
	{
		"order": [1, 2, 2],
		"verdict": "deny",
		"rule": "/default",
		"reason": "The policy does not allow this tool. Use another, or ask for it to be added to the policy.",
	},
)

# Whether tools/list leaves the tool out.
default hidden := false

# Other MCP methods than tools/call.
default method_decision := {"verdict": "allow"}

findings contains {
	"order": [1, 7, 1, 3, command.id],
	"verdict": "deny",
	"rule": "/tools/run/shell/deny/0",
	"reason": judge.denied(command, "rm -rf /"),
} if {
	input.tool == "run"
	commands := input.shell.internal.programs.rm
	some command in commands
	"-r" in command.flags
	"-f" in command.flags
	deny_match.operand(command, -1, "/")
}

findings contains judge.possible_match(command, "deny", "rm -rf /", shell_settings) if {
	input.tool == "run"
	commands := input.shell.internal.uncertain.rm
	some command in commands
	deny_match.could_have_flag(command, {"-r", "-R", "--recursive"})
	deny_match.could_have_flag(command, {"-f", "--force"})
	deny_match.operand(command, -1, "/")
}

findings contains {
	"order": [1, 7, 1, 4, command.id],
	"verdict": "deny",
	"rule": "/tools/run/shell/deny/1",
	"reason": judge.denied(command, "git push origin main"),
} if {
	input.tool == "run"
	commands := input.shell.internal.programs["git push"]
	some command in commands
	operand_1 := deny_match.operand(command, 0, "origin")
	deny_match.operand(command, operand_1, "main")
}

findings contains judge.possible_match(command, "deny", "git push origin main", shell_settings) if {
	input.tool == "run"
	commands := input.shell.internal.uncertain.git
	some command in commands
	deny_match.could_have_subcommand(command, "push")
	deny_match.could_have_operand(command, "origin")
	deny_match.could_have_operand(command, "main")
}

findings contains {
	"order": [1, 7, 1, 5, command.id],
	"verdict": "deny",
	"rule": "/tools/run/shell/deny/2",
	"reason": judge.denied(command, "curl -X DELETE"),
} if {
	input.tool == "run"
	commands := input.shell.internal.programs.curl
	some command in commands
	deny_match.value(command, "-X", "DELETE")
}

findings contains judge.possible_match(command, "deny", "curl -X DELETE", shell_settings) if {
	input.tool == "run"
	commands := input.shell.internal.uncertain.curl
	some command in commands
	deny_match.could_have_value(command, "-X", "DELETE")
}

findings contains {
	"order": [1, 7, 1, 6, command.id],
	"verdict": "deny",
	"rule": "/tools/run/shell/deny/3",
	"reason": "Leave the machine running.",
} if {
	input.tool == "run"
	commands := input.shell.internal.programs.shutdown
	some command in commands
}

findings contains {
	"order": [1, 7, 1, 6, command.id],
	"verdict": "deny",
	"rule": "/tools/run/shell/deny/3",
	"reason": "Leave the machine running.",
} if {
	input.tool == "run"
	commands := input.shell.internal.programs.reboot
	some command in commands
}

findings contains {
	"order": [1, 7, 1, 7, command.id],
	"verdict": "deny",
	"rule": "/tools/run/shell/deny/4",
	"reason": judge.denied(command, "mkfs*"),
} if {
	input.tool == "run"
	some command in deny_match.named(input.shell.internal.programs, "mkfs*")
}

findings contains {
	"order": [2, 7, 1, 8, command.id],
	"verdict": "approval_required",
	"rule": "/tools/run/shell/require_approval/0",
	"reason": judge.held(command, "kubectl delete -n prod*"),
} if {
	input.tool == "run"
	commands := input.shell.internal.programs["kubectl delete"]
	some command in commands
	deny_match.value(command, "-n", {"like": "prod*"})
}

findings contains judge.possible_match(command, "require_approval", "kubectl delete -n prod*", shell_settings) if {
	input.tool == "run"
	commands := input.shell.internal.uncertain.kubectl
	some command in commands
	deny_match.could_have_subcommand(command, "delete")
	deny_match.could_have_value(command, "-n", {"like": "prod*"})
}

shell_settings contains {
	"name": "syntax",
	"action": "require_approval",
	"rule": "/all_tools/shell/unresolved/syntax",
	"block": "/all_tools/shell",
	"place": 9,
}

findings contains judge.preset(match, place, shell_settings) if {
	input.shell.internal.programs
	some place, matches in {10: privilege.matches}
	some match in matches
}

# Arguments that hold no commands which can be read.
findings contains judge.problem(problem) if {
	problems := input.shell.internal.problems
	some problem in problems
}

# What cannot be known before it runs.
findings contains judge.unresolved(item, shell_settings) if {
	unresolved := input.shell.internal.unresolved
	some item in unresolved
}
