package engine_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

const nobody = 65534

// usersFolder returns a folder that is nobody's, in a test that runs as root.
func usersFolder(t *testing.T) string {
	dir := t.TempDir()
	if err := errors.Join(os.Chown(dir, nobody, nobody), os.Chmod(filepath.Dir(dir), 0o755)); err != nil || os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	return dir
}

func TestRootLeavesNothingOfItsOwnInAUsersState(t *testing.T) {
	home := usersFolder(t)
	state := filepath.Join(home, ".local", "regent")
	log, err := decisionlog.Open(filepath.Join(state, "log"), decisionlog.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	e, _ := start(t, withTools(t, `"t": {"limits": [{"counter": "c", "window": "day", "max": 1}]}`), engine.Options{State: state, Log: log})
	expect(t, e, callOf("t", ""), pdp.Allow)
	files := 0
	err = filepath.Walk(home, func(path string, info fs.FileInfo, err error) error {
		if files++; err == nil && info.Sys().(*syscall.Stat_t).Uid != nobody {
			t.Errorf("%s is root's", path)
		}
		return err
	})
	if err != nil || files < 10 {
		t.Errorf("found %d files: %v", files, err)
	}
}

func TestASlotThatIsRootsIsPassedOver(t *testing.T) {
	dir := usersFolder(t)
	roots := filepath.Join(dir, "decisions-v1-000-00000001.jsonl")
	if err := errors.Join(os.WriteFile(filepath.Join(dir, ".slot-000.lock"), nil, 0o600), os.WriteFile(roots, []byte("{}\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	runtime.LockOSThread() // The thread becomes the user's, and ends with the test.
	if err := syscall.Setfsuid(nobody); err != nil {
		t.Fatal(err)
	}
	defer syscall.Setfsuid(0) //nolint:errcheck // It has just worked.

	log, err := decisionlog.Open(dir, decisionlog.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(log.Write(&decisionlog.Record{ID: "mine"}), log.Close()); err != nil {
		t.Fatal(err)
	}
	var read string
	for record, err := range decisionlog.Read(t.Context(), dir, decisionlog.Query{}) {
		if read += record.ID; err != nil {
			t.Error(err)
		}
	}
	if forbidden := decisionlog.Folder(dir).Forbidden(); read != "mine" || len(forbidden) != 1 || forbidden[0] != roots {
		t.Errorf("read %q, and could not read %q", read, forbidden)
	}
}
