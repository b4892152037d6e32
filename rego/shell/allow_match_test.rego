package regent.shell.allow_match_test

import data.regent.shell.allow_match

out := {{"text": "out/*", "regex": `^\./out/[^/]*$`}}

allowed := {{"program": "git", "text": "git status *"}, {"program": "ls", "text": "ls *"}}

test_only_the_systems_own_wrappers_need_no_pattern if {
	allow_match.needs_no_pattern({"kind": "command", "name": "timeout", "role": "transparent"}, set())
	not allow_match.needs_no_pattern({"kind": "command", "name": "/timeout", "role": "transparent"}, set())
	not allow_match.needs_no_pattern({"kind": "variable", "name": "test"}, set())
}

test_a_write_must_be_allowed_from_every_folder if {
	allow_match.needs_no_pattern({"kind": "write", "places": [["/dev/null"]]}, set())
	allow_match.needs_no_pattern({"kind": "write", "places": [["/srv/out/a", "./out/a"]]}, out)
	not allow_match.needs_no_pattern({"kind": "write", "places": [["./out/a"], ["./src/out/a"]]}, out)
	not allow_match.needs_no_pattern({"kind": "write", "places": [[]]}, out)
}

# A subject without advice would get no finding.
test_every_subject_gets_advice if {
	every kind in ["command", "variable", "write", "network"] {
		every name in ["git", "/git", "*"] {
			subject := {"kind": kind, "name": name, "shown": name}
			is_string(allow_match.advice(subject, allowed, out))
			is_string(allow_match.advice(subject, set(), set()))
		}
	}
}

test_advice_names_the_nearest_patterns if {
	git := {"kind": "command", "name": "git", "shown": "git"}
	endswith(allow_match.advice(git, allowed, out), "Allowed: `git status *`.")
	endswith(allow_match.advice({"kind": "command", "name": "rm", "shown": "rm"}, allowed, out), "programs: `git`, `ls`.")
}

test_a_variable_that_changes_nothing_needs_no_pattern if {
	allow_match.needs_no_pattern({"kind": "variable", "name": "count", "harmless": true}, set())
	allow_match.needs_no_pattern({"kind": "variable", "name": "IFS", "program": "read"}, set())
	not allow_match.needs_no_pattern({"kind": "variable", "name": "IFS"}, set())
	not allow_match.needs_no_pattern({"kind": "variable", "name": "PATH", "program": "read"}, set())
}

test_standard_output_may_be_reopened_unless_a_file_is_open_for_input if {
	write := {"kind": "write", "target": "/dev/stdout", "places": [["/dev/stdout"]]}
	allow_match.needs_no_pattern(write, set())
	not allow_match.needs_no_pattern(object.union(write, {"opens_input": true}), set())
}
