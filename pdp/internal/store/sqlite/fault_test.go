package sqlite

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
)

// blockers each keep the store from writing until they are released.
var blockers = map[string]func(t *testing.T, dir string) (release func() error){
	"the lock file": func(t *testing.T, dir string) func() error {
		lock := flock.New(filepath.Join(dir, lockName))
		must(t, lock.Lock())
		return lock.Unlock
	},
	"a transaction": func(t *testing.T, dir string) func() error {
		return outsider(t, filepath.Join(dir, fileName), "BEGIN IMMEDIATE").close
	},
}

// spendLater starts a spend, and returns once it is waiting.
func spendLater(t *testing.T, s *Store) <-chan error {
	result := make(chan error, 1)
	go func() {
		_, err := s.Spend(t.Context(), call(amount.One, amount.Max))
		result <- err
	}()
	for s.queue.Len() == 0 {
		runtime.Gosched()
	}
	return result
}

func TestLockedFile(t *testing.T) {
	for name, block := range blockers {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s := open(t, dir)
			release := block(t, dir)

			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			if _, err := s.Spend(ctx, call(amount.One, amount.Max)); !errors.Is(err, context.DeadlineExceeded) {
				t.Fatalf("a spend with a deadline gave %v", err)
			}

			other := open(t, dir)
			interrupted := spendLater(t, other)
			must(t, other.Close())
			if err := <-interrupted; !errors.Is(err, store.ErrClosed) {
				t.Fatalf("a spend on a store that closed gave %v", err)
			}

			patient := spendLater(t, s)
			must(t, release())
			must(t, <-patient)
			wantUsed(t, s, 1)
		})
	}
}

// SQLite reports its page limit as it does a full disk.
func TestFullDisk(t *testing.T) {
	s := open(t, t.TempDir())
	admit(t, s)
	number(t, s, fmt.Sprint("PRAGMA max_page_count = ", number(t, s, "PRAGMA page_count")))

	large := call(amount.One, amount.Max)
	large.ID = strings.Repeat("x", 20_000)
	outcome, err := s.Spend(t.Context(), large)
	wantError(t, err, "disk is full")
	if outcome.Admitted {
		t.Fatal("a spend that was not stored was admitted")
	}
	wantUsed(t, s, 1)

	number(t, s, "PRAGMA max_page_count = 1000000")
	_, err = s.Spend(t.Context(), large)
	must(t, err)
	wantUsed(t, s, 2)
}

// Were it to go on with the file that it has open, no other process would share its counts.
func TestFileThatIsRemovedOrReplaced(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not remove an open file")
	}
	dir := filepath.Join(t.TempDir(), "state")
	s := open(t, dir)
	var said strings.Builder
	s.SetLogger(slog.New(slog.NewTextHandler(&said, nil)))
	admit(t, s)
	must(t, s.transact(t.Context(), func(store.Tables) { s.file.seen = time.Time{} }))
	must(t, os.RemoveAll(dir))
	_, err := s.Spend(t.Context(), call(amount.One, amount.Max))
	wantError(t, err, "the file is gone")

	other := open(t, dir)
	admit(t, other)
	admit(t, other)
	admit(t, s)
	wantUsed(t, other, 3)
	if !strings.Contains(said.String(), "has been replaced") {
		t.Errorf("the store said %q", &said)
	}
}

func TestPanicFailsOneTransaction(t *testing.T) {
	s := open(t, t.TempDir())
	admit(t, s)
	err := s.transact(t.Context(), func(tx store.Tables) {
		within := store.NewLocal(func(_ context.Context, work func(store.Tables)) error {
			work(tx)
			return nil
		})
		_, _ = within.Spend(t.Context(), call(amount.One, amount.Max))
		panic("a secret")
	})
	wantError(t, err, "a panic of type string")
	wantUsed(t, s, 1)
}

// The other process has been stopped at some step of creating the file.
func TestOpenDoesNotWaitForAStoppedCreator(t *testing.T) {
	for name, block := range map[string]func(*testing.T, string) func() error{
		"before the file": blockers["the lock file"],
		"inside SQLite": func(t *testing.T, dir string) func() error {
			must(t, os.WriteFile(filepath.Join(dir, fileName), nil, 0o600))
			return outsider(t, filepath.Join(dir, fileName), "BEGIN EXCLUSIVE").close
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			release := block(t, dir)
			s := open(t, dir)
			interrupted := open(t, dir)
			result := spendLater(t, interrupted)
			if must(t, interrupted.Close()); <-result == nil {
				t.Error("a spend was stored with no file")
			}
			patient := spendLater(t, s)
			must(t, release())
			must(t, <-patient)
			wantUsed(t, s, 1)
		})
	}
}
