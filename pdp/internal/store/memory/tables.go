package memory

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"sort"

	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
)

// tables implements [store.Tables].
type tables struct {
	lastID       store.CounterID
	byCounter    map[store.Counter]*record[store.CounterState]
	counters     map[store.CounterID]*record[store.CounterState]
	counterIndex index[store.CounterState]

	// entries holds each counter's entries in order of expiry.
	entries    map[store.CounterID][]*record[store.Entry]
	entryIndex index[store.Entry]

	floors map[store.Slot]store.Instant

	spends     map[string]*record[store.SpendRecord]
	spendQueue queue[store.SpendRecord]

	approvals map[[sha256.Size]byte]store.Approval

	notes     map[string]*record[store.Note]
	noteIndex index[store.Note]
}

func newTables() *tables {
	return &tables{
		byCounter: map[store.Counter]*record[store.CounterState]{},
		counters:  map[store.CounterID]*record[store.CounterState]{},
		entries:   map[store.CounterID][]*record[store.Entry]{},
		approvals: map[[sha256.Size]byte]store.Approval{},
		notes:     map[string]*record[store.Note]{},
		floors:    map[store.Slot]store.Instant{},
		spends:    map[string]*record[store.SpendRecord]{},
	}
}

func valueOf[T any](r *record[T]) (value T, found bool) {
	if r == nil {
		return value, false
	}
	return r.value, true
}

func (db *tables) CounterOf(counter store.Counter) (store.CounterState, bool) {
	return valueOf(db.byCounter[counter])
}

func (db *tables) Counter(id store.CounterID) (store.CounterState, bool) {
	return valueOf(db.counters[id])
}

func (db *tables) PutCounter(state store.CounterState) store.CounterID {
	r := db.counters[state.ID]
	switch {
	case r == nil:
		db.lastID++
		state.ID, r = db.lastID, &record[store.CounterState]{}
		db.counters[state.ID], db.byCounter[state.Counter] = r, r
	case r.expires == state.Expires && r.value.Holder == state.Holder:
		r.value = state
		return state.ID
	default:
		db.counterIndex.remove(r.value.Holder, r)
	}
	r.value, r.expires = state, state.Expires
	db.counterIndex.add(state.Holder, r)
	return state.ID
}

func (db *tables) DeleteCounter(state store.CounterState) {
	db.counterIndex.remove(state.Holder, db.counters[state.ID])
	delete(db.counters, state.ID)
	delete(db.byCounter, state.Counter)
}

func (db *tables) ExpiredCounters(query store.Expiry) []store.CounterState {
	return db.counterIndex.expired(query)
}

func (db *tables) LiveCounters(t store.Instant, grant string, limit int) []store.CounterState {
	var live []store.CounterState
	for _, r := range db.counters {
		if r.expires > t && (grant == "" || r.value.Counter.Grant == grant) {
			live = append(live, r.value)
		}
	}
	slices.SortFunc(live, func(a, b store.CounterState) int { return cmp.Compare(a.ID, b.ID) })
	return live[:min(len(live), limit)]
}

// after returns the position of the first entry that expires after t.
func after(entries []*record[store.Entry], t store.Instant) int {
	if n := len(entries); n == 0 || entries[n-1].expires <= t { // As when one is added.
		return n
	}
	return sort.Search(len(entries), func(i int) bool { return entries[i].expires > t })
}

func (db *tables) EntryAfter(id store.CounterID, t store.Instant) (store.Entry, bool) {
	entries := db.entries[id]
	if i := after(entries, t); i < len(entries) {
		return entries[i].value, true
	}
	return store.Entry{}, false
}

func (db *tables) LastEntry(id store.CounterID) (store.Entry, bool) {
	if entries := db.entries[id]; len(entries) > 0 {
		return entries[len(entries)-1].value, true
	}
	return store.Entry{}, false
}

func (db *tables) PutEntry(entry store.Entry) {
	entries := db.entries[entry.Counter]
	i := after(entries, entry.Expires-1)
	if i < len(entries) && entries[i].expires == entry.Expires {
		entries[i].value.Amount = entry.Amount
		return
	}
	r := &record[store.Entry]{value: entry, expires: entry.Expires}
	db.entries[entry.Counter] = slices.Insert(entries, i, r)
	db.entryIndex.add(entry.Holder, r)
}

func (db *tables) DeleteEntry(entry store.Entry) {
	entries := db.entries[entry.Counter]
	i := after(entries, entry.Expires-1)
	db.entryIndex.remove(entry.Holder, entries[i])
	switch {
	case len(entries) == 1:
		delete(db.entries, entry.Counter)
	case i == 0: // The usual case, which must not move the rest.
		entries[0] = nil
		db.entries[entry.Counter] = entries[1:]
	default:
		db.entries[entry.Counter] = slices.Delete(entries, i, i+1)
	}
}

func (db *tables) LowerEntries(id store.CounterID, t store.Instant, by amount.Amount) {
	entries := db.entries[id]
	for _, r := range entries[after(entries, t):] {
		r.value.Before -= by
	}
}

func (db *tables) ExpiredEntries(query store.Expiry) []store.Entry {
	return db.entryIndex.expired(query)
}

func (db *tables) Held(grant string) int {
	return db.counterIndex.held(grant) + db.entryIndex.held(grant)
}

func (db *tables) Floor(slot store.Slot) store.Instant {
	return db.floors[slot]
}

func (db *tables) RaiseFloor(slot store.Slot, to store.Instant) {
	db.floors[slot] = max(db.floors[slot], to)
}

func (db *tables) SpendRecord(id string) (store.SpendRecord, bool) {
	return valueOf(db.spends[id])
}

func (db *tables) PutSpendRecord(spent store.SpendRecord) {
	if old := db.spends[spent.ID]; old != nil {
		db.spendQueue.remove(old)
	}
	r := &record[store.SpendRecord]{value: spent, expires: spent.Expires}
	db.spends[spent.ID] = r
	db.spendQueue.add(r)
}

func (db *tables) DeleteSpendRecords(t store.Instant, limit int) int {
	expired := db.spendQueue.take(t, limit)
	for _, r := range expired {
		delete(db.spends, r.value.ID)
	}
	return len(expired)
}
