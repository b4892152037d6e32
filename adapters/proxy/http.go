package proxy

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/internal/transport/token"
)

var (
	errOtherPath = errors.New("the path is not that of the MCP server; use the one in the proxy's upstream URL")
	errOverride  = errors.New("the request has a header that overrides its method or path")

	overrideHeaders = []string{"X-Http-Method-Override", "X-Http-Method", "X-Method-Override", "X-Original-Url", "X-Rewrite-Url"}

	// hopHeaders concern one connection, or a body as it was before the relay.
	hopHeaders = []string{
		"Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer",
		"Transfer-Encoding", "Upgrade", "Http2-Settings", "Alt-Svc", "Content-Length",
	}
	// withheldHeaders are the client's that the server does not get. A range could
	// cut a list out of its reply, and Go repeats a request with an idempotency key.
	withheldHeaders = []string{"Expect", "Range", "Idempotency-Key", "X-Idempotency-Key", "X-Regent-Token", identity.GrantHeader}
)

// HTTP is a proxy for Streamable HTTP clients. Whoever mounts its handler must
// check Host and Origin, and bound the time that a request takes to arrive.
type HTTP struct {
	Resolver identity.Resolver
	// Route names the grant and the server, where the Resolver is not to.
	Route identity.Route
	// Host is the name by which the Resolver finds the server. It is not the
	// request's, since every name leads to the one upstream.
	Host     string
	Upstream Upstream
	Options
}

// Handler returns a handler for the upstream's path, which refuses all others.
func (p HTTP) Handler() http.Handler {
	return &handler{HTTP: p, upstream: p.Upstream.connect(httpOrderGap)}
}

type handler struct {
	HTTP
	upstream upstreamClient
	// sessions has the pending requests of all clients that are in a session.
	sessions      pendingRequests
	queue         queue
	continuations continuations
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g := &guard{gate: newGate(h.Options, nil, mcp.HTTP), pending: &h.sessions, continuations: &h.continuations, session: r.Header.Get(sessionHeader)}
	if g.session == "" {
		g.pending = &pendingRequests{} // each request is then on its own, and ids may repeat
	}
	req, share := g.gate.Receive(r)
	defer share.Release()
	var at *place
	if g.session != "" {
		at = h.queue.join(g.session) // only now, so that a slow sender holds up nobody
		defer at.leave()
	}
	req.Fault = cmp.Or(req.Fault, checkOverrides(r))
	out := newResponse(w)
	defer out.close()

	who := g.gate.Identify(r.Context(), h.Resolver, identity.Request{
		Host: h.Host, Path: r.URL.EscapedPath(), Peer: peer(r), Route: h.Route,
	}, req)
	switch atServer := req.Path == cmp.Or(h.Upstream.URL.EscapedPath(), "/"); {
	case !who.Decision.Allowed() && (atServer || mcp.AsksForMetadata(req)):
		out.answer(who.Answer)
	case atServer:
		g.gate.Decider, req.Caller = who.Identity.Decider, who.Identity.Caller
		(&exchange{guard: g, upstream: h.upstream, out: out, origin: req.Origin(), place: at}).run(r, req, upstreamHeader(r, who))
	case !who.Decision.Allowed() || req.Fault != nil || !h.upstream.relaySignIn(r.Context(), out, req, upstreamHeader(r, who)):
		out.json(http.StatusNotFound, mcp.Failure(nil, errOtherPath))
	}
}

func checkOverrides(r *http.Request) error {
	for name := range r.Header {
		// CGI-style servers read an underscore as a hyphen.
		if slices.Contains(overrideHeaders, http.CanonicalHeaderKey(strings.ReplaceAll(name, "_", "-"))) {
			return errOverride
		}
	}
	return nil
}

// peer names the client's verified certificate, if it has one.
func peer(r *http.Request) string {
	if r.TLS == nil || len(r.TLS.VerifiedChains) == 0 {
		return ""
	}
	switch cert := r.TLS.VerifiedChains[0][0]; {
	case len(cert.URIs) > 0:
		return cert.URIs[0].String()
	case len(cert.DNSNames) > 0:
		return cert.DNSNames[0]
	default:
		return cert.Subject.String()
	}
}

func upstreamHeader(r *http.Request, who mcp.Admission) http.Header {
	header := r.Header.Clone()
	dropHopHeaders(header)
	for _, name := range withheldHeaders {
		header.Del(name)
	}
	if who.Identity.StripAuthorization {
		header.Del("Authorization")
	}
	// The server judges another site's page. The proxy's own would look like one.
	if origin, err := url.Parse(header.Get("Origin")); err == nil && strings.EqualFold(origin.Host, r.Host) {
		header.Del("Origin")
	}
	for name, values := range header {
		if !isJudged(name) && slices.ContainsFunc(values, token.In) {
			delete(header, name)
		}
	}
	if grant := who.Grant(); grant != "" {
		header.Set(identity.GrantHeader, grant)
	}
	return header
}

// isJudged reports whether a header is one of MCP's own, or the body's type.
// Without it the server would see another request than the one judged.
func isJudged(name string) bool { return strings.HasPrefix(name, "Mcp-") || name == "Content-Type" }

func dropHopHeaders(header http.Header) {
	for _, value := range header.Values("Connection") {
		for name := range strings.SplitSeq(value, ",") {
			if name = http.CanonicalHeaderKey(strings.TrimSpace(name)); !isJudged(name) {
				header.Del(name)
			}
		}
	}
	for _, name := range hopHeaders {
		header.Del(name)
	}
}

// exchange is one request of an identified client, and its response.
type exchange struct {
	*guard
	upstream upstreamClient
	out      *response
	// origin is the proxy's, as the client knows it.
	origin string
	place  *place
}

func (e *exchange) run(r *http.Request, req mcp.Request, header http.Header) {
	parsed, answer := e.gate.Read(req)
	if !answer.Decision.Allowed() {
		e.out.answer(answer)
		return
	}
	if e.caller = parsed.Caller(); r.Method != http.MethodPost {
		e.caller.Session = cmp.Or(e.caller.Session, e.session) // a resumed stream may bring a list
	}
	s, err := e.open(r.Context(), parsed, e.place)
	if err != nil {
		answer = e.gate.Refuse(parsed, err)
		e.out.answer(answer)
		return
	}
	defer s.stop()
	if !e.admit(s) {
		s.markDelivered()
		return
	}

	if r.Method == http.MethodDelete {
		e.pending.interrupt(e.session)
	}
	resp, sent, err := e.upstream.send(s, r.Method, header, bytes.NewReader(req.Body))
	if err == nil {
		defer resp.Body.Close()
		err = e.relay(s, resp)
	}
	e.abandon(s, sent)
	if err != nil {
		e.fail(s, err)
	}
}

// admit reports whether to send a clientMessage. If not, it has answered the client.
func (e *exchange) admit(s *clientMessage) bool {
	answer, err := e.decide(s)
	switch {
	case err != nil:
		e.answerFailure(s, err)
		return false
	case !answer.Decision.Allowed():
		e.out.answer(answer)
		return false
	}
	follows, send := e.cancel(s)
	if !send {
		e.out.WriteHeader(http.StatusAccepted)
		return false
	}
	await(s.ctx, follows)
	return true
}

func (e *exchange) relay(s *clientMessage, resp *http.Response) error {
	e.refundIfTurnedAway(s, resp, e.session)
	dropHopHeaders(resp.Header)
	e.upstream.redirectChallenge(resp.Header, e.origin)
	e.out.relayed = resp
	replies := &responseRelay{guard: e.guard, ctx: s.ctx, out: e.out, events: hasEvents(resp)}
	if resp.StatusCode == http.StatusBadRequest {
		replies.refused = s
	}
	if replies.events {
		return new(eventStream).relay(flushFirst{resp.Body, e.out}, replies)
	}
	if s.method() == mcp.MethodListTools && resp.StatusCode/100 == 2 {
		replies.nonMCP = refusingWriter{}
	}
	if err := readBody(resp.Body, replies); err != nil {
		return brokeOff(err)
	}
	return replies.finish()
}

// fail reports an error as a request's reply if it can, since every client
// survives that.
func (e *exchange) fail(s *clientMessage, cause error) {
	if s.ctx.Err() == nil {
		e.gate.Logger.Warn("a request to the server failed", "error", cause)
	}
	if e.out.started {
		// The client must not take what it has for all, and may resume a stream.
		panic(http.ErrAbortHandler)
	}
	e.answerFailure(s, cause)
}

func (e *exchange) answerFailure(s *clientMessage, cause error) {
	if len(s.requests) == 1 && s.requests[0].unbatched {
		e.out.json(http.StatusOK, mcp.Failure(s.requests[0].id, cause))
	} else {
		e.out.json(http.StatusBadGateway, mcp.Failure(nil, cause))
	}
}

// refusingWriter is the messageWriter for what should be a tool list, and cannot be read.
type refusingWriter struct{}

func (refusingWriter) put([]byte, bool) error {
	return errors.New("the server's tool list could not be filtered: it is not JSON-RPC")
}
