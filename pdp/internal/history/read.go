package history

import (
	"maps"
	"slices"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/store"
)

// Presence is whether a name or a value is remembered.
type Presence uint8

// The answers.
const (
	Absent Presence = iota
	Uncertain
	Present
)

// Question asks about a name, or about one of its values.
type Question struct {
	Name     string
	Value    string
	HasValue bool
}

// Answers has what is not [Absent].
type Answers map[Question]Presence

// Ask answers questions, and with everyName, that of each name too.
func Ask(book *store.Notebook, owner Owner, questions []Question, everyName bool) (Answers, error) {
	l, err := load(book, owner.Key())
	if err != nil {
		return nil, err
	}
	if everyName {
		questions = slices.Clip(questions)
		for name := range l.Names {
			questions = append(questions, Question{Name: name})
		}
	}
	answers := Answers{}
	for _, q := range questions {
		if presence := l.presence(q); presence != Absent {
			answers[q] = presence
		}
	}
	return answers, l.err
}

func (l *ledger) presence(q Question) Presence {
	n := l.Names[q.Name]
	if n == nil {
		return Absent
	}
	known, doubt := n.bounds, l.lastDoubt(n)
	if q.HasValue {
		known, doubt = l.value(q.Name, l.hash(q.Name, q.Value)), n.Incomplete
	}
	switch {
	case known.Sure.holds(n.MaybeForgot, l.now):
		return Present
	case known.Maybe.holds(n.Forgot, l.now), doubt.holds(n.Forgot, l.now):
		return Uncertain
	}
	return Absent
}

// lastDoubt covers all that may be remembered of a name itself.
func (l *ledger) lastDoubt(n *name) stamp {
	doubt := n.Maybe
	for _, awaited := range n.Awaited {
		doubt = doubt.with(awaited, n.Forgot, l.now)
	}
	return doubt
}

// List returns the names that are or may be remembered in the ledger with a key.
func List(book *store.Notebook, key string) (names []admin.Remembered, err error) {
	l, err := load(book, key)
	if err != nil {
		return nil, err
	}
	for _, text := range slices.Sorted(maps.Keys(l.Names)) {
		n, presence := l.Names[text], l.presence(Question{Name: text})
		if presence == Absent {
			continue
		}
		names = append(names, admin.Remembered{
			ID: digest(key + text)[:16], Name: text, Policy: l.Owner.Policy, Grant: l.Owner.Grant, Session: l.Owner.Session, Shadow: l.Owner.Shadow,
			Tool: n.By.Tool, DecisionID: n.By.Decision, At: timeOf(n.By.At), Expires: timeOf(l.lastDoubt(n).Expires),
			Uncertain: presence == Uncertain, Incomplete: n.Incomplete.holds(n.Forgot, l.now),
		})
	}
	return names, nil
}
