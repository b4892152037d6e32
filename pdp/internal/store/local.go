package store

import (
	"context"
	"math"
	"slices"
	"time"
)

// Tables is the records of a [Local] store, which stay until they are deleted.
type Tables interface {
	Records
	// Approvals returns those that expire after t, oldest first, as ApprovalOf would.
	Approvals(t Instant) []Approval
	// LiveCounters returns up to limit that expire after t, of one grant's counters
	// unless grant is empty.
	LiveCounters(t Instant, grant string, limit int) []CounterState
	// Held counts a grant's counters and entries, the expired ones included.
	Held(grant string) int

	ExpiredCounters(query Expiry) []CounterState
	ExpiredEntries(query Expiry) []Entry
	// DeleteCounter leaves the counter's entries in place.
	DeleteCounter(state CounterState)
	// DeleteApprovals removes up to limit that have expired by t.
	DeleteApprovals(t Instant, limit int)
	// DeleteSpendRecords removes up to limit spend records that have expired by t, and
	// returns how many. It need look only at those whose ids sort first.
	DeleteSpendRecords(t Instant, limit int) int

	// NotesHeld counts a grant's notes, the expired ones included.
	NotesHeld(grant string) int
	ListedNotes(prefix string, t Instant) []string
	DeleteNotes(query Expiry)

	// Floor returns the highest value that the slot was raised to, or zero.
	Floor(slot Slot) Instant
	RaiseFloor(slot Slot, to Instant)
}

// Local is a [Store], but for Close, whose records this process can lock.
type Local struct {
	Rules
	// tx belongs to the transaction that is running.
	tx localTx
}

// NewLocal returns the store whose transactions transact runs, one at a time.
func NewLocal(transact func(ctx context.Context, work func(Tables)) error) *Local {
	s := &Local{}
	s.Transact = func(ctx context.Context, at time.Time, work func(Tx, time.Time)) error {
		return transact(ctx, func(tables Tables) {
			s.tx = localTx{Tables: tables, at: InstantOf(at), cleaner: s.tx.cleaner}
			work(&s.tx, at)
			s.tx.Tables = nil
		})
	}
	return s
}

// Approvals implements [Store].
func (s *Local) Approvals(ctx context.Context, at time.Time) ([]Approval, error) {
	return Update(ctx, &s.Rules, at, func(Tx, time.Time) ([]Approval, error) {
		return slices.DeleteFunc(s.tx.Approvals(s.tx.at), func(a Approval) bool { return !a.IsOpen(at) }), nil
	})
}

// Erase implements [Store].
func (s *Local) Erase(ctx context.Context, at time.Time) error {
	_, err := Update(ctx, &s.Rules, at, func(Tx, time.Time) (any, error) {
		s.tx.DeleteApprovals(s.tx.at, math.MaxInt32)
		return nil, nil
	})
	return err
}

// Usage implements [Store].
func (s *Local) Usage(ctx context.Context, query UsageQuery) ([]Usage, error) {
	return Update(ctx, &s.Rules, query.At, func(tx Tx, now time.Time) ([]Usage, error) {
		return UsageOf(tx, s.tx.LiveCounters(s.tx.at, query.Grant, query.Limit), now), nil
	})
}

// localTx is a [Tx] that removes expired records as it writes.
type localTx struct {
	Tables
	at      Instant
	cleaner cleaner
	// excess selects the expired records that have to go for a spend's to fit.
	excess   Expiry
	notesPut int
}

func (tx *localTx) FloorOf(counter Counter) Instant { return tx.Floor(slotOf(counter)) }

func (tx *localTx) HoldsMore(grant string, n int) bool {
	excess := tx.Held(grant) - n
	if excess <= 0 {
		return false
	}
	tx.excess = Expiry{By: tx.at, Limit: excess, Holder: new(grant)}
	return len(tx.ExpiredEntries(tx.excess))+len(tx.ExpiredCounters(tx.excess)) < excess
}

func (tx *localTx) PutSpendRecord(spent SpendRecord) {
	tx.Tables.PutSpendRecord(spent)
	if tx.excess.Limit > 0 {
		removeExpired(tx.Tables, tx.excess)
	}
	tx.cleaner.step(tx.Tables, tx.at, len(spent.Charges))
}

func (tx *localTx) PutApproval(approval Approval) {
	tx.DeleteApprovals(tx.at, cleanupSurplus)
	tx.Tables.PutApproval(approval)
}

func (tx *localTx) ResetCounter(state CounterState) {
	for entry, more := tx.LastEntry(state.ID); more; entry, more = tx.LastEntry(state.ID) {
		tx.DeleteEntry(entry)
	}
	tx.DeleteCounter(state)
}
