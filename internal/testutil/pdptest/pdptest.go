// Package pdptest has what the tests of servers, clients and adapters share.
package pdptest

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/regent/regent/pdp"
)

// RefundToken is the one token that a [Decider] refunds.
const RefundToken = "secret-refund-token"

// Decider is a scripted [pdp.Decider] that remembers its calls. The zero value
// allows everything.
type Decider struct {
	// Answer, if set, makes the decisions.
	Answer func(context.Context, pdp.Call) pdp.Decision

	mu    sync.Mutex
	calls []pdp.Call
}

// Always returns a Decider that gives one decision to every call.
func Always(decision pdp.Decision) *Decider {
	return &Decider{Answer: func(context.Context, pdp.Call) pdp.Decision { return decision }}
}

// Calls returns the calls so far.
func (d *Decider) Calls() []pdp.Call {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.calls)
}

// Decide implements [pdp.Decider].
func (d *Decider) Decide(ctx context.Context, call pdp.Call) pdp.Decision {
	d.mu.Lock()
	d.calls = append(d.calls, call)
	d.mu.Unlock()
	if d.Answer == nil {
		return pdp.Decision{Verdict: pdp.Allow}
	}
	return d.Answer(ctx, call)
}

// FilterTools keeps the tools that Decide allows.
func (d *Decider) FilterTools(ctx context.Context, caller pdp.Caller, tools []string) ([]string, error) {
	return slices.DeleteFunc(slices.Clone(tools), func(tool string) bool {
		return !d.Decide(ctx, pdp.Call{Caller: caller, Tool: tool}).Allowed()
	}), nil
}

// Refund knows [RefundToken], and fails on an empty one.
func (d *Decider) Refund(_ context.Context, token string) (bool, error) {
	if token == "" {
		return false, errors.New("the store is away")
	}
	return token == RefundToken, nil
}

// Serve runs a server until the test ends or stop is called, and fails the test
// if it returns an error.
func Serve(t testing.TB, server interface{ Serve(context.Context) error }) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- server.Serve(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Errorf("serving: %v", err)
		}
	})
	t.Cleanup(stop)
	return stop
}
