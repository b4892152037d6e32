package source

import (
	"strconv"
	"strings"

	"github.com/regent/regent/internal/printable"
)

// How many characters of a person's text, and of a message that may hold some,
// are shown.
const (
	maxQuoted  = 60
	maxMessage = 240
)

// Quote makes text from a file safe to show in a message: it is quoted, cut
// short, and has no control or invisible characters.
func Quote(text string) string { return strconv.Quote(cut(text, maxQuoted)) }

// Tame does the same, without the quotes, for another package's message that may
// repeat text from a file.
func Tame(message string) string { return printable.Line(cut(message, maxMessage)) }

func cut(text string, characters int) string {
	for i := range text {
		if characters == 0 {
			return text[:i] + "…"
		}
		characters--
	}
	return text
}

// Choices spells out alternatives, as in `"a", "b" or "c"`.
func Choices[T ~string](words []T) string {
	var b strings.Builder
	for i, word := range words {
		switch {
		case i == 0:
		case i == len(words)-1:
			b.WriteString(" or ")
		default:
			b.WriteString(", ")
		}
		b.WriteString(Quote(string(word)))
	}
	return b.String()
}
