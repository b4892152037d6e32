// Package engine decides tool calls in process.
//
// Go reads a call into facts, each policy's Rego judges those, the store commits
// the quota and the approval, and the log records it. See decide.go.
package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/store"
)

// Options configures an [Engine]. The zero value keeps counts in memory and
// applies the stated limits.
type Options struct {
	// State is the folder in which counts and approvals are kept, which several
	// processes may share, or the URL of a Redis or Valkey server, which then supplies
	// their clock. If it is empty or [StateMemory], they last as long as the Engine.
	State string
	// Now is the clock that windows and time.now_ns() follow. It must be safe for
	// concurrent use.
	Now func() time.Time
	// Deadline bounds one decision.
	Deadline time.Duration
	// MaxRequestBytes bounds a call's arguments, and its claims.
	MaxRequestBytes int
	// MaxShellBytes bounds the shell text in one call.
	MaxShellBytes int
	// ApprovalTTL is how long a request waits for a person, and how long their
	// answer then stands.
	ApprovalTTL time.Duration
	// KeepApproved, unless zero, is how long a request is kept once it is approved, with its
	// arguments, for [admin.Reviser.Kept].
	KeepApproved time.Duration
	// Trial is for trying a policy out, where no call runs. NoApprovalRequest then holds
	// even for a rule that names its approvers.
	Trial bool
	// OnApproval, unless nil, is told of each request that is opened. The decision
	// waits for it, so it must return at once.
	OnApproval func(admin.Approval)
	// OnDecision, unless nil, is told of each decision once it is final, for metrics
	// and traces. The answer waits for it, so it must return at once.
	OnDecision func(context.Context, Report)
	// Log, unless nil, gets a record of each decision before it is returned. A
	// call that cannot be recorded is denied. The caller closes it.
	Log *decisionlog.Writer
	// Events, for an engine with no Log, records what admins do and the approvals that lapse.
	Events decisionlog.EventWriter
	// OwnFiles, unless nil, returns the absolute paths of more files and folders for
	// the preset self to guard, besides the policies, the state and the program. It is
	// called for each call that changes a file, so it must return at once.
	OwnFiles func() []string
	// Logger is told of faults that an operator must fix, such as a failing
	// store. It is never given an argument's value.
	Logger *slog.Logger
}

// Engine is a [pdp.Decider] that holds its policies and its counts.
type Engine struct {
	options  Options
	current  atomic.Pointer[view]
	store    store.Store
	capacity *capacity
	answers  *answers
	// ownFiles returns the program and the state.
	ownFiles func() []string
	// storeDown is set from a spend that fails until one that does not.
	storeDown atomic.Bool
	debts     debts
	countKey  atomic.Pointer[recentCountKey]
	// reviewed is the view whose outdated requests have been removed.
	reviewed atomic.Pointer[view]
	// roster is nil unless votes have yet to be held against it.
	roster     atomic.Pointer[Roster]
	stopUpkeep func()
}

var _ pdp.Decider = (*Engine)(nil)

// New returns an engine that decides by policies. The caller must close it.
func New(policies Policies, options Options) (*Engine, error) {
	if single, isSingle := policies.(*Policy); policies == nil || isSingle && single == nil {
		return nil, errors.New("an engine needs a policy")
	}
	if options.Deadline < 0 || options.MaxRequestBytes < 0 || options.MaxShellBytes < 0 || options.ApprovalTTL < 0 || options.KeepApproved < 0 {
		return nil, errors.New("times and size limits must not be negative")
	}
	options.Deadline = cmp.Or(options.Deadline, pdp.DefaultDeadline)
	options.MaxRequestBytes = cmp.Or(options.MaxRequestBytes, pdp.DefaultMaxRequestBytes)
	options.MaxShellBytes = cmp.Or(options.MaxShellBytes, pdp.DefaultMaxShellBytes)
	options.ApprovalTTL = cmp.Or(options.ApprovalTTL, DefaultApprovalTTL)
	options.Logger = cmp.Or(options.Logger, slog.Default())
	if options.Now == nil {
		options.Now = time.Now
	}
	counts, err := openStore(options.State, options.Logger)
	if err != nil {
		return nil, err
	}
	e := &Engine{options: options, store: counts, answers: newAnswers(), capacity: newCapacity(runtime.GOMAXPROCS(0))}
	e.ownFiles = programAndState(options.State)
	e.current.Store(&view{e, policies})
	if e.stopUpkeep = func() {}; e.hasUpkeep() {
		e.stopUpkeep = startUpkeep(e.upkeep)
	}
	return e, nil
}

// SetPolicy swaps the policies, which must not be nil. Counts carry over, and a
// decision that is under way finishes by the policies that it started with.
// A request for approval is removed if a rule that holds it has changed.
func (e *Engine) SetPolicy(policies Policies) {
	e.current.Store(&view{e, policies})
	ctx := context.Background()
	if e.hasUpkeep() { // Otherwise nothing would finish the review.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, briefUpkeep)
		defer cancel()
	}
	e.review(ctx)
}

// With returns a decider that shares the engine's state but always decides by
// the given policies. It lets a program swap them together with other settings.
func (e *Engine) With(policies Policies) pdp.Decider { return &view{e, policies} }

// Close releases the state.
func (e *Engine) Close() error {
	e.stopUpkeep()
	return e.store.Close()
}

// Decide implements [pdp.Decider].
func (e *Engine) Decide(ctx context.Context, call pdp.Call) pdp.Decision {
	return e.current.Load().Decide(ctx, call)
}

// FilterTools implements [pdp.Decider].
func (e *Engine) FilterTools(ctx context.Context, caller pdp.Caller, tools []string) ([]string, error) {
	return e.current.Load().FilterTools(ctx, caller, tools)
}

// view is an engine with its policies fixed.
type view struct {
	*Engine
	policies Policies
}
