package callers

import (
	"context"
	"slices"
	"testing"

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
