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
func Quote(text string) string { return strconv.Quote(printable.Shorten(text, maxQuoted)) }

// Tame does the same, without the quotes, for another package's message that may
// repeat text from a file.
func Tame(message string) string { return printable.Line(printable.Shorten(message, maxMessage)) }

// Choices spells out alternatives, as in `"a", "b" or "c"`.
func Choices[T ~string](words []T) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(string(word))
	}
	if last := len(quoted) - 1; last > 0 {
		return strings.Join(quoted[:last], ", ") + " or " + quoted[last]
	}
	return strings.Join(quoted, "")
}
