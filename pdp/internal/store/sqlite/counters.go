package sqlite

import (
	"database/sql"
	"time"

	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
)

const (
	counterColumns = "name, window_seconds, sliding, scope, policy, server, grant, session, per"
	selectCounters = "SELECT id, " + counterColumns + ", holder, latest, expires, total, max FROM counters"
	selectEntries  = "SELECT counter, expires, holder, amount, total_before FROM entries"
)

// cachedCounter is a counter as the transaction has left it, and as its row has it.
type cachedCounter struct{ current, stored store.CounterState }

func counterValues(c store.Counter) []any {
	return []any{c.Name, int64(c.Window / time.Second), c.Sliding, c.Scope, c.Policy, c.Server, c.Grant, c.Session, c.Per}
}

func scanCounter(rows *sql.Rows, t *store.CounterState) error {
	c := &t.Counter
	err := rows.Scan(&t.ID, &c.Name, &c.Window, &c.Sliding, &c.Scope, &c.Policy, &c.Server, &c.Grant, &c.Session, &c.Per,
		&t.Holder, &t.Latest, &t.Expires, &t.Total, &t.Max)
	c.Window *= time.Second
	return err
}

func scanEntry(rows *sql.Rows, e *store.Entry) error {
	return rows.Scan(&e.Counter, &e.Expires, &e.Holder, &e.Amount, &e.Before)
}

func (tx *transaction) cache(state store.CounterState) {
	tx.counters[state.ID] = &cachedCounter{current: state, stored: state}
	tx.ids[state.Counter] = state.ID
}

func (tx *transaction) CounterOf(counter store.Counter) (store.CounterState, bool) {
	if id, cached := tx.ids[counter]; cached {
		return tx.Counter(id)
	}
	// Reading the counter's own fields back would slow every spend.
	const query = "SELECT id, holder, latest, expires, total, max FROM counters WHERE (" + counterColumns + ") = (?, ?, ?, ?, ?, ?, ?, ?, ?)"
	state, found := selectOne(tx, func(rows *sql.Rows, t *store.CounterState) error {
		t.Counter = counter
		return rows.Scan(&t.ID, &t.Holder, &t.Latest, &t.Expires, &t.Total, &t.Max)
	}, query, counterValues(counter)...)
	if found {
		tx.cache(state)
	}
	return state, found
}

func (tx *transaction) Counter(id store.CounterID) (store.CounterState, bool) {
	if cached := tx.counters[id]; cached != nil {
		return cached.current, true
	}
	state, found := selectOne(tx, scanCounter, selectCounters+" WHERE id = ?", id)
	if found {
		tx.cache(state)
	}
	return state, found
}

func (tx *transaction) PutCounter(t store.CounterState) store.CounterID {
	if t.ID == 0 {
		tx.holding(t.Holder).current++
		_, id := tx.exec("INSERT INTO counters ("+counterColumns+", holder, latest, expires, total, max) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
			append(counterValues(t.Counter), t.Holder, t.Latest, t.Expires, t.Total, t.Max)...)
		t.ID = store.CounterID(id)
		tx.cache(t)
	} else if old, found := tx.Counter(t.ID); found {
		if old.Holder != t.Holder {
			tx.holding(old.Holder).current--
			tx.holding(t.Holder).current++
		}
		tx.counters[t.ID].current = t
	}
	return t.ID
}

func (tx *transaction) flushCounters() {
	for id, cached := range tx.counters {
		switch t, old := &cached.current, &cached.stored; {
		case *t == *old:
		case t.Holder == old.Holder && t.Expires == old.Expires:
			// Naming no indexed column saves writing the indexes' pages.
			tx.exec("UPDATE counters SET latest = ?, total = ?, max = ? WHERE id = ?", t.Latest, t.Total, t.Max, id)
		default:
			tx.exec("UPDATE counters SET holder = ?, latest = ?, expires = ?, total = ?, max = ? WHERE id = ?",
				t.Holder, t.Latest, t.Expires, t.Total, t.Max, id)
		}
		cached.stored = cached.current
	}
}

func (tx *transaction) DeleteCounter(t store.CounterState) {
	tx.exec("DELETE FROM counters WHERE id = ?", t.ID)
	tx.holding(t.Holder).current--
	delete(tx.counters, t.ID)
	delete(tx.ids, t.Counter)
}

func (tx *transaction) ExpiredCounters(query store.Expiry) []store.CounterState {
	tx.flushCounters()
	return selectExpired(tx, scanCounter, selectCounters, query)
}

func (tx *transaction) LiveCounters(t store.Instant, grant string, limit int) []store.CounterState {
	tx.flushCounters()
	if grant == "" {
		return selectAll(tx, scanCounter, selectCounters+" WHERE expires > ? LIMIT +?", t, limit)
	}
	return selectAll(tx, scanCounter, selectCounters+" WHERE grant = ? AND expires > ? LIMIT +?", grant, t, limit)
}

func (tx *transaction) EntryAfter(id store.CounterID, t store.Instant) (store.Entry, bool) {
	return selectOne(tx, scanEntry, selectEntries+" WHERE counter = ? AND expires > ? ORDER BY expires LIMIT 1", id, t)
}

func (tx *transaction) LastEntry(id store.CounterID) (store.Entry, bool) {
	return selectOne(tx, scanEntry, selectEntries+" WHERE counter = ? ORDER BY expires DESC LIMIT 1", id)
}

func (tx *transaction) PutEntry(e store.Entry) {
	added, _ := tx.exec(`INSERT INTO entries (counter, expires, holder, amount, total_before) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT DO NOTHING`, e.Counter, e.Expires, e.Holder, e.Amount, e.Before)
	if added > 0 {
		tx.holding(e.Holder).current++
		return
	}
	tx.exec("UPDATE entries SET amount = ? WHERE counter = ? AND expires = ?", e.Amount, e.Counter, e.Expires)
}

func (tx *transaction) DeleteEntry(e store.Entry) {
	tx.exec("DELETE FROM entries WHERE counter = ? AND expires = ?", e.Counter, e.Expires)
	tx.holding(e.Holder).current--
}

// LowerEntries wraps around as Go does, where SQLite would switch to floating point.
func (tx *transaction) LowerEntries(id store.CounterID, t store.Instant, by amount.Amount) {
	const lowest, highest = "(-9223372036854775807 - 1)", "9223372036854775807"
	tx.exec(`UPDATE entries SET total_before = CASE
			WHEN total_before >= `+lowest+` + ?1 THEN total_before - ?1
			ELSE `+highest+` - (`+lowest+` + ?1 - total_before - 1)
		END WHERE counter = ?2 AND expires > ?3`, by, id, t)
}

func (tx *transaction) ExpiredEntries(query store.Expiry) []store.Entry {
	return selectExpired(tx, scanEntry, selectEntries, query)
}
