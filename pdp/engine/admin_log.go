package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
)

// LogTo makes log record what is done through a. Call it before any other method.
// An engine's own Admin writes to its [Options.Log] already.
func (a *Admin) LogTo(log decisionlog.EventWriter) { a.log = log }

// logged makes a change, and records the event that it returns in the name of ctx's
// actor. While the log cannot be opened, nothing is changed, and nor is it for a read-only admin.
func (a *Admin) logged(ctx context.Context, change func() (decisionlog.Event, error)) error {
	actor := admin.ActorOf(ctx)
	if err := actor.Admin.MayChange(); err != nil {
		return err
	}
	if a.log != nil {
		if err := a.log.CheckEvents(); err != nil {
			return fmt.Errorf("nothing was changed, as it could not be recorded: %w", err)
		}
	}
	event, err := change()
	if err != nil || a.log == nil {
		return err
	}
	event.Time, event.By, event.Via, event.Address = a.now(), cmp.Or(event.By, actor.Name), actor.Via, actor.Address
	if err := a.log.WriteEvent(&event); err != nil {
		return fmt.Errorf("the change was made, but not recorded: %w", err)
	}
	return nil
}
