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
// actor. While the log cannot be opened, nothing is changed.
func (a *Admin) logged(ctx context.Context, change func() (decisionlog.Event, error)) error {
	if a.log != nil {
		if err := a.log.CheckEvents(); err != nil {
			return fmt.Errorf("nothing was changed, as it could not be recorded: %w", err)
		}
	}
	event, err := change()
	if err != nil || a.log == nil {
		return err
	}
	actor := admin.ActorOf(ctx)
	event.Time, event.By, event.Via, event.Address = a.now(), cmp.Or(event.By, actor.Name), actor.Via, actor.Address
	if err := a.log.WriteEvent(&event); err != nil {
		return fmt.Errorf("the change was made, but not recorded: %w", err)
	}
	return nil
}

// rulingEvent tells of a ruling, given the whole request as that left it.
func rulingEvent(kind decisionlog.Kind, ruling admin.Ruling, request admin.Approval) decisionlog.Event {
	event := decisionlog.Event{
		Kind: kind, By: ruling.Approver, Note: ruling.Note, ApprovalID: request.ID, Expires: request.Expires.UTC(),
		Grant: request.Grant, Server: request.Server, Session: request.Session, Tool: request.Tool,
	}
	for _, hold := range request.AllHolds() {
		cited := decisionlog.Citation{Policy: hold.Policy, Rule: hold.Rule}
		if hold.Policy == request.Policy { // The call's own record has the others' revisions.
			cited.PolicyRevision = request.PolicyRevision
		}
		event.Rules = append(event.Rules, cited)
	}
	return event
}
