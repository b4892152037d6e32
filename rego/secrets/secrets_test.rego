package regent.secrets_test

import data.regent.secrets

test_has_secret if {
	secrets.held_by({"a": "x"}) == true with input.secrets as [{"a": "x"}]
	secrets.held_by("y") == false with input.secrets as ["x"]
	secrets.not_held_by("y") == true with input.secrets as ["x"]
}

test_a_missing_value_neither_has_nor_lacks_a_secret if {
	secrets.held_by(set()) == false with input.secrets as []
	secrets.not_held_by(set()) == false with input.secrets as []
}

test_has_secret_cannot_be_told_without_the_search if is_string(secrets.held_by("x"))
