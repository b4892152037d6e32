package proxy

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestServerThatSignsClientsIn(t *testing.T) {
	upstream := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch own := "http://" + r.Host; r.URL.Path {
		case "/mcp":
			w.Header().Set("WWW-Authenticate", `Bearer realm="x", resource_metadata="`+own+`/.well-known/oauth-protected-resource/mcp"`)
			w.WriteHeader(http.StatusUnauthorized)
		case "/.well-known/oauth-protected-resource/mcp":
			fmt.Fprintf(w, `{"resource":%q,"scopes_supported":["a"]}`, own+"/mcp")
		case issuerMetadataPath:
			fmt.Fprint(w, `{"token_endpoint":"https://public.example/token"}`)
		default:
			fmt.Fprintf(w, "%s %s %s%s", r.Method, r.URL, must(io.ReadAll(r.Body)), r.Header.Get("X-Key"))
		}
	})
	upstream.Header = http.Header{"X-Key": {"the operator's"}}
	origin := strings.TrimSuffix(httpProxy(t, newFakeDecider(), upstream), "/mcp")

	for _, tt := range []struct{ method, path, body, want string }{
		{"POST", "/mcp", call(1, "pay"), `401 Bearer realm="x", resource_metadata="` + origin + `/.well-known/oauth-protected-resource/mcp" `},
		{"GET", "/.well-known/oauth-protected-resource/mcp", "", `200  {"resource":"` + origin + `/mcp","scopes_supported":["a"]}`},
		{"POST", "/token?a=b", "{}", "200  POST /token?a=b {}"},
		{"POST", "/register", call(1, "wipe"), "404"},
		{"POST", "/.well-known/oauth-protected-resource/mcp", call(1, "wipe"), "404"},
		{"GET", "/.well-known/oauth-protected-resource/../../admin", "", "404"},
		{"GET", "/.well-known/oauth-protected-resource/%2e%2e/%2e%2e/admin", "", "404"},
	} {
		resp, err := http.DefaultClient.Do(must(http.NewRequestWithContext(t.Context(), tt.method, origin+tt.path, strings.NewReader(tt.body))))
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprintf("%d %s %s", resp.StatusCode, resp.Header.Get("WWW-Authenticate"), must(io.ReadAll(resp.Body)))
		resp.Body.Close()
		if !strings.HasPrefix(got, tt.want) || strings.Contains(got, "the operator's") {
			t.Errorf("%s %s: got %s", tt.method, tt.path, got)
		}
	}
}
