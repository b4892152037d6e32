package compiler

import (
	"maps"
	"slices"
	"strconv"

	"github.com/regent/regent/pdp/internal/policy"
)

// scope names the array elements that a rule's body goes through.
type scope struct {
	// variables maps a path that ends in [*] to the variable for its element.
	variables map[string]string
	// statements binds the variables that this scope added, outermost first.
	statements []string
}

// inner returns a scope that sees the variables of s and adds its own.
func (s *scope) inner() *scope { return &scope{variables: maps.Clone(s.variables)} }

// access returns an expression for what a path leads to: a value, or one of the
// markers of regent.check. It binds a variable in s for each [*] that has none.
//
// If mayBeUndefined, a missing argument may make the expression undefined in
// place of the marker, which is shorter and quicker.
func (g *generator) access(path policy.Path, s *scope, mayBeUndefined bool) string {
	g.current.values.add(path)
	if path.Root == "session" {
		return g.use("regent.check") + ".session"
	}
	if path.Root == policy.HistoryRoot {
		return g.remembered(path.Steps[0].Key)
	}
	expr := "input." + path.Root
	for i, step := range path.Steps {
		switch {
		case i == 0 && path.Root == policy.ResultRoot:
			expr = g.use("regent.check") + ".result_" + step.Key
		case step.Kind == policy.EveryStep:
			expr = g.bind(policy.Path{Root: path.Root, Steps: path.Steps[:i+1]}.String(), expr, s)
		case step.Kind == policy.IndexStep:
			expr = g.call("check.element", expr, strconv.Itoa(step.Index))
		case i > 0 || path.Root != "args":
			expr = g.call("check.member", expr, quote(step.Key))
		case mayBeUndefined:
			g.argumentKeys[step.Key] = true
			expr = "args" + selector(step.Key)
		default:
			g.argumentKeys[step.Key] = true
			expr = "object.get(args, " + quote(step.Key) + ", set())"
		}
	}
	return expr
}

// bind returns the variable for an element of the array at a path.
func (g *generator) bind(path, array string, s *scope) string {
	if variable, bound := s.variables[path]; bound {
		return variable
	}
	variable := numbered("item", len(s.variables))
	if s.variables == nil {
		s.variables = map[string]string{}
	}
	s.variables[path] = variable
	s.statements = append(s.statements, "some "+variable+" in "+g.call("check.elements", array))
	return variable
}

// numbered names a variable, after some others of its kind.
func numbered(name string, others int) string {
	if others == 0 {
		return name
	}
	return name + strconv.Itoa(others+1)
}

// arguments writes the rule "args". Looking for miscased keys there, once for
// all conditions, is what lets the conditions read their arguments directly.
func (g *generator) arguments() {
	if len(g.argumentKeys) == 0 {
		return
	}
	keys := slices.Sorted(maps.Keys(g.argumentKeys))
	folded := map[string]bool{}
	for _, key := range keys {
		folded[policy.Fold(key)] = true
	}
	// Unless one key that is read is the lookalike of another, only the rest can be.
	body := []string{"keys := " + set(quoteAll(keys)), "some key in (object.keys(input.args) - keys)"}
	if len(folded) < len(keys) {
		body[1] = "some key, _ in input.args"
	}
	if maps.Equal(folded, g.argumentKeys) {
		body = append(body, "lower(upper(key)) in keys")
	} else {
		body = append(body, "lower(upper(key)) in "+set(quoteAll(slices.Sorted(maps.Keys(folded)))))
	}
	g.note("The arguments, marked where a key differs only in letter case from one that is read.",
		"args := input.args if input.exact_keys # Regent has looked, and there is none.\n\nelse := "+g.call("check.marked", "input.args", "keys")+" if "+bracket("{", body, "", "}")+` else := object.get(input, "args", {})`)
}
