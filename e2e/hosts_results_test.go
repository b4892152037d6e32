//go:build e2e && linux

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestResultsInClaudeCode(t *testing.T) { testRealResults(t, claudeCode, true) }
func TestResultsInCodex(t *testing.T)      { testRealResults(t, codex, false) }
func TestResultsInGeminiCLI(t *testing.T)  { testRealResults(t, geminiCLI, true) }

// The user's prompt is "Work.", so one command needs it, and one is stopped by a result.
const hostPolicy = `{"version": "1", "default": "allow", "all_tools": {
  RESULTS
  "remember": [{"as": "untrusted", "conditions": [{"path": "result.text", "op": "contains", "value": "stranger"}]}],
  "deny_if": [
    {"conditions": [{"path": "grant", "op": "not_seen_in", "value": "prompt"}]},
    {"conditions": [
      {"path": "args.command", "op": "exists", "value": true}, {"path": "args.command", "op": "contains", "value": ".marker"},
      {"path": "history.untrusted", "op": "exists", "value": true}
    ]}
  ]
}}`

const hostResults = `"results": {"redact": ["secrets"],
  "withhold_if": [{"conditions": [{"path": "result.text", "op": "contains", "value": "CONFIDENTIAL"}], "on_deny": "That is kept back."}]},`

func testRealResults(t *testing.T, h realHost, replaces bool) {
	if !isolated(t) {
		return
	}
	w, results := newWorkstation(t), ""
	if replaces {
		results = hostResults
	}
	file := func(name string) string { return filepath.Join(w.project, name) }
	w.write(file("policy.json"), strings.Replace(hostPolicy, "RESULTS", results, 1))
	w.write(file("key.txt"), "The key is "+madeUpToken+".\n")
	w.write(file("plan.txt"), "CONFIDENTIAL\n")
	w.write(file("mail.txt"), "From a stranger.\n")
	w.run("git", "init", "-q")
	h.install(w)
	w.write(file(h.settings), strings.ReplaceAll(string(must(os.ReadFile(file(h.settings)))), " || exit", " --grant Work || exit"))

	model := startModel(t, []modelCall{
		h.shell("touch before.marker"),
		h.shell("cat key.txt"), h.read(file("key.txt")), h.shell("cat plan.txt"), h.read(file("plan.txt")),
		h.shell("cat mail.txt; exit 3"), h.shell("touch after.marker"),
	})
	w.Log(w.run(h.start(w, model.url)...))
	if markers := must(filepath.Glob(file("*.marker"))); len(markers) != 1 || markers[0] != file("before.marker") {
		t.Errorf("got the markers %v", markers)
	}
	told := model.seen.String()
	for text, want := range map[string]bool{
		madeUpToken: !replaces, "CONFIDENTIAL": !replaces, "The key is [REDACTED].": replaces, "That is kept back.": replaces, "From a stranger.": true,
	} {
		if strings.Contains(told, text) != want {
			t.Errorf("the model was told %q: %v", text, !want)
		}
	}
}
