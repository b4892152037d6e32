package redact

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// The strings here have been checked by the decoder, so only their escapes need a look.

// text returns what a string says. It goes byte by byte, as JSON in a string has an escape every few.
func (t token) text() string {
	raw := t.raw[1 : len(t.raw)-1]
	if strings.IndexByte(raw, '\\') < 0 {
		return raw
	}
	said, n := make([]byte, len(raw)), 0
	for i := 0; i < len(raw); {
		switch {
		case raw[i] != '\\':
			said[n], n, i = raw[i], n+1, i+1
		case raw[i+1] != 'u':
			said[n], n, i = shortEscapes[raw[i+1]], n+1, i+2
		default:
			r, size := unicodeEscape(raw[i:])
			n, i = n+utf8.EncodeRune(said[n:], r), i+size
		}
	}
	return unsafe.String(&said[0], n) // Nothing else holds it.
}

// place is one in a string, as it is written and in what it says.
type place struct{ written, said int }

// advance goes on to a place in what a string says.
func (t token) advance(from place, to int) place {
	raw, written, said := t.raw, from.written, from.said
	for said < to {
		switch {
		case raw[written] != '\\':
			written, said = written+1, said+1
		case raw[written+1] != 'u':
			written, said = written+2, said+1
		default:
			r, size := unicodeEscape(raw[written:])
			written, said = written+size, said+utf8.RuneLen(r)
		}
	}
	return place{written, said}
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unicodeEscape reads the \u escape that starts a text.
func unicodeEscape(text string) (r rune, size int) {
	first := codeUnit(text)
	if !utf16.IsSurrogate(first) {
		return first, 6
	}
	if r = utf16.DecodeRune(first, codeUnit(text[6:])); r == utf8.RuneError { // It is half a pair.
		return r, 6
	}
	return r, 12
}

func codeUnit(text string) rune {
	if !strings.HasPrefix(text, `\u`) {
		return -1
	}
	n, _ := strconv.ParseUint(text[2:6], 16, 16)
	return rune(n)
}
