package rules

import (
	"context"
	"time"

	"github.com/regent/regent/internal/source/watch"
	"github.com/regent/regent/pdp/engine"
)

// Bundles returns those of the rules in force.
func (e *Engine) Bundles() []engine.Bundle { return e.current.Load().bundles() }

// pollBundles sends on changed when a URL has a new bundle, until ctx ends. It runs
// beside the watch on the files, so that a slow server delays no revocation.
func (e *Engine) pollBundles(ctx context.Context, changed chan<- struct{}) {
	for ticks := time.Tick(watch.Interval); ctx.Err() == nil; {
		for _, b := range e.Bundles() {
			if e.poll(ctx, b) {
				select {
				case changed <- struct{}{}:
				default: // A reload is waiting already.
				}
			}
		}
		select {
		case <-ctx.Done():
		case <-ticks:
		}
	}
}

// poll logs when an outage starts and ends.
func (e *Engine) poll(ctx context.Context, b engine.Bundle) (changed bool) {
	before := b.Problem()
	changed = b.Changed(ctx)
	switch now := b.Problem(); {
	case before == "" && now != "":
		e.options.Logger.Warn("the bundle cannot be fetched; keeping the last good one", append(bundleAttributes(b), "cause", now)...)
	case before != "" && now == "":
		e.options.Logger.Info("the bundle is up to date again", bundleAttributes(b)...)
	}
	return changed
}

func bundleAttributes(b engine.Bundle) []any {
	return []any{"bundle", b.Name, "revision", b.Revision, "policy", b.Policy}
}
