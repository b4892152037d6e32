package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"
)

// ErrTooManyNotes refuses a change that would take a grant past [MaxEntries] notes.
// Nothing is evicted to make room, since that would forget.
var ErrTooManyNotes = errors.New("the grant holds 100,000 records of memory, which is the limit")

// Note is a record of some kind of memory, such as history. A store does not look inside it.
type Note struct {
	// Key is short ASCII text that starts with the kind and a colon.
	Key string
	// Holder, unless empty, is the grant whose limit the note counts against.
	Holder  string
	Expires Instant
	// Value is not empty, and nothing changes it once it is stored.
	Value []byte
	// Listed lets [Store.Notes] find it.
	Listed bool
}

// A Notebook is the notes as one operation sees them. Its writes are held back until
// the operation has succeeded.
type Notebook struct {
	tx      Tx
	now     Instant
	written map[string]Note
	// sight, unless nil, is told of each read.
	sight *Sight
}

// Sight is what some work has read of the notes, and when.
type Sight struct {
	now   Instant
	notes []Note
}

// Watch runs work, and returns what it has read.
func (b *Notebook) Watch(work func()) *Sight {
	b.sight = &Sight{now: b.now}
	defer func() { b.sight = nil }()
	work()
	return b.sight
}

// Shows reports whether the same work would surely read the same again.
func (b *Notebook) Shows(sight *Sight) bool {
	return sight.now == b.now && !slices.ContainsFunc(sight.notes, func(n Note) bool { return !bytes.Equal(b.Get(n.Key), n.Value) })
}

// Now returns the operation's time.
func (b *Notebook) Now() Instant { return b.now }

// After returns the time that is d from now.
func (b *Notebook) After(d time.Duration) Instant { return b.now.add(d) }

// Get returns a note's value, or nil if there is none that is live.
func (b *Notebook) Get(key string) []byte {
	note, written := b.written[key]
	if !written {
		note, _ = b.tx.Note(key)
	}
	if note.Expires <= b.now {
		note.Value = nil
	}
	if b.sight != nil {
		b.sight.notes = append(b.sight.notes, Note{Key: key, Value: note.Value})
	}
	return note.Value
}

// Put replaces a note. One that has expired is deleted.
func (b *Notebook) Put(note Note) {
	if b.written == nil {
		b.written = map[string]Note{}
	}
	b.written[note.Key] = note
}

// draft runs work, and returns what it would write if that fits.
func (r *Rules) draft(tx Tx, now Instant, work func(*Notebook) error) (*Notebook, error) {
	if work == nil {
		return nil, nil
	}
	book := &Notebook{tx: tx, now: now}
	if err := work(book); err != nil {
		return nil, err
	}
	growth := map[string]int{}
	for key, note := range book.written {
		if note.Holder == "" || note.Expires <= now {
			continue
		}
		if old, _ := tx.Note(key); old.Holder == "" || old.Expires <= now {
			growth[note.Holder]++
		}
	}
	for holder, more := range growth {
		if tx.HoldsMoreNotes(holder, cmp.Or(r.Capacity, MaxEntries)-more) {
			return nil, ErrTooManyNotes
		}
	}
	return book, nil
}

// flush reports whether there was anything to write. A nil notebook has nothing.
func (b *Notebook) flush() bool {
	if b == nil {
		return false
	}
	for _, key := range slices.Sorted(maps.Keys(b.written)) {
		if note := b.written[key]; note.Expires > b.now {
			b.tx.PutNote(note)
		} else {
			b.tx.DeleteNote(key)
		}
	}
	return len(b.written) > 0
}

// WithNotes implements [Store].
func (r *Rules) WithNotes(ctx context.Context, at time.Time, work func(*Notebook) error) error {
	_, err := Update(ctx, r, at, func(tx Tx, now time.Time) (bool, error) {
		book, err := r.draft(tx, InstantOf(now), work)
		return book.flush(), err
	})
	return err
}

// Notes implements [Store].
func (s *Local) Notes(ctx context.Context, at time.Time, prefix string) ([]string, error) {
	return Update(ctx, &s.Rules, at, func(Tx, time.Time) ([]string, error) { return s.tx.ListedNotes(prefix, s.tx.at), nil })
}

// PutNote removes more expired notes than it adds.
func (tx *localTx) PutNote(note Note) {
	if tx.notesPut++; tx.notesPut%(cleanupSurplus/2) == 1 {
		tx.DeleteNotes(Expiry{By: tx.at - Instant(CleanupDelay), Limit: cleanupSurplus})
	}
	tx.Tables.PutNote(note)
}

func (tx *localTx) HoldsMoreNotes(grant string, n int) bool {
	if excess := tx.NotesHeld(grant) - n; excess > 0 {
		tx.DeleteNotes(Expiry{By: tx.at, Limit: excess, Holder: &grant})
	}
	return tx.NotesHeld(grant) > n
}
