package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/regent/regent/internal/config"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func temporary(t *testing.T, text string) string {
	return write(t, filepath.Join(t.TempDir(), "regent.yaml"), text)
}

func read(path string) string { return string(must(os.ReadFile(path))) }

// savedAs are ways in which editors and shells save a file.
var savedAs = map[string]func(string) string{
	"plain":    func(s string) string { return s },
	"CRLF":     crlf,
	"BOM":      encoded(unicode.UTF8BOM),
	"UTF-16":   encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
	"UTF-16BE": encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
}

func crlf(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }

func encoded(e encoding.Encoding) func(string) string {
	return func(s string) string { return must(e.NewEncoder().String(crlf(s))) }
}

func TestEditsKeepTheRest(t *testing.T) {
	const entry, v = "  ci:\n    token_sha256: \"HASH\"\n", "version: 1\n"
	for name, test := range map[string]struct{ action, before, after string }{
		"a first grant": {"create", v + "\nbindings:\n- policies:   [é.json]   # all\n\n# end\n",
			v + "\nbindings:\n- policies:   [é.json]   # all\ngrants:\n" + entry + "\n# end\n"},
		"no final newline": {"create", "# top\nversion: 1", "# top\n" + v + "grants:\n" + entry},
		"an empty section": {"create", v + "\n# who\ngrants: # none yet\n\n# rules\nbindings: []\n",
			v + "\n# who\ngrants: # none yet\n" + entry + "\n# rules\nbindings: []\n"},
		"after the others": {"create", v + "grants:\n    b:   {peer: x}  # bee\n\n    a:\n        peer: y\n\n# rules\nbindings: []\n",
			v + "grants:\n    b:   {peer: x}  # bee\n\n    a:\n        peer: y\n    ci:\n      token_sha256: \"HASH\"\n\n# rules\nbindings: []\n"},
		"a section in flow style": {"create", v + "grants: {a: {}} # few\n\nbindings:   []\n",
			v + "grants: {a: {}, ci: {token_sha256: \"HASH\"}} # few\n\nbindings:   []\n"},
		"JSON": {"create", "{\"version\": 1,\n \"grants\": {}}\n", `{"version": 1, "grants": {ci: {token_sha256: "HASH"}}}` + "\n"},
		"a revoked grant": {"create", v + "grants:\n  ci:\n    token_sha256: old # rotated\n    revoked: true\n  z:\n",
			v + "grants:\n  ci:\n    token_sha256: \"HASH\" # rotated\n  z:\n"},
		"revoking": {"revoke", v + "grants:\n  # above\n  ci: # beside\n    # within\n    peer: x # it\n    # below\n\n  # next\n  z:\n",
			v + "grants:\n  # above\n  ci: # beside\n    # within\n    peer: x # it\n    revoked: true\n    # below\n\n  # next\n  z:\n"},
		"revoking in flow style": {"revoke", v + "grants:\n  ci: {peer: x}   # bot\n  z:   {}\n", v + "grants:\n  ci: {peer: x, revoked: true} # bot\n  z:   {}\n"},
		"revoking a bare name":   {"revoke", "---\n" + v + "grants:\n  ci: ~ # bot\n...\n", "---\n" + v + "grants:\n  ci: # bot\n    revoked: true\n...\n"},
	} {
		for form, save := range savedAs {
			path, token := temporary(t, save(test.before)), ""
			var err error
			if test.action == "create" {
				token, err = config.GrantRoster.Create(path, "ci")
			} else {
				err = config.GrantRoster.Revoke(path, "ci")
			}
			if want := save(strings.Replace(test.after, "HASH", config.Digest(token), 1)); err != nil || read(path) != want {
				t.Errorf("%s, %s: got %v and\n%q\nwant\n%q", name, form, err, read(path), want)
			}
		}
	}
}

func TestRefusedEditsChangeNothing(t *testing.T) {
	for before, want := range map[string]string{
		encoded(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM))("version: 1\n"): "no byte-order mark",
		savedAs["UTF-16"]("version: 1\n# ") + "\x00\xd8\n\x00":                       "not valid UTF-16",
		"version: 1\n# caf\xe9\n": "not valid UTF-8",

		"version: 2\n":                                           "newer",
		"version: 1\ngrants: [":                                  "not valid YAML",
		"version: 1\ngrants: [a]":                                "only a mapping",
		"version: 1\ngrants: {ci: {token_sha256: x}}":            "revoke it first",
		"version: 1\ngrants: {ci: , ci: }":                       "repeated",
		"version: 1\ngrants: {a: &shared {}, ci: *shared}":       "alias",
		`{"version": "1", "default": "deny", "tools": {"a":{}}}`: "looks like a policy",
	} {
		path := temporary(t, before)
		if token, err := config.GrantRoster.Create(path, "ci"); token != "" || err == nil || !strings.Contains(err.Error(), want) || read(path) != before {
			t.Errorf("%q: got %v and %q", before, err, read(path))
		}
	}
}

func TestNamesStayText(t *testing.T) {
	path := temporary(t, "# only a comment")
	names := []string{"a: b", "#x", "null", "true", "007", "*a", "{", `"`, "- x", "<<", "? y", "名前", strings.Repeat("long name ", 20) + "x"}
	for _, name := range names {
		if _, err := config.GrantRoster.Create(path, name); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if err := config.GrantRoster.Revoke(path, name); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
	}
	grants := must(config.GrantRoster.List(path))
	for i, name := range names {
		if grants[i].Name != name || !grants[i].Revoked {
			t.Errorf("%s became %+v", name, grants[i])
		}
	}
	if !strings.HasPrefix(read(path), "# only a comment\nversion: 1\n") {
		t.Errorf("the file is:\n%s", read(path))
	}
}

func TestConcurrentEditsAllLand(t *testing.T) {
	path := filepath.Join(t.TempDir(), "regent.yaml")
	var group sync.WaitGroup
	tokens := make([]string, 16)
	for i := range tokens {
		group.Go(func() { tokens[i] = must(config.GrantRoster.Create(path, fmt.Sprint("g", i))) })
	}
	group.Wait()
	for _, token := range tokens {
		if text := read(path); !strings.Contains(text, config.Digest(token)) || strings.Contains(text, token) {
			t.Fatalf("the file is:\n%s", text)
		}
	}
}

func TestEditsKeepLinkAndMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and modes")
	}
	target, link := temporary(t, "version: 1\n"), filepath.Join(t.TempDir(), "link.yaml")
	if os.Chmod(target, 0o640) != nil || os.Symlink(target, link) != nil {
		t.Fatal("cannot set up the files")
	}
	token := must(config.GrantRoster.Create(link, "ci"))
	if mode := must(os.Stat(target)).Mode(); mode != 0o640 || !strings.Contains(read(target), config.Digest(token)) {
		t.Errorf("the target has the mode %v and holds:\n%s", mode, read(target))
	}
}
