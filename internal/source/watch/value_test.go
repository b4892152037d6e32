package watch

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestValueFollowsItsFile(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		at := func(name string) string { return filepath.Join(dir, name) }
		put := func(name, text string) error { return os.WriteFile(at(name), []byte(text), 0o600) }
		do := func(errs ...error) {
			if err := errors.Join(errs...); err != nil {
				t.Error(err)
			}
		}
		var log strings.Builder
		do(put("file", "first"))
		v, err := Load(slog.New(slog.NewTextHandler(&log, nil)), func() (string, error) {
			text, err := os.ReadFile(at("file"))
			return string(text), err
		}, at("file"))
		if err != nil {
			t.Fatal(err)
		}
		want := func(text string) {
			t.Helper()
			if got := v.Current(); got != text {
				t.Errorf("got %q, want %q", got, text)
			}
		}

		do(put("file", "in place"))
		want("in place")
		do(put("new", "renamed"), os.Rename(at("new"), at("file")))
		want("renamed")
		do(os.Remove(at("file")))
		want("renamed")
		want("renamed")
		if n := strings.Count(log.String(), "level=ERROR"); n != 1 {
			t.Errorf("%d errors in the log:\n%s", n, &log)
		}

		// Kubernetes swaps a link that the file's own link leads through.
		do(os.Symlink("..data/file", at("file")))
		for _, version := range []string{"v1", "v2"} {
			do(os.Mkdir(at(version), 0o700), put(version+"/file", version), os.Symlink(version, at("new")), os.Rename(at("new"), at("..data")))
			want(version)
		}

		do(put("file", "ha"))
		time.AfterFunc(settleTime/2, func() { do(put("file", "half and half")) })
		want("v2")
		want("half and half")

		do(put("file", "after a quiet spell"))
		time.Sleep(maxAge)
		if got := v.Recent(); got != "after a quiet spell" {
			t.Errorf("got %q", got)
		}
	})
}
