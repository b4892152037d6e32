package mcp

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/transport/budget"
	"github.com/regent/regent/pdp"
)

// maxBatch bounds the decisions that one request can ask for.
const maxBatch = 2000

var byteOrderMark = []byte("\uFEFF")

// read parses a body in one pass, refusing all that could be read in two ways.
func read(data []byte) (body, *fault) {
	if bytes.HasPrefix(data, byteOrderMark) {
		return body{}, invalid("the request starts with a byte-order mark").withCode(codeParse)
	}
	if err := source.CheckValues(data, pdp.MaxJSONValues); err != nil {
		return body{}, invalid("%v", err).withStatus(http.StatusRequestEntityTooLarge)
	}
	r := newReader(data)
	defer r.release()
	b := r.body()
	return b, r.fault
}

// readPartial reads what it can of a refused body, so that the refusal can be sent
// as its reply. No decision rests on the result.
func readPartial(data []byte) body {
	data = bytes.TrimPrefix(data, byteOrderMark)
	if source.CheckValues(data, pdp.MaxJSONValues) != nil {
		var s Scanner
		s.Feed(data)
		return outlined(s.Outlines())
	}
	r := newReader(data, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	defer r.release()
	return r.body()
}

// reader keeps the first fault that it meets and reads on, as the id may still
// be ahead. Only broken JSON stops it; after that its methods do nothing.
type reader struct {
	data    []byte
	buffer  bytes.Buffer
	dec     jsontext.Decoder
	fault   *fault
	stopped bool
}

var readers = sync.Pool{New: func() any { return new(reader) }}

func newReader(data []byte, opts ...jsontext.Options) *reader {
	r := readers.Get().(*reader)
	r.data, r.buffer, r.fault, r.stopped = data, *bytes.NewBuffer(data), nil, false
	r.dec.Reset(&r.buffer, opts...) // The decoder reads a bytes.Buffer in place.
	return r
}

// release keeps the decoder's tables for another body, unless they may be large.
func (r *reader) release() {
	if len(r.data) <= budget.SmallBytes {
		readers.Put(r)
	}
}

func (r *reader) refuse(f *fault) { r.fault = cmp.Or(r.fault, f) }

func (r *reader) stop(f *fault) {
	r.refuse(f)
	r.stopped = true
}

func (r *reader) body() body {
	b := body{batch: r.peek() == '['}
	if b.batch {
		b.messages = r.batch()
	} else {
		b.messages = []message{r.message()}
	}
	if !r.stopped && len(bytes.TrimLeft(r.data[r.dec.InputOffset():], " \t\r\n")) > 0 {
		r.refuse(invalid("the request has more after its JSON value").withCode(codeParse))
	}
	return b
}

func (r *reader) batch() (messages []message) {
	r.token()
	for !r.stopped && r.peek() != ']' {
		if len(messages) == maxBatch {
			r.stop(invalid("the batch is longer than the limit of %d messages", maxBatch))
			return nil
		}
		messages = append(messages, r.message())
	}
	r.token()
	if len(messages) == 0 {
		r.refuse(invalid("the batch is empty"))
	}
	return messages
}

func (r *reader) message() (m message) {
	isObject := r.object(func(key string) {
		switch key {
		case "jsonrpc":
			m.jsonrpc = text(r.value())
		case "id":
			m.idUnclear = m.idUnclear || m.id != nil
			m.id = r.value()
		case "method":
			m.method, m.hasMethod = text(r.value()), true
		case "params":
			r.params(&m)
		case "result":
			m.hasResult = r.value() != nil
		case "error":
			m.hasError = r.value() != nil
		default:
			if r.other(key, envelopeKeys) == "id" {
				m.idUnclear = true
			}
		}
	})
	if !isObject {
		r.refuse(invalid("the message is not a JSON object"))
	}
	r.refuse(m.check())
	return m
}

// params takes null as absent, here and for the arguments, as servers do.
func (r *reader) params(m *message) {
	isNull, start := r.peek() == 'n', r.dec.InputOffset()
	isObject := r.object(func(key string) {
		switch key {
		case "name":
			m.name = r.value()
		case "uri":
			m.uri = r.value()
		case "taskId":
			m.taskID = r.value()
		case "requestId":
			m.requestID = r.value()
		case "arguments":
			if v := r.value(); v.Kind() != 'n' {
				m.arguments = v
			}
		case "requestState":
			m.requestState = r.value()
			m.continues = m.continues || m.requestState.Kind() != 'n'
		case "inputResponses":
			m.continues = r.value().Kind() != 'n' || m.continues
		case "task":
			m.task = r.value().Kind() != 'n'
		case "_meta":
			r.object(func(key string) {
				switch v := r.value(); key {
				case metaRevision:
					m.revision = text(v)
				case "traceparent":
					m.traceparent = text(v)
				}
			})
		default:
			r.other(key, paramsKeys)
		}
	})
	if isObject {
		m.params = bytes.TrimLeft(r.data[start:r.dec.InputOffset()], ": \t\r\n")
	} else if !isNull {
		r.refuse(invalid(`the message's "params" is not an object`).withCode(codeInvalidParams))
	}
}

// other skips the value of a key that is of no interest, unless the key is a
// miscased one of known. It then refuses it and returns the proper spelling.
func (r *reader) other(key string, known names) string {
	r.value()
	proper, found := known.miscased(key)
	if !found {
		return ""
	}
	r.refuse(invalid("the key %q differs from %q only by case", key, proper))
	return proper
}

// object calls member with each key, for it to read the value. If what comes
// next is not an object, it is skipped and the result is false.
func (r *reader) object(member func(key string)) bool {
	if r.peek() != '{' {
		r.value()
		return false
	}
	r.token()
	for key := r.token(); key.Kind() == '"'; key = r.token() {
		member(key.String())
	}
	return true
}

// value returns the text of the next value. Depth counts from that value, so
// that arguments have the same limit as when they come without an envelope.
func (r *reader) value() jsontext.Value {
	start, depth := r.dec.InputOffset(), r.dec.StackDepth()
	for r.token(); !r.stopped && r.dec.StackDepth() > depth; r.token() {
		if r.fault == nil && r.dec.StackDepth()-depth > pdp.MaxJSONDepth {
			r.refuse(invalid("the request's JSON is nested deeper than the limit of %d levels", pdp.MaxJSONDepth))
		}
	}
	end := r.dec.InputOffset()
	if r.stopped || end == int64(len(r.data)) { // a number at the very end may have lost digits
		return nil
	}
	return bytes.TrimLeft(r.data[start:end], ":, \t\r\n")
}

func (r *reader) peek() jsontext.Kind {
	if r.stopped {
		return 0
	}
	return r.dec.PeekKind()
}

func (r *reader) token() jsontext.Token {
	if r.stopped {
		return jsontext.Token{}
	}
	token, err := r.dec.ReadToken()
	if err != nil {
		r.stop(syntaxFault(err).withCode(codeParse))
		return jsontext.Token{}
	}
	return token
}

func syntaxFault(err error) *fault {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok || errors.Is(err, io.ErrUnexpectedEOF):
		return invalid("the request's JSON is cut short")
	case errors.Is(err, jsontext.ErrDuplicateName):
		return invalid("the request repeats the key %.64q", syntax.JSONPointer.LastToken())
	case strings.Contains(syntax.Err.Error(), "surrogate"):
		// The decoder's own words would quote the value.
		return invalid("the request has an unpaired surrogate at byte %d", syntax.ByteOffset)
	default:
		return invalid("the request is not valid JSON at byte %d: %v", syntax.ByteOffset, syntax.Err)
	}
}
