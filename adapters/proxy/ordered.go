package proxy

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxWait is how long a message holds up the reading of others. While another is
	// overdue the Decider is known to be slow, and shortWait applies.
	maxWait   = 50 * time.Millisecond
	shortWait = 2 * time.Millisecond
	// These bound the messages that the reading has gone past. Beyond them, the
	// stream waits.
	maxOverdue      = 256
	maxOverdueBytes = 128 << 20
)

// An orderedReader has one goroutine at a time read a stream and deal with its messages,
// so they keep their order and cost no switch between goroutines. When one takes
// too long, another goroutine takes over the reading.
type orderedReader struct {
	// read deals with messages until the stream ends or its turn is over.
	read         func(*turn)
	running      sync.WaitGroup
	overdue      atomic.Int32
	overdueBytes atomic.Int64
}

// run returns when the stream has ended and every message is dealt with.
func (r *orderedReader) run() {
	r.running.Add(1)
	r.takeTurn()
	r.running.Wait()
}

func (r *orderedReader) takeTurn() {
	defer r.running.Done()
	t := turn{orderedReader: r}
	r.read(&t)
	if t.over {
		r.overdue.Add(-1)
		r.overdueBytes.Add(-t.holds)
	}
}

// A turn is one goroutine's time as the reader.
type turn struct {
	orderedReader *orderedReader
	timer         *time.Timer
	// holds is the size of the message being dealt with.
	holds int64
	// over says that another goroutine has the stream now.
	over bool
}

// runSlow runs work during which later messages may be read. It must not touch the stream.
func (t *turn) runSlow(work func()) {
	r := t.orderedReader
	wait := maxWait
	switch overdue := r.overdue.Load(); {
	case t.over || overdue >= maxOverdue || r.overdueBytes.Load() >= maxOverdueBytes:
		work()
		return
	case overdue > 0:
		wait = shortWait
	}

	r.running.Add(1)
	r.overdueBytes.Add(t.holds)
	if t.timer == nil {
		t.timer = time.AfterFunc(wait, func() {
			r.overdue.Add(1)
			r.takeTurn()
		})
	} else {
		t.timer.Reset(wait)
	}
	work()
	if t.over = !t.timer.Stop(); !t.over {
		r.running.Done()
		r.overdueBytes.Add(-t.holds)
	}
}
