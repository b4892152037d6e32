package proxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/adapters/internal/relay"
)

// endSessionTimeout bounds the request that ends a session.
const endSessionTimeout = 2 * time.Second

var errRenewed = errors.New("the server had ended the session, and a new one has begun; send the request again")

// remoteSession is what a Streamable HTTP client remembers, and a stdio client
// knows nothing of.
type remoteSession struct {
	// renewing is held while a session is begun anew.
	renewing sync.Mutex

	mu sync.Mutex
	id string
	// revision is the one agreed on, or else the latest that a message declared.
	revision string
	agreed   bool
	// initialize is the client's initialize request.
	initialize []byte
	mirrors    mcp.Mirrors
	// stopListening closes the stream of messages that belong to no request.
	stopListening context.CancelFunc
}

func postHeader() http.Header {
	return http.Header{"Content-Type": {mcp.ContentType}, "Accept": {mcp.ContentType + ", " + eventsType}}
}

// header returns the headers of a request in the session.
func (s *remoteSession) header() http.Header {
	s.mu.Lock()
	defer s.mu.Unlock()
	return sessionHeaders(http.Header{}, s.id, s.revision)
}

func sessionHeaders(header http.Header, id, revision string) http.Header {
	if revision != "" {
		header.Set(revisionHeader, revision)
	}
	if id != "" && !mcp.Stateless(revision) {
		header.Set(sessionHeader, id)
	}
	return header
}

// headerFor returns the headers of a message's POST.
func (s *remoteSession) headerFor(sent *relay.Message) http.Header {
	if sent.Method() == mcp.MethodInitialize {
		return postHeader()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	msg := sent.Parts[0]
	revision := cmp.Or(msg.Revision, s.revision)
	if !s.agreed {
		s.revision = revision
	}
	header := sessionHeaders(postHeader(), s.id, revision)
	if mcp.Stateless(revision) {
		s.mirrors.SetHeaders(header, msg)
	}
	return header
}

func (s *remoteSession) begin(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.id = cmp.Or(id, s.id)
}

func (s *remoteSession) agree(revision string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if revision != "" {
		s.revision, s.agreed = revision, true
	}
}

// learn notes which arguments the tools in a list want repeated in headers.
func (s *remoteSession) learn(o mcp.Outline, reply []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if o.HasTools && mcp.Stateless(s.revision) {
		s.mirrors.Learn(reply)
	}
}

// handshake is an exchange that later messages must wait for.
func (r *remote) handshake(s *relay.Message, body []byte) {
	defer time.AfterFunc(handshakeTimeout, s.Stop).Stop()
	r.exchange(s, body)
	if s.Method() == mcp.MethodInitialized {
		r.listen()
		return
	}
	r.state.mu.Lock()
	defer r.state.mu.Unlock()
	r.state.initialize = body
}

// listen keeps open the stream of messages that belong to no request.
func (r *remote) listen() {
	ctx, stop := context.WithCancel(r.ctx)
	r.state.mu.Lock()
	defer r.state.mu.Unlock()
	if r.state.stopListening != nil {
		r.state.stopListening()
	}
	r.state.stopListening = stop
	r.streams.Go(func() {
		var events relay.EventStream
		for failures := 0; ; failures++ {
			switch err := r.stream(ctx, &events, r.newRelay(ctx, nil)); {
			case errors.Is(err, errNoStream):
				return
			case err == nil:
				failures = 0
			}
			if !pause(ctx, events.Retry, failures) {
				return
			}
		}
	})
}

// renew replaces a session that the server has ended, by repeating the client's
// handshake. It returns the error for the request that found this out.
func (r *remote) renew(ended string) error {
	r.state.renewing.Lock()
	defer r.state.renewing.Unlock()
	r.state.mu.Lock()
	current, initialize := r.state.id, r.state.initialize
	r.state.mu.Unlock()
	if current != ended {
		return errRenewed
	}

	id, revision, err := r.postHidden(postHeader(), initialize)
	if err == nil {
		initialized := fmt.Appendf(nil, `{"jsonrpc":"2.0","method":%q}`, mcp.MethodInitialized)
		_, _, err = r.postHidden(sessionHeaders(postHeader(), id, revision), initialized)
	}
	if err != nil {
		return fmt.Errorf("the server has ended the session, and no other could begin: %w", err)
	}
	r.state.mu.Lock()
	r.state.id, r.state.revision = id, cmp.Or(revision, r.state.revision)
	r.state.mu.Unlock()
	r.listen()
	return errRenewed
}

// postHidden sends a part of the handshake, whose reply the client is not to see.
func (r *remote) postHidden(header http.Header, body []byte) (id, revision string, err error) {
	ctx, stop := context.WithTimeout(r.ctx, handshakeTimeout)
	defer stop()
	resp, err := r.upstream.do(ctx, http.MethodPost, header, bytes.NewReader(body))
	if err != nil {
		return "", "", err
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return "", "", refusal(resp.StatusCode, nil)
	}
	replies := relay.NewGuard(mcp.Gate{Logger: r.Gate.Logger}, r.Caller).Replies(ctx, nil, discardWriter{})
	replies.Observe = func(o mcp.Outline, _ []byte) {
		revision = o.Revision
		stop()
	}
	if relay.HasEvents(resp) {
		err = new(relay.EventStream).Relay(resp.Body, replies)
	} else if err = replies.ReadBody(resp.Body); err == nil {
		err = replies.Finish()
	}
	if revision != "" {
		err = nil
	}
	return resp.Header.Get(sessionHeader), revision, err
}

// endSession tells the server that it can forget the session.
func (r *remote) endSession() {
	header := r.state.header()
	if header.Get(sessionHeader) == "" {
		return
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(r.ctx), endSessionTimeout)
	defer stop()
	resp, err := r.upstream.do(ctx, http.MethodDelete, header, nil)
	if err != nil {
		r.Gate.Logger.Warn("could not end the session", "error", err)
		return
	}
	resp.Body.Close()
}
