package programs

import (
	"regexp"
	"strings"
	"testing"

	"github.com/regent/regent/pdp/internal/shell/word"
)

func TestReadersAreWellFormed(t *testing.T) {
	for _, r := range readers() {
		if !listed("code queries text line key editor pager menu quiet", string(r.Kind)) || ReaderNamed(r.Name).Kind != r.Kind {
			t.Errorf("%s has the kind %q, or is listed twice", r.Name, r.Kind)
		}
		patterns := []string{r.Quit, r.Keys, r.Ends}
		for pattern := range r.Escapes {
			patterns = append(patterns, pattern)
		}
		for _, pattern := range patterns {
			if _, err := regexp.Compile(pattern); err != nil {
				t.Errorf("%s: %v", r.Name, err)
			}
		}
		for names := range r.Starts {
			ReaderOf(strings.Fields(names)[0], nil, false) // It panics on a bad pattern.
		}
	}
}

func TestReaderOf(t *testing.T) {
	for command, want := range map[string]string{
		"psql -h db app": "sql", "psql -c x": "", "sqlite3 a.db": "sql", "sqlite3 a.db .tables": "", "redis-cli -n 1": "redis", "redis-cli get a": "",
		"python3.12 manage.py shell": "python", "python3 a.py": "", "rails c": "ruby", "git commit": "editor", "git commit -am x": "quiet",
		"git log -3": "pager", "git --no-pager log": "quiet", "git add -p": "menu", "git push": "", "npm init": "menu", "npm init -y": "", "npm test": "",
		"cat": "text", "cat a": "quiet", "rm a": "quiet", "rm -i a": "", "read -n1 a": "key", "read a": "line",
	} {
		words, got := word.Split(word.Of(command), " "), ""
		if r := ReaderOf(words[0].String(), words[1:], false); r != nil {
			got = r.Name
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
