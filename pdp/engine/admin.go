package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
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
}

var _ admin.Service = (*Admin)(nil)

// Admin returns the engine's own approvals and counts. They close with it.
func (e *Engine) Admin() admin.Service { return e.admin() }

func (e *Engine) admin() *Admin {
	a := &Admin{store: e.store, now: e.options.Now, stopUpkeep: func() { e.stopUpkeep() }, log: e.options.Events, keep: e.options.KeepApproved}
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
	return &Admin{store: opened, now: time.Now, stopUpkeep: startUpkeep(erase)}, nil
}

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

// Usage implements [admin.Service].
func (a *Admin) Usage(ctx context.Context, grant string) ([]admin.Usage, error) {
	stored, err := a.store.Usage(ctx, store.UsageQuery{At: a.now(), Grant: grant, Limit: admin.MaxUsage})
	usage := make([]admin.Usage, len(stored))
	for i, u := range stored {
		c := u.Counter
		scope, shadow := strings.CutPrefix(c.Scope, shadowPrefix)
		usage[i] = admin.Usage{
			ID: counterID(c), Counter: c.Name, Window: c.Window, Sliding: c.Sliding, Scope: scope, Shadow: shadow,
			Policy: c.Policy, Server: c.Server, Grant: c.Grant, Session: c.Session, Per: c.Per,
			Used: json.Number(u.Used.String()), Max: json.Number(u.Max.String()), ResetAfter: u.ResetAfter,
		}
	}
	slices.SortFunc(usage, func(a, b admin.Usage) int {
		return cmp.Or(cmp.Compare(a.Grant, b.Grant), cmp.Compare(a.Server, b.Server), cmp.Compare(a.Counter, b.Counter), cmp.Compare(a.ID, b.ID))
	})
	return usage, err
}

// ResetUsage implements [admin.Service].
func (a *Admin) ResetUsage(ctx context.Context, id string) error {
	stored, err := a.store.Usage(ctx, store.UsageQuery{At: a.now(), Limit: math.MaxInt32})
	i := slices.IndexFunc(stored, func(u store.Usage) bool { return counterID(u.Counter) == id })
	if err != nil || i < 0 {
		return cmp.Or(err, admin.ErrNotFound)
	}
	c := stored[i].Counter
	return a.logged(ctx, func() (decisionlog.Event, error) {
		return decisionlog.Event{
			Kind: decisionlog.UsageReset, Target: id, Name: c.Name, Used: json.Number(stored[i].Used.String()),
			File: c.Policy, Grant: c.Grant, Server: c.Server, Session: c.Session,
		}, a.store.Reset(ctx, c)
	})
}

func counterID(c store.Counter) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %d %t %q %q %q %q %q %q",
		c.Name, c.Window, c.Sliding, c.Scope, c.Policy, c.Server, c.Grant, c.Session, c.Per))
	return hex.EncodeToString(digest[:8])
}
