package proxy

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/adapters/internal/relay"
	"github.com/regent/regent/internal/observe"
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
	shared   relay.Shared
	queue    relay.Queue
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx := observe.Enter(r.Context(), observe.Direct(r, observe.Other).In(part))
	gate := relay.NewGate(h.Options, mcp.HTTP)
	req, share := gate.Receive(r)
	defer share.Release()
	var at *relay.Place
	if session := r.Header.Get(sessionHeader); session != "" {
		at = h.queue.Join(session) // only now, so that a slow sender holds up nobody
		defer at.Leave()
	}
	req.Fault = cmp.Or(req.Fault, checkOverrides(r))
	out := newResponse(w)
	defer out.close()

	who := gate.Identify(ctx, h.Resolver, identity.Request{
		Host: h.Host, Path: r.URL.EscapedPath(), Peer: peer(r), Route: h.Route,
	}, req)
	switch atServer := req.Path == cmp.Or(h.Upstream.URL.EscapedPath(), "/"); {
	case !who.Decision.Allowed() && (atServer || mcp.AsksForMetadata(req)):
		out.answer(who.Answer)
	case atServer:
		gate.Decider, req.Caller = who.Identity.Decider, who.Identity.Caller
		parsed, answer := gate.ReadCounted(ctx, req)
		var e *relay.Exchange
		if answer.Decision.Allowed() {
			e, answer = h.shared.Begin(ctx, gate, req, parsed, at)
		}
		if e == nil {
			out.answer(answer)
			return
		}
		h.forward(e, req, upstreamHeader(r, who), out)
	case !who.Decision.Allowed() || req.Fault != nil || !h.upstream.relaySignIn(r.Context(), out, req, upstreamHeader(r, who)):
		out.json(http.StatusNotFound, mcp.Failure(nil, errOtherPath))
	}
}

// forward sends a request that is allowed, and relays its response.
func (h *handler) forward(e *relay.Exchange, req mcp.Request, header http.Header, out *response) {
	resp, sent, err := h.upstream.send(e.Message, req.Method, header, bytes.NewReader(req.Body))
	if err == nil {
		defer resp.Body.Close()
		e.Responded(resp)
		dropHopHeaders(resp.Header)
		h.upstream.redirectChallenge(resp.Header, req.Origin())
		out.relayed = resp
		relayed := *resp
		if relay.HasEvents(resp) {
			relayed.Body = io.NopCloser(flushFirst{resp.Body, out})
		}
		err = e.Relay(&relayed, out)
	}
	if err != nil && e.Context.Err() == nil {
		e.Gate.Logger.Warn("a request to the server failed", "error", err)
	}
	e.End(sent)
	switch {
	case err == nil:
	case out.started:
		// The client must not take what it has for all, and may resume a stream.
		panic(http.ErrAbortHandler)
	default:
		out.answer(e.Failure(err))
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
