package memory

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"sort"

	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
)

// ledger implements [store.Ledger].
type ledger struct {
	lastID     store.TallyID
	byCounter  map[store.Counter]*record[store.Tally]
	tallies    map[store.TallyID]*record[store.Tally]
	tallyIndex index[store.Tally]

	// entries holds each tally's entries in order of expiry.
	entries    map[store.TallyID][]*record[store.Entry]
	entryIndex index[store.Entry]

	floors map[store.Slot]store.Instant

	receipts     map[string]*record[store.Receipt]
	receiptQueue queue[store.Receipt]

	approvals map[[sha256.Size]byte]store.Approval
}

func newLedger() *ledger {
	return &ledger{
		byCounter: map[store.Counter]*record[store.Tally]{},
		tallies:   map[store.TallyID]*record[store.Tally]{},
		entries:   map[store.TallyID][]*record[store.Entry]{},
		approvals: map[[sha256.Size]byte]store.Approval{},
		floors:    map[store.Slot]store.Instant{},
		receipts:  map[string]*record[store.Receipt]{},
	}
}

func valueOf[T any](r *record[T]) (value T, found bool) {
	if r == nil {
		return value, false
	}
	return r.value, true
}

func (l *ledger) TallyOf(counter store.Counter) (store.Tally, bool) {
	return valueOf(l.byCounter[counter])
}

func (l *ledger) Tally(id store.TallyID) (store.Tally, bool) {
	return valueOf(l.tallies[id])
}

func (l *ledger) PutTally(tally store.Tally) store.TallyID {
	r := l.tallies[tally.ID]
	switch {
	case r == nil:
		l.lastID++
		tally.ID, r = l.lastID, &record[store.Tally]{}
		l.tallies[tally.ID], l.byCounter[tally.Counter] = r, r
	case r.expires == tally.Expires && r.value.Holder == tally.Holder:
		r.value = tally
		return tally.ID
	default:
		l.tallyIndex.remove(r.value.Holder, r)
	}
	r.value, r.expires = tally, tally.Expires
	l.tallyIndex.add(tally.Holder, r)
	return tally.ID
}

func (l *ledger) DeleteTally(tally store.Tally) {
	l.tallyIndex.remove(tally.Holder, l.tallies[tally.ID])
	delete(l.tallies, tally.ID)
	delete(l.byCounter, tally.Counter)
}

func (l *ledger) ExpiredTallies(query store.Expiry) []store.Tally {
	return l.tallyIndex.expired(query)
}

func (l *ledger) LiveTallies(t store.Instant, grant string, limit int) []store.Tally {
	var live []store.Tally
	for _, r := range l.tallies {
		if r.expires > t && (grant == "" || r.value.Counter.Grant == grant) {
			live = append(live, r.value)
		}
	}
	slices.SortFunc(live, func(a, b store.Tally) int { return cmp.Compare(a.ID, b.ID) })
	return live[:min(len(live), limit)]
}

// after returns the position of the first entry that expires after t.
func after(entries []*record[store.Entry], t store.Instant) int {
	return sort.Search(len(entries), func(i int) bool { return entries[i].expires > t })
}

func (l *ledger) EntryAfter(id store.TallyID, t store.Instant) (store.Entry, bool) {
	entries := l.entries[id]
	if i := after(entries, t); i < len(entries) {
		return entries[i].value, true
	}
	return store.Entry{}, false
}

func (l *ledger) PutEntry(entry store.Entry) {
	entries := l.entries[entry.Tally]
	i := after(entries, entry.Expires-1)
	if i < len(entries) && entries[i].expires == entry.Expires {
		entries[i].value.Amount = entry.Amount
		return
	}
	r := &record[store.Entry]{value: entry, expires: entry.Expires}
	l.entries[entry.Tally] = slices.Insert(entries, i, r)
	l.entryIndex.add(entry.Holder, r)
}

func (l *ledger) DeleteEntry(entry store.Entry) {
	entries := l.entries[entry.Tally]
	i := after(entries, entry.Expires-1)
	l.entryIndex.remove(entry.Holder, entries[i])
	switch {
	case len(entries) == 1:
		delete(l.entries, entry.Tally)
	case i == 0: // The usual case, which must not move the rest.
		entries[0] = nil
		l.entries[entry.Tally] = entries[1:]
	default:
		l.entries[entry.Tally] = slices.Delete(entries, i, i+1)
	}
}

func (l *ledger) LowerEntries(id store.TallyID, t store.Instant, by amount.Amount) {
	entries := l.entries[id]
	for _, r := range entries[after(entries, t):] {
		r.value.Before -= by
	}
}

func (l *ledger) ExpiredEntries(query store.Expiry) []store.Entry {
	return l.entryIndex.expired(query)
}

func (l *ledger) Held(grant string) int {
	return l.tallyIndex.held(grant) + l.entryIndex.held(grant)
}

func (l *ledger) Floor(slot store.Slot) store.Instant {
	return l.floors[slot]
}

func (l *ledger) RaiseFloor(slot store.Slot, to store.Instant) {
	l.floors[slot] = max(l.floors[slot], to)
}

func (l *ledger) Receipt(id string) (store.Receipt, bool) {
	return valueOf(l.receipts[id])
}

func (l *ledger) PutReceipt(receipt store.Receipt) {
	if old := l.receipts[receipt.ID]; old != nil {
		l.receiptQueue.remove(old)
	}
	r := &record[store.Receipt]{value: receipt, expires: receipt.Expires}
	l.receipts[receipt.ID] = r
	l.receiptQueue.add(r)
}

func (l *ledger) DeleteReceipts(t store.Instant, limit int) int {
	expired := l.receiptQueue.take(t, limit)
	for _, r := range expired {
		delete(l.receipts, r.value.ID)
	}
	return len(expired)
}
