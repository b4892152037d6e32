package mcp

import (
	"bytes"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// maxToken bounds what a [Scanner] keeps of one key or value. An id of
// [MaxIDBytes] fits however it is escaped.
const maxToken = 8 * MaxIDBytes

// Outline is what a relay needs to know of a message that it does not hold.
type Outline struct {
	// Start and End are the message's offsets. End is zero until it has ended.
	Start, End int
	ID         jsontext.Value
	Method     string
	// Versioned says that the message has a "jsonrpc".
	Versioned                      bool
	HasMethod, HasResult, HasError bool
	// HasTools says that the result has the shape of a tool list.
	HasTools bool
	// Revision is the result's protocolVersion.
	Revision string
	// Code is the error's.
	Code int
}

// IsReply reports whether the message answers the request with its ID.
func (o Outline) IsReply() bool { return !o.HasMethod && validID(o.ID) }

// NeverRan reports whether the reply proves that its request had no effect.
// Servers send every other error after a tool has run, too.
func (o Outline) NeverRan() bool {
	return o.End > 0 && o.HasError && !o.HasResult && o.Code == codeMethodNotFound
}

// member is a key that a [Scanner] cares about.
type member int

const (
	otherMember member = iota
	versionMember
	idMember
	methodMember
	resultMember
	errorMember
	toolsMember
	revisionMember
	codeMember
)

var memberNames = [...]string{
	versionMember: "jsonrpc", idMember: "id", methodMember: "method", resultMember: "result", errorMember: "error",
	toolsMember: "tools", revisionMember: "protocolVersion", codeMember: "code",
}

// memberNamed reads a quoted key as the most lenient client would.
func memberNamed(key []byte) member {
	name := bytes.Trim(key, `"`)
	if bytes.IndexByte(key, '\\') >= 0 {
		name = []byte(text(key))
	}
	for m := versionMember; int(m) < len(memberNames); m++ {
		if len(name) >= len(memberNames[m]) && bytes.EqualFold(name, []byte(memberNames[m])) {
			return m
		}
	}
	return otherMember
}

// Scanner outlines one message or batch that it is fed in pieces. It keeps no
// more than a short token, where a JSON decoder would hold each string whole.
// It follows structure and does not validate, so no decision may rest on it.
// The zero value is ready to use.
type Scanner struct {
	outlines []Outline
	offset   int
	// depth counts from outside a message, whether or not it is in a batch.
	depth                int
	inBatch, done, wrong bool
	inString, escaped    bool
	// outer and inner are the latest keys at depths 1 and 2.
	outer, inner member
	token        []byte
}

// Reset readies the Scanner for another message, and voids its outlines.
func (s *Scanner) Reset() { *s = Scanner{outlines: s.outlines[:0], token: s.token[:0]} }

// Outlines returns the messages so far. The last may not have ended.
func (s *Scanner) Outlines() []Outline { return s.outlines }

// CouldBeMessage reports whether the input so far could begin a message.
func (s *Scanner) CouldBeMessage() bool { return !s.wrong && len(s.outlines) > 0 }

// Complete reports whether the input was JSON-RPC and nothing else.
func (s *Scanner) Complete() bool { return s.CouldBeMessage() && s.done && s.outlines[0].Versioned }

// Feed reads the next piece.
func (s *Scanner) Feed(p []byte) {
	for len(p) > 0 && !s.wrong {
		n := 1
		switch c := p[0]; {
		case s.inString:
			n = s.restOfString(p)
			s.keep(p[:n])
		case c == ' ' || c == '\n' || c == '\r' || c == '\t':
		case s.depth == 0:
			s.between(c)
		default:
			s.within(p[:1])
		}
		p, s.offset = p[n:], s.offset+n
	}
}

// restOfString returns how much of p belongs to the open string.
func (s *Scanner) restOfString(p []byte) (n int) {
	if s.escaped {
		n, s.escaped = 1, false
	}
	for s.inString && n < len(p) {
		run, _, quoted := bytes.Cut(p[n:], []byte{'"'})
		escapes := (len(run)-len(bytes.TrimRight(run, `\`)))%2 == 1
		if !quoted {
			s.escaped = escapes
			return len(p)
		}
		n, s.inString = n+len(run)+1, escapes
	}
	return n
}

// between reads a byte outside any message.
func (s *Scanner) between(c byte) {
	switch {
	case s.offset < len(byteOrderMark) && c == byteOrderMark[s.offset]:
	case s.done:
		s.wrong = true
	case c == '{':
		s.outlines = append(s.outlines, Outline{Start: s.offset})
		s.depth, s.outer = 1, otherMember
	case c == '[' && !s.inBatch:
		s.inBatch = true
	case c == ']' && s.inBatch:
		s.done = true
	case c != ',' || !s.inBatch:
		s.wrong = true
	}
}

// within reads a byte of a message, outside its strings.
func (s *Scanner) within(b []byte) {
	switch b[0] {
	case '{', '[':
		s.depth++
	case '}', ']':
		s.endValue()
		if s.depth--; s.depth == 0 {
			s.current().End, s.done = s.offset+1, !s.inBatch
		}
	case ':':
		s.endKey()
	case ',':
		s.endValue()
	default:
		s.inString = b[0] == '"'
		s.keep(b)
	}
}

func (s *Scanner) current() *Outline { return &s.outlines[len(s.outlines)-1] }

// tracksKeys reports whether the keys at this depth are of interest.
func (s *Scanner) tracksKeys() bool {
	return s.depth == 1 || s.depth == 2 && (s.outer == resultMember || s.outer == errorMember)
}

func (s *Scanner) keep(p []byte) {
	if s.tracksKeys() {
		s.token = append(s.token, p[:min(len(p), maxToken-len(s.token))]...)
	}
}

func (s *Scanner) endKey() {
	if !s.tracksKeys() {
		return
	}
	key, o := memberNamed(s.token), s.current()
	s.token = s.token[:0]
	if s.depth == 2 {
		s.inner = key
		o.HasTools = o.HasTools || s.outer == resultMember && key == toolsMember
		return
	}
	s.outer, s.inner = key, otherMember
	o.Versioned = o.Versioned || key == versionMember
	o.HasMethod = o.HasMethod || key == methodMember
	o.HasResult = o.HasResult || key == resultMember
	o.HasError = o.HasError || key == errorMember
}

func (s *Scanner) endValue() {
	switch o := s.current(); {
	case len(s.token) == 0:
	case s.outer == idMember:
		o.ID = bytes.Clone(s.token)
	case s.outer == methodMember:
		o.Method = text(s.token)
	case s.outer == resultMember && s.inner == revisionMember:
		o.Revision = text(s.token)
	case s.outer == errorMember && s.inner == codeMember:
		o.Code, _ = strconv.Atoi(string(s.token)) // zero, if it is no integer
	}
	s.token = s.token[:0]
}
