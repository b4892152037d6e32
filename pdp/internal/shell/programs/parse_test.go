package programs

import (
	"fmt"
	"strings"
	"testing"

	"github.com/regent/regent/pdp/internal/shell/word"
)

const spec = `-r|-R|--recursive -f|--force --force-with-lease=? -u|--user= -i|--in-place=?
	--arg== -n|-#= -name= -o=`

// words splits at spaces. What follows $ is unknown, and what follows % splits too.
func words(line string) []word.Word {
	var out []word.Word
	for field := range strings.FieldsSeq(line) {
		at := strings.IndexAny(field, "$%")
		if at < 0 {
			out = append(out, word.Of(field))
			continue
		}
		w := word.Word{Splits: field[at] == '%'}
		if at > 0 {
			w.Parts = word.Of(field[:at]).Parts
		}
		w.Parts = append(w.Parts, word.Part{Kind: word.Unknown, Text: field[at:]})
		out = append(out, w)
	}
	return out
}

func show(p Parsed) string {
	var b strings.Builder
	for _, option := range p.Options {
		b.WriteString(option.Name)
		if !option.Known {
			b.WriteString("?")
		}
		if option.HasValue {
			b.WriteString("=" + option.Value.String())
		}
		b.WriteString(" ")
	}
	return fmt.Sprint(b.String(), p.Operands, p.Unsure)
}

func TestParse(t *testing.T) {
	for _, c := range []struct {
		style, line, want string
	}{
		{"", "-Rf a --force", "-r -f -f [1] []"},
		{"", "--recur --forc --force-w", "-r --forc? --force-with-lease [] []"},
		{"exact", "--recur", "--recur? [] []"},
		{"", "-ru me -uyou --user=x --user -f a", "-r -u=me -u=you -u=x -u=-f [6] []"},
		{"", "-i a -i.bak --in-place=.b", "-i -i=.bak -i=.b [1] []"},
		{"", "--arg a b c", "--arg=a [3] []"},
		{"", "-15 -n 3 -", "-n=15 -n=3 [3] []"},
		{"", "-r -- -f $x", "-r [2 3] []"},
		{"", "-é -x=rf --new=1 -u", "-é? -x?=rf --new?=1 -u [] []"},
		{"", "$x a$x a%x -r$x --$x -$x", "-r [0 1 2] [0 2 3 4 5]"},
		{"", "-u $x -u %x -u$x --user=%x", "-u=$x -u=%x -u=$x -u=%x [] [3 5]"},
		{"leading", "-u me rm -rf", "-u=me [2 3] []"},
		{"leading", "-f -- -r", "-f [2] []"},
		{"single-dash", "-name -rf --name=x -rf a", "-name=-rf -name=x -rf? [4] []"},
		{"plus", "+o posix +f a", "+o=posix +f [3] []"},
	} {
		if got := show((&entry{Style: c.style, specs: bySpelling(spec)}).parse(words(c.line), 0, anywhere)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.line, got, c.want)
		}
	}
}

func TestLastOptionAndItsPlace(t *testing.T) {
	parsed := (&entry{specs: bySpelling(spec)}).parse(words("-f -u a x --user b -- y"), 1, anywhere)
	value, found := parsed.Last("-u")
	if option := parsed.Options[1]; !found || !value.Is("b") || option.Index != 4 || option.End != 6 || parsed.Dashes != 6 {
		t.Errorf("got %v in %+v", value, parsed)
	}
	if parsed.Has("-f -r") {
		t.Error("found an option that was not given")
	}
}

func TestAbbreviationOfReplacedOptionIsSteady(t *testing.T) {
	e := &entry{specs: bySpelling("--color|--colour --color=")}
	for range 100 {
		if e.values("--col") != 1 {
			t.Fatal("--col does not take a value, as --color does")
		}
	}
}
