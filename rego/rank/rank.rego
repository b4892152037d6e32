# Which of a call's findings decides it.
package regent.rank

verdicts := {"deny": 1, "approval_required": 2, "allow": 3}

kinds := {
	"exception": 0, "hide": 1, "default": 2, "action": 3, "require": 4, "deny_if": 5, "require_approval_if": 6,
	"shell_unreadable": 7, "shell_rule": 8, "shell_unresolved": 9, "shell_default": 10,
	"limit": 11, "custom": 12,
}

# Most calls that are refused have one such finding, which needs no ranking.
first(findings) := only if {
	[only] := [finding | some finding in findings; finding.verdict != "allow"]
} else := min({key(finding) | some finding in findings})[4]

sorted(findings) := [ranked[4] | some ranked in sort({key(finding) | some finding in findings})]

# The strictest verdict comes first, then the kind of rule, the rule's place in
# the policy, and the command's place in the call.
key(finding) := [
	object.get(verdicts, finding.verdict, 0),
	object.get(kinds, finding.kind, 0),
	object.get(finding, "place", 0),
	object.get(finding, "id", -1),
	finding,
]
