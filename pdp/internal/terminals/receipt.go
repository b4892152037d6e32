package terminals

import (
	"errors"
	"slices"

	"github.com/regent/regent/pdp/internal/shell/terminal"
	"github.com/regent/regent/pdp/internal/store"
)

// ErrFull refuses to open a terminal while too much is kept of others whose ids were not seen.
var ErrFull = errors.New("the terminals that were lately opened fill the room for them")

// Receipt is what a call has done to terminals, kept for its result and its refund.
type Receipt struct {
	Owner    Owner  `json:"owner"`
	Tool     string `json:"tool"`
	Decision string `json:"decision"`
	// Opens and Closes say that the result may show which terminal.
	Opens  bool    `json:"opens,omitempty"`
	Closes bool    `json:"closes,omitempty"`
	Writes []typed `json:"writes,omitempty"`
}

// typed is a write, and the decision that had last changed its terminal.
type typed struct {
	Key      string           `json:"key"`
	Previous string           `json:"previous,omitempty"`
	Before   []terminal.State `json:"before"`
	// After is set until a result shows that the write has arrived.
	After []terminal.State `json:"after,omitempty"`
}

// IsEmpty reports whether neither a result nor a refund could change anything.
func (r *Receipt) IsEmpty() bool { return !r.Opens && !r.Closes && len(r.Writes) == 0 }

// WantsResult reports whether the call's result could change anything.
func (r *Receipt) WantsResult() bool {
	return r.Opens || r.Closes || slices.ContainsFunc(r.Writes, func(w typed) bool { return w.After != nil })
}

func (r *Receipt) record(id string, states []terminal.State) record {
	return record{Owner: r.Owner, Name: Name(r.Owner.Server, id), States: states, Tool: r.Tool, Decision: r.Decision}
}

// Write stores a write. Unless it surely runs, the terminal may also be as it was.
func (r *Receipt) Write(book *store.Notebook, w Write, runs bool) error {
	key, states := r.Owner.key(w.ID), w.After
	if !w.Changes() { // It is all the same whether it arrives, so no result or refund matters.
		return r.record(w.ID, states).save(book, key)
	}
	old, err := decode(book.Get(key))
	if err != nil {
		return err
	}
	made := typed{Key: key, Previous: old.Decision, Before: w.Before}
	if !runs {
		made.After, states = w.After, terminal.Union(slices.Concat(w.After, w.Before)...)
	}
	r.Writes = append(r.Writes, made)
	return r.record(w.ID, states).save(book, key)
}

// Open stores how some terminals start. With no ids, any new terminal may be one of them.
func (r *Receipt) Open(book *store.Notebook, state terminal.State, ids []string) error {
	if r.Opens = true; len(ids) > 0 {
		return r.open(book, state, ids)
	}
	return r.Owner.changeOpenings(book, func(all []opening) []opening {
		return append(all, opening{Decision: r.Decision, Expires: book.After(lately), State: state})
	})
}

// open keeps what is known under an id, since a server may hand back a terminal that it has.
func (r *Receipt) open(book *store.Notebook, state terminal.State, ids []string) error {
	for _, id := range ids {
		old, err := decode(book.Get(r.Owner.key(id)))
		if err == nil {
			err = r.record(id, terminal.Union(append(old.States, state)...)).save(book, r.Owner.key(id))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Outcome is what a call's result shows.
type Outcome struct {
	Succeeded      bool
	Opened, Closed []string
	// State is how those start that it opened.
	State terminal.State
}

// Settle takes a call's result. Only one of success removes any doubt.
func (r *Receipt) Settle(book *store.Notebook, outcome Outcome) (err error) {
	if r.Opens && len(outcome.Opened) > 0 {
		err = errors.Join(r.open(book, outcome.State, outcome.Opened), r.Owner.changeOpenings(book, func(all []opening) []opening {
			return slices.DeleteFunc(all, func(o opening) bool { return o.Decision == r.Decision })
		}))
	}
	for i, w := range r.Writes {
		current, failure := decode(book.Get(w.Key))
		if outcome.Succeeded && w.After != nil && current.Decision == r.Decision {
			current.States = w.After
			failure = current.save(book, w.Key)
		}
		r.Writes[i].After, err = nil, errors.Join(err, failure)
	}
	for _, id := range outcome.Closed {
		if r.Closes {
			book.Put(store.Note{Key: r.Owner.key(id)})
		}
	}
	r.Opens, r.Closes = false, false
	return err
}

// Refund takes back what the call typed. All else that came of it may still be so.
func (r *Receipt) Refund(book *store.Notebook) (err error) {
	for _, w := range r.Writes {
		current, failure := decode(book.Get(w.Key))
		switch {
		case current.States == nil:
		case current.Decision == r.Decision:
			current.States, current.Decision = terminal.Untyped(w.Before, current.States), w.Previous
			failure = current.save(book, w.Key)
		default:
			// Later writes were judged after text that is not there, so their line is not known.
			current.States = terminal.Doubted(w.Before, current.States)
			failure = current.save(book, w.Key)
		}
		err = errors.Join(err, failure)
	}
	r.Writes, r.Closes = nil, false
	return err
}
