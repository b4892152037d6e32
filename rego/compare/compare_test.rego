package regent.compare_test

import data.regent.compare

test_only_plain_spellings_equal_a_number if {
	compare.outcome("1000", "eq", 1000, "claims.id") == true
	compare.outcome("1e3", "eq", 1000, "claims.id") == false
	compare.outcome("1000.0", "eq", "1000", "claims.id") == false
	compare.outcome("9007199254740993", "eq", "9007199254740992", "claims.id") == false
}

test_null_is_nothing_to_compare_with if {
	compare.outcome(null, "eq", null, "args.b") == false
	compare.outcome(1, "neq", null, "args.b") == false
}

test_an_empty_folder_is_not_the_root if {
	contains(compare.outcome("/etc", "under", "", "claims.home"), "claims.home, which must be")
}

test_only_an_array_has_a_length if {
	compare.length([1, 2]) == 2
	compare.length(null) == set()
	compare.length("ab") == {"it must be an array"}
}
