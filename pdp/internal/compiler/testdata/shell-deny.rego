# Compiled by Regent. Change the policy, not this file.
#
# Each rule of the policy adds a finding when it applies. The strictest verdict
# decides, then the kind of rule, and then the rule's place in the policy.
package regent.policy

import data.regent.method
import data.regent.rank
import data.regent.shell.deny_match
import data.regent.shell.judge

decision := only if [only] := sort(findings)

else := rank.first(findings)

# /tools, and /default for any other tool
findings contains object.get(
	{
		"run": {"verdict": "allow", "kind": "action", "place": 1, "rule": "/tools/run"},
	},
	input.tool,
	{
		"verdict": "deny",
		"kind": "default",
		"place": 2,
		"rule": "/default",
		"reason": "The policy does not allow this tool. Use another, or ask for it to be added to the policy.",
	},
)

# Whether tools/list leaves the tool out.
default hidden := false

# Other MCP methods than tools/call.
default method_decision := {"verdict": "allow"}

method_decision := rank.first(method_findings)

# /default
method_findings contains {
	"verdict": "deny",
	"kind": "default",
	"place": 3,
	"rule": "/default",
	"reason": "The policy does not allow this MCP method. Ask for it to be added to the policy's \"methods\".",
} if {
	not method.routine(input.method)
}

# /tools/run/shell/deny/0: "rm -rf /"
findings contains {
	"verdict": "deny",
	"kind": "shell_rule",
	"place": 4,
	"rule": "/tools/run/shell/deny/0",
	"reason": judge.denied(command, "rm -rf /"),
	"id": command.id,
} if {
	input.tool == "run"
	commands := input.shell.internal.programs.rm
	some command in commands
	"-r" in command.flags
	"-f" in command.flags
	deny_match.operand(command, -1, "/")
}

# /tools/run/shell/deny/0: an unknown word could make it match
findings contains judge.possible_match(command, "deny", "rm -rf /", shell_settings) if {
	input.tool == "run"
	commands := input.shell.internal.uncertain.rm
	some command in commands
	deny_match.could_have_flag(command, {"-r", "-R", "--recursive"})
	deny_match.could_have_flag(command, {"-f", "--force"})
	deny_match.operand(command, -1, "/")
}

# /tools/run/shell/deny/1: "git push origin main"
findings contains {
	"verdict": "deny",
	"kind": "shell_rule",
	"place": 5,
	"rule": "/tools/run/shell/deny/1",
	"reason": judge.denied(command, "git push origin main"),
	"id": command.id,
} if {
	input.tool == "run"
	commands := input.shell.internal.programs["git push"]
	some command in commands
	operand_1 := deny_match.operand(command, 0, "origin")
	deny_match.operand(command, operand_1, "main")
}

# /tools/run/shell/deny/1: an unknown word could make it match
findings contains judge.possible_match(command, "deny", "git push origin main", shell_settings) if {
	input.tool == "run"
	commands := input.shell.internal.uncertain.git
	some command in commands
	deny_match.could_have_subcommand(command, "push")
	deny_match.could_have_operand(command, "origin")
	deny_match.could_have_operand(command, "main")
}

# /tools/run/shell/deny/2: "curl -X DELETE"
findings contains {
	"verdict": "deny",
	"kind": "shell_rule",
	"place": 6,
	"rule": "/tools/run/shell/deny/2",
	"reason": judge.denied(command, "curl -X DELETE"),
	"id": command.id,
} if {
	input.tool == "run"
	commands := input.shell.internal.programs.curl
	some command in commands
	deny_match.value(command, "-X", "DELETE")
}

# /tools/run/shell/deny/2: an unknown word could make it match
findings contains judge.possible_match(command, "deny", "curl -X DELETE", shell_settings) if {
	input.tool == "run"
	commands := input.shell.internal.uncertain.curl
	some command in commands
	deny_match.could_have_value(command, "-X", "DELETE")
}

# /tools/run/shell/deny/3
shell_rule_7(command) := {
	"verdict": "deny",
	"kind": "shell_rule",
	"place": 7,
	"rule": "/tools/run/shell/deny/3",
	"reason": "Leave the machine running.",
	"id": command.id,
}

# /tools/run/shell/deny/3: "shutdown|reboot"
findings contains shell_rule_7(command) if {
	input.tool == "run"
	commands := input.shell.internal.programs.shutdown
	some command in commands
}

# /tools/run/shell/deny/3: "shutdown|reboot"
findings contains shell_rule_7(command) if {
	input.tool == "run"
	commands := input.shell.internal.programs.reboot
	some command in commands
}

# /tools/run/shell/deny/4: "mkfs*"
findings contains {
	"verdict": "deny",
	"kind": "shell_rule",
	"place": 8,
	"rule": "/tools/run/shell/deny/4",
	"reason": judge.denied(command, "mkfs*"),
	"id": command.id,
} if {
	input.tool == "run"
	some command in deny_match.named(input.shell.internal.programs, "mkfs*")
}

# /tools/run/shell/require_approval/0: "kubectl delete -n prod*"
findings contains {
	"verdict": "approval_required",
	"kind": "shell_rule",
	"place": 9,
	"rule": "/tools/run/shell/require_approval/0",
	"reason": judge.held(command, "kubectl delete -n prod*"),
	"id": command.id,
} if {
	input.tool == "run"
	commands := input.shell.internal.programs["kubectl delete"]
	some command in commands
	deny_match.value(command, "-n", {"like": "prod*"})
}

# /tools/run/shell/require_approval/0: an unknown word could make it match
findings contains judge.possible_match(command, "require_approval", "kubectl delete -n prod*", shell_settings) if {
	input.tool == "run"
	commands := input.shell.internal.uncertain.kubectl
	some command in commands
	deny_match.could_have_subcommand(command, "delete")
	deny_match.could_have_value(command, "-n", {"like": "prod*"})
}

# /all_tools/shell
shell_settings contains {
	"name": "syntax",
	"action": "require_approval",
	"rule": "/all_tools/shell/unresolved/syntax",
	"block": "/all_tools/shell",
	"place": 10,
}

# /all_tools/shell/presets
findings contains judge.preset(match, place, shell_settings) if {
	programs := input.shell.internal.programs
	some key, _ in programs
	some place, name in {
		"doas": {11: "privilege"},
		"pkexec": {11: "privilege"},
		"run0": {11: "privilege"},
		"runuser": {11: "privilege"},
		"su": {11: "privilege"},
		"sudo": {11: "privilege"},
		"sudoedit": {11: "privilege"},
	}[key]
	some match in data.regent.presets[name].matches
}

# /tools/run/shell: the input must have the facts that this policy needs
findings contains judge.missing_facts("/tools/run/shell") if {
	input.tool == "run"
	not input.shell.internal.digest == "f1c8388d3f006f00"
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

# Scripts that an earlier call wrote.
findings contains judge.script(script) if {
	scripts := input.shell.internal.scripts
	some script in scripts
}
