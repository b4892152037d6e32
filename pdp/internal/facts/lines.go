package facts

import (
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// line writes a command out in full, for a person. Unlike what reasons show, it
// holds argument values.
func (c *sharedCommand) line() string {
	words := []string{quoted(c.Program)}
	for _, arg := range c.Args {
		words = append(words, quoted(arg))
	}
	if c.Guess {
		words = append(words, "# a guess")
	}
	return strings.ToValidUTF8(strings.Join(words, " "), "\ufffd")
}

// quoted keeps a word one word, and a literal apart from an expansion.
func quoted(w word.Word) string {
	if value, known := w.Value(); known && value == "" {
		return "''"
	}
	var b strings.Builder
	for _, part := range w.Parts {
		if part.Kind == word.Literal && strings.ContainsAny(part.Text, " \t\n'\"\\$`*?[]{}()<>|&;#~!") {
			b.WriteString("'" + strings.ReplaceAll(part.Text, "'", `'\''`) + "'")
		} else {
			b.WriteString(word.Word{Parts: []word.Part{part}}.String())
		}
	}
	return b.String()
}
