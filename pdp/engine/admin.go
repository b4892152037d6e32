package engine

import (
	"context"
	"log/slog"
	"time"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/store"
)

// Admin is an [admin.Service] on the state itself, with no server between.
type Admin struct {
	store      store.Store
	now        func() time.Time
	stopUpkeep func()
	// log is nil if nothing is recorded.
	log decisionlog.EventWriter
	// keep is the engine's [Options.KeepApproved].
	keep time.Duration
	// policies returns those in force, or nil if they are not known.
	policies func() Policies
}

var _ admin.Service = (*Admin)(nil)

// Admin returns the engine's own approvals and counts. They close with it.
func (e *Engine) Admin() admin.Service { return e.admin() }

func (e *Engine) admin() *Admin {
	a := &Admin{store: e.store, now: e.options.Now, stopUpkeep: func() { e.stopUpkeep() }, log: e.options.Events, keep: e.options.KeepApproved}
	a.policies = func() Policies { return e.current.Load().policies }
	if e.options.Log != nil {
		a.LogTo(e.options.Log)
	}
	return a
}

// OpenAdmin opens the state that engines keep at an [Options.State]. The caller
// must close it.
func OpenAdmin(state string) (*Admin, error) {
	opened, err := openStore(state, slog.Default())
	if err != nil {
		return nil, err
	}
	erase := func(ctx context.Context) { _ = opened.Erase(ctx, time.Now()) } // It is tried again.
	return &Admin{store: opened, now: time.Now, stopUpkeep: startUpkeep(erase), policies: func() Policies { return nil }}, nil
}

// CountBy has [Admin.Usage] take its limits from some policies. Call it before any other method.
func (a *Admin) CountBy(policies Policies) { a.policies = func() Policies { return policies } }

// Close releases the state.
func (a *Admin) Close() error {
	a.stopUpkeep()
	return a.store.Close()
}

// CheckWrites fails if the state cannot be written, as when it is full or read-only.
func (a *Admin) CheckWrites(ctx context.Context) error { return a.store.Probe(ctx, a.now()) }

// Approvals implements [admin.Service].
func (a *Admin) Approvals(ctx context.Context) ([]admin.Approval, error) {
	stored, err := a.store.Approvals(ctx, a.now())
	approvals := make([]admin.Approval, len(stored))
	for i, approval := range stored {
		approvals[i] = approval.Approval
	}
	return approvals, err
}

// Approval implements [admin.Service].
func (a *Admin) Approval(ctx context.Context, id string) (admin.Approval, error) {
	approval, err := a.store.Approval(ctx, id, a.now())
	return approval.Approval, err
}
