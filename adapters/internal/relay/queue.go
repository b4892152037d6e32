package relay

import (
	"context"
	"slices"
	"sync"
)

// A Queue lets each session's messages be decided and sent in the order in which
// they came. The zero value is ready to use.
type Queue struct {
	mu        sync.Mutex
	bySession map[string][]*Place
}

// A Place is one message's in a queue. A nil place waits for nothing.
type Place struct {
	queue   *Queue
	session string
	// first is closed when no message is ahead. It is nil if none ever was.
	first chan struct{}
}

// Join returns the last place, which the caller must leave.
func (q *Queue) Join(session string) *Place {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.bySession == nil {
		q.bySession = map[string][]*Place{}
	}
	p := &Place{queue: q, session: session}
	if len(q.bySession[session]) > 0 {
		p.first = make(chan struct{})
	}
	q.bySession[session] = append(q.bySession[session], p)
	return p
}

// wait reports whether all those ahead left before ctx ended.
func (p *Place) wait(ctx context.Context) bool {
	if p == nil || p.first == nil {
		return true
	}
	select {
	case <-p.first:
		return true
	case <-ctx.Done():
		return false
	}
}

// Leave may be called more than once.
func (p *Place) Leave() {
	if p == nil {
		return
	}
	q := p.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	places := q.bySession[p.session]
	switch i := slices.Index(places, p); {
	case i < 0:
	case len(places) == 1:
		delete(q.bySession, p.session)
	case i == 0:
		close(places[1].first)
		fallthrough
	default:
		q.bySession[p.session] = slices.Delete(places, i, i+1)
	}
}
