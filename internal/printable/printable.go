// Package printable keeps text that an agent wrote from acting on a terminal.
package printable

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// visible also knows the letters, marks and symbols that are drawn as nothing.
func visible(r rune) bool {
	const blankBraille = 0x2800
	return unicode.IsPrint(r) && (r < utf8.RuneSelf ||
		r != blankBraille && !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector))
}

// Line returns text on one line, with control characters, direction overrides
// and whatever else cannot be seen written as escapes.
func Line(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	for _, r := range text {
		if visible(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// JSON returns valid JSON with what cannot be seen in its strings written as
// escapes. It means the same, and may share memory with data.
func JSON(data []byte) []byte {
	// Below DEL, JSON itself demands the escapes.
	hidden := func(r rune) bool { return r >= unicode.MaxASCII && (r == utf8.RuneError || !visible(r)) }
	if !bytes.ContainsFunc(data, hidden) {
		return data
	}
	var escaped []byte
	for _, r := range string(data) {
		if !hidden(r) {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}

// Shorten cuts text after so many characters, and marks the cut.
func Shorten(text string, characters int) string {
	if short := fmt.Sprintf("%.*s", characters, text); short != text {
		return short + "…"
	}
	return text
}
