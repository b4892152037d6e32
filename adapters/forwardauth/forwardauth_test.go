package forwardauth

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
)

const call = `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"pay","arguments":{"amount":5}}}`

// targets are each gateway's URL for an agent's POST to /mcp.
var targets = map[string]string{"traefik": "traefik", "nginx": "nginx", "envoy": "envoy?path=/mcp"}

// check is a gateway's question, with the headers of every dialect.
func check(target, body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "http://mcp.example.com"+Prefix+target, strings.NewReader(body))
	r.Header = http.Header{
		"X-Forwarded-Method":        {"POST"},
		"X-Forwarded-Host":          {"mcp.example.com"},
		"X-Forwarded-Uri":           {"/mcp"},
		"X-Envoy-Auth-Partial-Body": {"false"},
		"Origin":                    {"https://agent.example"},
	}
	return r
}

func answer(resolver identity.Resolver, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	Handler(resolver, Options{MaxRequestBytes: 200}).ServeHTTP(w, r)
	return w
}

// spy is a Resolver that remembers its request.
type spy struct {
	saw   identity.Request
	strip bool
	err   error
}

func (s *spy) Resolve(_ context.Context, req identity.Request) (identity.Identity, error) {
	s.saw = req
	return identity.Identity{Decider: &pdptest.Decider{}, StripAuthorization: s.strip}, s.err
}

func TestRouteIsTheOperators(t *testing.T) {
	for _, tt := range []struct{ target, grant, server, path string }{
		{"traefik", "", "", "/mcp"},
		{"traefik?grant=ci&server=a%2Fb", "ci", "a/b", "/mcp"},
		{"nginx?server=files", "", "files", "/mcp"},
		{"envoy?path=/", "", "", "/"},
		{"envoy?grant=ci&server=a%2Fb&path=/mcp?x=1", "ci", "a/b", "/mcp?x=1"},
		{"envoy?server=files&path=/mcp?a&grant=root&path=/", "", "files", "/mcp?a&grant=root&path=/"},
		{"envoy?grant=ci&path=/&server=other", "ci", "", "/&server=other"},
		{"envoy?grant=ci&path=/../../envoy?grant=root&path=/", "ci", "", "/../../envoy?grant=root&path=/"},
		{"envoy?grant=ci&path=//%2e%2e/;a#b", "ci", "", "//%2e%2e/;a#b"},
	} {
		r, resolver := check(tt.target, call), &spy{}
		r.Header.Set("X-Regent-Server", "root")
		got, saw := answer(resolver, r), resolver.saw
		if got.Code != http.StatusOK || saw.Route.Grant != tt.grant || saw.Route.Server != tt.server || saw.Path != tt.path || saw.Host != "mcp.example.com" {
			t.Errorf("%s: got %d %s for %+v", tt.target, got.Code, got.Body, saw)
		}
	}
}

func TestRefusals(t *testing.T) {
	set := func(name string, values ...string) func(*http.Request) {
		return func(r *http.Request) { r.Header[name] = values }
	}
	body := func(reader io.Reader) func(*http.Request) {
		return func(r *http.Request) { r.Body = io.NopCloser(reader) }
	}
	for _, tt := range []struct {
		target string
		change func(*http.Request)
		want   string
	}{
		{"traefik", body(http.NoBody), "forwardBody: true"},
		{"nginx", body(http.NoBody), "js_content"},
		{"envoy?path=/", body(http.NoBody), "with_request_body"},
		{"envoy?path=/", set("X-Envoy-Auth-Partial-Body", "false", "true"), "cut short"},
		{"traefik", body(io.MultiReader(strings.NewReader(call), iotest.ErrReader(io.ErrUnexpectedEOF))), "cut short"},
		{"traefik", body(strings.NewReader(call + strings.Repeat(" ", 200))), "limit of 200 bytes"},
		{"traefik", set("X-Forwarded-Method", "GET"), "must not have a body"},
		{"traefik", set("X-Forwarded-Method"), "X-Forwarded-Method, once"},
		{"nginx", set("X-Forwarded-Host", "a", "b"), "X-Forwarded-Host, once"},
		{"nginx", set("X-Forwarded-Uri", ""), "X-Forwarded-Uri, once"},
		{"traefik?grant=ci", set("X-Regent-Grant", "root"), "only Regent may set"},
		{"envoy?grant=ci&path=/", set("X-Regent-Grant", "ci", "root"), "only Regent may set"},
		{"nginx", set("X_regent_grant", "root"), "only Regent may set"},
		{"traefik", set("Sec-Websocket-Key", "a2V5"), "WebSocket"},
		{"envoy?path=/", set("X-Envoy-Auth-Partial-Body"), "from a web page"},
		{"caddy", nil, "/forward-auth/traefik"},
		{"envoy/mcp", nil, "/forward-auth/envoy?path="},
		{"traefik?grnat=ci", nil, `bad setting \"grnat\"`},
		{"traefik?grant=a&grant=b", nil, "bad setting"},
		{"nginx?grant=", nil, "bad setting"},
		{"nginx?grant=%zz", nil, "cannot be read"},
		// The operator left out "path=", and the agent supplies it.
		{"envoy?grant=ci/mcp&path=/", nil, "path_prefix must end in"},
		{"envoy?/&grant=root&path=/", nil, "path_prefix must end in"},
		{"envoy?path=*", nil, "path_prefix must end in"},
	} {
		r, decider := check(tt.target, call), &pdptest.Decider{}
		if tt.change != nil {
			tt.change(r)
		}
		got := answer(identity.Anyone(decider), r)
		if got.Code/100 != 4 || !strings.Contains(got.Body.String(), tt.want) || len(decider.Calls()) > 0 {
			t.Errorf("%s: got %d %s, want a refusal with %q", tt.target, got.Code, got.Body, tt.want)
		}
	}
}

func TestDenial(t *testing.T) {
	const (
		asError  = `{"jsonrpc":"2.0","id":7,"error":{"code":-31000,"message":"Denied: No."}}`
		asResult = `{"jsonrpc":"2.0","id":7,"result":{"resultType":"complete","isError":true,"content":[{"type":"text","text":"Denied: No."}]}}`
	)
	resolver := identity.Anyone(pdptest.Always(pdp.Decision{Reason: "No.", ID: "d1"}))
	for name, want := range map[string]struct{ body, status string }{"traefik": {asError, ""}, "envoy": {asError, ""}, "nginx": {asResult, "200"}} {
		r := check(targets[name], call)
		r.Header.Set("Authorization", "Bearer secret")
		got := answer(resolver, r)
		h := got.Header()
		if got.Code != http.StatusForbidden || got.Body.String() != want.body || h.Get("X-Regent-Status") != want.status ||
			h.Get("X-Regent-Verdict") != "deny" || h.Get("X-Regent-Decision-Id") != "d1" || h.Get("Authorization") != "" {
			t.Errorf("%s: got %d %v %s", name, got.Code, h, got.Body)
		}
	}
}

func TestCredentials(t *testing.T) {
	for name, target := range targets {
		got := answer(&spy{err: &identity.CredentialError{Reason: "the token has expired"}}, check(target, call))
		if got.Code != http.StatusUnauthorized || got.Header().Get("WWW-Authenticate") == "" || got.Header().Get("X-Regent-Status") != "" {
			t.Errorf("%s with a bad credential: got %d %v", name, got.Code, got.Header())
		}
		for _, strip := range []bool{false, true} {
			r := check(target, call)
			r.Header.Set("Authorization", "Bearer secret")
			h := answer(&spy{strip: strip}, r).Header()
			goesOn := h.Get("Authorization") == "Bearer secret"
			if name == "envoy" {
				goesOn = h.Get("X-Envoy-Auth-Headers-To-Remove") != "authorization"
			}
			if goesOn == strip {
				t.Errorf("%s with strip=%v: got %v", name, strip, h)
			}
		}
	}
}

// A page's preflight passes as any OPTIONS does, but grants the page nothing.
func TestBodilessRequestsPass(t *testing.T) {
	for name, target := range targets {
		for _, method := range []string{http.MethodGet, http.MethodDelete, http.MethodOptions} {
			r := check(target, "")
			r.Method = cmp.Or(map[string]string{"traefik": http.MethodGet, "nginx": http.MethodPost}[name], method)
			r.Header.Set("X-Forwarded-Method", method)
			r.Header.Del("X-Envoy-Auth-Partial-Body")
			if got := answer(&spy{}, r); got.Code != http.StatusOK || got.Header().Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%s %s: got %d %v %s", name, method, got.Code, got.Header(), got.Body)
			}
		}
	}
}
