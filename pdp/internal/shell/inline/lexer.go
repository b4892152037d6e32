package inline

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/table"
	"github.com/regent/regent/pdp/internal/shell/word"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenName
	tokenKeyword
	tokenOperator
	tokenNewline
	tokenOpen   // a bracket, or the start of an interpolation as "("
	tokenClose  // its end
	tokenOpaque // a number, a regex, or code that the shell supplies
	// A string is its parts and interpolations between these two.
	tokenStringStart
	tokenStringEnd
	tokenPart
)

type token struct {
	text   string
	kind   tokenKind
	part   word.Kind // of a tokenPart
	yields yield     // of a tokenStringStart
}

// hole stands in the source for a part of the shell word that is not literal.
const hole = 0

// lexer splits code into tokens. It never fails: the code may not even be valid.
type lexer struct {
	*syntax
	language Language
	src      string
	holes    map[int]word.Part
	pos      int
	tokens   []token
	// nested has the strings that are open, the innermost last.
	nested []openString

	// afterHeredocs is where code goes on when the current line ends, or 0.
	afterHeredocs int
	// These keep a search that failed from being made again and again.
	noRegexBefore int
	noHeredocs    bool
}

func lex(language Language, code []word.Word) []token {
	l := lexer{syntax: syntaxes[language], language: language, holes: map[int]word.Part{}}
	var b strings.Builder
	for _, line := range code {
		b.WriteByte('\n')
		for _, part := range line.Parts {
			if part.Kind == word.Literal || part.Kind == word.Glob {
				b.WriteString(strings.ReplaceAll(part.Text, string(rune(hole)), " "))
			} else {
				l.holes[b.Len()] = part
				b.WriteByte(hole)
			}
		}
	}
	l.src = b.String()
	l.tokens = make([]token, 0, len(l.src)/2)
	for l.pos < len(l.src) {
		if s := l.innermost(); s != nil && !s.inCode {
			l.stringText(s)
		} else {
			l.code()
		}
	}
	return l.tokens
}

func (l *lexer) rest() string { return l.src[l.pos:] }

// at returns the byte at an offset from the position, or a space past the end.
func (l *lexer) at(offset int) byte {
	if l.pos+offset >= len(l.src) {
		return ' '
	}
	return l.src[l.pos+offset]
}

func (l *lexer) emit(kind tokenKind, length int) {
	l.tokens = append(l.tokens, token{kind: kind, text: l.src[l.pos : l.pos+length]})
	l.pos += length
}

func (l *lexer) last() token {
	if len(l.tokens) == 0 {
		return token{}
	}
	return l.tokens[len(l.tokens)-1]
}

// code reads one token, or skips something that is none.
func (l *lexer) code() {
	switch c := l.at(0); {
	case c == '\n' && l.afterHeredocs > l.pos && len(l.nested) == 0:
		l.pos = l.afterHeredocs
	case l.comment():
	case c == '\n':
		l.emit(tokenNewline, 1)
	case isSpace(c):
		l.pos++
	case c == '\\' && l.at(1) == '\n':
		l.pos += 2
	case l.endsInterpolation(), l.quoted(""), l.percentQuoted(), l.heredoc(), l.regex():
	case c == hole:
		l.emit(tokenOpaque, 1)
	case isDigit(c):
		l.emit(tokenOpaque, nameLength(l.rest()))
	case isNameByte(c) || strings.IndexByte(l.sigils, c) >= 0:
		l.name()
	case c == '(' || c == '[' || c == '{':
		l.bracket(tokenOpen, 1)
	case c == ')' || c == ']' || c == '}':
		l.bracket(tokenClose, -1)
	default:
		l.operator()
	}
}

func (l *lexer) bracket(kind tokenKind, depth int) {
	if s := l.innermost(); s != nil {
		s.brackets += depth
	}
	l.emit(kind, 1)
}

func (l *lexer) comment() bool {
	if strings.HasPrefix(l.rest(), l.lineComment) {
		l.pos += indexOrEnd(l.rest(), "\n")
		return true
	}
	for _, pair := range l.blockComments {
		if body, ok := strings.CutPrefix(l.rest(), pair[0]); ok {
			_, after, _ := strings.Cut(body, pair[1])
			if pair[1] == "" {
				after = ""
			}
			l.pos = len(l.src) - len(after)
			return true
		}
	}
	return false
}

var longOperators = table.Set("== != <= >= => =~ !~ -> :: := || && |& ?. &. += -= .= .. ++ -- ** // << >>")

func (l *lexer) operator() {
	if len(l.rest()) >= 2 && longOperators[l.rest()[:2]] {
		l.emit(tokenOperator, 2)
	} else {
		l.emit(tokenOperator, 1)
	}
}

func (l *lexer) name() {
	n := 1 + nameLength(l.rest()[1:])
	// Perl and Ruby have variables such as $' and $#, which open nothing.
	if l.bareCalls && n == 1 && l.at(0) == '$' && strings.IndexByte("'\"`#/\\?!&;,.", l.at(1)) >= 0 {
		n += 1 + nameLength(l.rest()[2:])
	}
	name, previous := l.rest()[:n], l.last()
	if previous.kind == tokenOperator && slices.Contains(l.members, previous.text) {
		l.emit(tokenName, n)
		return
	}
	start := l.pos
	l.pos += n
	if l.stringPrefixes && n <= 2 && strings.Trim(name, "rRbBuUfFtT") == "" && l.quoted(strings.ToLower(name)) {
		return
	}
	// -s is a file test, and %s a hash.
	if q, ok := l.quoteWords[name]; ok && !strings.ContainsAny(l.src[start-1:start], "-%&") && l.delimited(q) {
		return
	}
	l.pos = start
	if l.keywords[name] {
		l.emit(tokenKeyword, n)
	} else {
		l.emit(tokenName, n)
	}
}

// wantsOperand reports whether a /, % or << here starts a literal rather than
// being an operator.
func (l *lexer) wantsOperand() bool {
	switch previous := l.last(); previous.kind {
	case tokenName:
		// As in `puts /x/` and `system %q(x)`, but not `a / b` or `$a /2`.
		return l.bareCalls && isNameByte(previous.text[0]) && isSpace(l.src[l.pos-1]) && !isSpace(l.at(1))
	case tokenClose:
		return l.language == Awk && previous.text == "}"
	case tokenOperator:
		return previous.text != "++" && previous.text != "--"
	case tokenOpaque, tokenStringEnd:
		return false
	}
	return true
}

// regex skips a regex between slashes that ends on its line.
func (l *lexer) regex() bool {
	if !l.regexes || l.at(0) != '/' || l.pos < l.noRegexBefore || !l.wantsOperand() {
		return false
	}
	rest, inClass := l.rest(), false
	n := 1
	for ; n < len(rest) && rest[n] != '\n'; n++ {
		switch c := rest[n]; {
		case c == '\\':
			n++
		case c == '[' || c == ']':
			inClass = l.regexClasses && c == '['
		case c == '/' && !inClass:
			l.emit(tokenOpaque, n+1)
			l.skipRegexFlags()
			return true
		}
	}
	l.noRegexBefore = l.pos + n
	return false
}

// skipRegexFlags keeps the s of /x/s from being read as the start of s///.
func (l *lexer) skipRegexFlags() {
	if l.language != Awk {
		l.pos += nameLength(l.rest())
	}
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || isDigit(c) || c == '_' || c >= 0x80
}

func nameLength(s string) int {
	n := 0
	for n < len(s) && isNameByte(s[n]) {
		n++
	}
	return n
}

func indexOrEnd(s, sub string) int {
	if i := strings.Index(s, sub); i >= 0 {
		return i
	}
	return len(s)
}
