package bash

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// escapes is one of bash's ways of reading backslash sequences.
type escapes uint8

const (
	// ansiEscapes are those of $'...'.
	ansiEscapes escapes = iota
	// formatEscapes are those of printf's format.
	formatEscapes
	// echoEscapes are those of echo -e, where an octal number starts with 0.
	echoEscapes
)

const (
	escapeLetters = "abeEfnrtv\\"
	escapeValues  = "\a\b\x1b\x1b\f\n\r\t\v\\"
)

// unescape decodes backslash sequences. The result is not exact if programs of
// one name differ on a sequence in it.
func unescape(text string, style escapes) (decoded string, exact bool) {
	var b strings.Builder
	exact = true
	for {
		before, after, _ := strings.Cut(text, `\`)
		if after == "" {
			return b.String() + text, exact
		}
		b.WriteString(before)
		char, size := unescapeOne(after, style)
		if size == 0 || style == echoEscapes && after[0] >= '1' && after[0] <= '7' {
			char, size = `\`, 0
			exact = exact && strings.IndexByte("c1234567", after[0]) < 0
		}
		b.WriteString(char)
		text = after[size:]
	}
}

// unescapeOne decodes the sequence that follows a backslash, and returns how
// many bytes it takes: none if it is not one.
func unescapeOne(text string, style escapes) (char string, size int) {
	c := text[0]
	if i := strings.IndexByte(escapeLetters, c); i >= 0 {
		return escapeValues[i : i+1], 1
	}
	switch {
	case style != echoEscapes && (c == '\'' || c == '"' || c == '?'):
		return text[:1], 1
	case style == echoEscapes && c == '0':
		n, size := leadingNumber(text, 8, 4)
		return string([]byte{byte(n)}), size
	case c >= '0' && c <= '7':
		n, size := leadingNumber(text, 8, 3)
		return string([]byte{byte(n)}), size
	case style == ansiEscapes && strings.HasPrefix(text, "x{"):
		n, size := leadingNumber(text[2:], 16, len(text))
		if strings.HasPrefix(text[2+size:], "}") {
			size++
		}
		return string([]byte{byte(n)}), size + 2
	case c == 'x':
		if n, size := leadingNumber(text[1:], 16, 2); size > 0 {
			return string([]byte{byte(n)}), size + 1
		}
	case c == 'u' || c == 'U':
		digits := 4
		if c == 'U' {
			digits = 8
		}
		if n, size := leadingNumber(text[1:], 16, digits); size > 0 {
			return string(utf8.AppendRune(nil, rune(n))), size + 1
		}
	case style == ansiEscapes && c == 'c' && len(text) > 1:
		return control(text[1:])
	}
	return "", 0
}

func control(text string) (char string, size int) {
	switch {
	case text[0] == '?':
		return "\x7f", 2
	case strings.HasPrefix(text, `\\`):
		return "\x1c", 3
	}
	return string([]byte{text[0] & 0x1f}), 2
}

// leadingNumber reads up to limit digits.
func leadingNumber(text string, base, limit int) (n uint32, size int) {
	for ; size < min(limit, len(text)); size++ {
		digit, err := strconv.ParseUint(text[size:size+1], base, 8)
		if err != nil {
			break
		}
		n = n*uint32(base) + uint32(digit)
	}
	return n, size
}
