package engine

import (
	"bytes"
	"context"
	"time"

	"github.com/regent/regent/internal/transport/budget"
)

// A call is weighed by the memory that deciding it may take, in bytes.
const (
	// callWeight makes the bound on memory a bound on the number of calls too.
	callWeight = 32 << 10
	// valueWeight is for each JSON value, and for each byte that may be shell text.
	valueWeight = 128

	// Small calls have capacity of their own, so none waits for a large one.
	smallCallBytes = 16 << 10
	smallCapacity  = 4096 * callWeight
	largeCapacity  = 192 << 20
)

const reasonOverloaded = "The decision service is overloaded, past its limit on work in flight. Try again shortly."

// capacity bounds the work in flight.
type capacity struct{ small, large *budget.Budget }

func newCapacity() capacity { return capacity{budget.New(smallCapacity), budget.New(largeCapacity)} }

// reserve gives a request its share. It may wait, but leaves the request half of
// its time to be decided in.
func (e *Engine) reserve(ctx context.Context, req *request) (budget.Share, error) {
	size := len(req.Arguments) + len(req.Claims)
	pool, weight := e.capacity.small, callWeight+valueWeight*int64(min(size, e.options.MaxShellBytes))
	switch {
	case max(len(req.Arguments), len(req.Claims)) > e.options.MaxRequestBytes:
		return budget.Share{}, nil // It is refused for its size.
	case size > smallCallBytes:
		pool = e.capacity.large
		weight += int64(size) + valueWeight*(mostValues(req.Arguments)+mostValues(req.Claims))
	}
	return pool.Take(ctx, weight, time.Until(req.deadline)/2)
}

// mostValues bounds the values and keys in JSON text, far faster than it is read.
func mostValues(text []byte) (n int64) {
	for _, mark := range []byte(",:[{") {
		n += int64(bytes.Count(text, []byte{mark}))
	}
	return n
}
