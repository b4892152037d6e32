package facts

import (
	"slices"

	"github.com/regent/regent/pdp/internal/policy"
)

// Inner returns the facts of the call that this one makes. Rules that find the same call
// get the same facts. Its error is a [call.Problem].
func (f *Facts) Inner(calls *policy.Calls) (*Facts, error) {
	c, err := f.Call.Inner(calls)
	if err != nil {
		return nil, err
	}
	for _, inner := range f.inner {
		if inner.Tool == c.Tool && (inner.Args.Value == c.Args.Value || inner.Args.Equal(c.Args)) {
			inner.Result = f.Result
			return inner, nil
		}
	}
	inner := &Facts{Call: c, Result: f.Result, maxShellBytes: f.maxShellBytes, owner: f.owner}
	if calls.Arguments != nil {
		inner.ArgsAt = slices.Concat(f.ArgsAt, calls.Arguments.Steps)
	}
	f.inner = append(f.inner, inner)
	return inner, nil
}

// AllInner returns the inner calls that have been found, at any depth.
func (f *Facts) AllInner() (all []*Facts) {
	for _, inner := range f.inner {
		all = append(append(all, inner), inner.AllInner()...)
	}
	return all
}
