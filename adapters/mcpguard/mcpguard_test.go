package mcpguard

import (
	"context"
	"errors"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
)

// The e2e tests hold this guard to the same cases as those in Python and TypeScript.

func TestCallerIsNamedForEachRequest(t *testing.T) {
	decider, runs := pdptest.Always(pdp.Decision{Verdict: pdp.Allow}), 0
	server := sdk.NewServer(&sdk.Implementation{Name: "bank"}, nil)
	sdk.AddTool(server, &sdk.Tool{Name: "pay"}, func(context.Context, *sdk.CallToolRequest, map[string]any) (*sdk.CallToolResult, any, error) {
		runs++
		return nil, nil, nil
	})
	Guard(server, decider, Options{Caller: func(_ context.Context, req sdk.Request) (pdp.Caller, error) {
		if _, isCall := req.(*sdk.CallToolRequest); isCall && runs > 0 {
			return pdp.Caller{}, errors.New("the token has expired")
		}
		return pdp.Caller{Grant: "ada"}, nil
	}})
	serverEnd, clientEnd := sdk.NewInMemoryTransports()
	if _, err := server.Connect(t.Context(), serverEnd, nil); err != nil {
		t.Fatal(err)
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "agent"}, nil).Connect(t.Context(), clientEnd, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	pay := &sdk.CallToolParams{Name: "pay", Arguments: map[string]int{"amount": 5}}
	if result, err := session.CallTool(t.Context(), pay); err != nil || result.IsError {
		t.Fatalf("got %+v, %v", result, err)
	}
	calls := decider.Calls()
	if got := calls[len(calls)-1]; got.Grant != "ada" || got.Tool != "pay" || string(got.Arguments) != `{"amount":5}` {
		t.Errorf("the decider got %+v", got)
	}
	result, err := session.CallTool(t.Context(), pay)
	if err != nil || !result.IsError || runs != 1 || !strings.Contains(result.Content[0].(*sdk.TextContent).Text, "expired") {
		t.Errorf("got %+v, %v, after %d runs", result, err, runs)
	}
}
