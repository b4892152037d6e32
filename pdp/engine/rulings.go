package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/store"
)

// maxNoteBytes bounds what a rejection puts before the agent.
const maxNoteBytes = 2000

var _ admin.Reviser = (*Admin)(nil)

// Rule implements [admin.Service].
func (a *Admin) Rule(ctx context.Context, ruling admin.Ruling) (admin.Approval, error) {
	var problem string
	switch timed := ruling.For != 0; {
	case ruling.Status != admin.Approved && ruling.Status != admin.Rejected:
		problem = "it must approve or reject"
	case ruling.Scope != "" && ruling.Scope != admin.SameCall && ruling.Scope != admin.SameRule:
		problem = `its scope must be "call" or "rule"`
	case ruling.Scope != "" && !timed:
		problem = "with a scope, it must say for how long"
	case timed && ruling.Status == admin.Rejected:
		problem = "only an approval can be for a time"
	case timed && (ruling.For < time.Second || ruling.For > admin.MaxFor):
		problem = "its time must be from a second to 30 days"
	case timed:
		ruling.For, ruling.Scope = ruling.For.Truncate(time.Second), cmp.Or(ruling.Scope, admin.SameCall)
	}
	if problem != "" {
		return admin.Approval{}, fmt.Errorf("%w: %s", admin.ErrInvalid, problem)
	}
	return a.resolve(ctx, store.Ruling{Ruling: ruling})
}

// Withdraw implements [admin.Reviser].
func (a *Admin) Withdraw(ctx context.Context, ruling admin.Ruling) (admin.Approval, error) {
	ruling.Status, ruling.For, ruling.Scope = admin.Withdrawn, 0, ""
	return a.resolve(ctx, store.Ruling{Ruling: ruling})
}

// UndoRejection implements [admin.Reviser].
func (a *Admin) UndoRejection(ctx context.Context, ruling admin.Ruling) (admin.Approval, error) {
	ruling.Status, ruling.For, ruling.Scope = admin.Pending, 0, ""
	return a.resolve(ctx, store.Ruling{Ruling: ruling})
}

// Kept implements [admin.Reviser].
func (a *Admin) Kept(ctx context.Context, id string) (admin.Approval, error) {
	kept, err := a.store.Kept(ctx, id, a.now())
	return kept.Approval, err
}

// resolve stores a ruling of any kind, and logs it.
func (a *Admin) resolve(ctx context.Context, ruling store.Ruling) (admin.Approval, error) {
	if ruling.By != nil {
		ruling.Approver = ruling.By.Name
	}
	switch {
	case ruling.Approver == "" || call.CheckName("approver", ruling.Approver) != nil:
		return admin.Approval{}, fmt.Errorf("%w: it must name its approver", admin.ErrInvalid)
	case len(ruling.Note) > maxNoteBytes || !utf8.ValidString(ruling.Note):
		return admin.Approval{}, fmt.Errorf("%w: its note must be text of at most %d bytes", admin.ErrInvalid, maxNoteBytes)
	}
	ruling.At, ruling.Keep = a.now().UTC(), a.keep
	request, err := a.store.Approval(ctx, ruling.ID, ruling.At)
	if err != nil {
		return admin.Approval{}, err
	}
	// An answer stands for as long as the request was given to wait. Rejecting an
	// approval that is used once keeps the time that it had left.
	ruling.Expires = request.Expires
	if request.Status == admin.Pending || request.Wait > 0 && (request.Status == admin.Rejected || request.Scope != "") {
		ruling.Expires = ruling.At.Add(cmp.Or(request.Wait, request.Expires.Sub(request.Created)))
	}
	err = a.logged(ctx, func() (decisionlog.Event, error) {
		request, err = a.store.ResolveApproval(ctx, ruling)
		return rulingEvent(ruling, request.Approval), err
	})
	return request.Approval, err
}

var rulingKinds = map[admin.Status]decisionlog.Kind{
	admin.Approved: decisionlog.Approved, admin.Rejected: decisionlog.Rejected,
	admin.Withdrawn: decisionlog.Withdrawn, admin.Pending: decisionlog.RejectionUndone,
}

// rulingEvent tells of a ruling, given the whole request as that left it.
func rulingEvent(ruling store.Ruling, request admin.Approval) decisionlog.Event {
	event := decisionlog.Event{
		Kind: rulingKinds[ruling.Status], By: ruling.Approver, Note: ruling.Note, ApprovalID: request.ID,
		Grant: request.Grant, Server: request.Server, Session: request.Session, Tool: request.Tool,
		Status: request.Status, Needs: request.Needs, Approvers: request.Approvers(),
		Scope: ruling.Scope, ForSeconds: int64(ruling.For / time.Second), Covers: request.Scope,
	}
	if request.Status != admin.Withdrawn {
		event.Expires = request.Expires.UTC()
	}
	if ruling.By != nil {
		event.Named, event.Groups = true, ruling.By.Groups
	}
	if ruling.Lapsed {
		event.Kind = decisionlog.Lapsed
	}
	for _, hold := range request.AllHolds() {
		cited := decisionlog.Citation{Policy: hold.Policy, PolicyRevision: hold.PolicyRevision, Rule: hold.Rule}
		if !slices.Contains(event.Rules, cited) { // A rule has a hold for each command that it matches.
			event.Rules = append(event.Rules, cited)
		}
	}
	return event
}

// addApprovals names, in the record of a call, each approval that let it through.
func addApprovals(r *decisionlog.Record, approvals []store.Approval) {
	for _, a := range approvals {
		if a.Scope != "" {
			r.StandingApprovals = append(r.StandingApprovals, a.ID)
		}
		for _, name := range a.Approvers() {
			if !slices.Contains(r.Approvers, name) {
				r.Approvers = append(r.Approvers, name)
			}
		}
	}
}
