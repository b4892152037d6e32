package inline

import "slices"

// assigned is a variable's value.
type assigned struct {
	value
	// spelt is its size if it is a text or list that is spelt out whole, and else 0. Only files and
	// queries look at any other, since a command that is built up in steps would be unresolved.
	spelt int
}

func assignedOf(v value) assigned {
	for _, text := range append(slices.Clip(v.items), v.parts) {
		if slices.Contains(text, computed) {
			return assigned{value: v}
		}
	}
	if v.kind != list && v.parts.word().Is("") { // It is waiting for its real value.
		return assigned{value: v}
	}
	return assigned{v, v.size()}
}

// held returns a copy of a variable that is spelt out, unless the name is about to get another.
func (e *evaluator) held(variable string) (value, bool) {
	switch next := e.peek(); {
	case next.kind == tokenOperator && (next.text == "=" || next.text == ":="):
		return value{}, false
	case next.kind == tokenKeyword && (next.text == "in" || next.text == "of"):
		delete(e.variables, variable)
	}
	v := e.variables[variable]
	if v.spelt == 0 || v.spelt > e.copyBudget {
		return value{}, false
	}
	e.copyBudget -= v.spelt
	v.parts, v.items = slices.Clone(v.parts), slices.Clone(v.items)
	for i, item := range v.items {
		v.items[i] = slices.Clone(item)
	}
	return v.value, true
}
