package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/history"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/store"
	"github.com/regent/regent/pdp/internal/terminals"
)

var _ admin.Historian = (*Admin)(nil)

// ledgersAtOnce keeps each transaction of a listing short, so that decisions go on.
const ledgersAtOnce = 64

// listHistory returns the names of some ledgers that are wanted, up to a limit.
func listHistory(ctx context.Context, s store.Store, at time.Time, keys []string, limit int, wanted func(admin.Remembered) bool) (all []admin.Remembered, err error) {
	for some := range slices.Chunk(keys, ledgersAtOnce) {
		var page []admin.Remembered
		if err := s.WithNotes(ctx, at, func(book *store.Notebook) error {
			page = nil
			for _, key := range some {
				list := history.List
				if strings.HasPrefix(key, terminals.Prefix) {
					list = terminals.List
				}
				names, err := list(book, key)
				if err != nil {
					return err
				}
				page = append(page, names...)
			}
			return nil
		}); err != nil {
			return nil, err
		}
		if all = append(all, slices.DeleteFunc(page, func(r admin.Remembered) bool { return !wanted(r) })...); len(all) >= limit {
			return all[:limit], nil
		}
	}
	return all, nil
}

func (a *Admin) history(ctx context.Context, limit int, wanted func(admin.Remembered) bool) ([]admin.Remembered, error) {
	keys, err := a.store.Notes(ctx, a.now(), history.LedgerPrefix)
	if err != nil {
		return nil, err
	}
	more, err := a.store.Notes(ctx, a.now(), terminals.Prefix)
	if err != nil {
		return nil, err
	}
	return listHistory(ctx, a.store, a.now(), append(keys, more...), limit, wanted)
}

// History implements [admin.Historian].
func (a *Admin) History(ctx context.Context, grant string) ([]admin.Remembered, error) {
	all, err := a.history(ctx, admin.MaxHistory, func(r admin.Remembered) bool { return grant == "" || r.Grant == grant })
	slices.SortFunc(all, func(a, b admin.Remembered) int {
		return cmp.Or(cmp.Compare(a.Grant, b.Grant), cmp.Compare(a.Policy, b.Policy), cmp.Compare(a.Session, b.Session), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return all, err
}

// ClearHistory implements [admin.Historian].
func (a *Admin) ClearHistory(ctx context.Context, id string) error {
	found, err := a.history(ctx, 1, func(r admin.Remembered) bool { return r.ID == id })
	if len(found) == 0 {
		return cmp.Or(err, admin.ErrNotFound)
	}
	r := found[0]
	if err := admin.ActorOf(ctx).Admin.MayLoosen(r.Grant, "clear the history"); err != nil {
		return err
	}
	return a.logged(ctx, func() (decisionlog.Event, error) {
		return decisionlog.Event{Kind: decisionlog.HistoryCleared, Target: id, Name: r.Name, File: r.Policy, Grant: r.Grant, Session: r.Session}, a.forget(ctx, r)
	})
}

func (a *Admin) forget(ctx context.Context, r admin.Remembered) error {
	if r.Terminal != "" {
		return a.store.WithNotes(ctx, a.now(), func(book *store.Notebook) error { terminals.Clear(book, r); return nil })
	}
	by := history.Call{Owner: history.Owner{Policy: r.Policy, Grant: r.Grant, Session: r.Session, Shadow: r.Shadow}, Runs: true}
	return a.store.WithNotes(ctx, a.now(), func(book *store.Notebook) error {
		_, err := history.Apply(book, by, history.Change{Forget: []history.Lesson{{Name: r.Name}}})
		return err
	})
}

// remembered returns the names that the subject's rules read, for an explanation.
func (s subject) remembered(ctx context.Context) []admin.Remembered {
	uses := s.needs.History()
	if !uses.Reads() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.engine.options.Deadline)
	defer cancel()
	// If the store fails, the decision says so.
	names, _ := listHistory(ctx, s.engine.store, s.req.at, []string{s.owner().Key()}, history.MaxNames, func(r admin.Remembered) bool {
		return uses.EveryName || uses.Asks || slices.Contains(uses.Names, r.Name) ||
			slices.ContainsFunc(uses.Seen, func(c policy.Condition) bool { return slices.Contains(c.SeenNames(), r.Name) })
	})
	return names
}

// doubtHistory is for a call that cannot be replayed. It may have done whatever its rules can.
func (s subject) doubtHistory(ctx context.Context) {
	var change history.Change
	forget, keep := s.policy.custom.Names(compiler.CustomForget), s.policy.document.History.Keep
	for _, name := range s.policy.custom.Names(compiler.CustomRemember) {
		change.Remember = append(change.Remember, history.Lesson{Name: name, For: keep})
	}
	for _, entry := range s.needs.Entries {
		for _, r := range entry.Remember {
			change.Remember = append(change.Remember, history.Lesson{Name: r.As, For: r.For})
		}
		for _, name := range entry.Forget {
			forget = append(forget, name.Value)
		}
	}
	for _, name := range forget {
		change.Forget = append(change.Forget, history.Lesson{Name: name})
	}
	if change.Remember = unknownLessons(change.Remember); change.IsEmpty() {
		return
	}
	by := history.Call{Owner: s.owner(), NewSecret: rand.Text()}
	_ = s.engine.store.WithNotes(ctx, s.req.at, func(book *store.Notebook) error { // One that is full denies later calls too.
		_, err := history.Apply(book, by, change)
		return err
	})
}
