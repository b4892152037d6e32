package regent.shell.judge_test

import data.regent.rank
import data.regent.shell.judge

setting(name, action, block) := {"name": name, "action": action, "rule": block, "block": block, "place": 1}

item(cause) := {"id": 0, "block": "/tools/a/shell/0", "cause": cause, "reason": "Why.", "shown": "git"}

test_unresolved_is_denied_unless_the_policy_says_otherwise if {
	judge.unresolved(item("dynamic"), set()).rule == "/tools/a/shell/0/unresolved"
	judge.unresolved(item("dynamic"), {setting("syntax", "allow", "/tools/a/shell/0")}).verdict == "deny"
	not judge.unresolved(item("dynamic"), {setting("dynamic", "allow", "/tools/a/shell/0")})
}

test_a_limit_is_denied_whatever_the_policy_says if {
	judge.unresolved(item("limit"), {setting("limit", "allow", "/tools/a/shell/0")}).verdict == "deny"
}

test_the_nearest_setting_wins_and_then_the_strictest if {
	own := setting("default", "allow", "/tools/a/shell/0")
	strict := setting("default", "require_approval", "/tools/a*/shell")
	lax := setting("default", "allow", "/tools/*a/shell")
	shared := setting("default", "deny", "/all_tools/shell")

	judge.setting({own, strict, lax, shared}, "default", own.block) == own
	judge.setting({strict, lax, shared}, "default", own.block) == strict
	judge.setting({shared}, "default", own.block) == shared
}

test_a_block_with_a_path_does_not_speak_for_its_siblings if {
	other := object.union(setting("default", "allow", "/tools/a/shell/1"), {"not_for": "/tools/a/shell/"})
	not judge.setting({other}, "default", "/tools/a/shell/0")
	judge.setting({other}, "default", "/tools/b*/shell") == other
}

test_a_possible_match_is_no_worse_than_its_rule if {
	judge.possible_match(item("dynamic"), "deny", "git push", set()).verdict == "deny"
	judge.possible_match(item("dynamic"), "require_approval", "git push", set()).verdict == "approval_required"
	not judge.possible_match(item("dynamic"), "deny", "git push", {setting("dynamic", "allow", "/all_tools/shell")})
}

test_a_possible_match_names_its_rule if {
	judge.possible_match(item("dynamic"), "require_approval", "git push", set()).might_match == "git push"
}

test_a_known_match_comes_before_a_possible_match if {
	known := judge.preset(judge.match(item(""), "preset/a/b", "`%s` is bad."), 9, set())
	uncertain := judge.preset(judge.uncertain_match(item(""), "preset/a/b"), 1, set())
	rank.first({known, uncertain}).reason == "`git` is bad."
}

test_an_allow_list_implies_deny_unless_a_default_is_set if {
	implied := setting("implied default", "deny", "/all_tools/shell")
	judge.unmatched(item(""), {implied}, "No.").verdict == "deny"
	not judge.unmatched(item(""), {implied, setting("default", "allow", "/tools/a/shell/0")}, "No.")
	not judge.unmatched(item(""), set(), "No.")
}
