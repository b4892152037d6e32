package place_test

import (
	"math/rand/v2"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/regent/regent/pdp/internal/shell/place"
	"github.com/regent/regent/pdp/internal/shell/word"
)

var part = regexp.MustCompile(`^~[a-z]*|\$[A-Z]|\{\}|[*?]|\[[^\]]*\]|.`)

// parse reads ~, $X, {} and globs.
func parse(text string) word.Word {
	var words []word.Word
	for _, piece := range part.FindAllString(text, -1) {
		p := word.Part{Text: piece}
		switch piece[0] {
		case '~':
			p = word.Part{Kind: word.Home, Text: piece[1:]}
		case '$':
			p.Kind = word.Unknown
		case '{':
			p = word.Part{Kind: word.Below}
		case '*', '?', '[':
			p.Kind = word.Glob
		}
		words = append(words, word.Word{Parts: []word.Part{p}})
	}
	return word.Concat(words...)
}

func TestCandidates(t *testing.T) {
	for _, c := range []struct{ dir, word, want string }{
		{".", "a//b/./c/..", "./a/b"},
		{"a", "../..", ".."},
		{"/srv", "../../etc/", "/etc"},
		{".", "~/a", "~/a"},
		{".", "~/..", "/home"},
		{".", "~root/..", "/"},
		{"/Users", "me", "~"},
		{".", "/home/$X/a", "~/a ~"},
		{".", "/rooted", "/rooted"},
		{"/etc", "$X", ""},
		{".", "$X/*", "?/* /* /home /Users ~"},
		{".", "a/$X", "./a/${?}"},
		{"$X", "a/../../b", "?/b"},
		{".", "/h*/me/a", "/h*/me/a ~/a"},
		{".", "/home{}", "~/${...}"},
		{".", "a\x02", "./a\ufffd"},
	} {
		var got []string
		for _, p := range place.Project.Resolve(parse(c.dir)).Candidates(parse(c.word)) {
			got = append(got, p.String())
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s in %s: got %q, want %q", c.word, c.dir, got, c.want)
		}
	}
}

func TestFrom(t *testing.T) {
	for _, c := range []struct{ start, to, want string }{
		{"", "a/b", "./a/b"},
		{"", "../../a", ".../a"},
		{"/srv/app", "/srv/app", "."},
		{"/srv/app", "/srv/application/a", "../application/a"},
		{"../x", "a", ""},
		{"", "/a", ""},
	} {
		if got, _ := place.Written(c.to).From(place.Written(c.start)); got != c.want {
			t.Errorf("from %q to %q: got %q, want %q", c.start, c.to, got, c.want)
		}
	}
}

// A glob's description matches a whole path just when the glob does, and then
// every substring of that path.
func TestGlobAgreesWithPathMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	build := func(pieces ...string) string {
		text := "/x"
		for range 1 + random.IntN(4) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	matched := 0
	for range 3000 {
		glob, name := build("a", "b", "+", "/x", "*", "?", "[ab]", "[^a]")+"*", build("a", "b", "+", "/x")
		description := regexp.MustCompile(place.Project.Resolve(parse(glob)).Glob())
		want, _ := path.Match(strings.ReplaceAll(glob, "[^a]", "[^a/]"), name)
		whole := "\x00" + name + "\x01"
		if description.MatchString(whole) != want {
			t.Fatalf("%s and %s: want a match to be %t", glob, name, want)
		}
		if start := random.IntN(len(whole)); want {
			if matched++; !description.MatchString(whole[start : start+random.IntN(len(whole)-start+1)]) {
				t.Fatalf("%s lacks a substring of %s", glob, name)
			}
		}
	}
	if matched < 100 {
		t.Errorf("only %d globs matched", matched)
	}
}

func TestWildcardsSkipHiddenFiles(t *testing.T) {
	for glob, want := range map[string]bool{"/a/*": false, "/a/?env": false, "/a/.*": true, "/a/.[!.]*": true} {
		if got := regexp.MustCompile(place.Project.Resolve(parse(glob)).Glob()).MatchString("\x00/a/.env\x01"); got != want {
			t.Errorf("%s matches /a/.env: got %t", glob, got)
		}
	}
}
