package redis

import (
	"context"
	"math"
	"time"

	"github.com/regent/regent/pdp/internal/store"
)

// noteRecord is a stored [store.Note]. It knows its holder only by a digest.
type noteRecord struct {
	Holder  string
	Expires int64
	Listed  bool
	Value   string
}

func (tx *tx) Note(key string) (store.Note, bool) {
	stored, found := get[noteRecord](tx, "note:"+key)
	return store.Note{Key: key, Holder: stored.Holder, Expires: instant(stored.Expires), Listed: stored.Listed, Value: []byte(stored.Value)}, found
}

func (tx *tx) PutNote(note store.Note) {
	stored := noteRecord{Expires: micros(note.Expires), Listed: note.Listed, Value: string(note.Value)}
	if note.Holder != "" {
		stored.Holder = digest(note.Holder)
	}
	tx.indexNote(note.Key, stored)
	tx.set("note:"+note.Key, stored, stored.Expires)
}

func (tx *tx) DeleteNote(key string) {
	tx.indexNote(key, noteRecord{})
	tx.delete("note:" + key)
}

// indexNote moves a note to the indexes that its next record belongs in.
func (tx *tx) indexNote(key string, next noteRecord) {
	old, _ := get[noteRecord](tx, "note:"+key)
	from, to := old.indexes(), next.indexes()
	for i := range from {
		var was int64
		if from[i] == to[i] {
			was = old.Expires
		} else if from[i] != "" {
			tx.move(from[i], key, old.Expires, 0)
		}
		if to[i] != "" {
			tx.move(to[i], key, was, next.Expires)
		}
	}
}

func (r noteRecord) indexes() (names [2]string) {
	if r.Holder != "" {
		names[0] = "notes:" + r.Holder
	}
	if r.Listed {
		names[1] = "notes"
	}
	return names
}

func (tx *tx) HoldsMoreNotes(grant string, n int) bool {
	return tx.countLive("notes:"+digest(grant)) > n
}

// Notes implements [store.Store].
func (s *Store) Notes(ctx context.Context, at time.Time, prefix string) ([]string, error) {
	return list(ctx, s, at, "notes", prefix+"*", math.MaxInt, func(tx *tx, key string) []string {
		if note, _ := tx.Note(key); note.Expires > store.InstantOf(tx.now) {
			return []string{key}
		}
		return nil
	})
}
