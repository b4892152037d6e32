package engine

import (
	"bytes"
	"context"
	"runtime"
	"time"

	"github.com/regent/regent/internal/transport/budget"
)

// A call is weighed by the memory that deciding it may take, in bytes.
const (
	// callWeight makes the bound on memory a bound on the number of calls too.
	callWeight = 32 << 10
	// valueWeight is for each JSON value, and for each byte that may be shell text.
	valueWeight = 128

	// Calls up to lightBytes have room of their own, so none waits for a heavy one.
	lightBytes = 16 << 10
	lightRoom  = 4096 * callWeight
	heavyRoom  = 192 << 20
	// hugeWeight is that of a call whose garbage is collected before its room is lent
	// again. The collector would else let the heap grow to twice what the call held.
	hugeWeight = 64 << 20
)

const reasonOverloaded = "The decision service is overloaded, past its limit on work in flight. Try again shortly."

// load bounds the work in flight.
type load struct{ light, heavy *budget.Budget }

func newLoad() load { return load{budget.New(lightRoom), budget.New(heavyRoom)} }

// admit gives a job its share. It waits for room, but leaves the job half of its
// time to be decided in.
func (l load) admit(ctx context.Context, j *job) bool {
	size := len(j.Arguments) + len(j.Claims)
	room, weight := l.light, callWeight+valueWeight*int64(min(size, j.options.MaxShellBytes))
	switch {
	case max(len(j.Arguments), len(j.Claims)) > j.options.MaxRequestBytes:
		return true // It is refused for its size.
	case size > lightBytes:
		room = l.heavy
		weight += int64(size) + valueWeight*(mostValues(j.Arguments)+mostValues(j.Claims))
	}
	var err error
	j.share, err = room.Take(ctx, weight, time.Until(j.deadline)/2)
	j.huge = err == nil && weight >= hugeWeight
	return err == nil
}

// release gives back the share of a job that is done.
func (j *job) release() {
	if !j.huge {
		j.share.Release()
		return
	}
	j.args, j.claims = nil, nil
	go func() {
		runtime.GC()
		j.share.Release()
	}()
}

// mostValues bounds the values and keys in JSON text, far faster than it is read.
func mostValues(text []byte) (n int64) {
	for _, mark := range []byte(",:[{") {
		n += int64(bytes.Count(text, []byte{mark}))
	}
	return n
}
