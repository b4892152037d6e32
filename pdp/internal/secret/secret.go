// Package secret finds credentials in text: providers' tokens, private keys, and the
// passwords of connection strings. It goes by form and never by entropy alone, so hashes
// and UUIDs are left alone. Its time grows linearly, and it builds nothing until it is used.
package secret

import "strings"

// Span is the place of a credential, in bytes.
type Span struct{ Start, End int }

// Find returns the credentials in a text, which may overlap. If the text is a value in an
// object, name is its key.
func Find(name, text string) []Span {
	s := scanner{text: text, table: table()}
	if span, found := namedValue(name, text, 0); found {
		s.found = append(s.found, span)
	}
	for at := s.table.next(text, 0); at < len(text); {
		at = s.table.next(text, max(at+1, s.try(at)))
	}
	return s.found
}

type scanner struct {
	text  string
	table *index
	found []Span
	// ruledOut has, for each format, the place before which it cannot start.
	ruledOut map[*format]int
}

// try notes a credential that shows itself at a place, and returns its end, or else 0.
func (s *scanner) try(at int) int {
	var span Span
	var found bool
	switch rest := s.text[at:]; {
	case strings.HasPrefix(rest, "://"):
		span, found = urlPassword(s.text, at)
	case strings.HasPrefix(rest, "@tcp("):
		span, found = driverPassword(s.text, at)
	case rest[0] == ':' || rest[0] == '=' || rest[0] == '>':
		span, found = assignment(s.text, at)
	case rest[0] == '-' || rest[0] == 'P':
		span, found = privateKey(s.text, at)
	}
	for _, f := range s.table.formats[s.text[at]] {
		if !found {
			span, found = s.match(f, at)
		}
	}
	if !found {
		return 0
	}
	s.found = append(s.found, span)
	return span.End
}

// class is a set of bytes.
type class [256]bool

func classOf(ranges, others string) (c class) {
	for i := 0; i < len(ranges); i += 2 {
		for b := ranges[i]; b <= ranges[i+1]; b++ {
			c[b] = true
		}
	}
	for _, b := range []byte(others) {
		c[b] = true
	}
	return c
}

var (
	alphanumeric = classOf("AZaz09", "")
	base64Text   = classOf("AZaz09", "+/=")
)

// skip returns the end of the run of the class's bytes that starts at a place.
func (c *class) skip(text string, at int) int {
	for at < len(text) && c[text[at]] {
		at++
	}
	return at
}

// skipBack returns the start of the run that ends at a place, but goes back only so far.
func (c *class) skipBack(text string, at, most int) int {
	for ; at > 0 && most > 0 && c[text[at-1]]; most-- {
		at--
	}
	return at
}

// startsWord allows for an escape before the word, as in \n, %3D, \u003d or a colour code.
func startsWord(text string, at int) bool {
	before := func(n int, b byte) bool { return at >= n && text[at-n] == b }
	return at == 0 || !alphanumeric[text[at-1]] || before(2, '\\') || before(3, '%') || before(6, '\\') && before(5, 'u') ||
		before(1, 'm') && strings.Contains(text[max(0, at-12):at], "\x1b[")
}
