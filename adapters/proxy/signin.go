package proxy

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/internal/lazy"
)

// This file lets a client sign in to a server that does its own OAuth. The client
// accepts only metadata for the URL that it used, which is the proxy's.

const (
	issuerMetadataPath = "/.well-known/oauth-authorization-server"
	maxSignInBytes     = 1 << 20
)

var (
	// metadataPath has no dot segment or escape, so it leads nowhere else.
	metadataPath = lazy.Regexp(`^(/[\w-][\w.-]*)*/\.well-known/` +
		`(oauth-protected-resource|oauth-authorization-server|openid-configuration)(/[\w-][\w.-]*)*/?$`)
	metadataOrigin = lazy.Regexp(`(?i)(resource_metadata="?)(https?://[^/" ]+)`)
)

// redirectChallenge sends the client to the proxy for the server's metadata.
func (l upstreamClient) redirectChallenge(header http.Header, origin string) {
	challenges := header["Www-Authenticate"]
	for i, challenge := range challenges {
		if at := metadataOrigin().FindStringSubmatchIndex(challenge); at != nil && l.isServer(challenge[at[4]:at[5]]) {
			challenges[i] = challenge[:at[4]] + origin + challenge[at[5]:]
		}
	}
}

// isServer reports whether an address is on the upstream's host and port.
func (l upstreamClient) isServer(address string) bool {
	u, err := url.Parse(address)
	loopback := []string{"localhost", "127.0.0.1", "::1"}
	return err == nil && u.Port() == l.URL.Port() &&
		(u.Hostname() == l.URL.Hostname() || slices.Contains(loopback, u.Hostname()) && slices.Contains(loopback, l.URL.Hostname()))
}

// relaySignIn passes on a request for the server's metadata, or for an endpoint
// that it publishes as an authorization server. It reports false for any other.
func (l upstreamClient) relaySignIn(ctx context.Context, out *response, req mcp.Request, header http.Header) bool {
	isMetadata := req.Method == http.MethodGet && len(req.Body) == 0 && metadataPath().MatchString(req.Path)
	if req.Truncated || !isMetadata && !slices.Contains(l.issuerPaths(ctx), req.Path) {
		return false
	}
	if isMetadata {
		// A server that speaks MCP at every path must not take this for a stream.
		header = http.Header{"Accept": {mcp.ContentType}, "Origin": header["Origin"]}
	}
	resp, body, err := l.fetch(ctx, req, header)
	if err != nil {
		out.json(http.StatusBadGateway, mcp.Failure(nil, err))
		return true
	}
	if isMetadata {
		body = l.redirectResource(body, req.Origin())
	}
	dropHopHeaders(resp.Header)
	out.relayed = &resp
	_ = out.Put(body, true) // a client that has gone needs no answer
	return true
}

// redirectResource makes metadata for the server's URL into that for the proxy's.
func (l upstreamClient) redirectResource(metadata []byte, origin string) []byte {
	var members map[string]any
	if json.Unmarshal(metadata, &members) != nil {
		return metadata
	}
	resource, _ := members["resource"].(string)
	if u, err := url.Parse(resource); err == nil && l.isServer(resource) {
		members["resource"] = origin + u.EscapedPath()
		metadata, _ = json.Marshal(members) // it was JSON
	}
	return metadata
}

// issuerPaths returns the paths at which the server says that it signs clients in.
func (l upstreamClient) issuerPaths(ctx context.Context) (paths []string) {
	_, body, err := l.fetch(ctx, mcp.Request{Method: http.MethodGet, Path: issuerMetadataPath}, http.Header{})
	var members map[string]any
	if err != nil || json.Unmarshal(body, &members) != nil {
		return nil
	}
	for _, name := range []string{"authorization_endpoint", "token_endpoint", "registration_endpoint", "revocation_endpoint", "jwks_uri"} {
		address, _ := members[name].(string)
		if u, err := url.Parse(address); err == nil && u.Path != "" {
			paths = append(paths, u.EscapedPath())
		}
	}
	return paths
}

// fetch makes a request to the server's host, and returns its head and body. It
// sends none of the operator's headers, and leaves redirects to the client.
func (l upstreamClient) fetch(ctx context.Context, req mcp.Request, header http.Header) (http.Response, []byte, error) {
	out, err := http.NewRequestWithContext(ctx, req.Method, l.URL.Scheme+"://"+l.URL.Host+req.Path, bytes.NewReader(req.Body))
	if err != nil {
		return http.Response{}, nil, unreachable(err)
	}
	header.Del("Accept-Encoding")
	out.URL.RawQuery, out.Header = req.Query, header
	resp, err := l.client.Transport.RoundTrip(out)
	if err != nil {
		return http.Response{}, nil, unreachable(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, resp.Body, maxSignInBytes))
	if err != nil {
		return http.Response{}, nil, fmt.Errorf("the server's reply could not be relayed: %w", err)
	}
	return http.Response{StatusCode: resp.StatusCode, Header: resp.Header}, body, nil
}
