package engine

import (
	"testing"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/evaluator"
)

// AfterReading calls then with each request that the engine has parsed, until the test ends.
func AfterReading(t *testing.T, then func(pdp.Call)) {
	t.Cleanup(func() { readCall = call.Read })
	readCall = func(request pdp.Call, limits call.Limits) (*call.Call, error) {
		defer then(request)
		return call.Read(request, limits)
	}
}

// Uncached returns the policy, such that every call goes through the whole of its Rego.
func (p *Policy) Uncached() *Policy {
	watched := *p
	watched.evaluator, watched.alone.enforced = p.evaluator.Watched(&evaluator.Watch{}), []*Policy{&watched}
	return &watched
}

// KeptAnswers returns how many of Rego's answers the engine holds, and their size.
func (e *Engine) KeptAnswers() (count, bytes int) { return e.answers.kept.Len(), e.answers.bytes }
