package engine

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/regent/regent/internal/transport/budget"
	"github.com/regent/regent/pdp/internal/policy"
)

// A call is weighed by the memory that deciding it may take, in bytes.
const (
	// callWeight makes the bound on memory a bound on the number of calls too.
	callWeight = 32 << 10
	// valueWeight is for each JSON value, and for each byte that may be shell text.
	valueWeight = 128
	// maxTextWeight is for what rules make of text that is not shell text.
	maxTextWeight = 32 << 20

	// Small calls have capacity of their own, so none waits for a large one.
	smallCallBytes = 16 << 10
	smallCapacity  = 4096 * callWeight
	largeCapacity  = 192 << 20
)

const reasonOverloaded = "The decision service is overloaded, past its limit on work in flight. Try again shortly."

// sharedFor is how long after two grants' calls have met that a core is kept free.
const sharedFor = time.Minute

// capacity bounds the work in flight, and shares it between grants.
type capacity struct {
	small, large lane
	cores        int64

	mu        sync.Mutex
	lastGrant string
	// sharedUntil is by the real clock.
	sharedUntil time.Time
	// turns is how many calls of one grant may be judged at once in a lane.
	turns atomic.Int64
}

// lane is the capacity for calls of one size.
type lane struct{ memory, turns *budget.Fair }

func newCapacity(cores int) *capacity {
	c := &capacity{cores: int64(cores)}
	c.small, c.large = c.newLane(smallCapacity), c.newLane(largeCapacity)
	return c
}

func (c *capacity) newLane(size int64) lane {
	return lane{
		// Grants that hold little have a reserve, so they do not wait behind one that has all the rest.
		memory: budget.NewFair(func(bytes, held, total int64) bool {
			return total == 0 || total+bytes <= size || held+bytes <= size/16 && total+bytes <= size+size/4
		}),
		turns: budget.NewFair(func(_, held, _ int64) bool { return held < c.turns.Load() }),
	}
}

// meet notes a grant's call. Go shares the cores between goroutines, not grants, so a grant
// with many calls would get them all. Alone, it may run enough that a slow call holds up no
// other. Beside other grants, it leaves them a core.
func (c *capacity) meet(grant string, now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lastGrant != "" && c.lastGrant != grant {
		c.sharedUntil = now.Add(sharedFor)
	}
	if c.lastGrant = grant; now.Before(c.sharedUntil) {
		c.turns.Store(max(1, c.cores-1))
	} else {
		c.turns.Store(4 * c.cores)
	}
}

func (r *request) size() int { return len(r.Arguments) + len(r.Claims) + r.extraBytes }

// reserve gives a request its share of memory. It may wait, but leaves the request half of
// its time to be decided in.
func (v *view) reserve(ctx context.Context, req *request) (budget.FairShare, error) {
	pool, weight := v.capacity.small.memory, callWeight+valueWeight*int64(min(req.size(), v.options.MaxShellBytes))
	switch {
	case max(len(req.Arguments), len(req.Claims)) > v.options.MaxRequestBytes:
		return budget.FairShare{}, nil // It is refused for its size.
	case req.size() > smallCallBytes:
		if !readsShell(v.policies, req.Tool) {
			weight = min(weight, maxTextWeight)
		}
		pool = v.capacity.large.memory
		weight = min(largeCapacity, weight+int64(req.size())+valueWeight*(mostValues(req.Arguments)+mostValues(req.Claims)))
	}
	return pool.Take(ctx, req.Grant, weight, time.Until(req.deadline)/2)
}

// readsShell reports whether any caller's policy has a shell block for a tool.
func readsShell(policies Policies, tool string) bool {
	all := policies.enforced()
	bindings, _ := policies.(Bindings)
	for _, binding := range bindings {
		all = slices.Concat(all, binding.Shadow)
	}
	return slices.ContainsFunc(all, func(p *Policy) bool {
		return slices.ContainsFunc(p.document.Matching(tool), func(entry *policy.Entry) bool { return len(entry.Shell) > 0 || entry.Calls != nil })
	})
}

// takeTurn waits, as reserve does, until a request may be judged. No turn is held while
// waiting for the store or the log.
func (c *capacity) takeTurn(ctx context.Context, req *request) (budget.FairShare, error) {
	c.meet(req.Grant, req.began)
	turns := c.small.turns
	if req.size() > smallCallBytes {
		turns = c.large.turns
	}
	return turns.Take(ctx, req.Grant, 1, time.Until(req.deadline)/2)
}

// mostValues bounds the values and keys in JSON text, far faster than it is read.
func mostValues(text []byte) (n int64) {
	for _, mark := range []byte(",:[{") {
		n += int64(bytes.Count(text, []byte{mark}))
	}
	return n
}
