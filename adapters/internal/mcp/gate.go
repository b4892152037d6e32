// Package mcp is what every adapter knows of the Model Context Protocol: one
// strict reader of requests and one writer of denials.
//
// An adapter fills in a [Request], calls [Gate.Judge] and translates the
// [Answer]. Servers disagree on unusual input, so whatever could be read in two ways is
// refused before a policy sees it.
package mcp

import (
	"bytes"
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/internal/transport/budget"
	"github.com/regent/regent/pdp"
)

// ContentType is the type of an [Answer]'s body.
const ContentType = "application/json"

// Transport is how requests reach a [Gate] and how its answers go back.
type Transport int

const (
	// HTTP is a proxy or a hook that can send the agent any reply.
	HTTP Transport = iota
	// ForwardAuth is a hook to which any 2xx means allow. No denial has one.
	ForwardAuth
	// Stdio has only a [Request]'s Body, Truncated and Caller. An [Answer] whose
	// Status is not 200 is the reply to no request.
	Stdio
)

// Options are what every adapter takes. The zero value is ready to use.
type Options struct {
	// MaxRequestBytes bounds a request's body. Zero means [pdp.DefaultMaxRequestBytes].
	MaxRequestBytes int
	// Logger is told of panics and failures. Nil means [slog.Default].
	Logger *slog.Logger
}

// A Waiter is a Decider that may keep a call waiting for a person.
type Waiter interface {
	// DecideWaiting is Decide, which calls onWait before it starts to wait.
	DecideWaiting(ctx context.Context, call pdp.Call, onWait func()) pdp.Decision
}

// Gate checks MCP requests with a Decider. It is safe for concurrent use.
type Gate struct {
	Decider   pdp.Decider
	Transport Transport
	// MaxRequestBytes bounds a body. Zero means [pdp.DefaultMaxRequestBytes].
	MaxRequestBytes int
	// BodyHint says how to make the gateway send whole bodies. It ends the
	// refusal of one that is absent or cut short.
	BodyHint string
	// KeepsHeaders says that the gateway may forward the agent's own
	// [identity.GrantHeader], so that a false one must be refused.
	KeepsHeaders bool
	// Results is what the adapter can do with a call's result.
	Results pdp.ResultSupport
	// OnWait, if set, is called when a [Waiter] starts to wait for a person.
	OnWait func()
	// Logger is told of panics. Nil means [slog.Default].
	Logger *slog.Logger
}

// Request is an agent's HTTP request, as a gateway reports it.
type Request struct {
	// Method is the HTTP method.
	Method string
	// Host, Path and Query are those of the URL that the agent used, undecoded.
	Host, Path, Query string
	// TLS says that the agent is known to have used it.
	TLS bool
	// Header returns the values of a header, given its name in lower case, as
	// [http.Header.Values] does. Repeats may be joined by commas.
	Header func(name string) []string
	// Body is never modified.
	Body []byte
	// Truncated says that the agent sent more than Body.
	Truncated bool
	// Caller is who the gateway has verified. An empty Session is taken from the
	// Mcp-Session-Id header.
	Caller pdp.Caller
	// Fault, if not nil, is the adapter's own reason to refuse the request.
	Fault error
}

// Answer says what becomes of a [Request]. If the decision allows, the request
// goes on unchanged. If not, the agent gets Status and Body in its place.
type Answer struct {
	// Decision has no rule or ID when the Decider was not asked.
	Decision pdp.Decision
	Status   int
	// Header is what the reply needs besides its [ContentType]. It may be nil.
	Header http.Header
	// Body is JSON, in valid UTF-8.
	Body []byte
	// cause is why a request was refused unjudged.
	cause observe.Cause
	// batch has the decision on each message of a batch.
	batch []pdp.Decision
}

func noHeader(string) []string { return nil }

var pass = Answer{Decision: pdp.Decision{Verdict: pdp.Allow}}

// Judge reads a request and puts each JSON-RPC request and notification in it to
// the Decider. Replies to the server pass, as does what MCP sends with no body.
func (g Gate) Judge(ctx context.Context, req Request) Answer {
	parsed, answer := g.ReadCounted(ctx, req)
	if !answer.Decision.Allowed() {
		return answer
	}
	return g.Decide(ctx, parsed)
}

// ReadCounted is [Gate.Read], and reports a refusal to the metrics and the log.
func (g Gate) ReadCounted(ctx context.Context, req Request) (Parsed, Answer) {
	parsed, answer := g.Read(req)
	if !answer.Decision.Allowed() {
		observe.Refused(ctx, answer.cause)
	}
	return parsed, answer
}

// Read is the first half of [Gate.Judge], and asks no Decider. If its answer
// allows, the request must still go to [Gate.Decide].
func (g Gate) Read(req Request) (parsed Parsed, answer Answer) {
	defer func() {
		if cause := recover(); cause != nil {
			answer = g.deny(Request{}, body{}, g.panicked(cause), CodeDenied, http.StatusForbidden)
			answer.cause = observe.Panic
		}
	}()
	began := time.Now()
	parsed, answer = g.read(req)
	parsed.took = time.Since(began)
	return parsed, answer
}

func (g Gate) read(req Request) (Parsed, Answer) {
	if g.Transport == Stdio {
		req.Method, req.Header = http.MethodPost, noHeader
	}
	if f := checkTransport(req); f != nil {
		return Parsed{}, g.refuse(req, f)
	}
	if req.Method != http.MethodPost {
		return Parsed{req: req}, pass
	}
	if f := g.checkBody(req); f != nil {
		return Parsed{}, g.refuse(req, f)
	}
	body, f := read(req.Body)
	if f != nil {
		return Parsed{}, g.refuse(req, f)
	}
	head, f := readHeaders(req)
	if f == nil {
		f = head.checkBatch(body)
	}
	if f == nil && g.Transport != Stdio {
		f = head.checkAgreement(body)
	}
	if f != nil {
		return Parsed{}, g.refuse(req, f)
	}

	req.Caller.Session = cmp.Or(req.Caller.Session, head.session)
	return Parsed{req: req, body: body, results: g.Results}, pass
}

// Decide is the second half of [Gate.Judge].
func (g Gate) Decide(ctx context.Context, p Parsed) Answer {
	ctx = budget.WithSpent(ctx, len(p.req.Body), p.took)
	answer := pass
	for i, msg := range p.body.messages {
		if msg.isReply() {
			continue
		}
		if answer.Decision = g.Ask(observe.InTrace(ctx, msg.traceparent), p.Call(i)); !answer.Decision.Allowed() {
			for _, earlier := range answer.batch {
				g.Refund(ctx, UndoToken(earlier))
			}
			return g.deny(p.req, p.body, answer.Decision, CodeDenied, http.StatusForbidden)
		}
		if p.body.batch {
			if answer.batch == nil {
				answer.batch = make([]pdp.Decision, len(p.body.messages))
			}
			answer.batch[i] = answer.Decision
		}
	}
	return answer
}

// DecisionOn returns the decision on a request's nth message.
func (a Answer) DecisionOn(n int) pdp.Decision {
	if a.batch != nil {
		return a.batch[n]
	}
	return a.Decision
}

// UndoToken returns the token that gives back what a call used. It allows for a
// Decider that gives back only quota.
func UndoToken(d pdp.Decision) string { return cmp.Or(d.UndoToken, d.RefundToken) }

// reportTimeout bounds a refund or the check of a result, which outlive their request.
const reportTimeout = 5 * time.Second

// Refund gives back what a request spent, if anything, as it did not run.
func (g Gate) Refund(ctx context.Context, token string) {
	if token == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	if _, err := g.Decider.Refund(ctx, token); err != nil {
		cmp.Or(g.Logger, slog.Default()).Warn("could not refund a call that did not run", "error", err)
	}
}

// checkBody makes sure that the body is all there, and plain UTF-8 JSON.
func (g Gate) checkBody(req Request) *fault {
	hint := ""
	if g.BodyHint != "" {
		hint = "; " + g.BodyHint
	}
	switch {
	case len(req.Body) == 0:
		return invalid("the request's body is empty or was not sent for checking%s", hint)
	case len(req.Body) > g.Limit():
		return g.tooLarge()
	case req.Truncated || declaresMore(req):
		return invalid("the request's body was cut short, so it cannot be checked%s", hint).withStatus(http.StatusRequestEntityTooLarge)
	case g.Transport == Stdio && bytes.ContainsAny(bytes.TrimRight(req.Body, "\r\n"), "\r\n"):
		// Some servers end a line at a carriage return, and would read a value
		// between two of them as a message of its own.
		return invalid("the message has a line break inside it")
	}
	return checkEncoding(req)
}

// Ask judges one call. It turns a panic into a denial: as an error of the adapter's,
// a gateway might let the call through.
func (g Gate) Ask(ctx context.Context, call pdp.Call) (d pdp.Decision) {
	defer func() {
		if cause := recover(); cause != nil {
			observe.Refused(ctx, observe.Panic)
			d = g.panicked(cause)
		}
	}()
	if waiter, ok := g.Decider.(Waiter); ok && g.OnWait != nil {
		return waiter.DecideWaiting(ctx, call, g.OnWait)
	}
	return g.Decider.Decide(ctx, call)
}

func (g Gate) panicked(cause any) pdp.Decision {
	observe.LogPanic(g.Logger, "a decision", cause)
	return pdp.Decision{Reason: "An internal error kept the request from being judged."}
}
