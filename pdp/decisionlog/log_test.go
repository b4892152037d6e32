package decisionlog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/regent/regent/internal/testutil/midnight"
	"github.com/regent/regent/pdp"
)

func TestMain(m *testing.M) {
	midnight.Avoid()
	m.Run()
}

var noon = time.Date(2026, time.January, 5, 12, 0, 0, 0, time.UTC)

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string, options Options) *Writer {
	t.Helper()
	w, err := Open(dir, options)
	must(t, err)
	t.Cleanup(func() { must(t, w.Close()) })
	return w
}

func numbered(n int) *Record {
	return &Record{Time: noon.Add(time.Duration(n) * time.Millisecond), ID: fmt.Sprint(n), Grant: "ci", Server: "s", Tool: "t"}
}

func ids(t *testing.T, records iter.Seq2[Record, error]) (ids []string) {
	t.Helper()
	for record, err := range records {
		must(t, err)
		ids = append(ids, record.ID)
	}
	return ids
}

func wantIDs(t *testing.T, dir string, query Query, want ...string) {
	t.Helper()
	if got := ids(t, Read(t.Context(), dir, query)); !slices.Equal(got, want) {
		t.Errorf("%+v gave %.60q, want %.60q", query, got, want)
	}
	got := ids(t, ReadBackward(t.Context(), dir, query))
	if slices.Reverse(got); !slices.Equal(got, want) {
		t.Errorf("backward, %+v gave %.60q, want %.60q", query, got, want)
	}
}

func logFiles(t *testing.T, dir string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.jsonl"))
	must(t, err)
	return paths
}

func TestWritersAreMergedInTimeOrder(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	options := Options{MaxFileBytes: 150_000}
	writers := []*Writer{open(t, dir, options), open(t, dir, options), open(t, dir, options)}
	var want []string
	for start := 0; start < 5000; start += 50 {
		for i, n := range random.Perm(50) {
			record := numbered(start + n)
			if random.IntN(500) == 0 {
				record.Tool = strings.Repeat("x", 3*blockSize)
			}
			must(t, writers[random.IntN(3)].Write(record))
			want = append(want, fmt.Sprint(start+i))
		}
	}
	if n := len(logFiles(t, dir)); n < 6 {
		t.Errorf("there are only %d files", n)
	}
	wantIDs(t, dir, Query{}, want...)
}

func TestQuery(t *testing.T) {
	dir := t.TempDir()
	w := open(t, dir, Options{})
	for i, change := range []func(*Record){
		func(r *Record) { r.Grant, r.ArgumentKeys = "dev", []string{"ci"} },
		func(r *Record) { r.Tool, r.Verdict = "a\"\n<é", pdp.Allow },
		func(r *Record) { r.Server, r.ApprovalID, r.Verdict = "git", "abc", pdp.ApprovalRequired },
		func(r *Record) { r.Shadow = []Outcome{{Verdict: pdp.RateLimited}} },
		func(r *Record) { r.Shadow = []Outcome{{Verdict: pdp.Allow}} },
	} {
		record := numbered(i)
		change(record)
		must(t, w.Write(record))
	}
	wantIDs(t, dir, Query{Grant: "ci", Server: "s"}, "1", "3", "4")
	wantIDs(t, dir, Query{Tool: "a\"\n<é"}, "1")
	wantIDs(t, dir, Query{Verdicts: []pdp.Verdict{pdp.Allow}}, "1")
	wantIDs(t, dir, Query{Verdicts: []pdp.Verdict{pdp.Allow, pdp.ApprovalRequired}}, "1", "2")
	wantIDs(t, dir, Query{ID: "abc"}, "2")
	wantIDs(t, dir, Query{ID: "4"}, "4")
	wantIDs(t, dir, Query{ShadowRefuses: true}, "3")
	wantIDs(t, dir, Query{Since: numbered(1).Time, Until: numbered(3).Time}, "1", "2")
	wantIDs(t, filepath.Join(dir, "absent"), Query{})
}

func TestNextProcessGoesOnAfterATornLine(t *testing.T) {
	dir := t.TempDir()
	w := open(t, dir, Options{})
	must(t, w.Write(numbered(1)), w.Write(numbered(2)), w.Close())
	path := logFiles(t, dir)[0]
	size, err := Size(dir)
	must(t, err, os.Truncate(path, size-20))
	wantIDs(t, dir, Query{}, "1")

	must(t, open(t, dir, Options{}).Write(numbered(3)))
	wantIDs(t, dir, Query{}, "1", "3")
	if err := w.Write(numbered(4)); err == nil {
		t.Error("a closed writer wrote")
	}
}

func TestShortLivedProcessesShareAFile(t *testing.T) {
	dir := t.TempDir()
	for n := range 20 {
		w := open(t, dir, Options{})
		must(t, w.Write(numbered(n)), w.Close())
	}
	// Midnight may have begun a second.
	if n := len(logFiles(t, dir)); n > 2 {
		t.Errorf("there are %d files", n)
	}
}

func TestRemovedLogIsBegunAgain(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "log")
	w := open(t, dir, Options{})
	files := func() []File { return []File{{Name: "policy.json"}} }
	must(t, w.Keep("ab", files), w.Write(numbered(1)), os.RemoveAll(dir))
	w.seen.Store(nil)
	must(t, w.Keep("ab", files), w.Write(numbered(2)))
	wantIDs(t, dir, Query{}, "2")
	_, err := ReadRevision(dir, "ab")
	must(t, err)
	if other := open(t, dir, Options{}); other.current.slot == w.current.slot {
		t.Error("two writers have one slot")
	}
}

func TestRetention(t *testing.T) {
	dir := t.TempDir()
	idle, w := open(t, dir, Options{}), open(t, dir, Options{MaxBytes: 8000})
	must(t, idle.Write(numbered(0)))
	for n := 1; n <= 500; n++ {
		must(t, w.Write(numbered(n)))
	}
	kept := ids(t, Read(t.Context(), dir, Query{}))
	if size, _ := Size(dir); size < 6000 || size > 9200 || kept[0] != "0" || kept[len(kept)-1] != "500" {
		t.Errorf("%d bytes are left, with %q", size, kept)
	}

	must(t, idle.Close(), w.Close())
	for _, path := range logFiles(t, dir) {
		must(t, os.Chtimes(path, noon, time.Now().Add(-DefaultMaxAge-time.Hour)))
	}
	must(t, open(t, dir, Options{}).Write(numbered(501)))
	wantIDs(t, dir, Query{}, "501")
}

func TestFollow(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir, Options{MaxFileBytes: 1})
	must(t, first.Write(numbered(0)))
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var got []string
	for record, err := range Follow(ctx, dir, Query{}) {
		must(t, err)
		switch got = append(got, record.ID); len(got) {
		case 1:
			must(t, first.Write(numbered(1)))
		case 2:
			must(t, open(t, dir, Options{}).Write(numbered(2)))
		default:
			stop()
		}
	}
	if !slices.Equal(got, []string{"0", "1", "2"}) {
		t.Errorf("followed %q", got)
	}
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	for _, name := range []string{"decisions-v2-000-00000001.jsonl", "decisions-v1-000-00000001.jsonl"} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(`{"v":2,"time":0}`+"\n"), 0o600))
		var err error
		for _, fault := range Read(t.Context(), dir, Query{}) {
			err = cmp.Or(err, fault)
		}
		if err == nil || !strings.Contains(err.Error(), "format version 2") {
			t.Errorf("reading %s gave %v", name, err)
		}
		if strings.Contains(name, "v2") {
			_, err := Open(dir, Options{})
			if entries, _ := os.ReadDir(dir); err == nil || len(entries) != 1 {
				t.Errorf("opening gave %v, and left %d files", err, len(entries))
			}
		}
	}
}

// The fixture is never regenerated.
func TestReadsVersion1(t *testing.T) {
	var got []string
	for r, err := range Read(t.Context(), "testdata/version1", Query{}) {
		must(t, err)
		revision, err := ReadRevision("testdata/version1", r.PolicyRevision)
		must(t, err)
		source, _ := revision.Find(r.Rule)
		got = append(got, fmt.Sprintln(r.Time.UTC(), r.Grant, r.Server, r.Session, r.Tool, r.Verdict, r.ApprovalID, r.Approver,
			r.Shadow, r.ArgumentKeys, r.Commands, r.Logged, string(r.Arguments), source))
	}
	want := []string{"2026-01-05 12:00:00 +0000 UTC ci terminal s1 run allow k3x7q2m5ab4c ops [{deny next.json 0123 /default  }] " +
		`[command cwd] [git push] [args.cwd] {"cwd":"/work"} {policy.json 3 "git push"}` + "\n"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestRevisionsCountTowardTheCap(t *testing.T) {
	const most = 100_000
	dir := t.TempDir()
	w := open(t, dir, Options{MaxBytes: most})
	files := func() []File { return []File{{Name: "policy.json", Text: strings.Repeat("x", 5000)}} }
	for n := range 100 {
		w.seen.Store(nil)
		must(t, w.Keep("ba5e", files), w.Keep(fmt.Sprint(n), files), w.Write(numbered(n)))
	}
	total, _ := Size(dir)
	_, revisionBytes := w.revisionFiles(time.Now())
	if total += revisionBytes; total > most+1000 || len(ids(t, Read(t.Context(), dir, Query{}))) != 100 {
		t.Errorf("the log takes %d bytes, or has lost records", total)
	}

	// Records that fill the log do not push out the few revisions that they may name.
	for n := range 3000 {
		must(t, w.Write(numbered(n)))
	}
	for _, name := range []string{"ba5e", "99"} {
		_, err := ReadRevision(dir, name)
		must(t, err)
	}
}

func TestStreamThatIsNotRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, out := io.Pipe()
		w, began := NewStream(out), time.Now()
		for n := range 3 {
			allowed := numbered(n)
			allowed.Verdict = pdp.Allow
			if err := w.WriteBy(began.Add(time.Second), allowed); err == nil || time.Since(began) != time.Second {
				t.Errorf("write %d gave %v after %s", n, err, time.Since(began))
			}
		}

		var got []string
		go func() {
			for records := json.NewDecoder(in); ; {
				var r Record
				if records.Decode(&r) != nil {
					return
				}
				got = append(got, fmt.Sprint(r.ID, " ", r.Verdict, " ", r.Fault))
			}
		}()
		synctest.Wait()
		must(t, w.Write(numbered(3)), out.Close())
		if synctest.Wait(); !slices.Equal(got, []string{"0 allow ", "0 deny unlogged", "3 deny "}) {
			t.Errorf("once it was read again, the stream had %q", got)
		}
	})
}
