package pdp

import (
	"context"

	"github.com/regent/regent/internal/observe"
)

// WithOrigin gives the log the client's IP address, with or without a port, and the W3C
// traceparent of the calls that are decided under the returned context, in process or by
// a server. Either is left out if it is empty or malformed. No policy sees them.
func WithOrigin(ctx context.Context, address, traceparent string) context.Context {
	entry := observe.EntryOf(ctx)
	entry.Address, entry.Traceparent = observe.Address(address), observe.Traceparent(traceparent)
	return observe.Enter(ctx, entry)
}
