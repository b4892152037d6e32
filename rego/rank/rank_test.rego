package regent.rank_test

import data.regent.rank

test_findings_rank_by_verdict_kind_place_and_command if {
	ranked := [
		{"verdict": "deny", "kind": "require", "place": 9},
		{"verdict": "deny", "kind": "shell_rule", "place": 1, "id": 7},
		{"verdict": "deny", "kind": "shell_rule", "place": 2, "id": 0},
		{"verdict": "deny", "kind": "shell_rule", "place": 2, "id": 1},
		{"verdict": "approval_required", "kind": "action", "place": 1},
		{"verdict": "allow", "kind": "default"},
	]
	findings := {finding | some finding in ranked}
	rank.sorted(findings) == ranked
	rank.first(findings) == ranked[0]
}
