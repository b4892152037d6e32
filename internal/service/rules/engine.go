// Package rules loads a policy or a regent.yaml, applies it to an engine, and
// follows its files as they change.
package rules

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/callers"
	"github.com/regent/regent/internal/config"
	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/engine"
)

// Engine is an engine with the rules in force. As a [pdp.Decider] it serves
// callers that are trusted to name their grant and server; as an
// [identity.Resolver] it serves adapters that see the agent's own request.
type Engine struct {
	core    *engine.Engine
	options engine.Options
	files   watchedFiles
	current atomic.Pointer[version]
	status  atomic.Pointer[Status]
}

// version is a Set applied to the engine's state.
type version struct {
	*Set
	pdp.Decider
	identity.Resolver
	// directory is nil for a lone policy.
	directory *callers.Directory
	// own returns the absolute paths of the files that the Set was read from.
	own     func() []string
	bundles func() []engine.Bundle
}

// Open loads the rules and opens the state. The caller must close the result.
func Open(from Source, options engine.Options) (*Engine, error) {
	// Identifying callers needs these as well as the engine does.
	options.Logger, options.Deadline = cmp.Or(options.Logger, slog.Default()), cmp.Or(options.Deadline, pdp.DefaultDeadline)
	if options.Now == nil {
		options.Now = time.Now
	}
	from.Loader.State = options.State
	e := &Engine{options: options, files: watchedFiles{source: from, paths: from.files()}}
	set, err := e.files.loadFirst()
	if err != nil {
		return nil, err
	}
	more := options.OwnFiles
	options.OwnFiles = func() []string {
		if more == nil {
			return e.current.Load().own()
		}
		return slices.Concat(e.current.Load().own(), more())
	}
	if e.core, err = engine.New(set.Policies, options); err != nil {
		return nil, err
	}
	e.use(set)
	e.setStatus(nil)
	return e, nil
}

func (e *Engine) use(set *Set) {
	e.tellOfAdmins(set)
	e.core.SetPolicy(set.Policies)
	own := sync.OnceValue(func() []string { return source.AllNames(set.files...) })
	bundles := sync.OnceValue(func() []engine.Bundle { return engine.Bundles(set.Policies) })
	if set.Config == nil {
		decider := e.core.With(set.Policies)
		e.current.Store(&version{set, decider, identity.Anyone(decider), nil, own, bundles})
		return
	}
	var previous *callers.Directory
	if last := e.current.Load(); last != nil {
		previous = last.directory
	}
	d := callers.New(set.Config, e.core, e.options, previous)
	e.current.Store(&version{set, d, d, d, own, bundles})
}

// tellOfAdmins counts an admin as revoked whose entry has been removed, or whose live token
// has been replaced: revoking and creating may both happen between two reloads.
func (e *Engine) tellOfAdmins(set *Set) {
	roster := set.Admins.Roster()
	if last := e.current.Load(); last != nil {
		for _, old := range last.Admins {
			wasLive := old.TokenDigest != "" && !old.Revoked && !old.HasExpired(e.options.Now())
			if i := slices.IndexFunc(set.Admins, func(a config.Grant) bool { return a.Name == old.Name }); i < 0 || wasLive && set.Admins[i].TokenDigest != old.TokenDigest {
				roster[old.Name] = nil
			}
		}
	}
	if len(roster) > 0 {
		e.core.SetRoster(roster)
	}
}

// InForce returns the latest rules that loaded.
func (e *Engine) InForce() *Set { return e.current.Load().Set }

// Admin returns the approvals and counts.
func (e *Engine) Admin() admin.Service { return e.core.Admin() }

// Identify returns the admin whose token this is, or why it is refused.
func (e *Engine) Identify(token string) (admin.Person, error) {
	set := e.InForce()
	person, err := set.Admins.Holder(token, e.options.Now())
	if err == nil && set.Config != nil {
		for _, grant := range set.Config.Grants {
			if !grant.Revoked && admin.SameName(grant.Name, person.Name) {
				person.Grants = append(person.Grants, grant.Name)
			}
		}
	}
	return person, err
}

// OffersSignIn reports whether callers are told where to get a JWT.
func (e *Engine) OffersSignIn() bool { return e.current.Load().directory.OffersSignIn() }

// translate returns a trusted caller's call as its policies see it, or why none does.
func (e *Engine) translate(call pdp.Call) (pdp.Call, error) {
	if d := e.current.Load().directory; d != nil {
		return d.Translate(call)
	}
	return call, nil
}

// Input is [engine.Engine.Input] for a trusted caller's call.
func (e *Engine) Input(ctx context.Context, call pdp.Call) (json.RawMessage, error) {
	call, err := e.translate(call)
	if err != nil {
		return nil, err
	}
	return e.core.Input(ctx, call)
}

// Explain is [engine.Engine.Explain] for a trusted caller's call.
func (e *Engine) Explain(ctx context.Context, call pdp.Call) engine.Explanation {
	call.DryRun = true
	if seen, err := e.translate(call); err == nil {
		return e.core.Explain(ctx, seen)
	}
	return engine.Explanation{Decision: e.Decide(ctx, call)}
}

// Resolve implements [identity.Resolver].
func (e *Engine) Resolve(ctx context.Context, req identity.Request) (identity.Identity, error) {
	return e.current.Load().Resolve(ctx, req)
}

// Decide implements [pdp.Decider].
func (e *Engine) Decide(ctx context.Context, call pdp.Call) pdp.Decision {
	return e.current.Load().Decide(ctx, call)
}

// FilterTools implements [pdp.Decider].
func (e *Engine) FilterTools(ctx context.Context, caller pdp.Caller, tools []string) ([]string, error) {
	return e.current.Load().FilterTools(ctx, caller, tools)
}

// CheckDefinitions implements [pdp.DefinitionChecker].
func (e *Engine) CheckDefinitions(ctx context.Context, caller pdp.Caller, listed pdp.Definitions) (pdp.Changed, error) {
	return pdp.CheckDefinitions(ctx, e.current.Load().Decider, caller, listed)
}

// Refund implements [pdp.Decider].
func (e *Engine) Refund(ctx context.Context, token string) (bool, error) {
	return e.core.Refund(ctx, token)
}

// CheckResult implements [pdp.ResultChecker].
func (e *Engine) CheckResult(ctx context.Context, result pdp.Result) pdp.ResultDecision {
	return pdp.Checker(e.current.Load().Decider).CheckResult(ctx, result)
}

// ReportPrompt implements [pdp.ResultChecker].
func (e *Engine) ReportPrompt(ctx context.Context, caller pdp.Caller, text string) error {
	return pdp.Checker(e.current.Load().Decider).ReportPrompt(ctx, caller, text)
}

// Close releases the state.
func (e *Engine) Close() error { return e.core.Close() }
