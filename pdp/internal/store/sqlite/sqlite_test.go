package sqlite

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
	"github.com/regent/regent/pdp/internal/store/storetest"
)

var backend = storetest.Backend[*Store]{
	Open: func(tb testing.TB, capacity int) *Store {
		s := open(tb, tb.TempDir())
		s.Capacity = capacity
		return s
	},
	Records: func(tb testing.TB, s *Store) int {
		held := number(tb, s, "SELECT (SELECT count(*) FROM counters) + (SELECT count(*) FROM entries)")
		if sum := number(tb, s, "SELECT coalesce(sum(held), 0) FROM holders"); sum != held {
			tb.Errorf("holders count %d records of %d", sum, held)
		}
		return held + number(tb, s, "SELECT count(*) FROM receipts")
	},
}

func TestSuite(t *testing.T) { storetest.Run(t, backend) }

func BenchmarkSpend(b *testing.B) { storetest.Benchmark(b, backend) }

func BenchmarkOpenAndSpend(b *testing.B) {
	dir := b.TempDir()
	for b.Loop() {
		s, err := Open(dir)
		must(b, err)
		admit(b, s)
		must(b, s.Close())
	}
}

var noon = time.Date(2026, time.January, 5, 12, 0, 0, 0, time.UTC)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want an error with %q", err, text)
	}
}

func open(tb testing.TB, dir string) *Store {
	tb.Helper()
	s, err := Open(dir)
	must(tb, err)
	tb.Cleanup(func() { must(tb, s.Close()) })
	return s
}

// number runs a query on the store's own connection.
func number(tb testing.TB, s *Store, query string) int {
	tb.Helper()
	var n int
	var err error
	must(tb, s.transact(context.Background(), func(store.Tables) { err = s.file.conn.get(query, &n) }))
	must(tb, err)
	return n
}

// call charges a fixed and a sliding counter.
func call(cost, limit amount.Amount) store.Spend {
	spend := store.Spend{ID: rand.Text(), Grant: "ci", At: noon}
	for _, sliding := range []bool{false, true} {
		counter := store.Counter{Name: "calls", Window: time.Hour, Sliding: sliding, Scope: "grant", Server: "billing", Grant: "ci"}
		spend.Charges = append(spend.Charges, store.Charge{Counter: counter, Amount: cost, Max: limit})
	}
	return spend
}

func admit(tb testing.TB, s *Store) {
	tb.Helper()
	if outcome, err := s.Spend(tb.Context(), call(amount.One, amount.Max)); !outcome.Admitted {
		tb.Fatalf("a spend gave %+v, %v", outcome, err)
	}
}

// used returns how many calls have been charged.
func used(t *testing.T, s *Store) int {
	t.Helper()
	outcome, err := s.Spend(t.Context(), call(0, amount.Max))
	must(t, err)
	if outcome.Counts[0].Used != outcome.Counts[1].Used {
		t.Fatalf("a spend was stored in part: %+v", outcome.Counts)
	}
	return int(outcome.Counts[0].Used / amount.One)
}

func wantUsed(t *testing.T, s *Store, want int) {
	t.Helper()
	if got := used(t, s); got != want {
		t.Fatalf("%d calls are charged, want %d", got, want)
	}
}

func TestCountsSurviveReopeningInAnyFolder(t *testing.T) {
	names := []string{"plain", "a#b", "100%", "%41", "two words", "état", "a&b=c"}
	if runtime.GOOS != "windows" {
		names = append(names, "what?mode=memory", "file:x")
	}
	t.Chdir(t.TempDir())
	for _, name := range names {
		dir := filepath.Join(name, "state")
		s := open(t, dir)
		admit(t, s)
		must(t, s.Close())
		if info, err := os.Stat(filepath.Join(dir, "regent.db")); err != nil || info.Size() == 0 {
			t.Fatalf("%s holds no data: %v", dir, err)
		}
		wantUsed(t, open(t, dir), 1)
	}
}

func TestStateIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	dir := filepath.Join(t.TempDir(), "state")
	admit(t, open(t, dir))
	for name, want := range map[string]os.FileMode{
		".": 0o700, "regent.db": 0o600, "regent.db-wal": 0o600, "regent.db-shm": 0o600, "regent.lock": 0o600,
	} {
		info, err := os.Stat(filepath.Join(dir, name))
		must(t, err)
		if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has mode %v, want %v", name, got, want)
		}
	}
}

func TestFolderThatIsAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	must(t, os.WriteFile(path, nil, 0o600))
	_, err := Open(path)
	wantError(t, err, "creating the state folder")
}

func TestFileShrinks(t *testing.T) {
	s := open(t, t.TempDir())
	empty := number(t, s, "PRAGMA page_count")
	for range 100 {
		spend := call(amount.One, amount.Max)
		spend.Charges[0].Counter.Session = strings.Repeat(spend.ID, 20)
		_, err := s.Spend(t.Context(), spend)
		must(t, err)
	}
	full := number(t, s, "PRAGMA page_count")
	for range 3 {
		spend := call(amount.One, amount.Max)
		spend.At = noon.AddDate(0, 0, 1)
		_, err := s.Spend(t.Context(), spend)
		must(t, err)
	}
	if swept := number(t, s, "PRAGMA page_count"); full < 2*empty || swept > empty+2 {
		t.Errorf("the file went from %d pages to %d and then %d", empty, full, swept)
	}
}

// A store remembers what it has read, which another's writes must make it forget.
func TestTwoStoresSeeEachOthersWrites(t *testing.T) {
	dir := t.TempDir()
	stores := []*Store{open(t, dir), open(t, dir)}
	for i := range 10 {
		spend := call(amount.One, amount.Max)
		spend.ID = fmt.Sprint(i)
		for _, s := range []*Store{stores[i%2], stores[(i+1)%2]} {
			_, err := s.Spend(t.Context(), spend)
			must(t, err)
			wantUsed(t, s, i+1)
		}
	}
}
