package jsonc

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/amount"
)

// scanner reads the tokens of valid UTF-8 text.
type scanner struct {
	file   *string
	text   string
	offset int
	// place is the position of text[counted].
	place   place
	counted int
	// curly is where the latest string held a curly quote, which may have been
	// meant to end it.
	curly place

	problems source.List
	stopped  bool
}

func (s *scanner) atEnd() bool  { return s.offset >= len(s.text) }
func (s *scanner) rest() string { return s.text[s.offset:] }

func (s *scanner) peek() byte {
	if s.atEnd() {
		return 0
	}
	return s.text[s.offset]
}

// here returns the current position. It counts on from the last one, so a long
// line costs no more than many short ones.
func (s *scanner) here() place {
	for ; s.counted < s.offset; s.counted++ {
		switch c := s.text[s.counted]; {
		case c == '\n', c == '\r' && !strings.HasPrefix(s.text[s.counted+1:], "\n"):
			s.place = place{s.place.line + 1, 1}
		case utf8.RuneStart(c):
			s.place.column++
		}
	}
	return s.place
}

func (s *scanner) errorf(at place, format string, args ...any) {
	if !s.stopped {
		s.problems.Errorf(at.in(*s.file), format, args...)
	}
}

// stop reports an error after which the rest of the text means nothing.
func (s *scanner) stop(at place, format string, args ...any) {
	s.errorf(at, format, args...)
	s.stopped, s.offset = true, len(s.text)
}

// stopInString is stop for an error that a string's wrong end would explain.
func (s *scanner) stopInString(at place, format string, args ...any) {
	if s.curly.line == at.line {
		s.stop(s.curly, smartQuotes)
	}
	s.stop(at, format, args...)
}

func (s *scanner) unexpected(want string) {
	r, _ := utf8.DecodeRuneInString(s.rest())
	switch {
	case s.atEnd():
		s.stop(s.here(), "expected %s, but the file ends", want)
	case strings.HasPrefix(s.rest(), "```"):
		s.stop(s.here(), "remove the Markdown code fence (```) around the JSON")
	case strings.HasPrefix(s.rest(), "<<<<<<<"):
		s.stop(s.here(), "the file has an unresolved merge conflict")
	default:
		s.stopInString(s.here(), "expected %s, found %s", want, source.Quote(string(r)))
	}
}

// skipSpace skips white space and comments.
func (s *scanner) skipSpace() {
	for !s.atEnd() {
		switch c := s.text[s.offset]; {
		case c == ' ', c == '\n', c == '\t', c == '\r':
			s.offset++
		case c == '/' && strings.HasPrefix(s.rest(), "//"):
			s.skipLine()
		case c == '/' && strings.HasPrefix(s.rest(), "/*"):
			s.skipBlockComment()
		case c == '#':
			s.errorf(s.here(), `a comment starts with "//", not "#"`)
			s.skipLine()
		case c < utf8.RuneSelf || !s.skipWideSpace():
			return
		}
	}
}

func (s *scanner) skipLine() {
	if end := strings.IndexAny(s.rest(), "\r\n"); end >= 0 {
		s.offset += end
	} else {
		s.offset = len(s.text)
	}
}

func (s *scanner) skipBlockComment() {
	if end := strings.Index(s.rest()[2:], "*/"); end >= 0 {
		s.offset += end + len("/**/")
	} else {
		s.stop(s.here(), `this comment is never closed with "*/"`)
	}
}

// skipWideSpace skips the no-break and zero-width spaces that text picks up on
// a web page. Between tokens they can mean nothing else.
func (s *scanner) skipWideSpace() bool {
	r, size := utf8.DecodeRuneInString(s.rest())
	if !unicode.Is(unicode.Zs, r) && r != '\u200B' && r != '\uFEFF' {
		return false
	}
	s.offset += size
	return true
}

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("_-+.$", c) >= 0
}

func (s *scanner) word() string {
	start := s.offset
	for isWordByte(s.peek()) {
		s.offset++
	}
	return s.text[start:s.offset]
}

// literals has JSON's three words, and other languages' names for them.
var literals = map[string]string{"true": "true", "false": "false", "null": "null", "none": "null", "nil": "null"}

// literal reads a value that has no quotes or brackets.
func (s *scanner) literal() (Kind, string) {
	at, word := s.here(), s.word()
	switch {
	case word == "true", word == "false":
		return Bool, word
	case word == "null":
		return Null, word
	case amount.WellFormed(word):
		err := amount.CheckSize(word)
		if err == nil {
			return Number, word
		}
		s.errorf(at, "%v", err)
	case literals[strings.ToLower(word)] != "":
		s.errorf(at, "%s is not JSON; write %s", source.Quote(word), literals[strings.ToLower(word)])
	case strings.ContainsAny(word[:1], "0123456789+-."), word == "NaN", word == "Infinity":
		s.errorf(at, "%s is not a JSON number; write one like 1000 or 0.5, or put text in double quotes", source.Quote(word))
	default:
		s.errorf(at, "text needs double quotes: write %s", source.Quote(word))
	}
	return Invalid, word
}
