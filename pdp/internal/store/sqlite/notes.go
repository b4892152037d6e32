package sqlite

import (
	"database/sql"

	"github.com/regent/regent/pdp/internal/store"
)

func scanNote(rows *sql.Rows, n *store.Note) error {
	return rows.Scan(&n.Key, &n.Holder, &n.Expires, &n.Listed, &n.Value)
}

// maxNoteBytes bounds the notes that are kept in memory, each of which costs noteOverhead more.
const maxNoteBytes, noteOverhead = 2 << 20, 192

func (tx *transaction) keepNote(key string, n store.Note) {
	if tx.noteBytes += noteOverhead + len(n.Value); tx.noteBytes > maxNoteBytes {
		clear(tx.notes)
		tx.noteBytes = 0
	}
	tx.notes[key] = n
}

func (tx *transaction) Note(key string) (store.Note, bool) {
	n, known := tx.notes[key]
	if !known {
		n, _ = selectOne(tx, scanNote, "SELECT key, holder, expires, listed, value FROM notes WHERE key = ?", key)
		tx.keepNote(key, n)
	}
	return n, n.Key != ""
}

func (tx *transaction) PutNote(n store.Note) {
	if old := tx.notes[n.Key]; old.Key != "" && old.Holder == n.Holder { // Its holder's count stays as it is.
		tx.exec("UPDATE notes SET expires = ?, listed = ?, value = ? WHERE key = ?", int64(n.Expires), n.Listed, n.Value, n.Key)
	} else {
		tx.exec("REPLACE INTO notes (key, holder, expires, listed, value) VALUES (?, ?, ?, ?, ?)", n.Key, n.Holder, int64(n.Expires), n.Listed, n.Value)
	}
	tx.keepNote(n.Key, n)
}

func (tx *transaction) DeleteNote(key string) {
	tx.exec("DELETE FROM notes WHERE key = ?", key)
	delete(tx.notes, key)
}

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
