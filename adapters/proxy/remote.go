package proxy

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/regent/regent/adapters/internal/mcp"
)

const (
	// handshakeTimeout bounds the wait for what later messages depend on.
	handshakeTimeout = 30 * time.Second
	// drainTimeout bounds the wait for replies once the client's input has ended.
	drainTimeout = 30 * time.Second
	// maxResumes bounds the attempts in a row that get nothing new from a stream.
	maxResumes = 5
	// defaultRetry is the wait before a stream is resumed, if the server names none.
	defaultRetry = time.Second
)

// remote is the side of a stdio proxy that is a Streamable HTTP client.
type remote struct {
	*client
	upstream upstreamClient
	// ctx ends with the proxy.
	ctx context.Context
	// requests are the exchanges that end by themselves, and streams the others.
	requests, streams sync.WaitGroup
	state             remoteSession
}

// RunRemote relays to a server until the client's input or ctx ends, and then
// ends the session. What goes wrong on the way becomes an error for the client.
func (p Stdio) RunRemote(ctx context.Context, upstream Upstream) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r := &remote{client: p.client(), upstream: upstream.connect(deliveryDelay), ctx: ctx}
	r.state.mirrors = mcp.Mirrors{}
	defer r.upstream.client.CloseIdleConnections()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		r.relay(ctx, r)
		defer time.AfterFunc(drainTimeout, stop).Stop()
		r.requests.Wait()
		stop()
		r.streams.Wait()
	}()
	<-ctx.Done()
	r.endSession()
	select {
	case <-drained:
	case <-time.After(deliveryDelay): // reading the client's input cannot be interrupted
	}
}

func (r *remote) deliver(s *clientMessage, line []byte, follows []*pendingRequest, runSlow func(func())) {
	body := bytes.TrimRight(line, "\r\n")
	switch {
	case s.isHandshake():
		r.handshake(s, body)
	case s.method() == mcp.MethodListen:
		r.streams.Go(func() { r.exchange(s, body) })
	case len(s.requests) > 0:
		r.requests.Go(func() { r.notify(s, body, follows) })
	default:
		runSlow(func() { r.notify(s, body, follows) })
	}
}

// notify is an exchange that may cancel requests. Their streams are then closed,
// which in a stateless revision is all that cancelling is.
func (r *remote) notify(s *clientMessage, body []byte, follows []*pendingRequest) {
	await(s.ctx, follows)
	if len(s.messages) == 1 && len(follows) == 1 && mcp.Stateless(follows[0].revision) {
		s.markDelivered()
		s.stop()
	} else {
		r.exchange(s, body)
	}
	for _, f := range follows {
		if f.unbatched {
			f.stop()
		}
	}
}

// exchange posts a clientMessage and relays what comes back.
func (r *remote) exchange(s *clientMessage, body []byte) {
	defer s.stop()
	if len(s.requests) == 0 {
		defer time.AfterFunc(handshakeTimeout, s.stop).Stop()
	}
	header := r.state.headerFor(s)
	resp, sent, err := r.upstream.send(s, http.MethodPost, header, bytes.NewReader(body))
	if err == nil {
		if s.method() == mcp.MethodInitialize {
			r.state.begin(resp.Header.Get(sessionHeader))
		}
		err = r.receive(s, resp, header.Get(sessionHeader))
	}
	if err != nil && s.ctx.Err() == nil {
		r.gate.Logger.Warn("a message to the server failed", "error", err)
	}
	r.fail(s, sent, cmp.Or(err, errNoReply))
}

// receive relays a response to a request of the given session.
func (r *remote) receive(s *clientMessage, resp *http.Response, session string) error {
	r.refundIfTurnedAway(s, resp, session)
	replies := r.newRelay(s.ctx)
	if s.method() == mcp.MethodInitialize {
		replies.observe = func(o mcp.Outline, _ []byte) { r.state.agree(o.Revision) }
	}
	if resp.StatusCode/100 == 2 && hasEvents(resp) {
		return r.follow(s, resp, replies)
	}
	defer resp.Body.Close()
	defer replies.discard()
	if err := readBody(resp.Body, replies); err != nil {
		return brokeOff(err)
	}
	outlines := replies.scanner.Outlines()
	if resp.StatusCode == http.StatusBadRequest && len(s.messages) == 1 && replies.scanner.Complete() && outlines[0].NeverRan() {
		r.refundAll(s) // The error may have no id.
	}
	answers := replies.scanner.Complete() && outlines[0].IsReply() && s.awaits(outlines[0].ID)
	switch {
	case resp.StatusCode/100 == 2 && len(s.requests) == 0:
		return nil
	case resp.StatusCode == http.StatusNotFound && session != "" && (!answers || !outlines[0].NeverRan()):
		return r.renew(session)
	case resp.StatusCode/100 == 2 || answers:
		return replies.finish()
	}
	return refusal(resp.StatusCode, replies.held)
}

func (r *remote) newRelay(ctx context.Context) *responseRelay {
	return &responseRelay{guard: r.guard, ctx: ctx, out: oneLineWriter{r.out.messages()}, nonMCP: discardWriter{}, observe: r.state.learn}
}

// refusal formats an HTTP error. Of its body only a JSON-RPC message is repeated,
// since an error page may quote the request's headers.
func refusal(status int, body []byte) error {
	var reply struct{ Error struct{ Message string } }
	if json.Unmarshal(body, &reply) == nil && reply.Error.Message != "" {
		return fmt.Errorf("the server answered with HTTP %d (%.200s)", status, reply.Error.Message)
	}
	return fmt.Errorf("the server answered with HTTP %d (%s)", status, http.StatusText(status))
}

// follow relays a clientMessage's stream, and resumes it until it has given the replies.
func (r *remote) follow(s *clientMessage, resp *http.Response, replies *responseRelay) error {
	// A server should end the stream after the last reply, but need not.
	replies.out = &afterEach{replies.out, func() {
		if !r.pending.awaited(s) {
			time.AfterFunc(deliveryDelay, s.stop)
		}
	}}
	var events eventStream
	err := events.relay(resp.Body, replies)
	resp.Body.Close()
	for idle := 0; r.pending.awaited(s); idle++ {
		last := events.lastID
		if last == "" || idle == maxResumes || errors.Is(err, errNoStream) || !pause(s.ctx, events.retry, idle) {
			return errNoReply
		}
		if err = r.stream(s.ctx, &events, replies); events.lastID != last {
			idle = -1
		}
	}
	return nil
}

// afterEach is a messageWriter that calls done after each message.
type afterEach struct {
	messageWriter
	done func()
}

func (a *afterEach) put(part []byte, last bool) error {
	if last {
		defer a.done()
	}
	return a.messageWriter.put(part, last)
}

var errNoStream = errors.New("the server offers no stream")

// stream opens a stream, or resumes one, and relays it until it ends.
func (r *remote) stream(ctx context.Context, events *eventStream, replies *responseRelay) error {
	header := r.state.header()
	header.Set("Accept", eventsType)
	if events.lastID != "" {
		header.Set("Last-Event-ID", events.lastID)
	}
	resp, err := r.upstream.do(ctx, http.MethodGet, header, nil)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	switch status := resp.StatusCode; {
	// A conflict is with the stream that broke, until the server notices.
	case status >= 500, status == http.StatusTooManyRequests, status == http.StatusConflict:
		return refusal(status, nil)
	case status != http.StatusOK || !hasEvents(resp):
		return errNoStream
	}
	return events.relay(resp.Body, replies)
}

// pause waits for as long as the server asked, and longer after each failure. It
// reports false if ctx ends first.
func pause(ctx context.Context, retry time.Duration, failures int) bool {
	wait := cmp.Or(retry, defaultRetry)
	select {
	case <-time.After(max(wait, min(wait<<min(failures, maxResumes), handshakeTimeout))):
		return true
	case <-ctx.Done():
		return false
	}
}
