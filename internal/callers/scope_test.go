package callers

import (
	"context"
	"slices"
	"testing"

	"github.com/regent/regent/internal/config"
	"github.com/regent/regent/pdp"
)

// chargingDecider allows and charges a request on every server but "closed".
type chargingDecider struct {
	pdp.Decider
	refunded []string
}

func (*chargingDecider) Decide(_ context.Context, call pdp.Call) pdp.Decision {
	if call.Server == "closed" {
		return pdp.Decision{}
	}
	return pdp.Decision{Verdict: pdp.Allow, UndoToken: call.Server}
}

func (d *chargingDecider) Refund(_ context.Context, token string) (bool, error) {
	d.refunded = append(d.refunded, token)
	return true, nil
}

func TestAReadThatDidNotRunIsRefundedOnEveryServer(t *testing.T) {
	for _, bound := range [][]string{{"a", "b"}, {"a", "b", "closed"}} {
		decider := &chargingDecider{}
		s := scope{Decider: decider, bound: bound}
		_, err := s.Refund(t.Context(), s.Decide(t.Context(), pdp.Call{Method: "resources/read"}).UndoToken)
		if err != nil || !slices.Equal(decider.refunded, []string{"a", "b"}) {
			t.Errorf("%s: got the refunds %q, and %v", bound, decider.refunded, err)
		}
	}
}

// repinned takes the tool "add" of the server "b" for changed.
type repinned struct{ pdp.Decider }

func (repinned) CheckDefinitions(_ context.Context, caller pdp.Caller, listed pdp.Definitions) (changed pdp.Changed, _ error) {
	for _, tool := range listed.Tools {
		if caller.Server == "b" && tool.Name == "add" {
			changed.Tools = append(changed.Tools, tool.Name)
		}
	}
	return changed, nil
}

func TestAChangedToolIsNamedWithItsPrefix(t *testing.T) {
	s := scope{Decider: repinned{}, bound: []string{"a", "b"}, servers: []config.Server{{Name: "a", ToolPrefix: "a_"}, {Name: "b", ToolPrefix: "b_"}}}
	changed, err := s.CheckDefinitions(t.Context(), pdp.Caller{}, pdp.Definitions{Tools: []pdp.ToolDefinition{{Name: "a_add"}, {Name: "b_add"}, {Name: "b_get"}}})
	if err != nil || !slices.Equal(changed.Tools, []string{"b_add"}) {
		t.Errorf("got %v, %v", changed, err)
	}
}
