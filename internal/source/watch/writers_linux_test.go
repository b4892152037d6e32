package watch

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestChangedWaitsForTheWriterToClose(t *testing.T) {
	for name, writers := range map[string]func(string) writerState{"its owner": writersOf, "another user": new(events).stateOf} {
		for how, prepare := range map[string]func(string) error{"in place": func(string) error { return nil }, "anew": os.Remove} {
			t.Run(name+" "+how, func(t *testing.T) {
				path := filepath.Join(t.TempDir(), "regent.yaml")
				must(t, write(path, "old"))
				w := New(path)
				w.writers = writers
				writers(path)

				must(t, prepare(path))
				file, err := os.Create(path)
				must(t, err)
				_, err = file.WriteString("half")
				must(t, err)
				for range 3 * settlePolls {
					if w.Changed() {
						t.Fatal("half a file was reported")
					}
				}
				if held, long := w.Waiting(); held != path || !long {
					t.Errorf("waiting for %q, long: %t", held, long)
				}
				if must(t, file.Close()); !w.Changed() {
					t.Error("the closed file was not reported")
				}

				must(t, write(path+".new", "renamed"), os.Rename(path+".new", path))
				if w.Changed() || !w.Changed() {
					t.Error("a file that was renamed into place was not reported by the second poll")
				}
			})
		}
	}
}

// halfWritten leaves a file open, and dates it so that a slow test still finds it fresh.
func halfWritten(t *testing.T, path string) *os.File {
	file, err := os.Create(path)
	must(t, err)
	t.Cleanup(func() { file.Close() })
	_, err = file.WriteString("half")
	must(t, err, os.Chtimes(path, time.Time{}, time.Now().Add(SettleTime-time.Millisecond)))
	return file
}

func TestAFileThatIsOpenWhenFirstReadIsUnfinished(t *testing.T) {
	path := filepath.Join(t.TempDir(), "regent.yaml")
	file := halfWritten(t, path)
	w := New(path)
	if !w.Unfinished() || w.Changed() {
		t.Error("half a file was taken")
	}
	if must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-SettleTime))); New(path).Unfinished() {
		t.Error("a file that is left open was never taken")
	}
	if must(t, file.Close()); !w.Changed() {
		t.Error("closing it was not reported")
	}
}

func TestValueIgnoresHalfAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	must(t, write(path, "old"))
	v, err := Load(slog.New(slog.DiscardHandler), func() ([]byte, error) { return os.ReadFile(path) }, path)
	must(t, err)
	if halfWritten(t, path); string(v.Current()) != "old" {
		t.Errorf("got %q", v.Current())
	}
}
