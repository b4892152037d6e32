package store

import (
	"hash/fnv"
	"math/bits"
	"time"
)

const (
	// CleanupDelay is how long expired counts are kept, so that a clock that
	// steps back by less finds them as they were.
	CleanupDelay = 5 * time.Minute

	// A cleanup runs after cleanupEvery charges or cleanupInterval. It removes more
	// than those charges can have added, so a backlog shrinks.
	cleanupEvery    = 128
	cleanupInterval = Instant(time.Second)
	cleanupSurplus  = 96

	slotsPerSize = 1024
)

// Slot names a floor: the latest expiry among the removed counters that share
// the slot. A new counter's clock starts at its floor, so one that was removed
// cannot come back empty in a window that it had used. Floors are shared to
// bound their number, and are many so that a counter removed at a wrong time
// holds back few others.
type Slot int64

// slotOf is part of the stored format. It keeps windows of unlike sizes apart,
// so that the end of a day is never the floor of a minute.
func slotOf(c Counter) Slot {
	hash := fnv.New32a()
	for _, field := range [...]string{c.Name, c.Scope, c.Policy, c.Server, c.Grant, c.Session, c.Per} {
		hash.Write([]byte(field))
		hash.Write([]byte{0})
	}
	size := bits.Len64(uint64(c.Window / time.Second))
	return Slot(size)*slotsPerSize + Slot(hash.Sum32()%slotsPerSize)
}

// Expiry selects up to Limit records that have expired By then, oldest first.
type Expiry struct {
	By    Instant
	Limit int
	// Holder, unless nil, selects one grant's records.
	Holder *string
}

// cleaner spreads the removal of expired records over the operations that write.
type cleaner struct {
	last    Instant
	charges int
	behind  bool
}

func (s *cleaner) step(tx Tables, at Instant, charges int) {
	s.charges += charges
	if !s.behind && s.charges < cleanupEvery && max(at-s.last, s.last-at) < cleanupInterval {
		return
	}
	limit := s.charges + cleanupSurplus
	// A charge adds up to two records: a counter and an entry.
	query := Expiry{By: at - Instant(CleanupDelay), Limit: limit + s.charges}
	spends, records := tx.DeleteSpendRecords(at, limit), removeExpired(tx, query)
	tx.DeleteApprovals(at, limit)
	*s = cleaner{last: at, behind: spends == limit || records == query.Limit}
}

// removeExpired returns how many records it removed. It moves each counter's
// clock past what it forgets, so that stepping back frees nothing.
func removeExpired(tx Tables, query Expiry) int {
	entries := tx.ExpiredEntries(query)
	for _, entry := range entries {
		tx.DeleteEntry(entry)
		if state, found := tx.Counter(entry.Counter); found && state.Latest < entry.Expires {
			state.Latest = entry.Expires
			tx.PutCounter(state)
		}
	}
	query.Limit -= len(entries)
	counters := tx.ExpiredCounters(query)
	for _, state := range counters {
		tx.DeleteCounter(state)
		tx.RaiseFloor(slotOf(state.Counter), state.Expires)
	}
	return len(entries) + len(counters)
}
