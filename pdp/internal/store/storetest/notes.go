package storetest

import (
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/store"
)

var errRefused = errors.New("the work refuses")

var noteTests = []test{
	{name: "a note keeps its bytes until it expires", run: func(f *fixture) {
		const value = "\x00\xff any \r\n bytes"
		f.writeNotes(0, f.put("k:a", value, minute), nil)
		f.wantNote(minute-f.tick, "k:a", value)
		f.wantNote(0, "k:b", "")
		f.wantNote(minute, "k:a", "")
	}},
	{name: "a note is replaced and deleted", run: func(f *fixture) {
		f.writeNotes(0, f.put("k:a", "1", hour), nil)
		f.writeNotes(0, f.put("k:a", "2", minute), nil)
		f.wantNote(0, "k:a", "2")
		f.writeNotes(0, f.put("k:a", "3", 0), nil)
		f.wantNote(0, "k:a", "")
	}},
	{name: "work that fails writes no note", run: func(f *fixture) {
		f.writeNotes(0, func(book *store.Notebook) error { return errors.Join(f.put("k:a", "1", hour)(book), errRefused) }, errRefused)
		f.wantNote(0, "k:a", "")
	}},
	{name: "notes and charges are made together or not at all", run: func(f *fixture) {
		calls := fixed("calls", hour, one)
		spend := f.newSpend(0, calls)
		spend.Memory = func(*store.Notebook) error { return errRefused }
		if _, err := f.store.Spend(f.Context(), spend); !errors.Is(err, errRefused) {
			f.Fatalf("the spend gave %v", err)
		}
		spend.Memory, spend.DryRun = f.put("k:a", "dry", hour), true
		f.expect(spend, true)
		f.wantUsed(0, 0, calls)
		f.wantNote(0, "k:a", "")

		spend.Memory, spend.DryRun = f.put("k:a", "first", hour), false
		f.expect(spend, true)
		spend.Memory = f.put("k:a", "repeated", hour)
		f.expect(spend, true)
		over := f.newSpend(0, calls)
		over.Memory = f.put("k:a", "over", hour)
		f.expect(over, false)
		f.wantNote(0, "k:a", "first")
	}},
	{name: "an approval is not used by a spend whose notes fail", run: func(f *fixture) {
		request := &store.Approval{Approval: admin.Approval{
			ID: "r", Status: admin.Pending, Grant: f.grant, Arguments: []byte("{}"), Created: origin, Expires: origin.Add(hour),
		}}
		try := func(work func(*store.Notebook) error) (bool, error) {
			spend := f.newSpend(0)
			spend.Approval, spend.Memory = request, work
			outcome, err := f.store.Spend(f.Context(), spend)
			return outcome.Admitted, err
		}
		if admitted, err := try(f.put("k:a", "held", hour)); admitted || err != nil {
			f.Fatalf("a held call gave %v, %v", admitted, err)
		}
		f.wantNote(0, "k:a", "")
		ruling := store.Ruling{Ruling: admin.Ruling{ID: "r", Status: admin.Approved, Approver: "ann"}, At: origin, Expires: origin.Add(hour)}
		if _, err := f.store.ResolveApproval(f.Context(), ruling); err != nil {
			f.Fatal(err)
		}
		if _, err := try(func(*store.Notebook) error { return errRefused }); !errors.Is(err, errRefused) {
			f.Fatalf("the spend gave %v", err)
		}
		if admitted, err := try(f.put("k:a", "approved", hour)); !admitted {
			f.Fatalf("the approval is gone: %v", err)
		}
		f.wantNote(0, "k:a", "approved")
	}},
	{name: "a refund changes notes only with its secret", run: func(f *fixture) {
		spend := f.newSpend(0)
		spend.Memory = f.put("k:a", "spent", hour)
		f.expect(spend, true)
		refund := store.Refund{ID: spend.ID, At: origin, Memory: f.put("k:a", "refunded", hour)}
		for _, want := range []string{"spent", "refunded"} {
			if done, err := f.store.Refund(f.Context(), refund); err != nil || done != (want == "refunded") {
				f.Fatalf("the refund gave %v, %v", done, err)
			}
			f.wantNote(0, "k:a", want)
			refund.SecretHash = spend.SecretHash
		}
	}},
	{name: "a grant that is full of notes adds none and loses none", capacity: 2, run: func(f *fixture) {
		f.writeNotes(0, f.put("k:a", "1", minute), nil)
		f.writeNotes(0, f.put("k:b", "1", hour), nil)
		f.writeNotes(0, f.put("k:c", "1", hour), store.ErrTooManyNotes)
		f.writeNotes(0, f.put("k:b", "2", hour), nil)
		f.wantNote(0, "k:a", "1")
		f.admit(0, fixed("calls", hour, one))
		f.writeNotes(minute, f.put("k:c", "1", hour), nil)
		f.writeNotes(minute, f.put("k:a", "1", hour), store.ErrTooManyNotes)
		f.grant = "other"
		f.writeNotes(minute, f.put("k:a", "1", hour), nil)
	}},
	{name: "live notes are listed by their prefix", run: func(f *fixture) {
		f.writeNotes(0, func(book *store.Notebook) error {
			for key, lasts := range map[string]time.Duration{"k:a": hour, "k:b": hour, "k:old": second, "other:a": hour} {
				book.Put(store.Note{Key: key, Expires: book.After(lasts), Value: []byte("1"), Listed: true})
			}
			return f.put("k:unlisted", "1", hour)(book)
		}, nil)
		keys, err := f.store.Notes(f.Context(), origin.Add(minute), "k:")
		if slices.Sort(keys); err != nil || !slices.Equal(keys, []string{"k:a", "k:b"}) {
			f.Fatalf("the keys are %q, %v", keys, err)
		}
	}},
	{name: "concurrent changes to a note are all kept", run: func(f *fixture) {
		var all sync.WaitGroup
		for range 50 {
			all.Go(func() {
				if err := f.store.WithNotes(f.Context(), origin, func(book *store.Notebook) error {
					n, _ := strconv.Atoi(string(book.Get("k:n")))
					return f.put("k:n", strconv.Itoa(n+1), hour)(book)
				}); err != nil {
					f.Error(err)
				}
			})
		}
		all.Wait()
		f.wantNote(0, "k:n", "50")
	}},
}

func (f *fixture) put(key, value string, lasts time.Duration) func(*store.Notebook) error {
	return func(book *store.Notebook) error {
		book.Put(store.Note{Key: key, Holder: f.grant, Expires: book.After(lasts), Value: []byte(value)})
		return nil
	}
}

func (f *fixture) writeNotes(at time.Duration, work func(*store.Notebook) error, want error) {
	f.Helper()
	if err := f.store.WithNotes(f.Context(), origin.Add(at), work); !errors.Is(err, want) {
		f.Fatalf("at %v, the work gave %v, want %v", at, err, want)
	}
}

func (f *fixture) wantNote(at time.Duration, key, want string) {
	f.Helper()
	var got string
	f.writeNotes(at, func(book *store.Notebook) error {
		got = string(book.Get(key))
		return nil
	}, nil)
	if got != want {
		f.Fatalf("at %v, %s holds %q, want %q", at, key, got, want)
	}
}
