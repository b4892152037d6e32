package service

import (
	"context"
	"slices"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/client"
)

// sessionMethods open a session, keep it alive and stop its work. None runs anything.
var sessionMethods = []string{
	"initialize", "notifications/initialized", "server/discover", "ping", "notifications/cancelled", "notifications/progress",
}

// keepingSession lets sessionMethods pass when the decision service gives no
// answer. A client whose handshake fails drops the server until it is restarted,
// and a call that is running must stay cancellable.
type keepingSession struct{ *client.Client }

func (k keepingSession) Decide(ctx context.Context, call pdp.Call) pdp.Decision {
	d, unanswered := k.Ask(ctx, call)
	if unanswered && slices.Contains(sessionMethods, call.Method) {
		return pdp.Decision{Verdict: pdp.Allow}
	}
	return d
}
