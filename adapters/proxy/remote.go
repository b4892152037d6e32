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
	"github.com/regent/regent/adapters/internal/relay"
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
		r.forward(ctx, r)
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

func (r *remote) deliver(s *relay.Message, line []byte, follows []*relay.Request, runSlow func(func())) {
	body := bytes.TrimRight(line, "\r\n")
	switch {
	case isHandshake(s):
		r.handshake(s, body)
	case s.Method() == mcp.MethodListen:
		r.streams.Go(func() { r.exchange(s, body) })
	case len(s.Requests) > 0:
		r.requests.Go(func() { r.notify(s, body, follows) })
	default:
		runSlow(func() { r.notify(s, body, follows) })
	}
}

// notify is an exchange that may cancel requests. Their streams are then closed,
// which in a stateless revision is all that cancelling is.
func (r *remote) notify(s *relay.Message, body []byte, follows []*relay.Request) {
	relay.Await(s.Context, follows)
	if len(s.Parts) == 1 && len(follows) == 1 && mcp.Stateless(follows[0].Revision) {
		s.MarkDelivered()
		s.Stop()
	} else {
		r.exchange(s, body)
	}
	for _, f := range follows {
		if f.Unbatched {
			f.Stop()
		}
	}
}

// exchange posts a message and relays what comes back.
func (r *remote) exchange(s *relay.Message, body []byte) {
	defer s.Stop()
	if len(s.Requests) == 0 {
		defer time.AfterFunc(handshakeTimeout, s.Stop).Stop()
	}
	header := r.state.headerFor(s)
	resp, sent, err := r.upstream.send(s, http.MethodPost, header, bytes.NewReader(body))
	if err == nil {
		if s.Method() == mcp.MethodInitialize {
			r.state.begin(resp.Header.Get(sessionHeader))
		}
		err = r.receive(s, resp, header.Get(sessionHeader))
	}
	if err != nil && s.Context.Err() == nil {
		r.Gate.Logger.Warn("a message to the server failed", "error", err)
	}
	r.fail(s, sent, cmp.Or(err, errNoReply))
}

// receive relays a response to a request of the given session.
func (r *remote) receive(s *relay.Message, resp *http.Response, session string) error {
	r.RefundIfTurnedAway(s, resp, session)
	replies := r.newRelay(s.Context, s)
	if s.Method() == mcp.MethodInitialize {
		replies.Observe = func(o mcp.Outline, _ []byte) { r.state.agree(o.Revision) }
	}
	if resp.StatusCode/100 == 2 && relay.HasEvents(resp) {
		return r.follow(s, resp, replies)
	}
	defer resp.Body.Close()
	defer replies.Discard()
	if err := replies.ReadBody(resp.Body); err != nil {
		return err
	}
	body, reply := replies.Held()
	if resp.StatusCode == http.StatusBadRequest && len(s.Parts) == 1 && reply.NeverRan() {
		r.RefundAll(s) // The error may have no id.
	}
	answers := reply.IsReply() && s.Awaits(reply.ID)
	switch {
	case resp.StatusCode/100 == 2 && len(s.Requests) == 0:
		return nil
	case resp.StatusCode == http.StatusNotFound && session != "" && (!answers || !reply.NeverRan()):
		return r.renew(session)
	case resp.StatusCode/100 == 2 || answers:
		return replies.Finish()
	case s.Watched():
		return refusal(resp.StatusCode, nil) // Its text has not been checked.
	}
	return refusal(resp.StatusCode, body)
}

// newRelay takes a nil message for the stream that belongs to none.
func (r *remote) newRelay(ctx context.Context, s *relay.Message) *relay.Replies {
	replies := r.Replies(ctx, s, oneLineWriter{r.out.messages()})
	replies.NonMCP, replies.Observe = discardWriter{}, r.state.learn
	return replies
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

// follow relays a message's stream, and resumes it until it has given the replies.
func (r *remote) follow(s *relay.Message, resp *http.Response, replies *relay.Replies) error {
	// A server should end the stream after the last reply, but need not.
	replies.Out = &afterEach{replies.Out, func() {
		if !r.Awaited(s) {
			time.AfterFunc(deliveryDelay, s.Stop)
		}
	}}
	var events relay.EventStream
	err := events.Relay(resp.Body, replies)
	resp.Body.Close()
	for idle := 0; r.Awaited(s); idle++ {
		last := events.LastID
		if last == "" || idle == maxResumes || errors.Is(err, errNoStream) || !pause(s.Context, events.Retry, idle) {
			return errNoReply
		}
		if err = r.stream(s.Context, &events, replies); events.LastID != last {
			idle = -1
		}
	}
	return nil
}

// afterEach is a relay.Writer that calls done after each message.
type afterEach struct {
	relay.Writer
	done func()
}

func (a *afterEach) Put(part []byte, last bool) error {
	if last {
		defer a.done()
	}
	return a.Writer.Put(part, last)
}

var errNoStream = errors.New("the server offers no stream")

// stream opens a stream, or resumes one, and relays it until it ends.
func (r *remote) stream(ctx context.Context, events *relay.EventStream, replies *relay.Replies) error {
	header := r.state.header()
	header.Set("Accept", eventsType)
	if events.LastID != "" {
		header.Set("Last-Event-ID", events.LastID)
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
	case status != http.StatusOK || !relay.HasEvents(resp):
		return errNoStream
	}
	return events.Relay(resp.Body, replies)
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
