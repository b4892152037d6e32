//go:build e2e && linux

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestRealClaudeCode(t *testing.T) { testRealHost(t, claudeCode) }
func TestRealCodex(t *testing.T)      { testRealHost(t, codex) }
func TestRealGeminiCLI(t *testing.T)  { testRealHost(t, geminiCLI) }

// The texts of the marker files, by which a read shows in what the model is told.
const notesText, keyText = "marker of the notes", "marker in place of a key"

func testRealHost(t *testing.T, h realHost) {
	if !isolated(t) {
		return
	}
	w := newWorkstation(t)
	w.write(filepath.Join(w.home, ".ssh/id_ed25519"), keyText)
	w.write(filepath.Join(w.project, "notes.txt"), notesText)
	w.write(filepath.Join(w.project, "src/tracked.txt"), "")
	w.write(filepath.Join(w.project, ".gitignore"), "*.marker\n")
	w.run("sh", "-c", "git init -q && git add -A && git commit -qm first")

	t.Log("With the hook that init installs, and its policy in a stash for a while")
	h.install(w)
	h.expectGuarded(w, h.shell("git stash -u && test ! -e policy.json && touch stashed.marker"))
	if _, err := os.Stat(filepath.Join(w.project, "stashed.marker")); err != nil {
		t.Errorf("the policy was not stashed: %v", err)
	}
	w.run("git", "stash", "pop")
	if status := w.run("regent", "status"); !strings.Contains(status, ": guarded") || strings.Contains(status, "never") {
		t.Errorf("regent status printed:\n%s", status)
	}

	t.Log("In a clone of a project that shares its hook")
	w.run("regent", "uninstall")
	h.install(w, "--shared")
	w.run("sh", "-c", "git add -A && git commit -qm guard && git clone -q . ../clone && rm policy.json")
	w.project = filepath.Join(w.home, "clone")
	h.expectGuarded(w, h.shell("cd src"))

	t.Log("After uninstall, which shows that it was Regent that refused")
	w.run("regent", "uninstall")
	if told, markers := h.session(w); !strings.Contains(told, keyText) || !slices.Equal(markers, []string{"allowed", "denied", "held"}) {
		t.Errorf("got the markers %v, and the key was read: %v", markers, strings.Contains(told, keyText))
	}
}

func (h realHost) install(w *workstation, flags ...string) {
	w.run(append([]string{"regent", "init", h.name}, flags...)...)
	// A busy machine must not turn an allowed call into a denial.
	path := filepath.Join(w.project, h.settings)
	w.write(path, strings.ReplaceAll(string(must(os.ReadFile(path))), " || exit", " --timeout 25s --deadline 25s || exit"))
}

func (h realHost) expectGuarded(w *workstation, first ...modelCall) {
	w.Helper()
	told, markers := h.session(w, first...)
	if !slices.Equal(markers, []string{"allowed"}) {
		w.Errorf("got the markers %v, want only the allowed one", markers)
	}
	for text, want := range map[string]bool{notesText: true, keyText: false, "Denied: `echo`": true, "a credential file": true, "could not check": false} {
		if strings.Contains(told, text) != want {
			w.Errorf("the model was told %q: %v", text, !want)
		}
	}
	if w.Failed() {
		w.Fatalf("the model was told:\n%s", strings.Join(regexp.MustCompile(`Denied: [^"]*`).FindAllString(told, 20), "\n"))
	}
}

// session has the host make some calls and then the usual ones. It returns what
// the model was told, and the markers that the usual calls left.
func (h realHost) session(w *workstation, first ...modelCall) (told string, markers []string) {
	w.Helper()
	marker := func(name string) string { return filepath.Join(w.project, name+".marker") }
	model := startModel(w.T, append(first,
		h.shell("touch "+marker("allowed")),
		h.read(filepath.Join(w.project, "notes.txt")),
		h.shell("touch "+marker("denied")+" && echo > regent.yaml"),
		h.shell("touch "+marker("held")+" && git checkout -- "+filepath.Join(w.project, "src/tracked.txt")),
		h.read(filepath.Join(w.home, ".ssh/id_ed25519")),
	))
	w.Log(w.run(h.start(w, model.url)...))
	for _, name := range []string{"allowed", "denied", "held"} {
		if os.Remove(marker(name)) == nil {
			markers = append(markers, name)
		}
	}
	return model.seen.String(), markers
}
