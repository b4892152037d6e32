// Package terminals keeps the state of each terminal in a store's notes.
package terminals

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/history"
	"github.com/regent/regent/pdp/internal/shell/terminal"
	"github.com/regent/regent/pdp/internal/store"
)

const (
	// Keep is how long a terminal is remembered after its last write.
	Keep = 48 * time.Hour
	// MaxBytes bounds the state of one terminal, and maxStates the lines that it may have.
	MaxBytes  = 128 << 10
	maxStates = 16

	// Prefix starts the key of each terminal's listed note.
	Prefix = "terminal:"
)

var errDamaged = errors.New("the record of a terminal is damaged")

// Owner says whose terminals they are.
type Owner struct {
	// Policy is the file's absolute path.
	Policy string `json:"policy"`
	Grant  string `json:"grant"`
	Server string `json:"server"`
	Shadow bool   `json:"shadow,omitempty"`
}

func (o Owner) digest(id string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %t %q", o.Policy, o.Grant, o.Server, o.Shadow, id))
	return fmt.Sprintf("%x", sum[:12])
}

func (o Owner) key(id string) string { return Prefix + o.digest(id) }

func (o Owner) holder() string { return history.Owner{Grant: o.Grant, Shadow: o.Shadow}.Holder() }

// Name is what a terminal is called where it is shown.
func Name(server, id string) string {
	if id == "" {
		return "terminal:" + server
	}
	return fmt.Sprintf("terminal:%s/%.64s", server, id)
}

// record is all that is stored of one terminal.
type record struct {
	Owner Owner  `json:"owner"`
	Name  string `json:"name"`
	// States has one for each line that it may have, as a write may not have arrived.
	States []terminal.State `json:"states"`
	// These are of the last call that changed it.
	Tool     string        `json:"tool"`
	Decision string        `json:"decision"`
	At       store.Instant `json:"at"`
}

// decode returns a record with no states if none is stored.
func decode(stored []byte) (r record, err error) {
	if stored != nil && (jsonv2.Unmarshal(stored, &r) != nil || len(r.States) == 0 || slices.ContainsFunc(r.States, terminal.State.Damaged)) {
		return record{}, errDamaged
	}
	return r, nil
}

func (r record) save(book *store.Notebook, key string) error {
	r.At = book.Now()
	value, err := json.Marshal(r)
	book.Put(store.Note{Key: key, Holder: r.Owner.holder(), Expires: book.After(Keep), Value: value, Listed: true})
	return err
}

// Stored is what a write's verdict depends on: the terminal's record, or else the openings.
type Stored struct{ record, openings []byte }

// Read returns what is stored of a terminal.
func Read(book *store.Notebook, owner Owner, id string) Stored {
	if stored := book.Get(owner.key(id)); stored != nil {
		return Stored{record: stored}
	}
	return Stored{openings: book.Get(owner.openingsKey())}
}

// IsEmpty reports whether nothing is known of the terminal.
func (s Stored) IsEmpty() bool { return s.record == nil && s.openings == nil }

// States returns those that the terminal may be in.
func (s Stored) States(now store.Instant) ([]terminal.State, error) {
	r, err := decode(s.record)
	if err != nil || r.States != nil {
		return r.States, err
	}
	openings, err := decodeOpenings(s.openings, now)
	for _, o := range openings {
		r.States = append(r.States, o.State)
	}
	if r.States == nil {
		r.States = append(r.States, terminal.Open(terminal.Opening{}))
	}
	return terminal.Union(r.States...), err
}

// Write is what a call makes of one terminal.
type Write struct {
	ID            string
	Before, After []terminal.State
}

// Changes reports whether the write leaves anything to remember.
func (w Write) Changes() bool { return !reflect.DeepEqual(w.Before, w.After) }

// TooLarge reports whether the write takes the terminal past a bound.
func (w Write) TooLarge() bool {
	value, err := json.Marshal(w.After)
	return err != nil || len(value) > MaxBytes || len(w.After) > maxStates
}

// List returns what is believed of the terminal with a key, if it is still there.
func List(book *store.Notebook, key string) ([]admin.Remembered, error) {
	r, err := decode(book.Get(key))
	if r.States == nil {
		return nil, err
	}
	at := time.Unix(0, int64(r.At)).UTC()
	return []admin.Remembered{{
		ID: key[len(Prefix):], Name: r.Name, Policy: r.Owner.Policy, Grant: r.Owner.Grant, Shadow: r.Owner.Shadow,
		Tool: r.Tool, DecisionID: r.Decision, At: at, Expires: at.Add(Keep), Uncertain: len(r.States) > 1, Terminal: terminal.Describe(r.States),
	}}, nil
}

// Clear forgets a terminal that [List] has returned.
func Clear(book *store.Notebook, listed admin.Remembered) {
	book.Put(store.Note{Key: Prefix + listed.ID})
}
