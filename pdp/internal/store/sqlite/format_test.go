package sqlite

import (
	"bytes"
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
)

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// install puts a state file in a new folder.
func install(t *testing.T, data []byte) (dir, path string) {
	t.Helper()
	dir = t.TempDir()
	path = filepath.Join(dir, fileName)
	must(t, os.WriteFile(path, data, 0o600))
	return dir, path
}

// outsider connects as another program would, and runs statements.
func outsider(t *testing.T, path, statements string) *conn {
	t.Helper()
	c, err := connect(path, readWrite)
	must(t, err)
	t.Cleanup(func() { _ = c.close() })
	must(t, c.script(statements))
	return c
}

// The fixture is never regenerated. It holds a call at 09:00, since removed, and
// calls of 1 at noon and 2.5 a minute later, whose id and secret are "second".
// It also holds the request "v1", which "ops" has approved until 13:00.
func TestOpensVersion1(t *testing.T) {
	dir, _ := install(t, read(t, "testdata/version1.db"))
	s := open(t, dir)
	at := noon.Add(2 * time.Minute)
	wantCounts := func(spend store.Spend, want ...store.Count) {
		t.Helper()
		spend.DryRun = true
		if got, err := s.Spend(t.Context(), spend); err != nil || !slices.Equal(got.Counts, want) {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
	}
	probe := call(0, amount.Max)
	probe.At = at
	wantCounts(probe,
		store.Count{Used: 3_500_000, ResetAfter: 58 * time.Minute}, store.Count{Used: 3_500_000, ResetAfter: 59 * time.Minute})

	approval, err := s.Approval(t.Context(), "v1", at)
	if err != nil || approval.Approver != "ops" || string(approval.Arguments) != `{"command": "git push"}` || !slices.Equal(approval.Commands, []string{"git push"}) {
		t.Fatalf("the stored approval is %+v, %v", approval, err)
	}
	if got, err := s.Spend(t.Context(), store.Spend{ID: "retry", At: at, Approval: &approval}); !got.Admitted {
		t.Fatalf("the stored approval admitted nothing: %v", err)
	}

	if ok, err := s.Refund(t.Context(), store.Refund{ID: "second", SecretHash: sha256.Sum256([]byte("second")), At: at}); !ok {
		t.Fatalf("the stored receipt gave no refund: %v", err)
	}
	left := store.Count{Used: amount.One, ResetAfter: 58 * time.Minute}
	wantCounts(probe, left, left)

	swept := call(amount.One, amount.One)
	swept.At, swept.Charges = noon.Add(-3*time.Hour), swept.Charges[:1]
	swept.Charges[0].Counter.Name = "swept"
	wantCounts(swept, store.Count{Used: amount.One, ResetAfter: 2 * time.Hour})
}

func TestUpgradeIsAllOrNothing(t *testing.T) {
	dir, _ := install(t, read(t, "testdata/version1.db"))
	released := migrations
	t.Cleanup(func() { migrations = released })

	migrations = append(slices.Clone(released), "CREATE TABLE later (id); DROP TABLE missing")
	_, err := Open(dir)
	wantError(t, err, "upgrading to format version")

	migrations[len(released)] = "CREATE TABLE later (id)"
	s := open(t, dir)
	wantUsed(t, s, 3)
	if got := number(t, s, "PRAGMA user_version"); got != len(migrations) {
		t.Errorf("the file has version %d, want %d", got, len(migrations))
	}
}

func TestRefusedFilesAreUntouched(t *testing.T) {
	good := read(t, "testdata/version1.db")
	edited := func(data []byte, statements string) []byte {
		_, path := install(t, data)
		must(t, outsider(t, path, statements).close())
		return read(t, path)
	}
	overwritten := bytes.Clone(good)
	copy(overwritten[len(good)/2:], bytes.Repeat([]byte{0xff}, len(good)))

	for name, test := range map[string]struct {
		data []byte
		want string
	}{
		"newer":       {edited(good, "PRAGMA user_version = 99"), "format version 99"},
		"other id":    {edited(good, "PRAGMA application_id = 7"), "another program's"},
		"unmarked":    {edited(nil, "CREATE TABLE notes (text)"), "another program's"},
		"text":        {[]byte("These are not counts.\n"), "damaged"},
		"cut short":   {good[:len(good)/2], "damaged"},
		"overwritten": {overwritten, "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, path := install(t, test.data)
			_, err := Open(dir)
			wantError(t, err, test.want)
			wantError(t, err, path)
			if files, _ := os.ReadDir(dir); len(files) != 1 || !bytes.Equal(read(t, path), test.data) {
				t.Errorf("the file changed, or the folder did: %v", files)
			}
		})
	}
}

func TestNewerFileLeftByACrashIsUntouched(t *testing.T) {
	_, source := install(t, read(t, "testdata/version1.db"))
	outsider(t, source, "PRAGMA user_version = 99")
	data, log := read(t, source), read(t, source+"-wal")
	dir, path := install(t, data)
	must(t, os.WriteFile(path+"-wal", log, 0o600))

	_, err := Open(dir)
	wantError(t, err, "format version 99")
	if !bytes.Equal(read(t, path), data) || !bytes.Equal(read(t, path+"-wal"), log) {
		t.Error("the file or its log changed")
	}
}

func TestUpgradeByAnotherProcessStopsWrites(t *testing.T) {
	s := open(t, t.TempDir())
	admit(t, s)
	outsider(t, s.file.path, "PRAGMA user_version = 99")
	_, err := s.Spend(t.Context(), call(amount.One, amount.Max))
	wantError(t, err, "format version 99")
}
