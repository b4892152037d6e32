package place

import (
	"fmt"
	"testing"

	"github.com/regent/regent/pdp/internal/shell/word"
)

func TestUnder(t *testing.T) {
	for _, c := range [][3]string{
		{"/a/b/c", "/a", "./b/c"}, {"/a", "/a", "."}, {"/ab", "/a", ""}, {"/a", "/", "./a"}, {"a", "/", ""}, {"a/b", ".", "./a/b"}, {"../a", ".", ""},
		{"~/p/x", "/Users/ada/p", "./x"}, {"/home/bob/p/x", "/home/ada/p", ""}, {`C:\Users\ada\p\x`, "~/p", "./x"}, {"/mnt/c/Users/ada", "~", "."},
	} {
		if way, _ := Written(c[0]).Under(Written(c[1])); way.String() != c[2] {
			t.Errorf("%s under %s: got %q, want %q", c[0], c[1], way, c[2])
		}
	}
}

func TestReach(t *testing.T) {
	for pattern, want := range map[string]string{
		"/home/ada/.r/P.json": "0 true", "~/.r/*.json": "0 true", "~/.*": "-1 true", "/": "-4 true", "~/.r/p.json/a": "1 true",
		"~/*": "0 false", "/home/bob": "0 false", ".r/p.json": "0 false",
	} {
		if got := fmt.Sprint(Project.Resolve(word.Pattern(pattern)).Reach(Written("/home/ada/.r/p.json"))); got != want {
			t.Errorf("%s: got %s, want %s", pattern, got, want)
		}
	}
}
