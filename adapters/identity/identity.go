// Package identity is how an adapter that sees an agent's own HTTP request
// learns who is calling which server.
package identity

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/regent/regent/internal/transport/token"
	"github.com/regent/regent/pdp"
)

// GrantHeader tells the server which grant an allowed request comes from. Its value
// is percent-encoded where the name has a "%", a space or more than ASCII.
const GrantHeader = "X-Regent-Grant"

// A Resolver identifies callers. It is safe for concurrent use.
type Resolver interface {
	// Resolve fails with a [*CredentialError] if the caller has not proved who it
	// is. Any other error is a denial. The text of either is shown to the agent.
	Resolve(ctx context.Context, req Request) (Identity, error)
}

// Request is what bears on who sent an HTTP request, and to which server.
type Request struct {
	// Host is the host that the request is routed by, with or without a port.
	Host string
	// Path is undecoded, as the agent sent it. It may end in a query.
	Path string
	// Header returns the values of a header, given its name in lower case, as
	// [net/http.Header.Values] does. Repeats may be joined by commas.
	Header func(name string) []string
	// Peer names the client's verified certificate, if it has one: its first URI,
	// or else its first DNS name, or else its subject.
	Peer string
	// Route must never come from something that an agent can vary.
	Route Route
}

// Route is what the operator's own configuration says of a request. Any of it
// may be empty.
type Route struct {
	Grant  string
	Server string
	// Claims is a JSON object of claims that the gateway has verified.
	Claims json.RawMessage
}

// Identity is a verified caller.
type Identity struct {
	// Caller has a Session only if the operator names a header for it.
	Caller pdp.Caller
	// Decider judges this request, and filters and refunds its reply, by the
	// configuration that identified it. It takes tool names as the agent sees them.
	Decider pdp.Decider
	// StripAuthorization says that the Authorization header was meant for Regent,
	// and must not reach the server.
	StripAuthorization bool
}

// CredentialError is a credential that is missing or bad. It gets HTTP 401.
type CredentialError struct {
	// Reason never quotes the credential.
	Reason string
	// Missing says that the request had none.
	Missing bool
	// SignIn, if not nil, says where a client can get one.
	SignIn *SignIn
}

// SignIn is what a client needs to get a token by OAuth. It is public.
type SignIn struct {
	// Issuer is the URL of the authorization server.
	Issuer string
	// Audiences are those that a token may be for.
	Audiences []string
	// Scopes are those that a client should ask for, if any.
	Scopes []string
}

func (e *CredentialError) Error() string { return e.Reason }

// Anyone returns a Resolver that asks for no credential. The grant and the
// server are [pdp.DefaultName], unless the route names them. A Regent token that
// comes anyway is still kept from the server.
func Anyone(decider pdp.Decider) Resolver { return anyone{decider} }

type anyone struct{ decider pdp.Decider }

func (a anyone) Resolve(_ context.Context, req Request) (Identity, error) {
	strip := req.Header != nil && slices.ContainsFunc(req.Header("authorization"), token.InAuthorization)
	return Identity{Decider: a.decider, StripAuthorization: strip, Caller: pdp.Caller{
		Grant:  cmp.Or(req.Route.Grant, pdp.DefaultName),
		Server: cmp.Or(req.Route.Server, pdp.DefaultName),
		Claims: req.Route.Claims,
	}}, nil
}
