package service

import (
	"context"
	"slices"

	"github.com/regent/regent/internal/outage"
	"github.com/regent/regent/pdp"
)

// sessionMethods open a session, keep it alive and stop its work. None runs anything.
var sessionMethods = []string{
	"initialize", "notifications/initialized", "server/discover", "ping", "notifications/cancelled", "notifications/progress",
}

// keepingSession lets sessionMethods pass when the decision service gives no
// answer. A client whose handshake fails drops the server until it is restarted,
// and a call that is running must stay cancellable.
type keepingSession struct{ pdp.Decider }

func (k keepingSession) Decide(ctx context.Context, call pdp.Call) pdp.Decision {
	ctx, unanswered := outage.Watch(ctx)
	d := k.Decider.Decide(ctx, call)
	if unanswered.Load() && slices.Contains(sessionMethods, call.Method) {
		return pdp.Decision{Verdict: pdp.Allow}
	}
	return d
}
