package mcp

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
)

// bearers takes any bearer token but "bad" for the name of a grant.
type bearers struct{ signIn *identity.SignIn }

func (b bearers) Resolve(_ context.Context, req identity.Request) (identity.Identity, error) {
	grant := req.Route.Grant + strings.TrimPrefix(strings.Join(req.Header("authorization"), ""), "Bearer ")
	if grant == "" || grant == "bad" {
		return identity.Identity{}, &identity.CredentialError{Reason: "the token will not do", Missing: grant == "", SignIn: b.signIn}
	}
	return identity.Identity{Caller: pdp.Caller{Grant: grant}, Decider: pdptest.Always(pdp.Decision{Reason: "No."})}, nil
}

var provider = bearers{&identity.SignIn{Issuer: "https://id.example.com", Audiences: []string{"mcp", "https://safe.example.com/mcp"}}}

func agentRequest(method, url string, headers ...string) Request {
	r := httptest.NewRequest(method, url, nil)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Add(name, value)
	}
	return RequestOf(r)
}

func TestChallengeLeadsToMetadataForTheSameURL(t *testing.T) {
	for _, tt := range []struct{ url, header, resource string }{
		{"http://127.0.0.1:8080/mcp", "A: b", "http://127.0.0.1:8080/mcp"},
		{"http://a.example.com/", "A: b", "http://a.example.com"},
		{"https://a.example.com/team/mcp/?v=2", "A: b", "https://a.example.com/team/mcp/?v=2"},
		{"http://a.example.com/mcp", "X-Forwarded-Proto: https", "https://a.example.com/mcp"},
		{"http://safe.example.com/mcp", "X-Forwarded-Proto: http", "https://safe.example.com/mcp"},
		{"http://safe.example/mcp", "A: b", "http://safe.example/mcp"},
		{`http://a.example.com/mcp?a="\é`, "A: b", "http://a.example.com/mcp?a=%22%5C%C3%A9"},
	} {
		refusal := Gate{}.Admit(t.Context(), provider, identity.Request{}, agentRequest("GET", tt.url, tt.header))
		address, named := strings.CutPrefix(refusal.Header.Get("WWW-Authenticate"), `Bearer resource_metadata="`)
		if refusal.Status != http.StatusUnauthorized || !named || strings.Count(address, `"`) != 1 {
			t.Fatalf("%s: got %d %v", tt.url, refusal.Status, refusal.Header)
		}
		got := Gate{}.Admit(t.Context(), provider, identity.Request{}, agentRequest("GET", strings.Trim(address, `"`), "Authorization: Bearer ann"))
		want := `{"resource":"` + tt.resource + `","authorization_servers":["https://id.example.com"],"bearer_methods_supported":["header"]}`
		if got.Decision.Allowed() || got.Status != http.StatusOK || string(got.Body) != want {
			t.Errorf("%s: got %d %s", tt.url, got.Status, got.Body)
		}
	}
}

func TestWhoAnswersARequestWithNoCredential(t *testing.T) {
	const metadata, preflight = "http://h" + MetadataPath + "/mcp", "Access-Control-Request-Method: POST"
	scoped := bearers{&identity.SignIn{Issuer: "https://id", Scopes: []string{"a", "b:c"}}}
	for name, tt := range map[string]struct {
		gate      Gate
		resolver  bearers
		grant     string
		req       Request
		status    int // zero if it passes
		challenge string
	}{
		"a preflight":                  {resolver: provider, req: agentRequest("OPTIONS", "http://h/mcp", preflight)},
		"a preflight, with no issuer":  {req: agentRequest("OPTIONS", "http://h/mcp", preflight)},
		"a preflight for the metadata": {resolver: provider, req: agentRequest("OPTIONS", metadata, preflight), status: 200},
		"a preflight with a body":      {req: agentRequest("OPTIONS", "http://h/mcp", preflight, "Content-Length: 2"), status: 400},
		"another OPTIONS":              {req: agentRequest("OPTIONS", "http://h/mcp"), status: 401, challenge: "Bearer"},
		"a GET that poses as one":      {req: agentRequest("GET", "http://h/mcp", preflight), status: 401, challenge: "Bearer"},
		"metadata, with no issuer":     {req: agentRequest("GET", metadata), status: 401, challenge: "Bearer"},
		"metadata on a named route":    {resolver: provider, grant: "ci", req: agentRequest("GET", metadata)},
		"metadata by forward auth":     {gate: Gate{Transport: ForwardAuth}, resolver: provider, req: agentRequest("GET", metadata), status: 404},
		"a bad token, with scopes": {
			resolver: scoped, req: agentRequest("GET", "http://h/mcp", "Authorization: Bearer bad"), status: 401,
			challenge: `Bearer error="invalid_token", resource_metadata="` + metadata + `", scope="a b:c"`,
		},
	} {
		got := tt.gate.Admit(t.Context(), tt.resolver, identity.Request{Route: identity.Route{Grant: tt.grant}}, tt.req)
		if got.Decision.Allowed() != (tt.status == 0) || got.Status != tt.status || got.Header.Get("WWW-Authenticate") != tt.challenge {
			t.Errorf("%s: got %v %d %v %s", name, got.Decision.Verdict, got.Status, got.Header, got.Body)
		}
		if got.Decision.Allowed() && got.Grant() != tt.grant {
			t.Errorf("%s: the server is told of the grant %q", name, got.Grant())
		}
	}
}

func TestGrantStaysText(t *testing.T) {
	for grant, want := range map[string]string{"auth0|ann@example.com": "auth0|ann@example.com", "é 5%\r\nA: b": "%C3%A9%205%25%0D%0AA:%20b"} {
		if got := (Admission{Identity: identity.Identity{Caller: pdp.Caller{Grant: grant}}}).Grant(); got != want {
			t.Errorf("%q gave %q", grant, got)
		}
	}
}

func TestOnlyAPageThatWasLetInReadsADenial(t *testing.T) {
	for contentType, readable := range map[string]bool{ContentType: true, "text/plain": false} {
		req := agentRequest("POST", "http://h/mcp", "Authorization: Bearer ann", "Origin: https://page.example", "Content-Type: "+contentType)
		req.Body = []byte(`{"jsonrpc":"2.0","id":1,"method":"ping"}`)
		if got := (Gate{}).Admit(t.Context(), provider, identity.Request{}, req); (got.Header.Get("Access-Control-Allow-Origin") == "*") != readable {
			t.Errorf("%s: got %v %s", contentType, got.Header, got.Body)
		}
	}
}
