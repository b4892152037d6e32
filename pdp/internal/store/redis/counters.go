package redis

import (
	"crypto/rand"
	"strconv"
	"strings"

	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
)

// counter is what a transaction knows of one counter, apart from its record.
type counter struct {
	name, id string
	// created says that no entry on the server belongs to the counter.
	created bool
	// entries has those that were read or written. A deleted one has no Amount.
	entries map[store.Instant]store.Entry
	deleted int
}

// nameOf remembers names, since working one out costs more than the rest of a charge.
func (tx *tx) nameOf(counter store.Counter) (name, stored string) {
	known, found := tx.names[counter]
	if !found {
		known[0], known[1] = nameOf(counter)
		tx.names[counter] = known
	}
	return known[0], known[1]
}

func (tx *tx) idOf(name, id string) store.CounterID {
	key := [2]string{name, id}
	if tx.ids[key] == 0 {
		tx.counters = append(tx.counters, &counter{name: name, id: id, entries: map[store.Instant]store.Entry{}})
		tx.ids[key] = store.CounterID(len(tx.counters))
	}
	return tx.ids[key]
}

func (tx *tx) counterNamed(name string) (store.CounterState, bool) {
	stored, found := get[counterRecord](tx, "count:"+name)
	if !found {
		return store.CounterState{}, false
	}
	counter, err := counterOf(stored.Counter)
	return store.CounterState{
		ID: tx.idOf(name, stored.ID), Counter: counter, Holder: stored.Holder,
		Latest: instant(stored.Latest), Expires: instant(stored.Expires), Total: stored.Total, Max: stored.Max,
	}, tx.check(err)
}

func (tx *tx) CounterOf(counter store.Counter) (store.CounterState, bool) {
	name, _ := tx.nameOf(counter)
	if counter.Sliding { // The first live entry is read next. Asking now saves a round trip.
		tx.read("ZRANGEBYSCORE", "entries:"+name, "(now", "+inf", "LIMIT", "0", "1")
	}
	return tx.counterNamed(name)
}

func (tx *tx) Counter(id store.CounterID) (store.CounterState, bool) {
	state, found := tx.counterNamed(tx.counters[id-1].name)
	return state, found && state.ID == id
}

func (tx *tx) FloorOf(counter store.Counter) store.Instant {
	name, _ := tx.nameOf(counter)
	slot, _, _ := strings.Cut(name, ":")
	floor := tx.number("HGET", "floors", slot)
	if _, reset := tx.written["count:"+name]; !reset {
		floor = max(floor, tx.number("ZSCORE", "counts", name))
	}
	return instant(floor)
}

func (tx *tx) HoldsMore(holder string, n int) bool { return tx.countLive("held:"+holder) > n }

func (tx *tx) PutCounter(state store.CounterState) store.CounterID {
	name, text := tx.nameOf(state.Counter)
	if state.ID == 0 {
		state.ID = tx.idOf(name, rand.Text())
		tx.counters[state.ID-1].created = true
		tx.write("UNLINK", "entries:"+name) // They are there only if their counter was evicted.
	}
	old, _ := get[counterRecord](tx, "count:"+name)
	stored := counterRecord{
		ID: tx.counters[state.ID-1].id, Counter: text, Sliding: state.Counter.Sliding, Holder: state.Holder,
		Latest: micros(state.Latest), Expires: micros(state.Expires), Total: wrap(state.Total), Max: state.Max,
	}
	keepUntil := stored.Expires + tx.cleanupDelay.Microseconds()
	tx.set("count:"+name, stored, keepUntil)
	if stored.Sliding {
		tx.write("retain", "entries:"+name, stored.Latest, keepUntil)
	}
	if stored.Expires != old.Expires {
		tx.write("ZADD", "counts", stored.Expires, name)
		// A counter changes holder only once it has expired, and so no longer counts.
		tx.move("held:"+stored.Holder, name, old.Expires, stored.Expires)
	}
	return state.ID
}

func (tx *tx) ResetCounter(state store.CounterState) {
	c := tx.load(state.ID, "ZRANGEBYSCORE", "(now", "+inf", all)
	for _, entry := range c.entries {
		if entry.Amount > 0 {
			tx.hold(entry, micros(entry.Expires), 0)
		}
	}
	tx.frees = true
	tx.move("held:"+state.Holder, c.name, micros(state.Expires), 0)
	tx.write("ZREM", "counts", c.name)
	tx.write("UNLINK", "entries:"+c.name)
	tx.delete("count:" + c.name)
}

// all is the limit of a range that has none.
const all = -1

// load adds a range of a counter's entries to those that are known. It reads enough
// for limit of them to be left after the transaction's deletions.
func (tx *tx) load(id store.CounterID, command, from, to string, limit int) *counter {
	c := tx.counters[id-1]
	if limit != all {
		limit += c.deleted
	}
	for _, member := range tx.read(command, "entries:"+c.name, from, to, "LIMIT", "0", strconv.Itoa(limit)) {
		entry, err := decodeEntry(id, member)
		if _, known := c.entries[entry.Expires]; tx.check(err) && !known && !c.created {
			c.entries[entry.Expires] = entry
		}
	}
	return c
}

func (tx *tx) EntryAfter(id store.CounterID, t store.Instant) (first store.Entry, found bool) {
	for expires, entry := range tx.load(id, "ZRANGEBYSCORE", tx.after(t), "+inf", 1).entries {
		if entry.Amount > 0 && expires > t && (!found || expires < first.Expires) {
			first, found = entry, true
		}
	}
	return first, found
}

func (tx *tx) LastEntry(id store.CounterID) (last store.Entry, found bool) {
	for expires, entry := range tx.load(id, "ZREVRANGEBYSCORE", "+inf", "-inf", 1).entries {
		if entry.Amount > 0 && expires > last.Expires {
			last, found = entry, true
		}
	}
	return last, found
}

func (tx *tx) PutEntry(entry store.Entry) {
	c, expires := tx.counters[entry.Counter-1], micros(entry.Expires)
	if c.entries[entry.Expires].Amount > 0 {
		tx.write("ZREMRANGEBYSCORE", "entries:"+c.name, expires, expires)
	} else {
		tx.hold(entry, 0, expires)
	}
	c.entries[entry.Expires] = entry
	tx.write("ZADD", "entries:"+c.name, expires, encodeEntry(entry))
}

func (tx *tx) DeleteEntry(entry store.Entry) {
	c, expires := tx.counters[entry.Counter-1], micros(entry.Expires)
	c.entries[entry.Expires] = store.Entry{}
	c.deleted++
	tx.write("ZREMRANGEBYSCORE", "entries:"+c.name, expires, expires)
	tx.hold(entry, expires, 0)
}

func (tx *tx) LowerEntries(id store.CounterID, t store.Instant, by amount.Amount) {
	for expires, entry := range tx.load(id, "ZRANGEBYSCORE", tx.after(t), "+inf", all).entries {
		if entry.Amount > 0 && expires > t {
			entry.Before -= by
			tx.PutEntry(entry)
		}
	}
}

// hold moves an entry in its holder's index.
func (tx *tx) hold(entry store.Entry, from, to int64) {
	member := tx.counters[entry.Counter-1].name + " " + strconv.FormatInt(micros(entry.Expires), 10)
	tx.move("held:"+entry.Holder, member, from, to)
}

func (tx *tx) SpendRecord(id string) (store.SpendRecord, bool) {
	stored, found := get[spendRecord](tx, "receipt:"+digest(id))
	spent := store.SpendRecord{ID: id, Expires: instant(stored.Expires)}
	copy(spent.SecretHash[:], stored.Secret)
	for _, c := range stored.Charges {
		spent.Charges = append(spent.Charges, store.AppliedCharge{Counter: tx.idOf(c.Name, c.ID), Expires: instant(c.Expires), Amount: c.Amount})
	}
	return spent, found
}

func (tx *tx) PutSpendRecord(spent store.SpendRecord) {
	stored := spendRecord{Secret: string(spent.SecretHash[:]), Expires: micros(spent.Expires), Charges: []chargeRecord{}}
	for _, applied := range spent.Charges {
		c := tx.counters[applied.Counter-1]
		stored.Charges = append(stored.Charges, chargeRecord{Name: c.name, ID: c.id, Expires: micros(applied.Expires), Amount: applied.Amount})
	}
	if old, _ := get[spendRecord](tx, "receipt:"+digest(spent.ID)); len(old.Charges) > 0 {
		tx.frees = true
	}
	tx.set("receipt:"+digest(spent.ID), stored, stored.Expires)
}
