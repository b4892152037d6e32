package bash

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// assignment is one change to a variable.
type assignment struct {
	name    string
	value   value
	guesses []value
	// appends is set for +=, list for name=(...), and element for name[i]=.
	appends, list, element bool
	// perhaps is set when the assignment may not happen.
	perhaps bool
}

// assign sets a variable for the commands that follow.
func (w *walker) assign(a assignment) {
	w.record(a, -1)
	w.store(a)
}

// record reports an assignment, and the code that its value is.
func (w *walker) record(a assignment, command int) {
	if !w.spend(cost(a.value...)) {
		return
	}
	w.addVariable(Variable{Name: a.name, Value: word.Join(a.value, " "), Command: command})
	for _, v := range append([]value{a.value}, a.guesses...) {
		for _, element := range v {
			if w.attributesOf(a.name)&integer != 0 {
				w.evaluate(element)
			}
			w.codeVariable(a.name, element)
		}
	}
}

func (w *walker) recordAll(all []assignment, command int) {
	for _, a := range all {
		w.record(a, command)
	}
}

func (w *walker) storeAll(all []assignment) {
	for _, a := range all {
		w.store(a)
	}
}

// store changes what is known about a variable.
func (w *walker) store(a assignment) {
	old, attributes := w.state.lookup(a.name), w.attributesOf(a.name)
	b := &binding{name: a.name, certain: true, value: a.value, guesses: a.guesses}
	if a.list || a.element {
		made(&w.arrays)[a.name] = true
	}
	switch {
	case attributes&(integer|counter) != 0:
		// The attribute may have been set on another branch only.
		b = either(&binding{name: a.name, certain: true, value: value{{Parts: []word.Part{number("$" + a.name)}}}}, b)
	case a.element || attributes&(transformed|scripted) != 0:
		b = either(old, b).uncertain()
		b = &binding{name: b.name, guesses: b.guesses, external: true, lost: b.lost || !isNumeric(a.value)}
	case a.appends:
		b = w.appended(old, a)
	case !a.list && old != nil:
		b = keepRest(old, b)
	}
	if attributes&readOnly != 0 {
		w.mayAbort()
	}
	if a.perhaps || attributes&readOnly != 0 {
		b = either(old, b)
	}
	w.bind(b)
}

// keepRest returns b with the later elements of old, since a plain assignment
// to an array only replaces its first.
func keepRest(old, b *binding) *binding {
	switch {
	case !slices.ContainsFunc(old.candidates(), func(v value) bool { return len(v) > 1 || len(v) == 1 && v[0].Splits }):
		return b
	case old.certain && isSingle(old.value[0]) && len(old.guesses) == 0 && len(b.value) == 1:
		b.value = append(slices.Clip(b.value), old.value[1:]...)
		return b
	}
	return either(b, old).uncertain()
}

func (w *walker) appended(old *binding, a assignment) *binding {
	extend := func(v value) value {
		w.spend(cost(v...) + cost(a.value...))
		switch {
		case a.list:
			return slices.Concat(v, a.value)
		case len(v) == 0:
			return a.value
		}
		return append(value{word.Concat(v[0], a.value[0])}, v[1:]...)
	}
	b := &binding{name: a.name, certain: true, guesses: a.guesses}
	if w.trusts(old) {
		b.value = extend(old.value)
	} else {
		before := w.text(w.read(a.name, "$"+a.name, quoted))
		before.Splits = a.list
		b.value = extend(value{before})
	}
	if old != nil {
		for _, v := range old.guesses {
			b.guesses = append(slices.Clip(b.guesses), extend(v))
		}
		b.guesses = b.guesses[:min(len(b.guesses), maxGuesses)]
	}
	return b
}

// variableName reads a word that names a variable, and evaluates its subscript.
func (w *walker) variableName(target word.Word) (name string, known bool) {
	text, known := target.Value()
	name, _, indexed := strings.Cut(target.Head(), "[")
	switch {
	case indexed:
		w.evaluate(target.From(len(name)))
		return name, true
	case known:
		return text, true
	case w.originOf(target).chosen:
		w.evaluateUnknown(target)
	}
	return "", false
}

// assignUnknown sets the variable that target names to unknown text.
func (w *walker) assignUnknown(target word.Word, o origin) { w.assignUnknowns(target, o, false) }

// assignUnknowns is assignUnknown, for a list of any length if list is set.
func (w *walker) assignUnknowns(target word.Word, o origin, list bool) {
	name, known := w.variableName(target)
	if !known {
		w.assignAny(target)
		return
	}
	text := word.Word{Parts: []word.Part{w.unknown("$"+name, o)}, Splits: list}
	w.assign(assignment{name: name, value: value{text}, list: list, element: !list && !target.Is(name), perhaps: true})
}

// assignAny notes an assignment to a variable whose name is unknown.
func (w *walker) assignAny(v word.Word) {
	w.addVariable(Variable{Name: AnyVariable, Value: v, Command: -1})
	w.makeUncertain()
}

// assignment expands name=value and its like.
func (w *walker) assignment(node *syntax.Assign) assignment {
	// To dash, name+=value is a command that it does not find.
	a := assignment{appends: node.Append, element: node.Index != nil, perhaps: node.Append && w.src.dialect == posix}
	if node.Name != nil {
		a.name = node.Name.Value
	}
	w.arithmetic(node.Index)
	if node.Array == nil {
		text, guesses := w.expandValue(node.Value, true)
		a.value, a.guesses = value{text}, guesses
		return a
	}
	a.list = true
	w.checkEnd(node.Array)
	for _, element := range node.Array.Elems {
		var (
			more    value
			guesses []value
		)
		if element.Index != nil {
			w.arithmetic(element.Index)
			a.element = true
			more = value{w.expandText(element.Value)}
		} else if element.Value != nil {
			more, guesses = w.expandWords([]*syntax.Word{element.Value})
		}
		a.value, a.guesses = appendFields(a.value, a.guesses, more, guesses)
	}
	return a
}
