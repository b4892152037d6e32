package sqlite

import (
	"database/sql"

	"github.com/regent/regent/pdp/internal/store"
)

// transaction implements [store.Tables]. It keeps counters and holders' counts in memory
// and writes them in [transaction.flush], so that many spends on one counter read and
// write its row once.
type transaction struct {
	conn *conn
	// err is the first failure. No statement runs after it.
	err error

	counters map[store.CounterID]*cachedCounter
	ids      map[store.Counter]store.CounterID
	holdings map[string]*holding
	// notes has those that were last read or written, where one with no key is not there.
	notes     map[string]store.Note
	noteBytes int
	// lastSpendRecord, unless nil, is an id that no spend record's sorts after.
	lastSpendRecord *string
}

// isLarge reports whether flushing would cost more than reading afresh.
func (tx *transaction) isLarge() bool { return len(tx.counters)+len(tx.holdings) > 64 }

// holding is how many records a grant holds, and how many its row says.
type holding struct{ current, stored int }

func newTransaction(c *conn) *transaction {
	return &transaction{
		conn:     c,
		counters: map[store.CounterID]*cachedCounter{},
		ids:      map[store.Counter]store.CounterID{},
		holdings: map[string]*holding{},
		notes:    map[string]store.Note{},
	}
}

func (tx *transaction) flush() {
	tx.flushCounters()
	for grant, h := range tx.holdings {
		switch h.current {
		case h.stored:
		case 0:
			tx.exec("DELETE FROM holders WHERE holder = ?", grant)
		default:
			tx.exec("REPLACE INTO holders (holder, held) VALUES (?, ?)", grant, h.current)
		}
		h.stored = h.current
	}
}

// exec returns how many rows the statement changed, and the id of the last one added.
func (tx *transaction) exec(query string, args ...any) (changed, lastID int64) {
	var result sql.Result
	if tx.err == nil {
		result, tx.err = tx.conn.exec(query, args...)
	}
	if tx.err == nil {
		changed, tx.err = result.RowsAffected()
	}
	if tx.err == nil {
		lastID, tx.err = result.LastInsertId()
	}
	return changed, lastID
}

type scanner[T any] func(*sql.Rows, *T) error

func selectAll[T any](tx *transaction, scan scanner[T], query string, args ...any) []T {
	if tx.err != nil {
		return nil
	}
	var values []T
	tx.err = tx.conn.each(query, args, func(rows *sql.Rows) error {
		var value T
		err := scan(rows, &value)
		values = append(values, value)
		return err
	})
	if tx.err != nil {
		return nil
	}
	return values
}

func selectOne[T any](tx *transaction, scan scanner[T], query string, args ...any) (value T, found bool) {
	if values := selectAll(tx, scan, query, args...); len(values) > 0 {
		return values[0], true
	}
	return value, false
}

// selectExpired completes a query of counters or entries. The plus sign stops
// SQLite from planning the statement again for each limit.
func selectExpired[T any](tx *transaction, scan scanner[T], query string, e store.Expiry) []T {
	const oldest = " expires <= ? ORDER BY expires LIMIT +?"
	if e.Holder == nil {
		return selectAll(tx, scan, query+" WHERE"+oldest, e.By, e.Limit)
	}
	return selectAll(tx, scan, query+" WHERE holder = ? AND"+oldest, *e.Holder, e.By, e.Limit)
}

func scanValue[T any](rows *sql.Rows, value *T) error {
	return rows.Scan(value)
}

func (tx *transaction) holding(grant string) *holding {
	h := tx.holdings[grant]
	if h == nil {
		held, _ := selectOne(tx, scanValue[int], "SELECT held FROM holders WHERE holder = ?", grant)
		h = &holding{current: held, stored: held}
		tx.holdings[grant] = h
	}
	return h
}

func (tx *transaction) Held(grant string) int {
	return tx.holding(grant).current
}

func (tx *transaction) Floor(slot store.Slot) store.Instant {
	floor, _ := selectOne(tx, scanValue[store.Instant], "SELECT floor FROM floors WHERE slot = ?", slot)
	return floor
}

func (tx *transaction) RaiseFloor(slot store.Slot, to store.Instant) {
	tx.exec(`INSERT INTO floors (slot, floor) VALUES (?, ?)
		ON CONFLICT DO UPDATE SET floor = max(floor, excluded.floor)`, slot, to)
}
