package store

import (
	"time"

	"github.com/regent/regent/pdp/internal/amount"
)

// window is a counter as one spend finds it.
type window struct {
	state CounterState
	// at is the caller's time. now is the counter's, which is later if the
	// caller's clock has stepped back.
	at, now Instant
	used    amount.Amount
	// oldest is a sliding counter's first entry that still counts.
	oldest Entry
}

func openWindow(tx Tx, counter Counter, at Instant) window {
	state, found := tx.CounterOf(counter)
	if !found {
		state = CounterState{Counter: counter, Latest: tx.FloorOf(counter)}
	}
	return windowOf(tx, state, at)
}

func windowOf(tx Tx, state CounterState, at Instant) window {
	w := window{state: state, at: at, now: max(at, state.Latest)}
	switch {
	case state.Expires <= w.now:
	case state.Counter.Sliding:
		w.oldest, w.used = remaining(tx, &state, w.now)
	default:
		w.used = state.Total
	}
	return w
}

// remaining returns the first of a sliding counter's entries that still count
// at t, and their sum.
func remaining(tx Tx, state *CounterState, t Instant) (Entry, amount.Amount) {
	entry, found := tx.EntryAfter(state.ID, t)
	if !found {
		return Entry{}, 0
	}
	return entry, (state.Total - entry.Before) & (Exact - 1)
}

// drainsTo returns when a sliding window's sum falls to target, given that it is
// above that now. Usually that is when its oldest entry expires; otherwise it
// bisects time.
func (w *window) drainsTo(tx Tx, target amount.Amount) Instant {
	if w.used-w.oldest.Amount <= target {
		return w.oldest.Expires
	}
	low, high := w.oldest.Expires, w.state.Expires
	for low < high {
		middle := low + (high-low)/2
		switch next, sum := remaining(tx, &w.state, middle); {
		case sum <= target:
			high = middle
		case sum-next.Amount <= target:
			return next.Expires
		default:
			low = next.Expires
		}
	}
	return high
}

func (w *window) fits(charge *Charge) bool {
	return charge.Amount <= charge.Ceiling()-w.used
}

// expiry returns when a charge made now would stop counting.
func (w *window) expiry() Instant {
	start, length := w.now, w.state.Counter.Window
	if !w.state.Counter.Sliding {
		start -= start % Instant(length)
	}
	return start.add(length)
}

// until measures on the caller's clock, since that is the one it waits by.
func (w *window) until(t Instant) time.Duration {
	return time.Duration(t - w.at)
}

// count describes the window as it stands.
func (w *window) count() Count {
	if w.used == 0 {
		return Count{}
	}
	return Count{Used: w.used, ResetAfter: w.until(w.state.Expires)}
}

// countWith describes the window once it has taken a charge that fits.
func (w *window) countWith(charge *Charge) Count {
	if charge.Amount == 0 {
		return w.count()
	}
	return Count{Used: w.used + charge.Amount, ResetAfter: w.until(w.expiry())}
}

func (w *window) retryAfter(tx Tx, charge *Charge) time.Duration {
	switch {
	case w.fits(charge) || charge.Amount > charge.Ceiling():
		return 0
	case w.state.Counter.Sliding:
		return w.until(w.drainsTo(tx, charge.Ceiling()-charge.Amount))
	default:
		return w.until(w.state.Expires)
	}
}

// lastEntry returns the entry that a sliding charge made now would join.
func (w *window) lastEntry(tx Tx) (Entry, bool) {
	if w.state.Expires != w.expiry() {
		return Entry{}, false
	}
	return tx.LastEntry(w.state.ID)
}

// growth returns how many live records a charge would add.
func (w *window) growth(tx Tx) int {
	n := 0
	if w.state.Expires <= w.at {
		n++
	}
	if w.state.Counter.Sliding {
		if _, found := w.lastEntry(tx); !found {
			n++
		}
	}
	return n
}

// apply stores a charge.
func (w *window) apply(tx Tx, grant string, charge *Charge) AppliedCharge {
	state, cost := w.state, charge.Amount
	state.Max = charge.Max
	if state.Expires <= w.at {
		state.Holder = grant
	}
	if !state.Counter.Sliding {
		state.Total = w.used
	}
	state.Total += cost
	state.Latest, state.Expires = w.now, w.expiry()
	id := tx.PutCounter(state)
	if state.Counter.Sliding {
		entry, found := w.lastEntry(tx)
		if !found {
			entry = Entry{Counter: id, Expires: state.Expires, Holder: grant, Before: w.state.Total}
		}
		entry.Amount += cost
		tx.PutEntry(entry)
	}
	return AppliedCharge{Counter: id, Expires: state.Expires, Amount: cost}
}

// undo takes back a charge if its window is still open.
func undo(tx Tx, applied AppliedCharge, at Instant) {
	state, found := tx.Counter(applied.Counter)
	if !found || applied.Expires <= max(at, state.Latest) {
		return
	}
	state.Total -= applied.Amount
	if state.Counter.Sliding {
		entry, _ := tx.EntryAfter(state.ID, applied.Expires-1)
		if entry.Expires != applied.Expires {
			return // It was evicted, and so no longer counts.
		}
		tx.LowerEntries(state.ID, applied.Expires, applied.Amount)
		if entry.Amount -= applied.Amount; entry.Amount > 0 {
			tx.PutEntry(entry)
		} else {
			tx.DeleteEntry(entry)
		}
		last, _ := tx.LastEntry(state.ID)
		state.Expires = max(last.Expires, state.Latest)
	}
	tx.PutCounter(state)
}
