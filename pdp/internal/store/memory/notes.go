package memory

import (
	"strings"

	"github.com/regent/regent/pdp/internal/store"
)

func (db *tables) Note(key string) (store.Note, bool) { return valueOf(db.notes[key]) }

func (db *tables) PutNote(note store.Note) {
	db.DeleteNote(note.Key)
	db.notes[note.Key] = &record[store.Note]{value: note, expires: note.Expires}
	db.noteIndex.add(note.Holder, db.notes[note.Key])
}

func (db *tables) DeleteNote(key string) {
	if r := db.notes[key]; r != nil {
		db.noteIndex.remove(r.value.Holder, r)
		delete(db.notes, key)
	}
}

func (db *tables) DeleteNotes(query store.Expiry) {
	for _, note := range db.noteIndex.expired(query) {
		db.DeleteNote(note.Key)
	}
}

func (db *tables) NotesHeld(grant string) int { return db.noteIndex.held(grant) }

func (db *tables) ListedNotes(prefix string, t store.Instant) (keys []string) {
	for key, r := range db.notes {
		if r.value.Listed && r.expires > t && strings.HasPrefix(key, prefix) {
			keys = append(keys, key)
		}
	}
	return keys
}
