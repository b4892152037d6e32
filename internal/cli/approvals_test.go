package cli

import (
	"bytes"
	"errors"
	"os"
	"regexp"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestOperatingScripts(t *testing.T) { testscript.Run(t, scriptsIn("testdata/approvals")) }

// Release 1 wrote all that is in testdata/release1, with an --approval-ttl of a century.
// It is never regenerated.
func TestRelease1sAdminsAndRequestsOpenWhole(t *testing.T) {
	params := scriptsIn("testdata/release1")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		return errors.Join(setup(env), os.CopyFS(env.WorkDir, os.DirFS("testdata/release1/files")))
	}
	testscript.Run(t, params)
}

func TestMomentsAreTimesOrAges(t *testing.T) {
	ago := func(d time.Duration) time.Time { return time.Now().Add(-d) }
	synctest.Test(t, func(t *testing.T) {
		for text, want := range map[string]time.Time{
			"2026-01-05":             time.Date(2026, 1, 5, 0, 0, 0, 0, time.Local),
			"2026-01-05 10:30":       time.Date(2026, 1, 5, 10, 30, 0, 0, time.Local),
			"2026-01-05T10:30:01.5Z": time.Date(2026, 1, 5, 10, 30, 1, 5e8, time.UTC),
			"90m":                    ago(90 * time.Minute),
			"7d":                     ago(7 * 24 * time.Hour),
			"1d12h":                  ago(36 * time.Hour),
			"":                       {}, "d": {}, "-1h": {}, "yesterday": {}, "2026-13-01": {},
		} {
			var got time.Time
			if err := setTime(&got)(text); !got.Equal(want) || (err != nil) != want.IsZero() {
				t.Errorf("%q: got %v, %v", text, got, err)
			}
		}
	})
}

func TestProgressIsShownOnLongReplays(t *testing.T) {
	var out bytes.Buffer
	start := time.Now()
	p := &progress{out: &out, due: start.Add(progressInterval)}
	for i := range 4 {
		p.step(start, start.Add(time.Duration(i)*progressInterval*3/4))
	}
	p.clear()
	if !regexp.MustCompile(`^\rReplayed 3 calls, up to [^\r]+\r +\r$`).Match(out.Bytes()) {
		t.Errorf("got %q", &out)
	}
}
