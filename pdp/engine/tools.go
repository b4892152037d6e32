package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
)

// FilterTools implements [pdp.Decider].
func (v *view) FilterTools(ctx context.Context, caller pdp.Caller, tools []string) ([]string, error) {
	req := v.newRequest(ctx, pdp.Call{Caller: caller})
	who, err := call.ReadCaller(req.Caller, call.Limits{MaxBytes: v.options.MaxRequestBytes, Deadline: req.deadline})
	if err != nil {
		return nil, fmt.Errorf("read the caller: %w", err)
	}
	layers := v.policies.layersFor(who)
	if layers.empty() {
		return []string{}, nil
	}
	listed := slices.Clone(tools)
	for _, p := range layers.enforced {
		listed = slices.DeleteFunc(listed, func(tool string) (hidden bool) {
			listing := *who
			listing.Tool = tool
			hidden, err = v.hides(ctx, req, facts.Of(&listing, 0), p)
			return hidden
		})
		// Once the deadline has passed, the last tool fails too.
		if errors.Is(err, evaluator.ErrDeadline) {
			return nil, fmt.Errorf("filter tools: %w of %s", err, v.options.Deadline)
		}
		if listed, err = v.withoutChanged(ctx, req, p, listed); err != nil {
			return nil, err
		}
	}
	return listed, nil
}

// hides reports true if it fails, or if the tool is hidden in any state that history could be in.
func (e *Engine) hides(ctx context.Context, req *request, listing *facts.Facts, p *Policy) (hidden bool, err error) {
	s := subject{engine: e, req: req, known: listing, policy: p, needs: p.program.ListingNeeds()}
	err = s.inEachState(ctx, func() error {
		here, err := p.evaluator.Hidden(ctx, s.query())
		hidden = hidden || here
		return err
	})
	return hidden || err != nil, err
}

// CheckTools warns of what in the policy does not fit a server's tools: misspelt
// names, paths that their arguments lack, and commands that no rule judges. The
// list is a tools/list result, a whole JSON-RPC reply or an array of tools. The
// warnings of [Policy.Warnings] are not repeated.
func (p *Policy) CheckTools(list []byte) (Diagnostics, error) {
	tools, err := toolspec.Parse(list)
	if err != nil {
		return nil, err
	}
	return p.document.ReviewTools(tools), nil
}
