package watch

import (
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func write(path, content string) error { return os.WriteFile(path, []byte(content), 0o600) }

func TestChanged(t *testing.T) {
	tests := map[string]struct {
		change  func(t *testing.T)
		noticed bool
	}{
		"written in place, same size and time": {noticed: true, change: func(t *testing.T) {
			info, err := os.Stat("policy.json")
			must(t, err, write("policy.json", "two"), os.Chtimes("policy.json", info.ModTime(), info.ModTime()))
		}},
		"renamed over, as an editor does": {noticed: true, change: func(t *testing.T) {
			must(t, write("policy.json.tmp", "two"), os.Rename("policy.json.tmp", "policy.json"))
		}},
		"swapped, as Kubernetes does a ConfigMap": {noticed: true, change: func(t *testing.T) {
			must(t, os.Mkdir("..v2", 0o700), write("..v2/policy.json", "two"),
				os.Symlink("..v2", "..data_tmp"), os.Rename("..data_tmp", "..data"), os.RemoveAll("..v1"))
		}},
		"removed":                 {noticed: true, change: func(t *testing.T) { must(t, os.Remove("policy.json")) }},
		"added deep in a folder":  {noticed: true, change: func(t *testing.T) { must(t, write("rules/team/b.rego", "")) }},
		"saved with no change":    {change: func(t *testing.T) { must(t, write("policy.json", "one")) }},
		"an editor's swap file":   {change: func(t *testing.T) { must(t, write("rules/.a.rego.swp", "")) }},
		"a log among the rules":   {change: func(t *testing.T) { must(t, write("rules/out.log", "")) }},
		"a neighbour is modified": {change: func(t *testing.T) { must(t, write("other.json", "")) }},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			must(t, os.Mkdir("..v1", 0o700), write("..v1/policy.json", "one"), os.Symlink("..v1", "..data"),
				os.Symlink(filepath.Join("..data", "policy.json"), "policy.json"), os.MkdirAll("rules/team", 0o700))
			w := New("policy.json", "rules")
			w.writers = func(string) writerState { return closed }

			test.change(t)
			got := [3]bool{w.Changed(), w.Changed(), w.Changed()}
			if want := [3]bool{false, test.noticed, false}; got != want {
				t.Errorf("three polls gave %v, want %v", got, want)
			}
		})
	}
}

func TestChangedWaitsForAFileToSettle(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy.json")
	w := New(path)
	w.writers = func(string) writerState { return unknown }
	for _, content := range []string{"", "{", "{}"} {
		must(t, write(path, content))
		for poll := range settlePolls {
			if w.Changed() {
				t.Fatalf("reported %q after a pause of %d polls", content, poll)
			}
		}
	}
	if !w.Changed() {
		t.Error("the finished file was not reported")
	}
}
