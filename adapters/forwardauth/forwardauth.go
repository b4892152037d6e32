// Package forwardauth enforces decisions for gateways that ask over HTTP whether
// to forward a request: Traefik, nginx with njs, and Envoy's HTTP mode.
//
// No denial has a 2xx status, which a gateway takes for an allow, or a 5xx,
// which it may be set to let through.
package forwardauth

import (
	"cmp"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/internal/observe"
)

// Prefix is the path below which each gateway has its endpoint.
const Prefix = "/forward-auth/"

// Options configure the handler.
type Options = mcp.Options

// Handler answers requests for the paths below [Prefix]. Whoever reaches it can
// name a grant, so it must be open to gateways alone.
func Handler(resolver identity.Resolver, opts Options) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serve(w, r, resolver, opts) })
}

func serve(w http.ResponseWriter, r *http.Request, resolver identity.Resolver, opts Options) {
	gateway, known := gateways[strings.TrimPrefix(r.URL.EscapedPath(), Prefix)]
	if !known {
		gateway = unknownGateway
	}
	gate := mcp.Gate{
		Transport:       gateway.transport,
		BodyHint:        gateway.bodyHint,
		KeepsHeaders:    true,
		MaxRequestBytes: opts.MaxRequestBytes,
		Logger:          opts.Logger,
	}
	req, share := gate.Receive(r)
	defer share.Release()
	agent, err := gateway.read(r)
	req.Method = cmp.Or(agent.method, http.MethodPost) // so that even a fault's refusal has the call's id
	req.Host, req.TLS = agent.host, false
	req.Path, req.Query, _ = strings.Cut(agent.uri, "?")
	req.Truncated = req.Truncated || agent.truncated
	req.Fault = cmp.Or(req.Fault, err, checkUpgrade(r))

	ctx := observe.Enter(r.Context(), observe.Relayed(r, observe.ForwardAuth))
	admission := gate.Admit(ctx, resolver, identity.Request{Host: agent.host, Path: agent.uri, Route: agent.route}, req)

	w.Header().Set("X-Regent-Verdict", admission.Decision.Verdict.String())
	if id := admission.Decision.ID; id != "" {
		w.Header().Set("X-Regent-Decision-Id", id)
	}
	if admission.Decision.Allowed() {
		gateway.credential(w.Header(), r, admission.Identity.StripAuthorization)
		if grant := admission.Grant(); grant != "" {
			w.Header().Set(identity.GrantHeader, grant)
		}
		w.WriteHeader(http.StatusOK)
		return
	}
	deny(w, admission)
}

func deny(w http.ResponseWriter, admission mcp.Admission) {
	header, status := w.Header(), admission.Status
	if status/100 == 2 {
		// Only nginx's script can restore this, and auth_request would allow on it.
		header.Set("X-Regent-Status", strconv.Itoa(status))
		status = http.StatusForbidden
	}
	maps.Copy(header, admission.Header)
	header.Set("Content-Type", mcp.ContentType)
	header.Set("Content-Length", strconv.Itoa(len(admission.Body)))
	w.WriteHeader(status)
	_, _ = w.Write(admission.Body) // a gateway that has gone forwards nothing
}

// MetadataPath is where clients look for the way to sign in, followed by the
// path of the MCP server.
const MetadataPath = mcp.MetadataPath

// MetadataHandler tells clients where to sign in. Traefik and Envoy take a 200
// from forward auth for an allow, so they must route [MetadataPath] here. It
// tells nothing that an unauthenticated caller may not know.
func MetadataHandler(resolver identity.Resolver, opts Options) http.Handler {
	gate := mcp.Gate{Logger: opts.Logger}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, found := gate.Metadata(r.Context(), resolver, identity.Request{Host: r.Host, Path: r.URL.RequestURI()}, mcp.RequestOf(r))
		if !found {
			http.Error(w, `Regent offers no sign-in here: its regent.yaml has no "jwt" with an issuer's URL.`, http.StatusNotFound)
			return
		}
		maps.Copy(w.Header(), answer.Header)
		w.Header().Set("Content-Type", mcp.ContentType)
		_, _ = w.Write(answer.Body) // a client that has gone needs no answer
	})
}
