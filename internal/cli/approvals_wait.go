package cli

import (
	"context"
	"io"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/pdp"
)

const (
	waitInterval = 250 * time.Millisecond
	// maxWaiting is well below the number of calls that a stdio proxy lets others
	// overtake, so that waiting calls never stop its stream.
	maxWaiting = 128
)

// waitingRoom holds calls open until a person has ruled on them.
type waitingRoom struct {
	limit  time.Duration
	logger *slog.Logger
	seats  chan struct{}
	// open ends when nobody is left to wait for.
	open  context.Context
	close context.CancelFunc
}

func newWaitingRoom(ctx context.Context, limit time.Duration, logger *slog.Logger) *waitingRoom {
	room := &waitingRoom{limit: limit, logger: logger, seats: make(chan struct{}, maxWaiting)}
	room.open, room.close = context.WithCancel(ctx)
	return room
}

// await takes a call's first decision, and returns its last. It polls by dry runs,
// which leave no record, and decides anew when their answer changes.
func (w *waitingRoom) await(ctx context.Context, call pdp.Call, d pdp.Decision, decide func(pdp.Call) pdp.Decision) pdp.Decision {
	if !isHeld(d) {
		return d
	}
	select {
	case w.seats <- struct{}{}:
		defer func() { <-w.seats }()
	default:
		return d
	}
	w.logger.Info("holding a call for approval", "approval", d.ApprovalID)
	waiting, stop := context.WithTimeout(ctx, w.limit)
	defer stop()
	probe := call
	probe.DryRun = true
	for isHeld(d) {
		select {
		case <-waiting.Done():
			return d
		case <-w.open.Done():
			return d
		case <-time.After(waitInterval):
		}
		seen := decide(probe)
		unchanged := isHeld(seen) && seen.ApprovalID == d.ApprovalID
		if !unchanged && ctx.Err() == nil && w.open.Err() == nil {
			d = decide(call)
		}
	}
	return d
}

func isHeld(d pdp.Decision) bool { return d.Verdict == pdp.ApprovalRequired && d.ApprovalID != "" }

// waitingDecider waits in a room. Each later look at a call goes to again.
type waitingDecider struct {
	pdp.Decider
	room  *waitingRoom
	again func(context.Context, pdp.Call) pdp.Decision
}

func (w *waitingRoom) decider(inner pdp.Decider) pdp.Decider {
	return waitingDecider{inner, w, inner.Decide}
}

func (d waitingDecider) Decide(ctx context.Context, call pdp.Call) pdp.Decision {
	return d.room.await(ctx, call, d.Decider.Decide(ctx, call), func(call pdp.Call) pdp.Decision { return d.again(ctx, call) })
}

type waitingResolver struct {
	identity.Resolver
	room *waitingRoom
}

// Resolve has each later look identify the caller anew, since an identity's Decider
// knows nothing of a revocation or a reload that comes while the call waits.
func (r waitingResolver) Resolve(ctx context.Context, req identity.Request) (identity.Identity, error) {
	who, err := r.Resolver.Resolve(ctx, req)
	if err != nil {
		return who, err
	}
	who.Decider = waitingDecider{who.Decider, r.room, func(ctx context.Context, call pdp.Call) pdp.Decision {
		now, err := r.Resolver.Resolve(ctx, req)
		if err != nil {
			return pdp.Decision{Reason: "While the call waited, its caller ceased to be accepted: " + err.Error() + "."}
		}
		return now.Decider.Decide(ctx, call)
	}}
	return who, nil
}

// closingInput closes a room when its client's input ends.
type closingInput struct {
	io.Reader
	room *waitingRoom
}

func (in closingInput) Read(p []byte) (int, error) {
	n, err := in.Reader.Read(p)
	if err != nil {
		in.room.close()
	}
	return n, err
}

// holdCalls makes the proxy wait for approvals, if it was asked to, until ctx ends.
func (c *proxyCommand) holdCalls(ctx context.Context, cmd *cobra.Command) {
	if c.wait == 0 {
		return
	}
	room := newWaitingRoom(ctx, c.wait, c.options.Logger)
	c.decider, c.resolver = room.decider(c.decider), waitingResolver{c.resolver, room}
	cmd.SetIn(closingInput{cmd.InOrStdin(), room})
}
