// Package regent opens a policy or a regent.yaml in a Go program, as the regent
// command does. Use it to identify callers, or to follow the files as they change.
package regent

import (
	"context"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/service/rules"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/engine"
)

// Options configure an [Engine]. The zero value reads the files once, and keeps
// counts in memory.
type Options struct {
	Engine engine.Options
	// Follow reloads the files when they change. If any does not load, the last
	// good set stays in force, and Engine.Logger is told why.
	Follow bool
}

// Engine decides by the rules in force. It is safe for concurrent use.
type Engine struct {
	// Decider trusts a call to name its grant and server.
	pdp.Decider
	// ResultChecker takes the results of those calls.
	pdp.ResultChecker
	// Resolver finds those from the agent's own request. With a lone policy it
	// asks for no credential.
	identity.Resolver

	rules         *rules.Engine
	stopFollowing func()
}

// OpenConfig opens a regent.yaml, with the policies and keys that it names. If the
// fault is in what the files say, the error is [engine.Diagnostics]. The caller
// must close the result.
func OpenConfig(path string, options Options) (*Engine, error) {
	return open(rules.Source{Config: path}, options)
}

// OpenPolicy is [OpenConfig] for one policy, which applies to every caller.
func OpenPolicy(path string, options Options) (*Engine, error) {
	return open(rules.Source{Policy: path}, options)
}

func open(source rules.Source, options Options) (*Engine, error) {
	opened, err := rules.Open(source, options.Engine)
	if err != nil {
		return nil, err
	}
	e := &Engine{Decider: opened, ResultChecker: opened, Resolver: opened, rules: opened, stopFollowing: func() {}}
	if options.Follow {
		ctx, cancel := context.WithCancel(context.Background())
		done := opened.Follow(ctx, nil, func(error) {})
		e.stopFollowing = func() { cancel(); <-done }
	}
	return e, nil
}

// Admin returns the engine's approvals and counts. They close with it.
func (e *Engine) Admin() admin.Service { return e.rules.Admin() }

// Close stops following the files, and releases the state.
func (e *Engine) Close() error {
	e.stopFollowing()
	return e.rules.Close()
}
