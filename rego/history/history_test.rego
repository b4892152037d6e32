package regent.history_test

import data.regent.history

facts := {
	"history": {"private": true},
	"seen": {"payee": ["ann", 5], "prompt": []},
	"hosts": {"see a.example": ["a.example"]},
}

test_a_name_is_true_or_missing if {
	history.remembered("private") == true with input as facts
	history.remembered("other") == set() with input as facts
}

test_seen_in_any_name if {
	history.seen_in("ann", {"payee", "prompt"}) == true with input as facts
	history.seen_in("eve", {"payee", "prompt"}) == false with input as facts
	history.not_seen_in("eve", {"payee"}) == true with input as facts
}

test_a_missing_value_is_neither_seen_nor_unseen if {
	every value in [set(), null] {
		history.seen_in(value, {"payee"}) == false with input as facts
		history.not_seen_in(value, {"payee"}) == false with input as facts
	}
}

test_what_cannot_be_told if {
	is_string(history.not_seen_in(["ann"], {"payee"})) with input as facts
	is_string(history.seen_in("ann", {"unasked"})) with input as facts
	count(history.remembered("private")) == 1 with input as {}
	is_set(history.hosts("unread")) with input as facts
	is_string(history.keepable({}))
	is_string(history.extractable(5))
}

test_hosts if {
	history.hosts("see a.example") == ["a.example"] with input as facts
	history.hosts(null) == set() with input as facts
}
