package store

import (
	"crypto/sha256"
	"math"
	"time"

	"github.com/regent/regent/pdp/internal/amount"
)

// Tx is the records of a back end, as one transaction sees them. It holds
// no rules: [QuotaRules] applies those.
//
// A transaction that fails remembers the error and returns zero values from then
// on. Its owner discards the transaction and whatever the rules answered.
type Tx interface {
	ApprovalTx

	CounterOf(counter Counter) (CounterState, bool)
	Counter(id CounterID) (CounterState, bool)
	// PutCounter replaces a counter, or adds one whose ID is zero.
	PutCounter(state CounterState) CounterID
	// DeleteCounter leaves the counter's entries in place.
	DeleteCounter(state CounterState)
	ExpiredCounters(query Expiry) []CounterState
	// LiveCounters returns up to limit that expire after t, of one grant's counters
	// unless grant is empty.
	LiveCounters(t Instant, grant string, limit int) []CounterState

	// EntryAfter returns the counter's first entry that expires after t.
	EntryAfter(id CounterID, t Instant) (Entry, bool)
	// PutEntry adds an entry, or changes the Amount of one that exists.
	PutEntry(entry Entry)
	DeleteEntry(entry Entry)
	// LowerEntries subtracts from the Before of each entry that expires after t.
	LowerEntries(id CounterID, t Instant, by amount.Amount)
	ExpiredEntries(query Expiry) []Entry

	// Held counts a grant's counters and entries, the expired ones included.
	Held(grant string) int

	// Floor returns the highest value that the slot was raised to, or zero.
	Floor(slot Slot) Instant
	RaiseFloor(slot Slot, to Instant)

	SpendRecord(id string) (SpendRecord, bool)
	PutSpendRecord(spent SpendRecord)
	// DeleteSpendRecords removes up to limit spend records that have expired by t, and
	// returns how many. It need look only at those whose ids sort first.
	DeleteSpendRecords(t Instant, limit int) int
}

// Instant is a time in nanoseconds since the Unix epoch.
type Instant int64

// add saturates, so that a window of centuries never ends.
func (t Instant) add(d time.Duration) Instant {
	return t + min(Instant(d), math.MaxInt64-t)
}

// CounterID names a [CounterState]. It is positive and never used again.
type CounterID int64

// CounterState is the stored state of a counter.
type CounterState struct {
	ID      CounterID
	Counter Counter
	// Holder is the grant whose [MaxEntries] this counts against.
	Holder string
	// Latest is the counter's own clock, which never steps back.
	Latest Instant
	// Expires is when all that was charged has left the window.
	Expires Instant
	// Total is the sum of a fixed window's charges, or of all the charges that
	// a sliding counter has ever had. The latter may wrap around, which leaves
	// its difference from an entry's Before exact.
	Total amount.Amount
	// Max is that of the latest charge, and is only for show.
	Max amount.Amount
}

// Entry is what a sliding counter was charged at one instant. Counter and
// Expires identify it.
type Entry struct {
	Counter CounterID
	Expires Instant
	Holder  string
	Amount  amount.Amount
	// Before is the counter's Total before this entry, so that the sum of all
	// entries from this one on takes one subtraction.
	Before amount.Amount
}

// Expiry selects up to Limit records that have expired By then, oldest first.
type Expiry struct {
	By    Instant
	Limit int
	// Holder, unless nil, selects one grant's records.
	Holder *string
}

// SpendRecord remembers an admitted spend.
type SpendRecord struct {
	ID         string
	SecretHash [sha256.Size]byte
	Expires    Instant
	// Charges is empty once the spend has been refunded.
	Charges []AppliedCharge
}

// AppliedCharge is a charge that was made. Expires tells which window or entry took it.
type AppliedCharge struct {
	Counter CounterID
	Expires Instant
	Amount  amount.Amount
}
