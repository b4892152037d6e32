package relay

import (
	"hash/maphash"
	"slices"
	"sync"
	"time"
)

const (
	// lateTTL is how long the reply to an abandoned request is still expected.
	lateTTL = time.Hour
	// evictedSlots is the size of the filter of ids that had to be forgotten early.
	evictedSlots = 1 << 18
	// maxEvents is how far back in a stream a client may resume it.
	maxEvents = 256
)

// lateRequests are those that were cancelled or whose stream broke. The server may
// still answer them.
type lateRequests struct {
	recent[requestKey, *Request]
	// evicted is a Bloom filter with, in place of each bit, the Unix time at which it
	// clears. It keeps a flood from freeing an id.
	evicted []int64
}

func (l *lateRequests) add(f *Request) {
	bytes := len(f.ID) + len(f.key.session)
	for _, w := range f.watches {
		bytes += len(w.call.Arguments)
	}
	for _, key := range l.put(f.key, f, bytes, lateTTL) {
		if l.evicted == nil {
			l.evicted = make([]int64, evictedSlots)
		}
		for _, slot := range slotsOf(key) {
			l.evicted[slot] = time.Now().Add(lateTTL).Unix()
		}
	}
}

// mayHave reports whether a late reply could come under a key.
func (l *lateRequests) mayHave(key requestKey) bool {
	if _, found := l.get(key); found || l.evicted == nil {
		return found
	}
	now := time.Now().Unix()
	return !slices.ContainsFunc(slotsOf(key), func(slot uint64) bool { return l.evicted[slot] < now })
}

func slotsOf(key requestKey) []uint64 {
	hash := maphash.Comparable(hashSeed, key)
	return []uint64{hash % evictedSlots, (hash >> 21) % evictedSlots, (hash >> 42) % evictedSlots}
}

// A stream is the response to one message, however often it is resumed. An id alone
// does not tie a reply to its request, since a client can have an old stream replayed.
type stream struct {
	// mayBeLate says that its requests are worth keeping once they are abandoned.
	mayBeLate bool

	mu sync.Mutex
	// events has the hashes of its latest events' ids.
	events []uint64
}

func (s *stream) addEvent(id string) {
	if s == nil || !s.mayBeLate {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events = append(s.events[max(0, len(s.events)+1-maxEvents):], maphash.String(hashSeed, id))
}

func (s *stream) resumable() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.events) > 0
}

func (s *stream) hasEvent(hash uint64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.events, hash)
}

// resumed returns the stream that had an event and still owes a reply, or nil.
func (g *Guard) resumed(event string) (found *stream) {
	if event == "" {
		return nil
	}
	hash := maphash.String(hashSeed, event)
	g.pending.any(g.session, func(f *Request) bool {
		if f.grant == g.Caller.Grant && f.stream.hasEvent(hash) {
			found = f.stream
		}
		return found != nil
	})
	return found
}
