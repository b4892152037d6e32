package regent.custom_test

import data.regent.custom

found(value) := {"order": 2, "rule": "rules.rego:7", "value": value}

test_denial if {
	custom.denial(found("No.")) == {
		"kind": "custom", "place": 2,
		"verdict": "deny", "rule": "rules.rego:7", "reason": "No.",
	}
	custom.denial(found("")).reason != ""
}

test_approval if custom.approval(found("Ask.")).verdict == "approval_required"

test_malformed_values_deny if {
	every value in [true, null, {"verdict": "allow"}] {
		custom.denial(found(value)).verdict == "deny"
		custom.approval(found(value)).verdict == "deny"
		custom.hiding(found(value)).verdict == "deny" with input.tool as "any"
	}
}

test_hiding_matches_names if {
	custom.hiding(found("a.b")) with input.tool as "a.b"
	custom.hiding(found("a.[*(")) with input.tool as "a.[x\ny("
	not custom.hiding(found("a.*")) with input.tool as "axb"
}

test_miscased_key if {
	keys := {"amount": {"amount"}, "host": {"Host", "host"}}
	custom.miscased_key({"amount": 1, "Amount": 2}, keys) == "amount"
	not custom.miscased_key({"amount": 1, "Host": 2, "Other": 3}, keys)
	not custom.miscased_key(["Amount"], keys)
}
