package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/pdp"
)

// MetadataPath goes before a server's path in the URL of its protected resource
// metadata (RFC 9728), which tells a client where to sign in.
const MetadataPath = "/.well-known/oauth-protected-resource"

// resourceMetadata is the document of RFC 9728.
type resourceMetadata struct {
	Resource      string   `json:"resource"`
	Issuers       []string `json:"authorization_servers"`
	Scopes        []string `json:"scopes_supported,omitempty"`
	BearerMethods []string `json:"bearer_methods_supported"`
}

// AsksForMetadata reports whether a request is for a path under [MetadataPath].
func AsksForMetadata(req Request) bool {
	rest, found := strings.CutPrefix(req.Path, MetadataPath)
	return found && (rest == "" || rest[0] == '/') && (req.Method == http.MethodGet || req.Method == http.MethodHead || isPreflight(req))
}

// Metadata answers a request for a server's metadata, if a caller with no
// credential would be asked to sign in. Otherwise it is the server's to answer.
// Any path has metadata, so that an unauthenticated caller learns nothing of the servers.
func (g Gate) Metadata(ctx context.Context, resolver identity.Resolver, from identity.Request, req Request) (Answer, bool) {
	if !AsksForMetadata(req) {
		return Answer{}, false
	}
	_, err := g.resolve(ctx, resolver, identity.Request{Host: from.Host, Path: from.Path, Header: noHeader, Route: from.Route})
	credential, ok := errors.AsType[*identity.CredentialError](err)
	if !ok || credential.SignIn == nil {
		return Answer{}, false
	}
	if g.Transport == ForwardAuth {
		return g.refuse(req, invalid("the gateway must route %s to Regent's HTTP port, unchecked, for clients to sign in", MetadataPath).
			withStatus(http.StatusNotFound)), true
	}

	signIn := credential.SignIn
	answer := Answer{Decision: pdp.Decision{Reason: "Regent says where to sign in."}, Status: http.StatusOK, Header: corsHeaders()}
	answer.Header.Set("Access-Control-Allow-Headers", "*")
	answer.Header.Set("Cache-Control", "no-store") // it depends on X-Forwarded-Proto
	answer.Body, err = json.Marshal(resourceMetadata{
		Resource: publicURL(req, signIn, strings.TrimPrefix(req.Path, MetadataPath)),
		Issuers:  []string{signIn.Issuer}, Scopes: signIn.Scopes, BearerMethods: []string{"header"},
	})
	return answer, err == nil
}

// challenge returns the WWW-Authenticate header of a 401.
func challenge(req Request, credential *identity.CredentialError) string {
	var params []string
	if !credential.Missing {
		params = append(params, `error="invalid_token"`)
	}
	if signIn := credential.SignIn; signIn != nil {
		path := MetadataPath
		if req.Path != "/" {
			path += req.Path
		}
		params = append(params, `resource_metadata="`+publicURL(req, signIn, path)+`"`)
		if len(signIn.Scopes) > 0 {
			params = append(params, fmt.Sprintf("scope=%q", strings.Join(signIn.Scopes, " ")))
		}
	}
	return strings.TrimSpace("Bearer " + strings.Join(params, ", "))
}

// publicURL returns the request's URL with another path. An audience that is an
// https URL of its host shows TLS that ended before the gateway, and left no mark.
func publicURL(req Request, signIn *identity.SignIn, path string) string {
	req.TLS = req.TLS || slices.ContainsFunc(signIn.Audiences, func(audience string) bool {
		return strings.HasPrefix(audience+"/", "https://"+req.Host+"/")
	})
	if req.Query != "" {
		path += "?" + req.Query
	}
	return req.Origin() + percentEncode(path, notInURL)
}

// Origin returns the scheme and host by which the agent knows the server. The
// agent can misstate them, so they are fit only for a reply to it.
func (r Request) Origin() string {
	scheme := "http://"
	if r.TLS || slices.ContainsFunc(r.Header("x-forwarded-proto"), func(value string) bool { return strings.HasPrefix(value, "https") }) {
		scheme = "https://"
	}
	return scheme + percentEncode(r.Host, notInURL)
}

// notInURL would end a quoted string in a header.
const notInURL = `"\`

// percentEncode leaves only visible ASCII, without the characters in also.
func percentEncode(text, also string) string {
	unsafe := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(also, r) }
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var encoded []byte
	for _, c := range []byte(text) {
		if unsafe(rune(c)) {
			encoded = fmt.Appendf(encoded, "%%%02X", c)
		} else {
			encoded = append(encoded, c)
		}
	}
	return string(encoded)
}
