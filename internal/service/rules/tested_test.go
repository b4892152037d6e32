package rules

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/regent/regent/pdp/engine"
)

func TestTestsRunUntilTheyPassAndAfterAnyChange(t *testing.T) {
	dir, ran := t.TempDir(), false
	s := Source{Policy: filepath.Join(dir, "policy.json"), Spares: filepath.Join(t.TempDir(), "policies")}
	s.Loader = engine.Loader{OneCall: true, RunTests: func(p *engine.Policy, run func() error) error {
		return s.TestOnce(p, func() error { ran = true; return run() })
	}}
	policy := func(expect string) string {
		return `{"version": "1", "default": "allow", "rego": ["rules.rego"], "tests": [{"tool": "a", "expect": "` + expect + `"}]}`
	}
	rules := func(tool string) string {
		return "package regent.rules\n\ndeny contains \"No.\" if input.tool == \"" + tool + "\"\n"
	}
	for _, step := range []struct {
		name, policy, rules string
		runs, loads         bool
	}{
		{"at first", policy("allow"), rules("b"), true, true},
		{"again", policy("allow"), rules("b"), false, true},
		{"a test that fails", policy("deny"), rules("b"), true, false},
		{"that test again", policy("deny"), rules("b"), true, false},
		{"Rego that fails the test", policy("allow"), rules("a"), true, false},
		{"both changed", policy("deny"), rules("a"), true, true},
		{"those again", policy("deny"), rules("a"), false, true},
	} {
		for name, text := range map[string]string{"policy.json": step.policy, "rules.rego": step.rules} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		ran = false
		if _, err := s.Load(); ran != step.runs || (err == nil) != step.loads {
			t.Errorf("%s: the tests ran: %t; loading gives %v", step.name, ran, err)
		}
	}
}
