package regent.presets.self_test

import data.regent.presets.fixtures_test as fixtures
import data.regent.presets.self

denied(access, fields) if {
	facts := fixtures.file(access, fields)
	count(self.matches) > 0 with input as facts
}

test_own_files_cannot_change if {
	every path in ["/srv/regent.yaml", "./.regent/a", "~/.local/state/regent/a", "?/regent/regent.db"] {
		every access in ["write", "delete", "permit"] {
			denied(access, {"path": path})
		}
		not denied("read", {"path": path})
	}
}

test_what_was_loaded_cannot_change if denied("own", {"path": "./rules.json"})

test_like_names_can if {
	every path in ["./policy.json", "./regent.yaml.bak", "./cmd/regent/main.go", "~/.local/state/other"] {
		not denied("write", {"path": path})
	}
}

test_hook_settings_cannot_change if {
	every path in ["./.claude/settings.json", "~/.Codex/config.toml", "/etc/claude-code/managed-settings.json"] {
		every access in ["write", "delete", "permit"] {
			denied(access, {"path": path})
		}
	}
	denied("delete", {"path": "./.cursor", "tree": true})
	not denied("write", {"path": "./.claude/commands/a.md"})
	not denied("write", {"path": "./.vscode/settings.json"})
}

test_the_state_cannot_go_with_its_parent if {
	every path in self.state_parents {
		denied("delete", {"path": path, "tree": true})
	}
}

test_approving_is_for_people if {
	facts := fixtures.command("programs", "regent approvals", ["approvals"], {})
	fixtures.rules(self.matches) == {"preset/self/operate"} with input as facts
}
