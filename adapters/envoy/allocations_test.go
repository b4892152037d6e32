//go:build !race

package envoy

import (
	"testing"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
)

// This pins what the adapter and the MCP reader add to the engine's own count.
func TestAllocations(t *testing.T) {
	const most = 31
	s := &service{callers: identity.Anyone(pdptest.Always(pdp.Decision{Verdict: pdp.Allow, Rule: "/tools/pay", ID: "d1"}))}
	check := &authv3.CheckRequest{Attributes: &authv3.AttributeContext{Request: &authv3.AttributeContext_Request{Http: &httpRequest{
		Method: "POST", Path: "/mcp", Headers: map[string]string{"content-type": "application/json", "mcp-protocol-version": "2025-11-25"},
		RawBody: []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"pay","arguments":{"amount":5}}}`),
	}}}}
	got := testing.AllocsPerRun(200, func() {
		if reply, err := s.Check(t.Context(), check); err != nil || reply.GetOkResponse() == nil {
			t.Fatal(reply, err)
		}
	})
	if got > most {
		t.Errorf("%.0f allocations, want at most %d", got, most)
	}
}
