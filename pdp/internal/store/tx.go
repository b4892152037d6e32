package store

import (
	"crypto/sha256"
	"math"
	"time"

	"github.com/regent/regent/pdp/internal/amount"
)

// Tx is a store as one transaction sees it, its own writes included. It holds no rules.
//
// A transaction that fails remembers the error and returns zero values from then
// on. Its owner discards it, and whatever was worked out from it.
type Tx interface {
	Records
	// FloorOf returns the time at which a counter that is not stored starts. See [Slot].
	FloorOf(counter Counter) Instant
	// HoldsMore reports whether a grant holds more than n live counters and entries.
	HoldsMore(grant string, n int) bool
	// HoldsMoreNotes reports whether a grant holds more than n live notes.
	HoldsMoreNotes(grant string, n int) bool
	// ResetCounter deletes a counter and its entries.
	ResetCounter(state CounterState)
}

// Records is the part of a [Tx] that does not depend on how expired records are
// removed. A new kind of memory needs no more than its notes.
type Records interface {
	Approval(id string) (Approval, bool)
	// ApprovalOf and Pending return summaries.
	ApprovalOf(key [sha256.Size]byte) (Approval, bool)
	// Pending returns a grant's pending requests that expire after t.
	Pending(grant string, t Instant) []Approval
	// PutApproval and DeleteApproval find a request by its Key. To change a request's
	// Key, or to replace it with another, delete it first.
	PutApproval(approval Approval)
	DeleteApproval(approval Approval)

	CounterOf(counter Counter) (CounterState, bool)
	Counter(id CounterID) (CounterState, bool)
	// PutCounter replaces a counter, or adds one whose ID is zero.
	PutCounter(state CounterState) CounterID

	// EntryAfter returns the counter's first entry that expires after t.
	EntryAfter(id CounterID, t Instant) (Entry, bool)
	LastEntry(id CounterID) (Entry, bool)
	// PutEntry adds an entry, or changes the Amount of one that was read.
	PutEntry(entry Entry)
	DeleteEntry(entry Entry)
	// LowerEntries subtracts from the Before of each entry that expires after t.
	LowerEntries(id CounterID, t Instant, by amount.Amount)

	// Note may return one that has expired. Of its Holder, only whether it is empty can be relied on.
	Note(key string) (Note, bool)
	PutNote(note Note)
	DeleteNote(key string)

	SpendRecord(id string) (SpendRecord, bool)
	PutSpendRecord(spent SpendRecord)
}

// Exact is the end of the whole numbers that every store holds exactly, since
// Redis sorts by floating-point scores. It is above [amount.Max].
const Exact = 1 << 53

// Instant is a time in nanoseconds since the Unix epoch.
type Instant int64

// Never stands for every time from [Exact] microseconds on, which is in the year 2255.
const Never Instant = math.MaxInt64

// InstantOf converts a time from 1970 to 2255.
func InstantOf(t time.Time) Instant { return Instant(t.UnixNano()) }

// add saturates, so that a window of centuries never ends.
func (t Instant) add(d time.Duration) Instant {
	if Instant(d) >= Exact*Instant(time.Microsecond)-t {
		return Never
	}
	return t + Instant(d)
}

// CounterID names a [CounterState]. It is positive, and a counter that is deleted
// and starts again has another.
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
	// a sliding counter has ever had. The latter may wrap around at any multiple
	// of [Exact], which leaves its difference from an entry's Before exact.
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
