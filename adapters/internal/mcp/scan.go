package mcp

import (
	"bytes"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// maxToken bounds what a [Scanner] keeps of one key or value. An id of
// [MaxIDBytes] fits however it is escaped.
const maxToken = 8 * MaxIDBytes

// maxOutlines bounds a batch, in which a server may put more than its replies.
const maxOutlines = 10 * maxBatch

// Outline is what a relay needs to know of a message that it does not hold.
type Outline struct {
	// Start and End are the message's offsets. End is zero until it has ended.
	Start, End int
	ID         jsontext.Value
	Method     string
	// IDUnclear says that the id is repeated or misspelt, so that clients may differ on it.
	IDUnclear bool
	// Versioned says that the message has a "jsonrpc".
	Versioned                      bool
	HasMethod, HasResult, HasError bool
	// HasTools says that the result has the shape of a tool list.
	HasTools bool
	// HasInstructions says that it has a member of that name.
	HasInstructions bool
	// HasTask says that it has the shape of a task, which stands for a later result.
	HasTask bool
	// Revision is the result's protocolVersion.
	Revision string
	// InputRequired says that the client is to send the request again, with more.
	InputRequired bool
	// Code is the error's.
	Code int
}

// IsReply reports whether the message answers the request with its ID.
func (o Outline) IsReply() bool { return !o.HasMethod && validID(o.ID) }

// NeverRan reports whether the reply proves that its request had no effect.
// Servers send every other error after a tool has run, too.
func (o Outline) NeverRan() bool {
	return o.End > 0 && o.HasError && !o.HasResult && (o.Code == codeMethodNotFound || o.Code == codeHeaderMismatch || o.Code == codeUnsupportedRevision)
}

// RequestStateOf returns the requestState in a reply, or "".
func RequestStateOf(reply []byte) string { return text(lookUp(reply, "result", "requestState")) }

// memberNames are the keys that a [Scanner] cares about.
var memberNames = [...]string{"jsonrpc", "id", "method", "result", "error", "tools", "protocolVersion", "resultType", "code", "task", "taskId", "instructions"}

// memberNamed reads a quoted key as the most lenient client would.
// It returns "" for one that is not among memberNames.
func memberNamed(key []byte) string {
	name := bytes.Trim(key, `"`)
	if bytes.IndexByte(key, '\\') >= 0 {
		name = []byte(text(key))
	}
	for _, known := range memberNames {
		if len(name) >= len(known) && bytes.EqualFold(name, []byte(known)) {
			return known
		}
	}
	return ""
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
	outer, inner string
	token        []byte
}

// Reset readies the Scanner for another message, and voids its outlines.
func (s *Scanner) Reset() { *s = Scanner{outlines: s.outlines[:0], token: s.token[:0]} }

// Outlines returns the messages so far. The last may not have ended.
func (s *Scanner) Outlines() []Outline { return s.outlines }

// CouldBeMessage reports whether the input so far could begin a message.
func (s *Scanner) CouldBeMessage() bool { return !s.wrong && len(s.outlines) > 0 }

// Opened reports whether the input began as a message or a batch does.
func (s *Scanner) Opened() bool { return s.inBatch || len(s.outlines) > 0 }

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
	case s.done, len(s.outlines) > maxOutlines:
		s.wrong = true
	case c == '{':
		s.outlines = append(s.outlines, Outline{Start: s.offset})
		s.depth, s.outer = 1, ""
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
	return s.depth == 1 || s.depth == 2 && (s.outer == "result" || s.outer == "error")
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
	if key == "id" && s.depth == 1 {
		o.IDUnclear = o.IDUnclear || o.ID != nil || text(s.token) != key
	}
	s.token = s.token[:0]
	if s.depth == 2 {
		s.inner = key
		o.HasTools = o.HasTools || s.outer == "result" && key == "tools"
		o.HasInstructions = o.HasInstructions || s.outer == "result" && key == "instructions"
		o.HasTask = o.HasTask || s.outer == "result" && (key == "task" || key == "taskId")
		return
	}
	s.outer, s.inner = key, ""
	o.Versioned = o.Versioned || key == "jsonrpc"
	o.HasMethod = o.HasMethod || key == "method"
	o.HasResult = o.HasResult || key == "result"
	o.HasError = o.HasError || key == "error"
}

func (s *Scanner) endValue() {
	switch o := s.current(); {
	case len(s.token) == 0:
	case s.outer == "id":
		o.ID = bytes.Clone(s.token)
	case s.outer == "method":
		o.Method = text(s.token)
	case s.outer == "result" && s.inner == "protocolVersion":
		o.Revision = text(s.token)
	case s.outer == "result" && s.inner == "resultType":
		o.InputRequired = text(s.token) == "input_required"
	case s.outer == "error" && s.inner == "code":
		o.Code, _ = strconv.Atoi(string(s.token)) // zero, if it is no integer
	}
	s.token = s.token[:0]
}
