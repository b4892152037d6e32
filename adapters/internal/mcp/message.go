package mcp

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/pdp"
)

// body is a request's body: one message, or a batch of them.
type body struct {
	messages []message
	batch    bool
}

// message is what decisions and denials need of a JSON-RPC message. Each
// [jsontext.Value] is a slice of the body, and nil when the member is absent.
type message struct {
	jsonrpc string
	id      jsontext.Value
	// idUnclear is set when another member could be taken for the id.
	idUnclear bool
	// method is empty unless hasMethod, and also when it is not a string.
	method                         string
	hasMethod, hasResult, hasError bool

	// params is the whole object.
	params jsontext.Value
	// continues is set by an answer to input_required, which may repeat a state.
	continues    bool
	requestState jsontext.Value

	// The rest is from params.
	name, uri, taskID jsontext.Value
	arguments         jsontext.Value
	// requestID is that of the request to cancel.
	requestID jsontext.Value
	// task is set when the client expects a task in place of the result.
	task bool
	// These are from _meta. The revision is the protocol's version.
	revision, traceparent string
}

func (m message) isReply() bool { return !m.hasMethod }

// answerable reports whether the client awaits a reply under an id that is
// unambiguous.
func (m message) answerable() bool { return m.hasMethod && !m.idUnclear && validID(m.id) }

func validID(id jsontext.Value) bool {
	return id.Kind() == '0' || id.Kind() == '"' && id.IsValid()
}

func (m message) call(caller pdp.Caller) pdp.Call {
	call := pdp.Call{Caller: caller, Method: m.method}
	if m.method == pdp.MethodCallTool {
		call.Tool, call.Arguments = text(m.name), []byte(m.arguments)
	} else if m.params != nil {
		call.Arguments = Asked(m.params)
	}
	return call
}

// Asked returns params without the members that differ from one sending of a
// request to the next, so that a retry finds its approval.
func Asked(params jsontext.Value) []byte {
	r := newReader(params)
	defer r.release()
	kept, from := append(make([]byte, 0, len(params)), '{'), int64(1)
	r.object(func(key string) {
		r.value()
		to := r.dec.InputOffset()
		if key != "_meta" && key != "requestState" && key != "inputResponses" {
			kept = append(append(kept, bytes.TrimLeft(params[from:to], ", \t\r\n")...), ',')
		}
		from = to
	})
	return append(bytes.TrimSuffix(kept, []byte(",")), '}')
}

// check applies the rules that span a message's members.
func (m message) check() *fault {
	switch {
	case m.jsonrpc != "2.0":
		return invalid(`the message's "jsonrpc" is not "2.0"`)
	case m.id != nil && !validID(m.id):
		return invalid(`the message's "id" is neither a string nor a number`)
	case m.hasMethod:
		return m.checkRequest()
	case m.hasResult == m.hasError:
		return invalid(`the message needs exactly one of "method", "result" and "error"`)
	case m.hasResult && m.id == nil:
		return invalid(`the message has a "result" but no "id"`)
	}
	return nil
}

func (m message) checkRequest() *fault {
	if proper, found := methods.miscased(m.method); found {
		return invalid("the method %q differs from %q only by case", m.method, proper)
	}
	switch {
	case m.hasResult || m.hasError:
		return invalid(`the message has a "method" beside a "result" or an "error"`)
	case m.method == "" || strings.ContainsFunc(m.method, invisible):
		return invalid(`the message's "method" is not a string of visible characters`)
	case m.method != pdp.MethodCallTool:
		return nil
	case m.id == nil:
		return invalid(`the tool call has no "id"`)
	case m.name.Kind() != '"':
		return invalid(`the tool call's "name" is missing or not a string`).withCode(codeInvalidParams)
	case m.arguments != nil && m.arguments.Kind() != '{':
		return invalid(`the tool call's "arguments" is not an object`).withCode(codeInvalidParams)
	}
	return nil
}

// invisible reports whether a server might trim r from a name, or stop at it.
func invisible(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }

// text returns the string that v holds, or "" if it holds anything else.
func text(v jsontext.Value) string {
	if v.Kind() != '"' {
		return ""
	}
	s, _ := jsontext.AppendUnquote(make([]byte, 0, 64), v) // the decoder has checked it
	return string(s)
}
