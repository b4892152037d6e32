package terminals

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/regent/regent/pdp/internal/shell/terminal"
	"github.com/regent/regent/pdp/internal/store"
)

const (
	// lately is how long a call counts that has opened a terminal whose id was not seen.
	lately = 24 * time.Hour
	// maxOpenings is how many such calls are kept apart.
	maxOpenings = 32
)

// opening is how a terminal starts whose id is not known. Any new terminal may be it.
type opening struct {
	Decision string         `json:"decision"`
	Expires  store.Instant  `json:"expires"`
	State    terminal.State `json:"state"`
}

func (o Owner) openingsKey() string { return "openings:" + o.digest("") }

func decodeOpenings(stored []byte, now store.Instant) (all []opening, err error) {
	if stored != nil && (json.Unmarshal(stored, &all) != nil || slices.ContainsFunc(all, func(o opening) bool { return o.State.Damaged() })) {
		return nil, errDamaged
	}
	return slices.DeleteFunc(all, func(o opening) bool { return o.Expires <= now }), nil
}

func (o Owner) changeOpenings(book *store.Notebook, change func([]opening) []opening) error {
	all, err := decodeOpenings(book.Get(o.openingsKey()), book.Now())
	if err != nil {
		return err
	}
	if all = change(all); len(all) > maxOpenings {
		all[1].Decision, all[1].State = "", terminal.Union(all[0].State, all[1].State)[0]
		all = all[1:]
	}
	note := store.Note{Key: o.openingsKey(), Holder: o.holder()}
	if len(all) > 0 {
		note.Expires = all[len(all)-1].Expires
	}
	if note.Value, err = json.Marshal(all); len(note.Value) > maxOpenings*MaxBytes/8 {
		return ErrFull
	}
	book.Put(note)
	return err
}
