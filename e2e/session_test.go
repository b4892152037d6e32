package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// toolServer is an MCP server that remembers what it was asked to do.
type toolServer struct {
	mu  sync.Mutex
	ran []string
}

func (s *toolServer) note(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ran = append(s.ran, what)
}

// take returns what has run since it was last called.
func (s *toolServer) take() (ran []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ran, s.ran = s.ran, nil
	return ran
}

func (s *toolServer) handler(stateless bool) http.Handler {
	tools := mcp.NewServer(&mcp.Implementation{Name: "tools"}, nil)
	for _, name := range []string{"pay", "notify", "wipe"} {
		tools.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)},
			func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				s.note(fmt.Sprintf("%s %s", name, req.Params.Arguments))
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "done"}}}, nil
			})
	}
	tools.AddResource(&mcp.Resource{Name: "ledger", URI: "file:///ledger"},
		func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			s.note("read the ledger")
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "secret"}}}, nil
		})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, &mcp.StreamableHTTPOptions{Stateless: stateless})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// session is the official client's session with a guarded toolServer.
type session struct {
	*mcp.ClientSession
	tools *toolServer
}

func (s session) call(t *testing.T, tool, arguments string) (text string, isError bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), maxWait)
	defer cancel()
	result, err := s.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		t.Fatalf("%s %s: %v", tool, arguments, err)
	}
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

// wantOnlyRun checks that this call runs, and that none has since the last.
func (s session) wantOnlyRun(t *testing.T, tool, arguments string) {
	t.Helper()
	text, isError := s.call(t, tool, arguments)
	if ran := s.tools.take(); isError || text != "done" || !slices.Equal(ran, []string{tool + " " + arguments}) {
		t.Errorf("%s %s: got %q, and the server ran %q", tool, arguments, text, ran)
	}
}
