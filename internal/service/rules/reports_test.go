package rules

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyRulesWithNoUseForReportsIgnoreThem(t *testing.T) {
	s := Source{Policy: filepath.Join(t.TempDir(), "policy.json"), Spares: t.TempDir()}
	for _, tt := range []struct {
		tool    string
		ignores bool
	}{
		{`{"shell": {"path": "args.command", "presets": ["recommended"]}}`, true},
		{`{"results": {"redact": ["secrets"]}}`, false},
		{`{"remember": [{"as": "x"}], "deny_if": [{"conditions": [{"path": "history.x", "op": "exists", "value": true}]}]}`, false},
		{`{"require": [{"conditions": [{"path": "args.to", "op": "seen_in", "value": "prompt"}]}]}`, false},
		{`{}`, true},
	} {
		if err := os.WriteFile(s.Policy, []byte(`{"version": "1", "default": "allow", "tools": {"a": `+tt.tool+`}}`), 0o600); err != nil {
			t.Fatal(err)
		}
		if s.IgnoresReports() {
			t.Errorf("%s: the note of an earlier policy holds", tt.tool)
		}
		set, err := s.Load()
		if err != nil {
			t.Fatal(err)
		}
		if s.NoteReports(set); s.IgnoresReports() != tt.ignores {
			t.Errorf("%s: got %t", tt.tool, !tt.ignores)
		}
	}
}
