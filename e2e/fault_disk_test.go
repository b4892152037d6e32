//go:build e2e && linux

package e2e

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
	_ "modernc.org/sqlite"

	"github.com/regent/regent/pdp"
)

const storeFailure = "store of quotas"

func (tr *loadTest) database() string { return filepath.Join(tr.state, "regent.db") }

// execSQL runs statements on the database as another program would, and holds
// what they lock until it is closed.
func (tr *loadTest) execSQL(statements string) *sql.DB {
	db := must(sql.Open("sqlite", tr.database()))
	must(db.Exec("PRAGMA busy_timeout = 60000; " + statements))
	return db
}

// wantStoreDown demands that only the calls that need a count are denied.
func (tr *loadTest) wantStoreDown() {
	tr.Helper()
	tr.wantDenied(storeFailure)
	if d := tr.ask("look"); !d.Allowed() {
		tr.Errorf("a call with no limit got %+v", d)
	}
}

func TestFaultLockedFile(t *testing.T) {
	for name, lock := range map[string]func(*loadTest) (unlock func() error){
		"by another program": func(tr *loadTest) func() error { return tr.execSQL("BEGIN IMMEDIATE").Close },
		"by a suspended Regent": func(tr *loadTest) func() error {
			file := flock.New(filepath.Join(tr.state, "regent.lock"))
			check(tr.T, file.Lock())
			return file.Close
		},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newLoadTest(t)
			tr.start("--deadline", "3s")
			tr.loadUntil(nth(200, pdp.Allow))
			var unlock func() error
			tr.during(func() { unlock = lock(tr) })
			tr.wantStoreDown()
			tr.during(func() { check(t, unlock()) })
			tr.wantLimitKept(0)
			tr.wantLogged()
		})
	}
}

func TestFaultCorruptFile(t *testing.T) {
	const pageSize = 4096
	for name, from := range map[string]int{"the header": 0, "the tables": pageSize} {
		t.Run(name, func(t *testing.T) {
			tr := newLoadTest(t)
			s := tr.start()
			tr.loadUntil(nth(200, pdp.Allow))
			// After this the file holds every count, and the service must read it afresh.
			check(t, tr.execSQL("PRAGMA wal_checkpoint(TRUNCATE)").Close())
			backup := must(os.ReadFile(tr.database()))
			damaged := slices.Concat(backup[:from], bytes.Repeat([]byte{0xa5}, len(backup)-from))
			check(t, os.WriteFile(tr.database(), damaged, 0o600))

			tr.wantStoreDown()
			tr.await("the cause in the service's log", func() bool { return strings.Contains(s.logs.String(), "damaged") })
			tr.wantStartRefused("damaged")
			if !bytes.Equal(must(os.ReadFile(tr.database())), damaged) {
				t.Error("the damaged file was changed")
			}

			// Half way through a restore, counts must not start from nothing.
			for _, path := range must(filepath.Glob(tr.database() + "*")) {
				check(t, os.Remove(path))
			}
			tr.wantStoreDown()
			tr.during(func() { replaceFile(t, tr.database(), backup) })
			tr.wantLimitKept(0)
			tr.await("word of the recovery", func() bool { return strings.Contains(s.logs.String(), "the store works again") })
			tr.wantLogged()
		})
	}
}

func (tr *loadTest) wantStartRefused(cause string) {
	tr.Helper()
	cmd := exec.CommandContext(tr.Context(), "timeout", append([]string{"60"}, serviceCommand(tr.flags()...).Args...)...)
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !bytes.Contains(out, []byte(cause)) {
		tr.Errorf("a second service ended with %v: %s", cmd.ProcessState, out)
	}
}

// A diskLimit starts the service, and returns how to leave it no space to write.
type diskLimit func(*loadTest) (fill, free func())

func TestFaultFullDisk(t *testing.T) {
	for name, start := range map[string]diskLimit{"a small file system": onSmallDisk, "a limit on file sizes": withFileLimit} {
		t.Run(name, func(t *testing.T) {
			tr := newLoadTest(t)
			fill, free := start(tr)
			for range 3 {
				tr.loadUntil(nth(100, pdp.Allow))
				tr.during(fill)
				tr.loadUntil(func(d pdp.Decision) bool { return strings.Contains(d.Reason, logFailure) })
				tr.loadUntil(nth(50, pdp.Deny))
				tr.during(free)
			}
			// A call that cannot be logged is refunded only if the store has space.
			denied := len(tr.answers) - tr.admitted
			tr.wantLimitKept(denied)
			tr.wantLogged()
		})
	}
}

// onSmallDisk mounts a tmpfs on the state folder, for the service alone.
func onSmallDisk(tr *loadTest) (fill, free func()) {
	const script = `mount -t tmpfs -o size=16m tmpfs "$0" && exec "$@"`
	unshare := func(command ...string) *exec.Cmd {
		return exec.Command("unshare", append([]string{"--map-root-user", "--mount", "sh", "-c", script, tr.state}, command...)...)
	}
	if out, err := unshare("true").CombinedOutput(); err != nil {
		tr.Skipf("this user cannot have a mount namespace: %v: %s", err, out)
	}
	s := tr.dial(launch(tr.T, unshare(serviceCommand(tr.flags()...).Args...)))
	tr.state = fmt.Sprintf("/proc/%d/root%s", s.process.Pid, tr.state)
	ballast := filepath.Join(tr.state, "ballast")
	fill = func() {
		if err := os.WriteFile(ballast, make([]byte, 16<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			tr.Fatalf("filling the disk gave %v", err)
		}
	}
	return fill, func() { check(tr.T, os.Remove(ballast)) }
}

func withFileLimit(tr *loadTest) (fill, free func()) {
	pid := tr.start().process.Pid
	var usual unix.Rlimit
	check(tr.T, unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &usual))
	limitTo := func(size uint64) func() {
		return func() {
			check(tr.T, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: usual.Max}, nil))
		}
	}
	return limitTo(1), limitTo(usual.Cur)
}
