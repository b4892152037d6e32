package regent.shell.deny_match_test

import data.regent.shell.deny_match

argument(text) := {"text": text, "names": [text], "globs": []}

push := {
	"subcommand": "push",
	"flags": ["-o", "--push-option"],
	"operands": [argument("push"), argument("origin"), argument("fix/a")],
	"values": [object.union(argument("ci.skip"), {"flags": ["-o", "--push-option"]})],
}

test_only_the_star_is_special if {
	deny_match.like("a/b.pem", "*.pem")
	deny_match.like("[a]{b}?", "[a]{b}?*")
	not deny_match.like("ab", "a?")
}

test_operands_are_found_in_order if {
	deny_match.operand(push, 0, "origin") == 1
	deny_match.operand(push, 1, {"like": "fix/*"}) == 2
	not deny_match.operand(push, 1, "origin")
}

test_a_value_belongs_to_its_flag if {
	deny_match.value(push, "--push-option", {"like": "ci.*"})
	not deny_match.value(push, "--repo", "ci.skip")
}

test_a_glob_matches_what_it_could_be if {
	# This describes a*.
	stretches := `^(?:\x00|^)(?:a|^|$)[^/\x00\x01]*(?:\x01|$)$`
	globbed := {"names": ["a*"], "globs": [stretches]}
	deny_match.matches(globbed, "ab")
	deny_match.matches(globbed, {"like": "*.pem"})
	not deny_match.matches(globbed, "b")
	not deny_match.matches(globbed, {"like": "a/*"})
}

test_an_uncertain_command_could_have_anything_of_that_kind if {
	not deny_match.could_have_flag(push, {"-f"})
	deny_match.could_have_flag(object.union(push, {"uncertain_flags": true}), {"-f"})
	not deny_match.could_have_subcommand(object.union(push, {"uncertain_flags": true}), "reset")
	deny_match.could_have_subcommand(object.union(push, {"uncertain_subcommand": true}), "reset")
}

test_a_subcommand_is_no_part_of_a_name if {
	deny_match.named({"git push": [1], "zsh": [2]}, "*sh") == [2]
}
