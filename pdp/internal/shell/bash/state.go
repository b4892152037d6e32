package bash

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// state is what is known about the shell at one point of a script. It is never
// changed once made, so branches share it freely.
type state struct {
	// bindings is sorted by name.
	bindings []*binding
	dirs     []Dir
	// previous is where cd - may go, and pushed where popd may.
	previous, pushed []Dir
	// filled has the variables that were found not to be empty, and [noUnset].
	filled []string
	// dead is set after exit and its like. What follows is still reported, but
	// does not count where branches meet.
	dead bool
}

// value is the elements of a variable: one for a string and none if unset.
type value = []word.Word

// maxGuesses bounds the values that are remembered for an uncertain variable.
const maxGuesses = 4

// positional is the name under which $1, $2 and the rest are bound.
const positional = "@"

// binding is what is known about a variable that the script may have set, or
// about a function, whose name then ends in "()".
type binding struct {
	name string
	// certain is set when the variable holds value, or the function is one of
	// bodies, on every path.
	certain bool
	value   value
	// guesses are further values that it may hold.
	guesses []value
	// external is set when it may also hold something that the script did not set.
	external bool
	// lost is set when it may hold something that did not fit into guesses.
	lost   bool
	bodies []*function
}

func (s *state) search(name string) (int, bool) {
	return slices.BinarySearchFunc(s.bindings, name, func(b *binding, name string) int {
		return strings.Compare(b.name, name)
	})
}

func (s *state) lookup(name string) *binding {
	if i, found := s.search(name); found {
		return s.bindings[i]
	}
	return nil
}

// candidates returns every value that b is known to be able to hold.
func (b *binding) candidates() []value {
	if b.certain && b.bodies == nil {
		return append([]value{b.value}, b.guesses...)
	}
	return b.guesses
}

// uncertain returns b as it is after something unseen may have changed it.
func (b *binding) uncertain() *binding {
	if !b.certain && b.external {
		return b
	}
	return &binding{name: b.name, guesses: b.candidates(), external: true, lost: b.lost, bodies: b.bodies}
}

// either returns a binding that covers a and b, of which one may be nil. It is
// a itself if that does.
func either(a, b *binding) *binding {
	switch {
	case a == b:
		return a
	case a == nil:
		return b.uncertain()
	case b == nil:
		return a.uncertain()
	}
	m := *a
	m.external, m.lost = a.external || b.external, a.lost || b.lost
	others := b.guesses
	if !a.certain || !b.certain || !sameWords(a.value, b.value) {
		m.certain, m.value, m.guesses = false, nil, a.candidates()
		others = b.candidates()
	}
	for _, v := range others {
		switch {
		case a.lost || slices.ContainsFunc(m.guesses, func(old value) bool { return sameWords(old, v) }):
		case len(m.guesses) >= maxGuesses:
			m.lost = true
		default:
			m.guesses = append(slices.Clip(m.guesses), v)
		}
	}
	for _, f := range b.bodies {
		if !slices.Contains(m.bodies, f) {
			m.bodies = append(slices.Clip(m.bodies), f)
		}
	}
	if m.certain == a.certain && m.external == a.external && m.lost == a.lost && len(m.guesses) == len(a.guesses) && len(m.bodies) == len(a.bodies) {
		return a
	}
	return &m
}

// bind puts b into the current state.
func (w *walker) bind(b *binding) {
	w.setFilled(b.name, false)
	next := *w.state
	w.spend(partCost + len(next.bindings)/2)
	if i, found := next.search(b.name); found {
		next.bindings = slices.Clone(next.bindings)
		next.bindings[i] = b
	} else {
		next.bindings = slices.Insert(slices.Clip(next.bindings), i, b)
	}
	w.state = &next
}

// rebind puts back how a name was bound before: old, which may be nil.
func (w *walker) rebind(name string, old *binding) {
	w.setFilled(name, false)
	if old != nil {
		w.bind(old)
	} else if i, found := w.state.search(name); found {
		next := *w.state
		w.spend(len(next.bindings) / 2)
		next.bindings = slices.Delete(slices.Clone(next.bindings), i, i+1)
		w.state = &next
	}
}

// mapBindings replaces each binding by what change makes of it.
func (w *walker) mapBindings(change func(*binding) *binding) {
	w.state = w.state.withFilled(nil)
	if len(w.state.bindings) == 0 || !w.spend(partCost*len(w.state.bindings)) {
		return
	}
	next := *w.state
	next.bindings = make([]*binding, len(w.state.bindings))
	for i, b := range w.state.bindings {
		next.bindings[i] = change(b)
	}
	w.state = &next
}

// makeUncertain makes all variables and functions uncertain, after code that cannot be seen.
func (w *walker) makeUncertain() { w.mapBindings((*binding).uncertain) }

// merge returns a state that covers a and b, either of which may be nil. It is
// a itself if that does.
func (w *walker) merge(a, b *state) *state {
	switch {
	case a == b || b == nil:
		return a
	case a == nil || a.dead && !b.dead:
		return b
	case b.dead && !a.dead || w.stopped:
		return a
	}
	m := state{
		bindings: w.mergeBindings(a.bindings, b.bindings),
		dirs:     w.mergeDirs(a.dirs, b.dirs),
		previous: w.mergeDirs(a.previous, b.previous),
		pushed:   w.mergeDirs(a.pushed, b.pushed),
		filled:   common(a.filled, b.filled),
		dead:     a.dead,
	}
	if slices.Equal(m.bindings, a.bindings) && sameDirs(m.dirs, a.dirs) && len(m.filled) == len(a.filled) &&
		sameDirs(m.previous, a.previous) && sameDirs(m.pushed, a.pushed) {
		return a
	}
	merged := m
	return &merged
}

func (w *walker) mergeBindings(a, b []*binding) []*binding {
	w.spend((len(a) + len(b)) / 4)
	if slices.Equal(a, b) {
		return a
	}
	all := make([]*binding, 0, max(len(a), len(b)))
	for len(a) > 0 || len(b) > 0 {
		var x, y *binding
		switch {
		case len(a) > 0 && len(b) > 0 && (a[0] == b[0] || a[0].name == b[0].name):
			x, y, a, b = a[0], b[0], a[1:], b[1:]
		case len(b) == 0 || len(a) > 0 && a[0].name < b[0].name:
			x, a = a[0], a[1:]
		default:
			y, b = b[0], b[1:]
		}
		if x != y {
			w.spend(partCost + x.size() + y.size())
		}
		all = append(all, either(x, y))
	}
	return all
}

// size is about what it costs to compare b with another.
func (b *binding) size() int {
	if b == nil {
		return 0
	}
	n := cost(b.value...)/partCost + len(b.bodies)
	for _, v := range b.guesses {
		n += cost(v...) / partCost
	}
	return n
}

// endPath marks the current path as one that does not go on.
func (w *walker) endPath() {
	next := *w.state
	next.dead = true
	w.state = &next
}
