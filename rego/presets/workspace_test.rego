package regent.presets.workspace_test

import data.regent.presets.fixtures_test as fixtures
import data.regent.presets.workspace

rules(access, fields) := found if {
	facts := fixtures.file(access, fields)
	found := fixtures.rules(workspace.matches) with input as facts
}

test_deleting_outside_the_project_asks if {
	rules("delete", {"path": "/a/b", "outside": true}) == {"preset/workspace/delete"}
	rules("delete", {"path": "/a/b", "in_project": "./b", "tree": true}) == set()
}

test_what_is_nobodys_work_may_go if {
	every path in ["/tmp/a", "~/.cache/a", "~/.npm", "../a/node_modules", "../a/.git/index.lock"] {
		rules("delete", {"path": path, "outside": true, "tree": true}) == set()
	}
}

test_a_containers_start_up_files_are_its_own if {
	rules("write", {"path": "~/.bashrc"}) == {"preset/workspace/settings"}
	rules("write", {"path": "~/.bashrc", "container": true}) == set()
}
