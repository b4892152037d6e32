package settings

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// tiny has the least that a host's handler can hold.
var tiny = Host{Name: "h", Title: "H", events: []event{{name: "E"}}, comments: true}

const tinyHandler = `"command": "./regent hook h -p p || exit 2"`

func edited(h Host, text string) (*Change, error) {
	c := &Change{before: []byte(text)}
	return c, h.edit(c, h.Command("linux", "./regent", "p"))
}

func TestEditsKeepWhatIsThere(t *testing.T) {
	const fresh = "{\n  \"hooks\": {\n    \"E\": [\n      {\n        @\n      }\n    ]\n  }\n}\n"
	for before, want := range map[string]string{
		"":      fresh,
		"{ }\n": strings.Replace(fresh, "\n}", "\n }", 1),

		"{\n  \"hooks\": null\n}\n": fresh,
		"\uFEFF{\r\n\t\"z\": 1.0e400, // <z>\r\n\t\"a\": \"\\u00e9\" // last\r\n}": "\uFEFF{\r\n\t\"z\": 1.0e400, // <z>\r\n\t\"a\": \"\\u00e9\", // last\r\n" +
			"\t\"hooks\": {\r\n\t\t\"E\": [\r\n\t\t\t{\r\n\t\t\t\t@\r\n\t\t\t}\r\n\t\t]\r\n\t}\r\n}",
		"{\n \"hooks\": {\"E\": [\n   {\"command\": \"other hook h\"},\n   // end\n ]}\n} // no break": "{\n \"hooks\": {\"E\": [\n   {\"command\": \"other hook h\"},\n   // end\n" +
			"   {\n    @\n   },\n ]}\n} // no break",
		`{"hooks":{"E":[1]}}`: "{\"hooks\":{\"E\":[1,\n  {\n    @\n  }\n]}}",

		// An earlier hook is brought up to date, unless it sees only some tools.
		`{"hooks":{"E":[{"command": "/old/regent hook h", "x": 1}]}}`:       `{"hooks":{"E":[{@, "x": 1}]}}`,
		`{"hooks":{"E":[{"command": "./regent hook h -p p --grant me"}]}}`:  `{"hooks":{"E":[{"command": "./regent hook h -p p --grant me"}]}}`,
		`{"hooks":{"E":[{"matcher": "Bash", "command": "regent hook h"}]}}`: "{\"hooks\":{\"E\":[{\"matcher\": \"Bash\", \"command\": \"regent hook h\"},\n  {\n    @\n  }\n]}}",
	} {
		c, err := edited(tiny, before)
		if err != nil {
			t.Fatalf("%q: %v", before, err)
		}
		if diff := cmp.Diff(strings.Replace(want, "@", tinyHandler, 1), string(c.after)); diff != "" {
			t.Errorf("%q: %s", before, diff)
		}
		for _, h := range append([]Host{tiny}, Hosts...) {
			first, err1 := edited(h, before)
			second, err2 := edited(h, string(first.after))
			if err := errors.Join(err1, err2); err != nil || second.Needed() {
				t.Errorf("%s, %q: a second edit gave %v and\n%s", h.Name, before, err, second.after)
			}
		}
	}
}

func TestOnlyAPlainHookIsReplaced(t *testing.T) {
	for line, replaced := range map[string]bool{
		"regent hook h -c regent.yaml || exit 2":                                false,
		"regent hook h --pdp unix:s":                                            false,
		"regent hook h --grant me -p p || exit 2":                               false,
		"/old/regent hook h -p /old/p --state s || exit 2":                      false,
		"env A=b regent hook h -p p || exit 2":                                  false,
		tiny.Command("linux", "/it's $a/regent", "/a -c b").String():            true,
		`& 'C:/a b/regent.exe' hook h -p ('C:/$'+'x'); if (-not $?) { exit 2 }`: true,
	} {
		c, err := edited(tiny, `{"hooks":{"E":[{"command": `+strconv.Quote(line)+`}]}}`)
		if err != nil || c.Needed() != replaced || len(c.Notes) != 1 || !strings.Contains(c.Notes[0], line) {
			t.Errorf("%s: got %v, %q and %s", line, err, c.Notes, c.after)
		}
	}
}

func TestUnclearSettingsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": }`:                    "not valid JSON: line 1, column 7",
		`{} {}`:                      "not valid JSON",
		`[]`:                         "its content is not an object",
		`{"hooks": []}`:              `"hooks" is not an object`,
		`{"hooks": {"E": {}}}`:       `"E" is not an array`,
		`{"hooks": {}, "hooks": {}}`: `repeats the key "hooks"`,
		"\xff\xfe{\x00}\x00":         "not UTF-8",
	} {
		if _, err := edited(tiny, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	c, err := edited(Hosts[0], `{"disableAllHooks": true /* for now */}`)
	if got := strings.Join(c.Notes, "\n"); err != nil || !strings.Contains(got, `"disableAllHooks": true`) || !strings.Contains(got, "comments") {
		t.Errorf("got %v and %q", err, got)
	}
}

func TestWriteKeepsModeAndLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Mkdir("dots", 0o755), os.WriteFile("dots/real", []byte("{}"), 0o600), os.Chmod("dots/real", 0o660),
		os.Symlink("dots/real", "link"), os.Symlink("dots/missing", "dangling")); err != nil {
		t.Fatal(err)
	}
	for _, link := range []string{"link", "dangling"} {
		c, err := tiny.Plan(link, tiny.Command("linux", "./regent", "p"))
		if err == nil {
			err = c.Write(Receipts(t.TempDir()))
		}
		text, _ := os.ReadFile(link)
		if _, notLink := os.Readlink(link); errors.Join(err, notLink) != nil || !strings.Contains(string(text), tinyHandler) {
			t.Errorf("%s: got %v, %v and %s", link, err, notLink, text)
		}
	}
	files, _ := filepath.Glob("dots/*")
	if info, err := os.Stat("dots/real"); err != nil || info.Mode().Perm() != 0o660 || len(files) != 2 {
		t.Errorf("got %v, %v and the files %v", info.Mode(), err, files)
	}
}

func TestQuoting(t *testing.T) {
	variable := regexp.MustCompile(`\$[\w{]`)
	for _, word := range []string{"/a/b", "a b", "it's", `"q"`, "$HOME ${X}$", "`a` $(b)", `a\'b\\`, "a\nb", "~/*;&|#!é"} {
		got, err := exec.Command("bash", "-c", "printf %s "+Quote(word)).Output()
		if err != nil || string(got) != word || variable.MatchString(Quote(word)+quotePowerShell(word)) {
			t.Errorf("%q, quoted as %s: got %q and %v", word, Quote(word), got, err)
		}
	}
	got := Hosts[2].Command("windows", `C:\O'Neil’s\regent.exe`, `C:\$x\p.json`).String()
	if want := `& 'C:/O''Neil’’s/regent.exe' hook gemini -p ('C:/$'+'x/p.json') --results; if (-not $?) { exit 2 }`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEventsForResultsFollowTheHookForCalls(t *testing.T) {
	claude := Hosts[0]
	for forCalls, want := range map[string]string{
		"/old/regent hook claude -p p || exit 2":                   "./regent hook claude -p p --results",
		"./regent hook claude -p p --results --grant me || exit 2": "./regent hook claude -p p --results --grant me",
		"./regent hook claude -p p --grant me || exit 2":           "",
	} {
		c, err := edited(claude, `{"hooks": {"PreToolUse": [{"hooks": [{"command": `+strconv.Quote(forCalls)+`}]}]}}`)
		if err != nil {
			t.Fatal(err)
		}
		text := string(c.after)
		if want == "" {
			if strings.Contains(text, "--results") || strings.Contains(text, "PostToolUse") || !strings.Contains(c.Notes[1], "add --results") {
				t.Errorf("%s: got %q and %s", forCalls, c.Notes, text)
			}
		} else if strings.Count(text, want+` || exit 2"`) != 3 || strings.Count(text, want+` || exit 0"`) != 1 || strings.Count(text, "onFailure") != 3 {
			t.Errorf("%s: got %s", forCalls, text)
		}
		if left, err := claude.removeHooks(c.after); left != nil || err != nil {
			t.Errorf("%s: removal gave %v and left %s", forCalls, err, left)
		}
	}
}
