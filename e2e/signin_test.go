//go:build e2e

package e2e

import (
	"context"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/regent/regent/adapters/identity"
)

// signInConfig is the shipped regent.yaml, with an issuer on loopback.
func signInConfig(t *testing.T) string {
	dir := t.TempDir()
	config := strings.Replace(string(must(os.ReadFile("../examples/envoy/jwt/regent.yaml"))),
		"https://id.example.com", serveForTest(t, oauthIssuer(t, ownOrigin)), 1)
	check(t, os.WriteFile(filepath.Join(dir, "regent.yaml"), []byte(config), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "policy.json"), []byte(`{"version":"1","default":"deny","tools":{"touch":{}}}`), 0o600))
	return filepath.Join(dir, "regent.yaml")
}

func (s markerServer) handler() http.Handler {
	target := must(url.Parse(s.url))
	return &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
}

func (s markerServer) wantSignIn(t *testing.T, url string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), maxWait)
	defer cancel()
	out, err := exec.CommandContext(ctx, "node", "testdata/signin_client.mjs", url).CombinedOutput()
	if string(out) != "done\n" || !slices.Equal(s.markers(), []string{"signed-in"}) {
		t.Errorf("the server made %q, and the client ended with %v:\n%s", s.markers(), err, out)
	}
}

// forEachSignInRoute gives the test a way to put Regent, with JWTs, before a server.
func forEachSignInRoute(t *testing.T, test func(t *testing.T, guard func(upstream string) (url string))) {
	for _, g := range []realGateway{envoyWith("envoy-jwt", "envoy/jwt/envoy.yaml"), envoyHTTP, nginx, traefik} {
		t.Run(g.name, func(t *testing.T) {
			test(t, func(upstream string) string {
				return g.start(t, gatewaySetup{regent: startService(t, "-c", signInConfig(t), "--state", t.TempDir()), upstream: upstream})
			})
		})
	}
	t.Run("proxy", func(t *testing.T) {
		test(t, func(upstream string) string {
			return listeningProxy(t, "-c", signInConfig(t), "--upstream", upstream+"/mcp") + "/mcp"
		})
	})
}

func TestClientSignsInGivenOnlyTheURL(t *testing.T) {
	forEachSignInRoute(t, func(t *testing.T, guard func(string) string) {
		server := startMarkerServer(t, false)
		server.wantSignIn(t, guard(serveForTest(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !slices.Equal(r.Header.Values(identity.GrantHeader), []string{"ann"}) || r.Header.Get("Authorization") != "" {
				t.Errorf("the server got %s %s %v", r.Method, r.URL, r.Header)
			}
			server.handler().ServeHTTP(w, r)
		}))))
	})
}

func TestPageOfAnotherSiteCanSignIn(t *testing.T) {
	const page, asks = "Origin: https://page.example", "Access-Control-Request-Method: POST"
	forEachSignInRoute(t, func(t *testing.T, guard func(string) string) {
		upstream := &headerSpy{}
		url := guard(serveForTest(t, upstream))
		if got := sendHTTP(t, "OPTIONS", url, nil, page, asks); upstream.take().Get("Origin") != "https://page.example" {
			t.Errorf("the preflight did not reach the server: %v", got)
		}
		if sendHTTP(t, "OPTIONS", url, nil, page, asks, identity.GrantHeader+": root"); upstream.take().Get(identity.GrantHeader) != "" {
			t.Error("a preflight named a grant to the server")
		}
		metadata := strings.Replace(url, "/mcp", "/.well-known/oauth-protected-resource/mcp", 1)
		for _, tt := range []struct {
			got    httpReply
			status int
			says   string
		}{
			{sendHTTP(t, "POST", url, strings.NewReader(touchCall("a")), page), http.StatusUnauthorized, `resource_metadata="` + metadata + `"`},
			{sendHTTP(t, "OPTIONS", metadata, nil, page, asks), http.StatusOK, ""},
			{sendHTTP(t, "GET", metadata, nil, page), http.StatusOK, `"resource":"` + url + `"`},
		} {
			if h := tt.got.header; tt.got.status != tt.status || h.Get("Access-Control-Allow-Origin") != "*" ||
				!strings.Contains(h.Get("WWW-Authenticate")+tt.got.body, tt.says) || upstream.take() != nil {
				t.Errorf("got %v, want %d and %s", tt.got, tt.status, tt.says)
			}
		}
	})
}

func TestClientCannotForgeTheGrantHeader(t *testing.T) {
	try := func(t *testing.T, url string, upstream *headerSpy) {
		sendHTTP(t, "GET", url, nil)
		grant := upstream.take().Values(identity.GrantHeader)
		if len(grant) != 1 {
			t.Fatalf("the server was told %q", grant)
		}
		for _, forgery := range []string{"X-Regent-Grant: root", "X_Regent_Grant: root", "Connection: X-Regent-Grant"} {
			sendHTTP(t, "GET", url, nil, forgery)
			if saw := upstream.take(); saw != nil && (!slices.Equal(saw.Values(identity.GrantHeader), grant) || saw.Get("X_Regent_Grant") != "") {
				t.Errorf("with %s, the server got %v", forgery, saw)
			}
		}
	}
	forEachGateway(t, func(t *testing.T, g realGateway) {
		upstream := &headerSpy{}
		try(t, g.start(t, gatewaySetup{regent: startService(t, "-p", "testdata/gateways.json", "--state", t.TempDir()), upstream: serveForTest(t, upstream)}), upstream)
	})
	t.Run("proxy", func(t *testing.T) {
		upstream := &headerSpy{}
		try(t, listeningProxy(t, "-p", "testdata/gateways.json", "--upstream", serveForTest(t, upstream)+"/mcp")+"/mcp", upstream)
	})
}

// The server is its own issuer, and knows itself by its own address or the proxy's.
func TestServerWithItsOwnOAuthBehindTheProxy(t *testing.T) {
	for name, knowsProxy := range map[string]bool{"unaware of the proxy": false, "named as the proxy": true} {
		t.Run(name, func(t *testing.T) {
			var origin atomic.Pointer[string]
			server, mux := startMarkerServer(t, false), oauthIssuer(t, func(*http.Request) string { return *origin.Load() })
			upstream := serveForTest(t, mux)
			url := listeningProxy(t, "-p", "testdata/gateways.json", "--server", "terminal", "--upstream", upstream+"/mcp") + "/mcp"
			if knowsProxy {
				upstream = strings.TrimSuffix(url, "/mcp")
			}
			origin.Store(&upstream)

			const metadata = "/.well-known/oauth-protected-resource/mcp"
			mux.Handle(metadata, auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
				Resource: upstream + "/mcp", AuthorizationServers: []string{upstream},
			}))
			mux.Handle("/mcp", auth.RequireBearerToken(func(context.Context, string, *http.Request) (*auth.TokenInfo, error) {
				return &auth.TokenInfo{Expiration: time.Now().Add(time.Hour)}, nil
			}, &auth.RequireBearerTokenOptions{ResourceMetadataURL: upstream + metadata})(server.handler()))
			server.wantSignIn(t, url)
		})
	}
}
