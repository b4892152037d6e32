package scripts

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/regent/regent/pdp/internal/store"
)

// Effect is what a write does to a file's earlier content.
type Effect uint8

// The effects.
const (
	Appends Effect = iota
	Edits
	Replaces
)

// Write is what a call does to one file.
type Write struct {
	File     File
	Effect   Effect
	Contents []Content
}

// Receipt is what a call has done to scripts, kept for its result and its refund.
type Receipt struct {
	Holder   string `json:"holder"`
	Decision string `json:"decision"`
	// Before has the versions that it has loosened, as they were.
	Before []version `json:"before,omitempty"`
	// Awaits says that some are gone once the call is known to have run.
	Awaits bool `json:"awaits,omitempty"`
}

// Write makes one of a call's writes. Unless runs is set, the call may yet be stopped.
func (r *Receipt) Write(book *store.Notebook, w Write, runs bool, expires store.Instant) error {
	return edit(book, w.File.Key, r.Holder, func(versions []version) (next []version) {
		for _, v := range versions {
			if surely, _ := w.File.is(v.File); surely && w.Effect != Appends {
				if r.Before, v.Doubt = append(r.Before, v), true; w.Effect == Replaces {
					if runs {
						continue
					}
					v.ReplacedBy, r.Awaits = r.Decision, true
				}
			}
			next = append(next, v)
		}
		for _, c := range w.Contents {
			next = with(next, version{Content: c, File: w.File, Expires: expires})
		}
		return next
	})
}

// with adds a version, in place of any that says the same.
func with(versions []version, added version) []version {
	for i, v := range versions {
		if v.File == added.File && reflect.DeepEqual(v.Findings, added.Findings) && slices.Equal(v.Runs, added.Runs) {
			added.Doubt, added.Expires = added.Doubt && v.Doubt, max(added.Expires, v.Expires)
			versions[i] = added
			return versions
		}
	}
	return append(versions, added)
}

// Settle removes what the call has replaced, if it ran.
func (r *Receipt) Settle(book *store.Notebook, ran bool) (err error) {
	for i := 0; ran && i < len(r.Before); i++ {
		err = cmp.Or(err, edit(book, r.Before[i].File.Key, r.Holder, func(versions []version) []version {
			return slices.DeleteFunc(versions, func(v version) bool { return v.ReplacedBy == r.Decision })
		}))
	}
	r.Awaits = false
	return err
}

// Refund brings back what the call loosened, and leaves what it wrote.
func (r *Receipt) Refund(book *store.Notebook) (err error) {
	for _, v := range r.Before {
		err = cmp.Or(err, edit(book, v.File.Key, r.Holder, func(versions []version) []version { return with(versions, v) }))
	}
	r.Before, r.Awaits = nil, false
	return err
}
