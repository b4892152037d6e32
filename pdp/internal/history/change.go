package history

import (
	"slices"
	"time"

	"github.com/regent/regent/pdp/internal/store"
)

// ResultPeriod is how long after a call its result can still teach.
const ResultPeriod = 24 * time.Hour

// Change is what one call does to history. It forgets before it remembers.
type Change struct {
	Forget, Remember []Lesson
	// Await has what the call's result may teach.
	Await []Lesson
}

// IsEmpty reports whether the call does nothing to history.
func (c Change) IsEmpty() bool { return len(c.Forget)+len(c.Remember)+len(c.Await) == 0 }

// Lesson is what one rule remembers or forgets.
type Lesson struct {
	Rule string        `json:"rule"`
	Name string        `json:"name"`
	For  time.Duration `json:"for"`
	// Values are never stored as they are.
	Values []string `json:"-"`
	// Incomplete says that there were more values than these.
	Incomplete bool `json:"-"`
	// Uncertain says that the rule may not apply, even if the call runs.
	Uncertain bool `json:"uncertain,omitempty"`
	// IfUnread says that an awaited name is also remembered if the result is an
	// error, is lost or cannot be read.
	IfUnread bool `json:"if_unread,omitempty"`
}

// Receipt is what a call has done to history, kept for its result and its refund.
type Receipt struct {
	Owner Owner `json:"owner"`
	// Ledger tells the ledger from a later one of the same owner.
	Ledger  string      `json:"ledger"`
	By      Source      `json:"by"`
	Step    int64       `json:"step"`
	Refunds int64       `json:"refunds,omitempty"`
	Forgot  []forgotten `json:"forgot,omitempty"`
	Kept    []kept      `json:"kept,omitempty"`
	Awaited []Lesson    `json:"awaited,omitempty"`
	// Ran is set once the call is known to run, and Refunded once that is in doubt for good.
	Ran      bool `json:"ran,omitempty"`
	Refunded bool `json:"refunded,omitempty"`
}

// WantsResult reports whether the call's result could change anything.
func (r *Receipt) WantsResult() bool {
	return len(r.Awaited) > 0 || !r.Ran && !r.Refunded && len(r.Forgot)+len(r.Kept) > 0
}

// forgotten is a name that a call forgot, and its state until then.
type forgotten struct {
	Name   string `json:"name"`
	Forgot int64  `json:"forgot,omitempty"`
	Maybe  stamp  `json:"maybe,omitzero"`
}

// kept is a name that a call remembered, and how sure it was until then.
type kept struct {
	Name    string        `json:"name"`
	Expires store.Instant `json:"expires"`
	Before  stamp         `json:"before,omitzero"`
	// Values has each value's hash, and then its own stamp of before.
	Values []byte `json:"values,omitempty"`
}

// Call is who changes history.
type Call struct {
	Owner Owner
	By    Source
	// Runs says that nobody else can stop the call. Otherwise its change is uncertain
	// until a result comes.
	Runs bool
	// NewSecret is random. It is used if the owner has no ledger yet.
	NewSecret string
}

// Apply makes a change. Its receipt is nil if there was nothing to do.
func Apply(book *store.Notebook, call Call, change Change) (*Receipt, error) {
	l, err := load(book, call.Owner.Key())
	if err != nil {
		return nil, err
	}
	change.Forget = slices.DeleteFunc(slices.Clone(change.Forget), func(lesson Lesson) bool { return l.Names[lesson.Name] == nil })
	if change.IsEmpty() {
		return nil, nil
	}
	if l.Secret == "" {
		l.Owner, l.Secret = call.Owner, call.NewSecret
	}
	l.Step++
	call.By.At = l.now
	r := &Receipt{Owner: l.Owner, Ledger: digest(l.Secret), By: call.By, Step: l.Step, Refunds: l.Refunds, Awaited: change.Await}
	for _, lesson := range change.Forget {
		n := l.Names[lesson.Name]
		if n.MaybeForgot = l.Step; !lesson.Uncertain {
			r.Forgot = append(r.Forgot, forgotten{Name: lesson.Name, Maybe: n.Maybe})
		}
	}
	if call.Runs {
		l.confirm(r)
	}
	for _, lesson := range change.Remember {
		l.remember(r, lesson)
	}
	for _, lesson := range change.Await {
		l.await(r, lesson)
	}
	return r, l.save()
}

// remember is only sure of what it is told if the receipt's call ran.
func (l *ledger) remember(r *Receipt, lesson Lesson) {
	added := stamp{r.Step, l.book.After(lesson.For)}
	n := l.name(lesson.Name, added.Expires)
	if r.Step < n.Forgot {
		return
	}
	n.Maybe, n.By = n.Maybe.with(added, n.Forgot, l.now), r.By
	k := kept{Name: lesson.Name, Expires: added.Expires}
	for _, text := range lesson.Values {
		hash := l.hash(lesson.Name, text)
		value := l.value(lesson.Name, hash)
		value.Maybe = value.Maybe.with(added, n.Forgot, l.now)
		if l.setValue(lesson.Name, hash, value) {
			k.Values = stamp{}.appendTo(append(k.Values, hash[:]...))
		} else {
			lesson.Incomplete = true
		}
	}
	if lesson.Incomplete {
		n.Incomplete = n.Incomplete.with(added, n.Forgot, l.now)
	}
	if lesson.Uncertain || r.Refunded {
		return
	}
	if r.Ran {
		l.makeSure(r, &k)
	}
	r.Kept = append(r.Kept, k)
}

// await keeps a name's record, so that a forgetting before the result is seen.
func (l *ledger) await(r *Receipt, lesson Lesson) {
	added := stamp{r.Step, l.book.After(lesson.For)}
	n := l.name(lesson.Name, max(added.Expires, l.book.After(ResultPeriod)))
	if !lesson.IfUnread {
		return
	}
	if l.presence(Question{Name: lesson.Name}) == Absent {
		n.By = r.By
	}
	if len(n.Awaited) >= maxAwaited {
		n.Maybe = n.Maybe.with(added, n.Forgot, l.now)
		return
	}
	if n.Awaited == nil {
		n.Awaited = map[string]stamp{}
	}
	n.Awaited[r.By.Decision] = n.Awaited[r.By.Decision].with(added, n.Forgot, l.now)
}

// confirm makes sure of what a call has changed so far.
func (l *ledger) confirm(r *Receipt) {
	r.Ran = true
	for i, f := range r.Forgot {
		if n := l.Names[f.Name]; n != nil && n.Forgot < r.Step {
			r.Forgot[i].Forgot, n.Forgot, n.ForgotAt = n.Forgot, r.Step, l.now
		}
	}
	for i := range r.Kept {
		l.makeSure(r, &r.Kept[i])
	}
}

func (l *ledger) makeSure(r *Receipt, k *kept) {
	l.eachSure(k, func(n *name, sure stamp, before *stamp) stamp {
		*before = sure
		return sure.with(stamp{r.Step, k.Expires}, n.MaybeForgot, l.now)
	})
}

// eachSure changes the sure stamp of a name that was kept, and that of each of its values.
func (l *ledger) eachSure(k *kept, next func(n *name, sure stamp, before *stamp) stamp) {
	n := l.Names[k.Name]
	if n == nil {
		return
	}
	n.Sure = next(n, n.Sure, &k.Before)
	for row := range slices.Chunk(k.Values, hashSize+stampSize) {
		if len(row) < hashSize+stampSize {
			l.err = errDamaged
			return
		}
		hash, before := valueHash(row), readStamp(row[hashSize:])
		if value := l.value(k.Name, hash); value.Maybe.Expires > l.now {
			value.Sure = next(n, value.Sure, &before)
			l.setValue(k.Name, hash, value)
			before.appendTo(row[:hashSize])
		}
	}
}

// update changes the ledger that a receipt is of, unless that has expired.
func (r *Receipt) update(book *store.Notebook, change func(*ledger)) error {
	l, err := load(book, r.Owner.Key())
	if err != nil || digest(l.Secret) != r.Ledger {
		return err
	}
	change(l)
	return l.save()
}

// Outcome is what came of a call.
type Outcome struct {
	// Came says that there was a result or an error, so the call ran.
	Came bool
	// More says that the call is not over.
	More   bool
	Learnt []Lesson
}

// Settle stores what a result teaches. What was forgotten since the call stays so.
func (r *Receipt) Settle(book *store.Notebook, outcome Outcome) error {
	return r.update(book, func(l *ledger) {
		if outcome.Came && !r.Ran && !r.Refunded {
			l.confirm(r)
		}
		for _, lesson := range outcome.Learnt {
			lesson.Uncertain = lesson.Uncertain || outcome.More
			l.remember(r, lesson)
		}
		if outcome.More {
			return
		}
		for _, lesson := range r.Awaited {
			if n := l.Names[lesson.Name]; n != nil {
				delete(n.Awaited, r.By.Decision)
			}
		}
		r.Awaited = nil
	})
}

// Refund makes all that a call changed uncertain. So what it loosened is undone, and
// what it tightened stands.
func (r *Receipt) Refund(book *store.Notebook) error {
	wasSure := r.Ran && !r.Refunded
	if r.Refunded = true; !wasSure {
		return nil
	}
	return r.update(book, func(l *ledger) {
		// The state before this call may be the work of one that has been refunded since.
		restores := l.Refunds == r.Refunds
		l.Refunds++
		for _, k := range slices.Backward(r.Kept) {
			l.eachSure(&k, func(_ *name, sure stamp, before *stamp) stamp {
				switch {
				case sure.Step != r.Step:
					return sure
				case restores:
					return *before
				}
				return stamp{}
			})
		}
		for _, f := range r.Forgot {
			if n := l.Names[f.Name]; n != nil && n.Forgot == r.Step {
				if n.Forgot = 0; restores {
					n.Forgot = f.Forgot
				}
				n.Maybe = n.Maybe.with(f.Maybe, n.Forgot, l.now)
			}
		}
	})
}
