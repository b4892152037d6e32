package mcp

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/pdp"
)

// The methods that a proxy treats specially.
const (
	MethodInitialize  = "initialize"
	MethodInitialized = "notifications/initialized"
	MethodListTools   = "tools/list"
	MethodListen      = "subscriptions/listen"
	MethodTaskResult  = "tasks/result"
	MethodTaskChanged = "notifications/tasks"
	methodCancelled   = "notifications/cancelled"
)

// Parsed is a [Request] that has one reading, and has yet to be decided.
type Parsed struct {
	req     Request
	body    body
	results pdp.ResultSupport
	// took is the time that it took to read.
	took time.Duration
}

// Message is what a proxy needs to know of a message from the client.
type Message struct {
	// Method is empty in a reply to the server.
	Method string
	// ID is nil unless the message is a request.
	ID jsontext.Value
	// Answers is the id of the server's request that a reply is to.
	Answers jsontext.Value
	// Cancels is the id of the request that a cancellation is for.
	Cancels jsontext.Value
	// Revision is the protocol version that the message itself declares.
	Revision string
	// Continues says that the request answers input_required, whose state it repeats.
	Continues    bool
	RequestState string
	// AboutTask says that the request is about a task, which TaskID names if it is a string.
	AboutTask bool
	TaskID    string
	// AwaitsToolResult says that a failed tool result is a fit reply.
	AwaitsToolResult bool

	name, arguments jsontext.Value
}

// Caller is the request's caller, with its session.
func (p Parsed) Caller() pdp.Caller { return p.req.Caller }

// Call returns what the Decider is asked of the nth message.
func (p Parsed) Call(n int) pdp.Call {
	call := p.body.messages[n].call(p.req.Caller)
	call.Results = p.results
	return call
}

// Messages returns one message, those of a batch, or none if there is no body.
func (p Parsed) Messages() []Message {
	messages := make([]Message, len(p.body.messages))
	for i, m := range p.body.messages {
		if m.isReply() {
			messages[i].Answers = m.id
			continue
		}
		messages[i] = Message{Method: m.method, ID: m.id, Revision: m.revision, name: m.headerName(), arguments: m.arguments}
		messages[i].Continues, messages[i].RequestState = m.continues, text(m.requestState)
		messages[i].AwaitsToolResult = m.method == pdp.MethodCallTool && !m.task
		if strings.HasPrefix(m.method, "tasks/") {
			messages[i].AboutTask, messages[i].TaskID = true, text(m.taskID)
		}
		if m.method == methodCancelled && validID(m.requestID) {
			messages[i].Cancels = m.requestID
		}
	}
	return messages
}

// Refuse answers a request that the adapter will not pass on. The reason starts
// with "the".
func (g Gate) Refuse(p Parsed, reason error) Answer {
	f := invalid("%v", reason)
	return g.deny(p.req, p.body, pdp.Decision{Reason: f.sentence()}, f.code, f.status)
}

// RefuseTooLarge answers a request that was too large to hold, from its outline.
func (g Gate) RefuseTooLarge(outlines []Outline) Answer {
	f := g.tooLarge()
	return g.deny(Request{}, outlined(outlines), pdp.Decision{Reason: f.sentence()}, f.code, f.status)
}

// outlined returns enough of a body to answer it.
func outlined(outlines []Outline) body {
	b := body{batch: len(outlines) > 1}
	for _, o := range outlines {
		b.messages = append(b.messages, message{id: o.ID, method: o.Method, hasMethod: o.HasMethod})
	}
	return b
}

func (g Gate) tooLarge() *fault {
	return invalid("the request is larger than the limit of %d bytes (--max-request-bytes)", g.Limit()).withStatus(http.StatusRequestEntityTooLarge)
}

// Limit is the size of the largest body that the Gate reads.
func (g Gate) Limit() int { return cmp.Or(g.MaxRequestBytes, pdp.DefaultMaxRequestBytes) }

// Failure is the error that a request gets in place of the server's reply. The
// id is nil if it is not known, and the reason starts with "the".
func Failure(id jsontext.Value, reason error) []byte {
	if !validID(id) {
		id = noID
	}
	return protocolError(id, CodeFailed, Quote(invalid("%v", reason).sentence()))
}
