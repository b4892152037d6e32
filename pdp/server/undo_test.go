package server

import (
	"context"
	"testing"

	"github.com/regent/regent/pdp"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

type undoable struct {
	pdp.Decider
	refunded string
}

func (*undoable) Decide(context.Context, pdp.Call) pdp.Decision {
	return pdp.Decision{Verdict: pdp.Allow, RefundToken: "refund", UndoToken: "undo"}
}

func (u *undoable) Refund(ctx context.Context, token string) (bool, error) {
	if ctx.Err() == nil {
		u.refunded = token
	}
	return true, nil
}

func TestCallOfAClientThatLeftIsUndone(t *testing.T) {
	decider := &undoable{}
	s := &service{decider: decider}
	ctx, leave := context.WithCancel(t.Context())
	if resp, err := s.Decide(ctx, &regentv1.DecideRequest{}); resp.GetUndoToken() != "undo" || decider.refunded != "" {
		t.Fatalf("got %v, %v, and refunded %q", resp, err, decider.refunded)
	}
	leave()
	if resp, _ := s.Decide(ctx, &regentv1.DecideRequest{}); resp.GetVerdict() == regentv1.Verdict_VERDICT_ALLOW || decider.refunded != "undo" {
		t.Errorf("got %v, and refunded %q", resp, decider.refunded)
	}
}
