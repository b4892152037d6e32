package jsonc

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/regent/regent/internal/source"
)

const (
	curlyDoubles = "“”„‟«»"
	curlySingles = "‘’‚"

	smartQuotes  = `smart quotes (“ ” ‘ ’) are not JSON; use straight double quotes (")`
	singleQuotes = `single quotes are not JSON; use double quotes (")`
)

// The letters that may follow a backslash, and what each stands for.
const (
	escapeLetters = `"\/bfnrt`
	escapeValues  = "\"\\/\b\f\n\r\t"
)

// Quote returns valid UTF-8 text as a JSON string, escaping only what it must.
func Quote(text string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, c := range []byte(text) {
		switch i := strings.IndexByte(escapeValues, c); {
		case i >= 0 && c != '/':
			b.Write([]byte{'\\', escapeLetters[i]})
		case c < ' ':
			fmt.Fprintf(&b, `\u%04x`, c)
		default:
			b.WriteByte(c)
		}
	}
	b.WriteByte('"')
	return b.String()
}

// CutString reads the JSON string that valid UTF-8 text starts with, and reports
// whether there is a correct one.
func CutString(text string) (value, rest string, ok bool) {
	s := scanner{file: new(string), text: text, place: place{1, 1}}
	if s.peek() != '"' {
		return "", text, false
	}
	value = s.quoted()
	return value, s.rest(), len(s.problems) == 0
}

func (s *scanner) atQuote() bool {
	if c := s.peek(); c < utf8.RuneSelf {
		return c == '"' || c == '\''
	}
	r, _ := utf8.DecodeRuneInString(s.rest())
	return strings.ContainsRune(curlyDoubles+curlySingles, r)
}

// quoted reads a string in any kind of quotes, and reports the wrong kinds.
func (s *scanner) quoted() string {
	s.curly = place{}
	if text, ok := s.plainString(); ok {
		return text
	}
	at := s.here()
	opener, size := utf8.DecodeRuneInString(s.rest())
	s.offset += size
	switch {
	case opener == '"':
		return s.stringBody(at, `"`)
	case opener == '\'':
		s.errorf(at, singleQuotes)
		return s.stringBody(at, "'")
	case strings.ContainsRune(curlySingles, opener):
		s.errorf(at, smartQuotes)
		return s.stringBody(at, curlySingles+"'")
	default:
		s.errorf(at, smartQuotes)
		return s.stringBody(at, curlyDoubles+`"`)
	}
}

// plainString reads the usual string, printable ASCII with no escapes, without
// copying it.
func (s *scanner) plainString() (string, bool) {
	rest := s.rest()
	if rest[0] != '"' {
		return "", false
	}
	for i := 1; i < len(rest) && rest[i] >= ' ' && rest[i] < utf8.RuneSelf && rest[i] != '\\'; i++ {
		if rest[i] == '"' {
			s.offset += i + 1
			return rest[1:i], true
		}
	}
	return "", false
}

func (s *scanner) stringBody(start place, closers string) string {
	var b strings.Builder
	for {
		r, size := utf8.DecodeRuneInString(s.rest())
		switch {
		case s.atEnd(), r == '\n', r == '\r':
			s.stopInString(start, `this string has no closing quote on its line; a line break inside one is written \n`)
			return ""
		case strings.ContainsRune(closers, r):
			s.offset += size
			return b.String()
		case r == '\\':
			b.WriteRune(s.escape())
			continue
		case r < ' ':
			quoted := Quote(string(r))
			s.errorf(s.here(), "a string cannot hold a raw control character; write %s", quoted[1:len(quoted)-1])
		case s.curly.line == 0 && strings.ContainsRune(curlyDoubles, r):
			s.curly = s.here()
		}
		b.WriteRune(r)
		s.offset += size
	}
}

// escape reads a backslash and what it escapes.
func (s *scanner) escape() rune {
	at := s.here()
	if r, ok := s.codeUnit(); ok {
		return s.completePair(at, r)
	}
	s.offset++
	if i := strings.IndexByte(escapeLetters, s.peek()); i >= 0 {
		s.offset++
		return rune(escapeValues[i])
	}
	next, _ := utf8.DecodeRuneInString(s.rest())
	if !s.atEnd() {
		s.errorf(at, `JSON has no escape of %s; for a backslash itself, write two (\\)`, source.Quote(string(next)))
	}
	return '\\'
}

// codeUnit reads \uXXXX, or nothing.
func (s *scanner) codeUnit() (rune, bool) {
	const length = len(`\uXXXX`)
	rest := s.rest()
	if len(rest) < length || !strings.HasPrefix(rest, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(rest[2:length], 16, 16)
	if err != nil {
		return 0, false
	}
	s.offset += length
	return rune(unit), true
}

func (s *scanner) completePair(at place, first rune) rune {
	if !utf16.IsSurrogate(first) {
		return first
	}
	second, _ := s.codeUnit()
	r := utf16.DecodeRune(first, second)
	if r == utf8.RuneError {
		s.errorf(at, `\u%04x is half of a surrogate pair, not a character; write the character itself`, first)
	}
	return r
}
