package source

import (
	"strings"
	"testing"
)

func TestListPrintsInSourceOrder(t *testing.T) {
	var list List
	list.Warnf(Position{"a.json", 10, 1}, "third")
	if list.HasErrors() {
		t.Error("a warning counts as an error")
	}
	list.Errorf(Position{"b.rego", 1, 1}, "fourth")
	list.Errorf(Position{"a.json", 2, 7}, "second")
	list.Errorf(Position{File: "a.json"}, "first")
	list.Sort()
	want := "a.json: first\na.json:2:7: second\na.json:10:1: warning: third\nb.rego:1:1: fourth"
	if list.Error() != want || !list.HasErrors() {
		t.Errorf("got:\n%v\nwant:\n%s", list, want)
	}
}

func TestTextStaysShortAndVisible(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{Quote("a\"\n\x1b\u202e"), `"a\"\n\x1b\u202e"`},
		{Quote(strings.Repeat("é", maxQuoted)), `"` + strings.Repeat("é", maxQuoted) + `"`},
		{Quote(strings.Repeat("é", maxQuoted+1)), `"` + strings.Repeat("é", maxQuoted) + `…"`},
		{Tame("a \"b\"\n"), `a "b"\n`},
		{Tame(strings.Repeat("a", 1000)), strings.Repeat("a", maxMessage) + "…"},
		{Choices([]string{"a"}), `"a"`},
		{Choices([]string{"a", "b", "c"}), `"a", "b" or "c"`},
	} {
		if test.got != test.want {
			t.Errorf("got %s, want %s", test.got, test.want)
		}
	}
}
