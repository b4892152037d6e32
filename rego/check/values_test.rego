package regent.check_test

import data.regent.check

unclear(value) if {
	is_set(value)
	count(value) == 1
}

test_member if {
	check.member({"a": 1, "b": 2, "B": 3}, "a") == 1
	check.member({"a": null}, "a") == null
	check.member({}, "a") == set()
	check.member(null, "a") == set()
	check.member(set(), "a") == set()
}

test_member_cannot_be_told if {
	every parent in [{"S": 1}, {"s": 1, "ſ": 2}, [], "s", 1, false, {"earlier"}] {
		unclear(check.member(parent, "s"))
	}
}

test_element if {
	check.element([false], 0) == false
	check.element([1], 1) == set()
	unclear(check.element({"0": 1}, 0))
}

test_elements if {
	check.elements([]) == []
	check.elements(null) == [set()]
	count(check.elements(numbers.range(1, 100000))) == 100000
	unclear(check.elements(numbers.range(1, 100001))[0])
	unclear(check.elements("abc")[0])
}

test_marked_leaves_other_keys_alone if {
	marked := check.marked({"Amount": 9, "to": {"a": 1}}, {"amount", "to", "note"})
	object.keys(marked) == {"Amount", "amount", "to"}
	unclear(marked.amount)
	marked.to == {"a": 1}
}

test_missing_claim_cannot_be_told if {
	unclear(check.claim(set()))
	unclear(check.non_null_claim(null))
	check.claim(null) == null
}

test_empty_session_is_missing if {
	check.session == set() with input.session as ""
	check.session == "s1" with input.session as "s1"
}
