package sqlite

import (
	"database/sql"

	"github.com/regent/regent/pdp/internal/store"
)

func scanNote(rows *sql.Rows, n *store.Note) error {
	return rows.Scan(&n.Key, &n.Holder, &n.Expires, &n.Listed, &n.Value)
}

func (tx *transaction) Note(key string) (store.Note, bool) {
	return selectOne(tx, scanNote, "SELECT key, holder, expires, listed, value FROM notes WHERE key = ?", key)
}

func (tx *transaction) PutNote(n store.Note) {
	tx.DeleteNote(n.Key) // REPLACE would not run the trigger that counts.
	tx.exec("INSERT INTO notes (key, holder, expires, listed, value) VALUES (?, ?, ?, ?, ?)", n.Key, n.Holder, int64(n.Expires), n.Listed, n.Value)
}

func (tx *transaction) DeleteNote(key string) { tx.exec("DELETE FROM notes WHERE key = ?", key) }

func (tx *transaction) DeleteNotes(query store.Expiry) {
	for _, key := range selectExpired(tx, scanValue[string], "SELECT key FROM notes", query) {
		tx.DeleteNote(key)
	}
}

func (tx *transaction) NotesHeld(grant string) int {
	held, _ := selectOne(tx, scanValue[int], "SELECT held FROM note_holders WHERE holder = ?", grant)
	return held
}

func (tx *transaction) ListedNotes(prefix string, t store.Instant) []string {
	return selectAll(tx, scanValue[string], "SELECT key FROM notes WHERE key >= ? AND key < ? AND listed AND expires > ?", prefix, prefix+"\x7f", t)
}
