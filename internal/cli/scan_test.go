package cli

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestScanSendsCredentials(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	server.AddTool(&mcp.Tool{Name: "get_note", InputSchema: map[string]any{"type": "object"}}, nil)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer secret" || r.Header.Get("X-Team") != "a, b" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	defer upstream.Close()
	t.Setenv("NOTES_AUTH", "Bearer secret")

	scan := func(flags ...string) (string, error) {
		var out strings.Builder
		root := newRootCommand()
		root.SetOut(&out)
		root.SetErr(&out)
		root.SetArgs(append([]string{"scan", "--upstream", upstream.URL}, flags...))
		err := root.ExecuteContext(t.Context())
		return out.String(), err
	}
	if _, err := scan(); err == nil || !strings.Contains(err.Error(), "give credentials with --header") {
		t.Errorf("without credentials: %v", err)
	}
	out, err := scan("--header", "x-team: a, b", "--header-env", "Authorization=NOTES_AUTH")
	if err != nil || !strings.Contains(out, `"get_note": {}`) || strings.Contains(out, "secret") {
		t.Errorf("got %v:\n%s", err, out)
	}
}
