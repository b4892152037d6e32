package inline

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/table"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// openString is a string that the lexer is inside.
type openString struct {
	quote
	// pairs counts the openers in the text, where they nest as in q(a(b)).
	pairs int
	// inCode is set inside an interpolation, and brackets counts those open in it.
	inCode   bool
	brackets int
	// A heredoc's text stops at end, and the code goes on at resume.
	end, resume int
}

func (l *lexer) innermost() *openString {
	if len(l.nested) == 0 {
		return nil
	}
	return &l.nested[len(l.nested)-1]
}

func (l *lexer) open(s openString) {
	l.tokens = append(l.tokens, token{kind: tokenStringStart, yields: s.yields})
	l.nested = append(l.nested, s)
	l.pos += len(s.open)
}

// quoted opens a string that starts here, after one of Python's prefixes or "".
func (l *lexer) quoted(prefix string) bool {
	for _, q := range l.quotes {
		if !strings.HasPrefix(l.rest(), q.open) {
			continue
		}
		if strings.Contains(prefix, "r") {
			q.escapes = raw
		}
		if strings.ContainsAny(prefix, "ft") {
			q.code = "{"
		}
		l.open(openString{quote: q})
		return true
	}
	return false
}

var closers = map[byte]string{'(': ")", '[': "]", '{': "}", '<': ">"}

// delimited opens a string whose quotes are the next character that is not blank.
func (l *lexer) delimited(q quote) bool {
	rest := strings.TrimLeft(l.rest(), " \t")
	if rest == "" || isNameByte(rest[0]) || rest[0] <= ' ' || strings.ContainsAny(rest[:1], ")]}>=;") ||
		rest[0] == '#' && l.at(0) != '#' {
		return false
	}
	l.pos = len(l.src) - len(rest)
	q = q.between(rest[:1], cmp.Or(closers[rest[0]], rest[:1]))
	if q.open == "'" && l.language == Perl && q.yields == aCommand {
		q = plain.yielding(aCommand)
	}
	l.open(openString{quote: q})
	return true
}

func (l *lexer) percentQuoted() bool {
	if l.percentQuotes == nil || l.at(0) != '%' || !l.wantsOperand() {
		return false
	}
	q, named := l.percentQuotes[string(l.at(1))]
	n := 2
	if !named {
		q, n = rubyString, 1
	}
	if isSpace(l.at(n)) {
		return false
	}
	l.pos += n
	if l.delimited(q) {
		return true
	}
	l.pos -= n
	return false
}

var heredocStart = lazy.Regexp("^<<[-~]?(?:([A-Za-z_]\\w*)|\"(\\w+)\"|'(\\w+)'|`(\\w+)`)")

// heredoc reads a heredoc's text at once, where its << stands.
func (l *lexer) heredoc() bool {
	if !l.heredocs || l.noHeredocs || len(l.nested) > 0 || !strings.HasPrefix(l.rest(), "<<") || !l.wantsOperand() {
		return false
	}
	m := heredocStart().FindStringSubmatch(l.rest())
	if m == nil {
		return false
	}
	start := l.afterHeredocs
	if start <= l.pos {
		start = l.pos + indexOrEnd(l.rest(), "\n")
	}
	end, marker := start, m[1]+m[2]+m[3]+m[4]
	for line := range strings.Lines(l.src[start:]) {
		if strings.TrimSpace(line) != marker {
			end += len(line)
			continue
		}
		q := l.quotes[0].between("", "")
		if m[3] != "" {
			q = quote{escapes: raw}
		} else if m[4] != "" {
			q.yields = aCommand
		}
		l.open(openString{quote: q, end: end, resume: l.pos + len(m[0])})
		l.pos, l.afterHeredocs = start+1, end+len(strings.TrimSuffix(line, "\n"))
		return true
	}
	l.noHeredocs = true
	return false
}

// stringText reads up to the end of a string, or to its next part that is not literal.
func (l *lexer) stringText(s *openString) {
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			l.tokens = append(l.tokens, token{kind: tokenPart, text: text.String()})
		}
	}
	for l.pos < len(l.src) {
		rest := l.rest()
		if part, n := l.unknownPart(s); n > 0 {
			flush()
			l.tokens = append(l.tokens, token{kind: tokenPart, part: part.Kind, text: part.Text})
			l.pos += n
			return
		}
		switch {
		case l.ends(s):
			flush()
			l.closeString(*s)
			return
		case rest[0] == '\\' && len(rest) > 1 && rest[1] != hole:
			decoded, n := s.unescape(rest)
			text.WriteString(decoded)
			l.pos += n
		case s.code == "{" && (strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}")):
			text.WriteByte(rest[0])
			l.pos += 2
		case s.code != "" && strings.HasPrefix(rest, s.code):
			flush()
			l.tokens = append(l.tokens, token{kind: tokenOpen, text: "("})
			l.pos += len(s.code)
			s.inCode, s.brackets = true, 0
			return
		default:
			s.count(rest[:1])
			text.WriteByte(rest[0])
			l.pos++
		}
	}
	flush()
}

func (s *openString) count(c string) {
	switch {
	case s.open == s.close:
	case c == s.open:
		s.pairs++
	case c == s.close:
		s.pairs--
	}
}

func (l *lexer) ends(s *openString) bool {
	if s.end > 0 {
		return l.pos >= s.end
	}
	return s.pairs == 0 && strings.HasPrefix(l.rest(), s.close) || s.oneLine && l.at(0) == '\n'
}

func (l *lexer) closeString(s openString) {
	l.nested = l.nested[:len(l.nested)-1]
	l.tokens = append(l.tokens, token{kind: tokenStringEnd})
	switch {
	case s.end > 0:
		// An interpolation that ran past the end must not be read twice.
		if l.pos <= l.afterHeredocs {
			l.pos = s.resume
		}
	case s.yields == aReplacement:
		if s.open != s.close {
			l.pos++
		}
		l.delimited(plain.yielding(aPattern))
	case strings.HasPrefix(l.rest(), s.close):
		l.pos += len(s.close)
		if s.yields == aPattern {
			l.skipRegexFlags()
		}
	}
}

var (
	perlVariable = lazy.Regexp(`^[$@](?:\{\w+\}|\w+(?:::\w+)*|[&$])(?:(?:->)?(?:\[[-$\w]+\]|\{'?[$\w]+'?\}))*`)
	perlHome     = table.Set("$ENV{HOME} $ENV{'HOME'}")
)

// unknownPart reads what the shell supplies here, or a Perl variable.
func (l *lexer) unknownPart(s *openString) (part word.Part, length int) {
	switch c := l.at(0); {
	case s.end > 0 && l.pos >= s.end:
	case c == hole:
		return l.holes[l.pos], 1
	case s.variables && (c == '$' || c == '@'):
		name := perlVariable().FindString(l.rest())
		if perlHome[name] {
			return home, len(name)
		}
		return computed, len(name)
	}
	return part, 0
}

// endsInterpolation goes back to a string's text at the } that ends its code.
func (l *lexer) endsInterpolation() bool {
	s := l.innermost()
	if s == nil || s.brackets > 0 {
		return false
	}
	// What follows the colon in Python's {x:#'^9} is not code.
	if c := l.at(0); c != '}' && (s.code != "{" || c != ':' && (c != '!' || l.at(1) == '=')) {
		return false
	}
	l.pos = min(l.pos+indexOrEnd(l.rest(), "}")+1, len(l.src))
	l.tokens = append(l.tokens, token{kind: tokenClose, text: ")"})
	s.inCode = false
	return true
}

var (
	controls      = map[byte]string{'n': "\n", 't': "\t", 'r': "\r", 'a': "\a", 'b': "\b", 'f': "\f", 'v': "\v", '\n': ""}
	numericEscape = lazy.Regexp(`^\\(?:([0-7]{1,3})|[xu]\{([[:xdigit:]]{1,6})\}|` +
		`x([[:xdigit:]]{1,2})|u([[:xdigit:]]{4})|U([[:xdigit:]]{8}))`)
)

// unescape reads the backslash that starts text, and what it escapes.
func (q quote) unescape(text string) (decoded string, length int) {
	c := text[1:2]
	switch {
	case q.escapes == raw:
		return text[:2], 2
	case c == `\` || c == q.open || c == q.close:
		return c, 2
	case q.escapes == minimal:
		return text[:2], 2
	}
	if control, ok := controls[c[0]]; ok {
		return control, 2
	}
	if m := numericEscape().FindStringSubmatch(text[:min(len(text), len(`\U00000000`))]); m != nil {
		base := 16
		if m[1] != "" {
			base = 8
		}
		code, _ := strconv.ParseInt(strings.Join(m[1:], ""), base, 32) // too large a one becomes U+FFFD
		return string(rune(code)), len(m[0])
	}
	if q.escapes == cookedKeeping && c != `"` && c != "'" {
		return text[:2], 2
	}
	return c, 2
}
