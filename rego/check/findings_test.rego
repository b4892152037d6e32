package regent.check_test

import data.regent.check

held := {"kind": "deny_if", "place": 1, "verdict": "approval_required", "rule": "/r", "reason": "Ask."}

test_quantifiers if {
	check.for_all([]) == true
	check.for_all([true, "why"]) == "why"
	check.for_all(["why", false]) == false
	check.for_any([]) == false
	check.for_any([false, true]) == true
	check.for_any([true, "why"]) == "why"
}

test_finding_that_holds if {
	check.finding(held, [true, true], ["a", "b"]) == held
	check.finding(held, [false, "it must be a number"], ["a", "b"]) == held
}

test_finding_that_cannot_be_told_denies if {
	check.finding(held, [true, "it must be a number"], ["a", "b"]) == {
		"kind": "deny_if",
		"place": 1,
		"verdict": "deny",
		"rule": "/r",
		"reason": "Cannot check b: it must be a number.",
	}
}
