// Package relay is what the adapters that see a server's replies share. A [Guard]
// decides a client's messages and remembers its requests. [Replies] matches the
// server's messages to those, and on the way refunds calls, filters tool lists and
// has results checked.
package relay

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/pdp"
)

var (
	errWithdrawn = errors.New("the request was cancelled before it was sent")
	errReusedID  = errors.New("the request's id is that of an earlier one whose result may still come; use a new id")
)

// NewGate returns a gate that tells its Decider that results are replaced.
func NewGate(o mcp.Options, transport mcp.Transport) mcp.Gate {
	return mcp.Gate{Transport: transport, Results: pdp.ReplacesResults, MaxRequestBytes: o.MaxRequestBytes, Logger: cmp.Or(o.Logger, slog.Default())}
}

// Shared is what outlasts one exchange. The zero value is ready to use.
type Shared struct {
	pending       pendingRequests
	continuations continuations
	tasks         tasks
}

// A Guard stands between one caller and the server.
type Guard struct {
	Gate   mcp.Gate
	Caller pdp.Caller

	shared  *Shared
	pending *pendingRequests
	// session is the one that the server knows, within which ids must differ.
	session string
}

// NewGuard returns the Guard of a client that has its server to itself.
func NewGuard(gate mcp.Gate, caller pdp.Caller) *Guard {
	shared := &Shared{}
	return &Guard{Gate: gate, Caller: caller, shared: shared, pending: &shared.pending}
}

// A Message is one body from the client, on its way to the server.
type Message struct {
	// Context ends if the message is withdrawn or no longer wanted.
	Context context.Context
	// Parts has one, those of a batch, or none if there is no body.
	Parts []mcp.Message
	// Requests are those of the parts that await a reply.
	Requests []*Request
	// Place is nil if the message may overtake others.
	Place *Place
	delivery

	parsed mcp.Parsed
	stream *stream
	// reusesID says that an earlier request with one of its ids may yet be answered.
	reusesID bool
}

// delivery is the part of a message that a cancellation acts on.
type delivery struct {
	Stop context.CancelFunc
	// delivered is closed once the server has the body, or never will.
	delivered chan struct{}
}

// Open adds a body's requests to the pending ones. Unless it fails, the caller must
// call the message's MarkDelivered and its Stop.
func (g *Guard) Open(ctx context.Context, parsed mcp.Parsed, at *Place) (*Message, error) {
	s := &Message{parsed: parsed, Parts: parsed.Messages(), Place: at, stream: &stream{mayBeLate: g.hasChecker()}}
	// A reply or a cancellation is about what has been sent, and must not wait for
	// what has not.
	if !slices.ContainsFunc(s.Parts, func(m mcp.Message) bool { return m.Method != "" && m.Cancels == nil }) {
		at.Leave()
		s.Place = nil
	}
	s.delivered = make(chan struct{})
	s.Context, s.Stop = context.WithCancel(ctx)
	err := g.pending.open(g.session, g.Caller.Grant, s)
	if err != nil {
		s.MarkDelivered()
		s.Stop()
	}
	return s, err
}

// MarkDelivered says that the server has the message, or never will.
func (s *Message) MarkDelivered() {
	close(s.delivered)
	s.Place.Leave()
}

// Decide returns the answer to a message, once those ahead of it are out of the
// way. It fails if the client has cancelled it meanwhile.
func (g *Guard) Decide(s *Message) (answer mcp.Answer, err error) {
	if !s.Place.wait(s.Context) {
		g.pending.drop(s)
		return mcp.Answer{}, errWithdrawn
	}
	// The earlier request's result would be judged by this one's rules.
	if s.reusesID && g.checksResults(s.Context) {
		answer = g.Gate.Refuse(s.parsed, errReusedID)
	} else {
		answer = g.judge(s)
	}
	if !g.pending.markDecided(s, answer, g.watchesOf(s, answer)) {
		g.RefundAll(s)
		return mcp.Answer{}, errWithdrawn
	}
	if !answer.Decision.Allowed() {
		g.pending.drop(s)
	}
	return answer, nil
}

// Cancel acts on a message's cancellations, and returns the requests that they
// must follow to the server. It reports false if there is no need to send this
// one, as all it did was withdraw a request that the server will never see.
func (g *Guard) Cancel(s *Message) (follows []*Request, send bool) {
	for _, msg := range s.Parts {
		if msg.Cancels == nil {
			continue
		}
		target, watches, withdrawn := g.pending.cancel(g.session, msg.Cancels)
		g.reportLost(s.Context, watches, false)
		switch {
		case withdrawn && len(s.Parts) == 1:
			return nil, false
		case target != nil && target.delivered != s.delivered:
			follows = append(follows, target)
		}
	}
	return follows, true
}

// Await returns once the server has each of the requests, or never will.
func Await(ctx context.Context, requests []*Request) {
	for _, f := range requests {
		select {
		case <-f.delivered:
		case <-ctx.Done():
		}
	}
}

// Abandon gives up on a message's replies, and returns the requests that are left
// without one. They are refunded if the server provably never got them.
func (g *Guard) Abandon(s *Message, sent bool) []*Request {
	if !sent {
		g.RefundAll(s)
		return g.pending.drop(s)
	}
	left := g.pending.abandon(s)
	for _, f := range left {
		if !f.refunded.Load() {
			g.reportLost(s.Context, f.watches, g.session != "" && s.stream.resumable())
		}
	}
	return left
}

// Close gives up on every request and returns them. It refuses later ones for a cause.
func (g *Guard) Close(ctx context.Context, cause error) []*Request {
	left, watches := g.pending.close(cause)
	g.reportLost(ctx, watches, false)
	return left
}

// Awaited reports whether any of a message's requests is still in flight.
func (g *Guard) Awaited(s *Message) bool { return g.pending.awaited(s) }

// Method is that of the message's one part, and is empty for any other.
func (s *Message) Method() string {
	if len(s.Parts) != 1 {
		return ""
	}
	return s.Parts[0].Method
}

// Awaits reports whether one of the message's requests has this id.
func (s *Message) Awaits(id jsontext.Value) bool {
	key := mcp.KeyOf(id)
	return slices.ContainsFunc(s.Requests, func(f *Request) bool { return f.key.id == key })
}

// Watched reports whether a reply to the message, which has been decided, needs a check.
func (s *Message) Watched() bool { return slices.ContainsFunc(s.Requests, (*Request).watched) }

func (f *Request) watched() bool { return len(f.watches) > 0 }
