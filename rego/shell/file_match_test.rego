package regent.shell.file_match_test

import data.regent.shell.file_match

deploy := {"path": `^\./a/deploy(/|$)`, "above": `^\./a$`}

test_any_name_of_a_file_counts if file_match.covers({"names": ["/p/a/deploy/b", "./a/deploy/b"]}, deploy)

test_a_folder_above_counts_only_as_a_tree if {
	file_match.covers({"names": ["./a"], "tree": true}, deploy)
	not file_match.covers({"names": ["./a"]}, deploy)
}
