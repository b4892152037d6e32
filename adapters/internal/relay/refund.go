package relay

import (
	"context"
	"net/http"
	"slices"
	"strings"
)

// refusedUnread are the statuses that object to the HTTP request itself, and so
// come before any tool runs.
var refusedUnread = []int{
	http.StatusUnauthorized, http.StatusMethodNotAllowed, http.StatusNotAcceptable, http.StatusLengthRequired,
	http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType, http.StatusRequestHeaderFieldsTooLarge,
}

// RefundIfTurnedAway acts on a response's status, before the client sees it and
// sends the message again. The session is the one that the message was sent in.
func (g *Guard) RefundIfTurnedAway(s *Message, resp *http.Response, session string) {
	status := resp.StatusCode
	lacksScope := status == http.StatusForbidden &&
		strings.Contains(strings.Join(resp.Header.Values("WWW-Authenticate"), ","), "insufficient_scope")
	for _, f := range s.Requests {
		sessionEnded := status == http.StatusNotFound && session != "" && !f.interrupted.Load()
		if lacksScope || sessionEnded || slices.Contains(refusedUnread, status) {
			g.refund(s.Context, f)
		}
	}
}

// RefundAll is for a message of which the server ran nothing.
func (g *Guard) RefundAll(s *Message) {
	for _, f := range s.Requests {
		g.refund(s.Context, f)
	}
}

// refund gives back what a request that did not run has used: its quota and its
// approval, or its one chance to continue a call.
func (g *Guard) refund(ctx context.Context, f *Request) {
	if f.refunded.Swap(true) {
		return
	}
	if f.resumes != nil {
		g.shared.continuations.add(*f.resumes)
	}
	g.Gate.Refund(ctx, f.refund)
}
