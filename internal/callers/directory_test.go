package callers_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/callers"
	"github.com/regent/regent/internal/config"
	"github.com/regent/regent/internal/testutil/issuertest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

const bindAll = "bindings: [{policies: [open.json]}]\n"

func open(t *testing.T, previous *callers.Directory, yaml string) *callers.Directory {
	t.Helper()
	folder := t.TempDir()
	for name, text := range map[string]string{
		"regent.yaml": "version: 1\n" + yaml,
		"open.json":   `{"version": "1", "default": "allow"}`,
		"strict.json": `{"version": "1", "default": "allow", "hide": ["secret"], "deny_methods": ["resources/read"], "tools": {"run": {"action": "deny"}}}`,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c, err := config.Load(filepath.Join(folder, "regent.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	e, err := engine.New(c.Bindings, engine.Options{Deadline: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	return callers.New(c, e, engine.Options{Deadline: time.Minute, Now: time.Now, Logger: slog.New(slog.DiscardHandler)}, previous)
}

func headers(pairs ...string) func(string) []string {
	h := http.Header{}
	for pair := range slices.Chunk(pairs, 2) {
		h.Add(pair[0], pair[1])
	}
	return h.Values
}

func auth(value string) func(string) []string { return headers("Authorization", value) }

// outcome sums up what a request resolves to.
func outcome(t *testing.T, d *callers.Directory, req identity.Request) string {
	if req.Header == nil {
		req.Header = headers()
	}
	who, err := d.Resolve(t.Context(), req)
	if credential, ok := errors.AsType[*identity.CredentialError](err); ok {
		return fmt.Sprintf("401 missing=%t %v", credential.Missing, err)
	} else if err != nil {
		return "denied " + err.Error()
	}
	return fmt.Sprintf("%s@%s strip=%t session=%s", who.Caller.Grant, who.Caller.Server, who.StripAuthorization, who.Caller.Session)
}

func TestCredentials(t *testing.T) {
	key := issuertest.NewKey("key", "ES256")
	provider := issuertest.Start(t, key)
	d := open(t, nil, bindAll+fmt.Sprintf(`
jwt: {issuer: %q, audience: mcp}
session_header: X-Task
grants:
  ci: {token_sha256: %q}
  homemade: {token_sha256: %q}
  gone: {token_sha256: %q, peer: gone.example.com, revoked: true}
  mesh: {peer: "spiffe://mesh/agent"}
  routed:
`, provider.URL, config.Digest("regent_CI"), strings.ToUpper(config.Digest("s3cret")), config.Digest("regent_GONE")))
	jwt := func(members string) func(string) []string {
		return auth("Bearer " + key.Sign(provider.Claims(members)))
	}
	verified := func(claims string) identity.Route { return identity.Route{Claims: json.RawMessage(claims)} }
	const peer, bad = "spiffe://mesh/agent", "401 missing=false "
	routed := identity.Route{Grant: "routed"}

	type request = identity.Request
	for name, test := range map[string]struct {
		request
		want string
	}{
		"a token":                   {request{Header: auth("Bearer regent_CI")}, "ci@default strip=true"},
		"a token, loosely spelt":    {request{Header: auth(" bEARER \t regent_CI ")}, "ci@default strip=true"},
		"a token made by hand":      {request{Header: auth("Bearer s3cret")}, "homemade@default strip=true"},
		"a token's hash":            {request{Header: auth("Bearer " + config.Digest("regent_CI"))}, bad},
		"a miscased token":          {request{Header: auth("Bearer regent_ci")}, bad},
		"a token with no scheme":    {request{Header: auth("regent_CI")}, bad},
		"no token after the scheme": {request{Header: auth("Bearer ")}, bad},
		"a revoked token":           {request{Header: auth("Bearer regent_GONE")}, bad + `the grant "gone" has been revoked`},
		"nothing":                   {request{}, "401 missing=true"},
		"a name in other headers":   {request{Header: headers("X-Grant", "ci", "X-Forwarded-Client-Cert", "URI="+peer)}, "401 missing=true"},
		"two headers":               {request{Header: headers("Authorization", "Bearer regent_CI", "Authorization", "Bearer regent_CI")}, bad + "the request repeats"},
		"two headers, joined":       {request{Route: routed, Header: auth("Basic eA==,Bearer regent_CI")}, bad + "the request repeats"},

		"a JWT":                     {request{Header: jwt(`"sub":"ann"`)}, "ann@default strip=true"},
		"a JWT as a token's grant":  {request{Header: jwt(`"sub":"ci"`)}, bad + `the name "ci" belongs`},
		"a JWT as a peer's grant":   {request{Header: jwt(`"sub":"mesh"`)}, bad + `the name "mesh" belongs`},
		"a JWT as a route's grant":  {request{Header: jwt(`"sub":"routed"`)}, bad + `the name "routed" belongs`},
		"a JWT as a revoked grant":  {request{Header: jwt(`"sub":"gone"`)}, bad + `the grant "gone" has been revoked`},
		"a JWT with no subject":     {request{Header: jwt(`"SUB":"ann"`)}, bad + "the token has no text"},
		"a JWT with an empty one":   {request{Header: jwt(`"sub":""`)}, bad + `the token's claim "sub" is empty`},
		"a JWT with a hidden one":   {request{Header: jwt(`"sub":"ci\u200b"`)}, bad + `the token's claim "sub" has`},
		"the gateway's claims":      {request{Route: verified(provider.Claims(`"sub":"ann"`))}, "ann@default strip=false"},
		"its claims as a grant":     {request{Route: verified(provider.Claims(`"sub":"ci"`))}, bad},
		"another issuer's claims":   {request{Route: verified(`{"iss":"x","aud":"mcp","exp":4102444800,"sub":"ann"}`)}, bad + "the token is from another"},
		"a peer":                    {request{Peer: peer}, "mesh@default strip=false"},
		"an unknown peer":           {request{Peer: peer + "2"}, "401 missing=true"},
		"a revoked peer":            {request{Peer: "gone.example.com"}, bad},
		"a peer that relays":        {request{Peer: peer, Header: auth("Bearer regent_CI")}, "ci@default strip=true"},
		"a peer with a bad token":   {request{Peer: peer, Header: auth("Bearer regent_X")}, bad},
		"a peer with a bad JWT":     {request{Peer: peer, Header: jwt(`"nbf":4102444700,"sub":"ann"`)}, bad},
		"the server's credential":   {request{Peer: peer, Header: auth("Bearer ghp_x")}, "mesh@default strip=false"},
		"a scheme that has commas":  {request{Peer: peer, Header: auth("Digest a=1, b=2")}, "mesh@default strip=false"},
		"a route":                   {request{Route: routed}, "routed@default strip=false"},
		"a route and a token":       {request{Route: routed, Header: auth("Token regent_CI")}, "routed@default strip=true"},
		"a route's unknown grant":   {request{Route: identity.Route{Grant: "typo"}}, "denied the grant"},
		"a route's revoked grant":   {request{Route: identity.Route{Grant: "gone"}}, "denied the grant"},
		"a session":                 {request{Route: routed, Header: headers("X-Task", "7")}, "routed@default strip=false session=7"},
		"a session header repeated": {request{Route: routed, Header: headers("X-Task", "7", "X-Task", "8")}, "denied the request repeats"},
	} {
		if got := outcome(t, d, test.request); !strings.HasPrefix(got, test.want) || strings.Contains(got, "regent_") {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestOurCredentialsStayHereInAnyForm(t *testing.T) {
	key := issuertest.NewKey("key", "ES256")
	provider := issuertest.Start(t, key)
	d := open(t, nil, bindAll+fmt.Sprintf("jwt: {issuer: %q, audience: mcp}\ngrants: {homemade: {token_sha256: %q}, mesh: {peer: mesh}}",
		provider.URL, config.Digest("s3cret")))
	for _, secret := range []string{"regent_" + strings.Repeat("A", 26), "s3cret", key.Sign(provider.Claims(`"sub":"ann"`))} {
		for _, value := range []string{
			secret, `Bearer "` + secret + `"`, "Bearer:" + secret, "Bearer Bearer " + secret, "Bearer%20" + secret,
			"Token key=" + secret, "Basic " + base64.StdEncoding.EncodeToString([]byte("me:"+secret)),
		} {
			routed := outcome(t, d, identity.Request{Header: auth(value), Route: identity.Route{Grant: "mesh"}})
			peer := outcome(t, d, identity.Request{Header: auth(value), Peer: "mesh"})
			if !strings.Contains(routed, "strip=true") || !strings.HasPrefix(peer, "401") {
				t.Errorf("%s: a route got %s, and a peer %s", value, routed, peer)
			}
		}
	}
}

func TestKeysOutliveAReload(t *testing.T) {
	key := issuertest.NewKey("key", "ES256")
	provider := issuertest.Start(t, key)
	yaml := bindAll + fmt.Sprintf("jwt: {issuer: %q, audience: [mcp], grant_claim: email, forward: true}", provider.URL)
	req := identity.Request{Header: auth("Bearer " + key.Sign(provider.Claims(`"sub":"1","email":"ann"`)))}
	first := open(t, nil, yaml)
	outcome(t, first, req)
	provider.Down.Store(true)
	if got := outcome(t, open(t, first, yaml), req); !strings.HasPrefix(got, "ann@default strip=false") {
		t.Errorf("after a reload: %s", got)
	}
	if got := outcome(t, open(t, nil, yaml), req); !strings.HasPrefix(got, "denied the keys") {
		t.Errorf("with no keys: %s", got)
	}
}

func TestServersByURL(t *testing.T) {
	d := open(t, nil, bindAll+`
servers:
  site: {match: {host: MCP.example.com.}}
  terminal: {match: {host: mcp.example.com, path_prefix: /terminal/}}
  root: {match: {host: mcp.example.com, path_prefix: /terminal/as/root}}
  terminals: {match: {host: mcp.example.com, path_prefix: /terminals}}
  whole: {match: {host: "::1"}}
  unrouted:
`)
	const unclear = "denied the request's path could be read"
	check := func(host, path, want string) {
		t.Helper()
		got := outcome(t, d, identity.Request{Host: host, Path: path, Route: identity.Route{Grant: "g"}})
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s%s: got %s, want %s", host, path, got, want)
		}
	}
	for want, paths := range map[string][]string{
		"g@site ":      {"/", "/docs", "/term", "/docs/terminal", "/docs//a%20b;c", "/docs?/../terminal", "/a..b"},
		"g@terminal ":  {"/terminal", "/terminal/", "/terminal?x=%2e%2e", "/terminal/mcp//x", "/terminal/mcp/./caf%C3%A9", "/terminal/as"},
		"g@root ":      {"/terminal/as/root/mcp", "/terminal/as/root//"},
		"g@terminals ": {"/terminals/mcp"},
		unclear: {
			"/docs/../terminal", "/terminal/../docs", "/docs/%2e%2e/terminal", "/docs/.%2E/terminal", "/docs/%252e%252e/terminal",
			"/docs/..;/terminal", "/docs/x%2f..%2f..%2fterminal", `/docs/x\..\..\terminal`, "/docs/.\t./terminal", "/docs/%c0%ae%c0%ae/terminal",
			"/docs/%u002e%u002e/terminal", "//terminal", "/./terminal", "/%74erminal", "/terminal%2fmcp", `/terminal\mcp`, "/terminal;x", "/;x/terminal",
			"/terminal#x", "/terminal%00", "/terminal%20", "/TERMINAL", "/terminalmcp", "/terminal.", "/terminal//as/root", "/terminal/AS/root",
			"terminal", "", "*", "http://mcp.example.com/terminal",
		},
	} {
		for _, path := range paths {
			check("mcp.example.com", path, want)
		}
	}
	for want, hosts := range map[string][]string{
		"g@terminal ":                 {"MCP.Example.COM", "mcp.example.com:8443", "mcp.example.com.:80", "mcp.example.com:"},
		"g@whole ":                    {"[::1]", "[0:0::1]:80"},
		"denied the request's host a": {"example.com", "mcp.example.com.evil.test"},
		"denied the request's host i": {"", "x@mcp.example.com", "mcp.example.com,x", "mcp.example.com:x", "mcp.example.com..", "mcp%2eexample.com"},
	} {
		for _, host := range hosts {
			check(host, "/terminal", want)
		}
	}
	check("[::1]", "/where/../no/path/matters", "g@whole ")
	for server, want := range map[string]string{"unrouted": "g@unrouted ", "typo": "denied the server"} {
		req := identity.Request{Host: "mcp.example.com", Path: "/", Route: identity.Route{Grant: "g", Server: server}}
		if got := outcome(t, d, req); !strings.HasPrefix(got, want) {
			t.Errorf("the route's server %s: got %s", server, got)
		}
	}
}

const prefixed = `
grants: {ann: , bob: , nobody: , gone: {revoked: true}}
servers:
  git: {match: {path_prefix: /all}, tool_prefix: git__}
  sh: {match: {path_prefix: /all}, tool_prefix: sh__}
  lone: {match: {path_prefix: /lone}, tool_prefix: lone__}
  extra: {match: {path_prefix: /mixed}, tool_prefix: x__}
  rest: {match: {path_prefix: /mixed}}
bindings:
  - {grant: ann, policies: [open.json]}
  - {grant: bob, server: git, policies: [open.json]}
  - {grant: ann, server: sh, policies: [strict.json]}
  - {grant: ann, server: lone, policies: [strict.json]}
  - {grant: ann, server: extra, policies: [strict.json]}
`

func TestToolPrefixes(t *testing.T) {
	d := open(t, nil, prefixed)
	for _, test := range []struct {
		grant, path, tools, allowed, listed string
		readsResources                      bool
	}{
		{"ann", "/all", "sh__ls git__run sh__run sh__secret git__secret SH__run run x__ls", "sh__ls git__run git__secret", "sh__ls git__run sh__run git__secret", false},
		{"bob", "/all", "sh__ls git__ls", "git__ls", "git__ls", true},
		{"ann", "/lone", "lone__run run LONE__run lone__secret secret ls", "ls", "lone__run run ls", false},
		{"ann", "/mixed", "x__run X__run run x__secret secret", "run secret", "x__run run secret", false},
	} {
		who, err := d.Resolve(t.Context(), identity.Request{Path: test.path, Header: headers(), Route: identity.Route{Grant: test.grant}})
		if err != nil {
			t.Fatal(err)
		}
		allowed := slices.DeleteFunc(strings.Fields(test.tools), func(tool string) bool {
			return !who.Decider.Decide(t.Context(), pdp.Call{Caller: who.Caller, Tool: tool}).Allowed()
		})
		listed, err := who.Decider.FilterTools(t.Context(), who.Caller, strings.Fields(test.tools))
		reads := who.Decider.Decide(t.Context(), pdp.Call{Caller: who.Caller, Method: "resources/read"}).Allowed()
		if strings.Join(allowed, " ") != test.allowed || strings.Join(listed, " ") != test.listed || err != nil || reads != test.readsResources {
			t.Errorf("%s at %s: allowed %q, listed %q, %v, reads resources: %t", test.grant, test.path, allowed, listed, err, reads)
		}
	}
	if got := outcome(t, d, identity.Request{Path: "/all", Route: identity.Route{Grant: "nobody"}}); !strings.HasPrefix(got, "denied the caller has no policy") {
		t.Errorf("a grant with no binding: %s", got)
	}
}

func TestTrustedCallers(t *testing.T) {
	const withJWT = "jwt: {issuer: 'http://127.0.0.1:1', audience: mcp}\ngrants: {gone: {revoked: true}}\n" +
		"bindings: [{policies: [open.json]}, {grant: bound, policies: [open.json]}]"
	for _, test := range []struct {
		yaml, grant, server, claims, tool string
		allowed                           bool
	}{
		{prefixed, "ann", "sh", "", "sh__ls", true},
		{prefixed, "ann", "sh", "", "sh__secret", false},
		{prefixed, "ann", "sh", "", "secret", false},
		{prefixed, "ann", "typo", "", "ls", false},
		{prefixed, "ann", "", "", "ls", false},
		{prefixed, "bob", "sh", "", "ls", false},
		{bindAll, "anyone", "anywhere", "", "ls", true},
		{bindAll + "grants: {default: }", "", "", "", "ls", true},
		{bindAll + "grants: {ci: }", "", "", "", "ls", false},
		{bindAll + "grants: {ci: }", "stranger", "", `{"sub":"stranger"}`, "ls", false},
		{withJWT, "ann", "", `{"sub":"ann"}`, "ls", true},
		{withJWT, "bound", "", "", "ls", true},
		{withJWT, "stranger", "", "", "ls", false},
		{withJWT, "", "", "", "ls", false},
		{withJWT, "gone", "", `{"sub":"gone"}`, "ls", false},
	} {
		d, caller := open(t, nil, test.yaml), pdp.Caller{Grant: test.grant, Server: test.server, Claims: json.RawMessage(test.claims)}
		decision := d.Decide(t.Context(), pdp.Call{Caller: caller, Tool: test.tool})
		listed, err := d.FilterTools(t.Context(), caller, []string{test.tool})
		if decision.Allowed() != test.allowed || len(listed) == 1 != test.allowed || err != nil {
			t.Errorf("%+v: got %s (%s), and listed %q, %v", test, decision.Verdict, decision.Reason, listed, err)
		}
		if decision.ID == "" {
			t.Errorf("%+v: the decision has no id", test)
		}
	}
}
