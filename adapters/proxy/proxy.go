// Package proxy enforces decisions between an MCP client and its server: from
// stdio to a child process ([Stdio.RunChild]), from stdio to a URL
// ([Stdio.RunRemote]), and from HTTP to HTTP ([HTTP]).
//
// Bytes are relayed unchanged, unless a request is denied or a tool list is
// filtered. A request is held whole, to be judged; a reply streams through.
package proxy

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

// Options configure the proxy.
type Options = mcp.Options

// A Waiter is a Decider that may keep a call waiting for a person. Later calls
// overtake such a call, and no other.
type Waiter = mcp.Waiter

var errWithdrawn = errors.New("the request was cancelled before it was sent")

// guard stands between one caller and the server. The transports share it.
type guard struct {
	gate          mcp.Gate
	caller        pdp.Caller
	pending       *pendingRequests
	continuations *continuations
	// session is the one that the server knows, within which ids must differ.
	session string
}

func newGate(o Options, decider pdp.Decider, transport mcp.Transport) mcp.Gate {
	return mcp.Gate{Decider: decider, Transport: transport, MaxRequestBytes: o.MaxRequestBytes, Logger: cmp.Or(o.Logger, slog.Default())}
}

// A clientMessage is one body from the client, on its way to the server.
type clientMessage struct {
	// ctx ends if the clientMessage is withdrawn or no longer wanted.
	ctx      context.Context
	parsed   mcp.Parsed
	messages []mcp.Message
	// requests are those of the messages that await a reply.
	requests []*pendingRequest
	// place is nil if the message may overtake others.
	place *place
	delivery
}

// delivery is the part of a clientMessage that a cancellation acts on.
type delivery struct {
	stop context.CancelFunc
	// delivered is closed once the server has the body, or never will.
	delivered chan struct{}
}

// open adds a body's requests to the pending ones. Unless it fails, the caller must
// call the clientMessage's markDelivered and its stop.
func (g *guard) open(ctx context.Context, parsed mcp.Parsed, at *place) (*clientMessage, error) {
	s := &clientMessage{parsed: parsed, messages: parsed.Messages(), place: at}
	// A reply or a cancellation is about what has been sent, and must not wait for
	// what has not.
	if !slices.ContainsFunc(s.messages, func(m mcp.Message) bool { return m.Method != "" && m.Cancels == nil }) {
		at.leave()
		s.place = nil
	}
	s.delivered = make(chan struct{})
	s.ctx, s.stop = context.WithCancel(ctx)
	err := g.pending.open(g.session, s)
	if err != nil {
		s.markDelivered()
		s.stop()
	}
	return s, err
}

// markDelivered says that the server has the clientMessage, or never will.
func (s *clientMessage) markDelivered() {
	close(s.delivered)
	s.place.leave()
}

// decide returns the answer to a clientMessage, once those ahead of it are out of
// the way. It fails with errWithdrawn if the client has cancelled it meanwhile.
func (g *guard) decide(s *clientMessage) (mcp.Answer, error) {
	if !s.place.wait(s.ctx) {
		g.pending.drop(s)
		return mcp.Answer{}, errWithdrawn
	}
	answer := g.judge(s)
	if !g.pending.markDecided(s, answer) {
		g.refundAll(s)
		return mcp.Answer{}, errWithdrawn
	}
	if !answer.Decision.Allowed() {
		g.pending.drop(s)
	}
	return answer, nil
}

// cancel acts on a clientMessage's cancellations, and returns the requests that they
// must follow to the server. It reports false if there is no need to send this
// one, as all it did was withdraw a request that the server will never see.
func (g *guard) cancel(s *clientMessage) (follows []*pendingRequest, send bool) {
	for _, msg := range s.messages {
		if msg.Cancels == nil {
			continue
		}
		switch target, withdrawn := g.pending.cancel(g.session, msg.Cancels); {
		case withdrawn && len(s.messages) == 1:
			return nil, false
		case target != nil && target.delivered != s.delivered:
			follows = append(follows, target)
		}
	}
	return follows, true
}

// await returns once the server has each of the requests, or never will.
func await(ctx context.Context, requests []*pendingRequest) {
	for _, f := range requests {
		select {
		case <-f.delivered:
		case <-ctx.Done():
		}
	}
}

// abandon gives up on a clientMessage's replies, and returns the requests that are
// left without one. They are refunded if the server provably never got them.
func (g *guard) abandon(s *clientMessage, sent bool) []*pendingRequest {
	if sent {
		return g.pending.abandon(s)
	}
	g.refundAll(s)
	return g.pending.drop(s)
}

// method is that of the clientMessage's one message, and is empty for any other.
func (s *clientMessage) method() string {
	if len(s.messages) != 1 {
		return ""
	}
	return s.messages[0].Method
}

// awaits reports whether one of the clientMessage's requests has this id.
func (s *clientMessage) awaits(id jsontext.Value) bool {
	key := mcp.KeyOf(id)
	return slices.ContainsFunc(s.requests, func(f *pendingRequest) bool { return f.key.id == key })
}
