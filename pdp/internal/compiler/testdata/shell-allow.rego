# Compiled by Regent. Change the policy, not this file.
#
# Each rule of the policy adds a finding when it applies. The strictest verdict
# decides, then the kind of rule, and then the rule's place in the policy.
package regent.policy

import data.regent.method
import data.regent.presets.read_only
import data.regent.rank
import data.regent.shell.allow_match
import data.regent.shell.deny_match
import data.regent.shell.judge

decision := only if [only] := sort(findings)

else := rank.first(findings)

# /tools/run_*
findings contains {
	"verdict": "allow",
	"kind": "action",
	"place": 2,
	"rule": "/tools/run_*",
} if {
	startswith(input.tool, "run_")
}

# /default
findings contains {
	"verdict": "deny",
	"kind": "default",
	"place": 3,
	"rule": "/default",
	"reason": "The policy does not allow this tool. Use another, or ask for it to be added to the policy.",
} if {
	not input.tool in {"run_tests"}
	not startswith(input.tool, "run_")
}

# /tools
findings contains {
	"run_tests": {"verdict": "allow", "kind": "action", "place": 1, "rule": "/tools/run_tests"},
}[input.tool]

# Whether tools/list leaves the tool out.
default hidden := false

# Other MCP methods than tools/call.
default method_decision := {"verdict": "allow"}

method_decision := rank.first(method_findings)

# /default
method_findings contains {
	"verdict": "deny",
	"kind": "default",
	"place": 4,
	"rule": "/default",
	"reason": "The policy does not allow this MCP method. Ask for it to be added to the policy's \"methods\".",
} if {
	not method.routine(input.method)
}

# /tools/run_*/shell
shell_settings contains {
	"name": "implied default",
	"action": "deny",
	"rule": "preset/read-only/allow",
	"block": "/tools/run_*/shell",
	"place": 5,
} if {
	startswith(input.tool, "run_")
}

# /tools/run_*/shell/presets/0: read-only
shell_matched contains id if {
	startswith(input.tool, "run_")
	some id in read_only.allowed
}

shell_allow_list contains pattern if {
	startswith(input.tool, "run_")
	some pattern in read_only.summary
}

findings contains judge.preset(match, 6, shell_settings) if {
	startswith(input.tool, "run_")
	input.shell.internal.changes
	some match in read_only.matches
}

# /tools/run_*/shell: what no pattern matches
findings contains finding if {
	startswith(input.tool, "run_")
	some finding in shell_unmatched
}

# /tools/run_tests/shell
shell_settings contains {
	"name": "implied default",
	"action": "deny",
	"rule": "/tools/run_tests/shell/allow",
	"block": "/tools/run_tests/shell",
	"place": 7,
} if {
	input.tool == "run_tests"
}

# /tools/run_tests/shell/require_approval/0: "git push"
shell_held contains {
	"verdict": "approval_required",
	"kind": "shell_rule",
	"place": 8,
	"rule": "/tools/run_tests/shell/require_approval/0",
	"reason": judge.held(command, "git push"),
	"id": command.id,
} if {
	input.tool == "run_tests"
	commands := input.shell.internal.programs["git push"]
	some command in commands
}

# /tools/run_tests/shell/require_approval/0: an unknown word could make it match
findings contains judge.possible_match(command, "require_approval", "git push", shell_settings) if {
	input.tool == "run_tests"
	commands := input.shell.internal.uncertain.git
	some command in commands
	deny_match.could_have_subcommand(command, "push")
}

# /tools/run_tests/shell/allow/0: "go test|vet *"
shell_matched contains command.id if {
	input.tool == "run_tests"
	commands := input.shell.internal.written.go
	some command in commands
	command.words[0] in {"test", "vet"}
	command.plain_from <= 1
}

# /tools/run_tests/shell/allow/1: "npm run test:*"
shell_matched contains command.id if {
	input.tool == "run_tests"
	commands := input.shell.internal.written.npm
	some command in commands
	command.words[0] == "run"
	regex.match(`(?s)^(?:test:.*)$`, command.words[1])
	command.kinds[1] == "plain"
	count(command.words) == 2
}

# /tools/run_tests/shell/allow/2: "**/.venv/bin/pytest * -q"
shell_matched contains command.id if {
	input.tool == "run_tests"
	commands := input.shell.internal.written["/pytest"]
	some command in commands
	allow_match.all_at(command.places, `(?s)/\.venv/bin/pytest$`)
	command.kinds[0] in {"plain", "climbing", "unknown"}
	command.words[1] == "-q"
	count(command.words) == 2
}

# /tools/run_tests/shell/allow/3: "DRY_RUN=1 ./deploy"
shell_matched contains id if {
	input.tool == "run_tests"
	commands := input.shell.internal.written["/deploy"]
	some command in commands
	allow_match.all_at(command.places, `(?s)^\./deploy$`)
	count(command.words) == 0
	some variable_1 in command.variables
	variable_1.name == "DRY_RUN"
	variable_1.value == "1"
	some id in [command.id, variable_1.id]
}

# /tools/run_tests/shell/allow/4: "RUST_LOG=*"
shell_matched contains variable.id if {
	input.tool == "run_tests"
	some variable in input.shell.internal.subjects
	variable.kind == "variable"
	variable.name == "RUST_LOG"
	regex.match(`(?s)^(?:.*)$`, variable.value)
}

# /tools/run_tests/shell/allow: what a denial offers instead
shell_allow_list contains pattern if {
	input.tool == "run_tests"
	some pattern in [
		{"program": "go", "text": "go test|vet *"},
		{"program": "npm", "text": "npm run test:*"},
		{"program": "pytest", "text": "**/.venv/bin/pytest * -q"},
		{"program": "deploy", "text": "DRY_RUN=1 ./deploy"},
	]
}

# /tools/run_tests/shell/allow_writes
shell_writable contains files if {
	input.tool == "run_tests"
	some files in [
		{"text": "out/**", "regex": `(?s)^\./out/.*$`},
		{"text": "/tmp/*.log", "regex": `(?s)^/tmp/[^/]*\.log$`},
	]
}

# /tools/run_tests/shell: what no pattern matches
findings contains finding if {
	input.tool == "run_tests"
	some finding in shell_unmatched
}

# /tools/run_tests/shell: the input must have the facts that this policy needs
findings contains judge.missing_facts("/tools/run_tests/shell") if {
	input.tool == "run_tests"
	not input.shell.internal.digest == "c315523732a30531"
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

# A command that waits for approval needs no allow pattern.
findings contains finding if some finding in shell_held

shell_matched contains finding.id if some finding in shell_held

# Commands, variables and redirects that no pattern matches.
shell_unmatched contains judge.unmatched(subject, shell_settings, reason) if {
	subjects := input.shell.internal.subjects
	matched := shell_matched
	some subject in subjects
	not subject.id in matched
	not allow_match.needs_no_pattern(subject, shell_writable)
	reason := allow_match.advice(subject, shell_allow_list, shell_writable)
}
