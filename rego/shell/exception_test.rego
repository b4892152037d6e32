package regent.shell.exception_test

import data.regent.shell.exception

drop := {"id": 1, "shown": "dropdb", "rule": "preset/database/drop", "action": "deny", "reason": "It would drop. Ask."}

whole := {"name": "/0", "rule": "preset/database", "action": "require_approval"}

narrow := {"name": "/1", "rule": "preset/database", "action": "allow", "commands": {1}}

test_a_rule_is_named_by_whole_parts if {
	exception.applied(drop, {object.union(whole, {"rule": "preset/data"})}) == drop
}

test_a_held_match_keeps_what_the_command_would_do if {
	held := exception.applied(drop, {whole})
	held.reason == "It would drop, so it needs a person's approval, as an exception to preset/database/drop."
}

test_the_narrowest_exception_applies if {
	exception.applied(drop, {whole, narrow}).exception == "/1"
	exception.applied(object.union(drop, {"id": 2}), {whole, narrow}).exception == "/0"
	exception.applied(object.union(drop, {"redirect": true}), {whole, narrow}).exception == "/0"
}

test_the_stricter_of_equals_applies if {
	exception.applied(drop, {whole, object.union(whole, {"action": "allow"})}).action == "require_approval"
}

test_a_pattern_covers_the_commands_that_it_names if {
	command := {"id": 1, "launched": [{"id": 2, "at": 0, "plain_from": 3}]}
	exception.commands(command, 0) == {1}
	exception.commands(command, 3) == {1, 2}
	not exception.commands(command, 2)
}
