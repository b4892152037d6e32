package bash

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// The ways in which a script makes sure that "$dir"/* is not /*.

const (
	// noUnset stands among the filled variables while set -u holds.
	noUnset = "-u"
	// maxFilled bounds what it costs to merge them.
	maxFilled = 16
)

func (s *state) withFilled(names []string) *state {
	if slices.Equal(s.filled, names) {
		return s
	}
	next := *s
	next.filled = names
	return &next
}

func (w *walker) setFilled(name string, filled bool) {
	switch names := w.state.filled; {
	case slices.Contains(names, name) == filled:
	case !filled:
		w.state = w.state.withFilled(slices.DeleteFunc(slices.Clone(names), func(n string) bool { return n == name }))
	case len(names) < maxFilled:
		w.state = w.state.withFilled(append(slices.Clip(names), name))
	}
}

func common(a, b []string) []string {
	if slices.Equal(a, b) {
		return a
	}
	return slices.DeleteFunc(slices.Clone(a), func(name string) bool { return !slices.Contains(b, name) })
}

// knownFilled reports whether a variable is not empty. set -u lets an empty one through,
// so it counts only for one that is inherited, which is hardly ever that.
func (w *walker) knownFilled(name string) bool {
	names := w.state.filled
	return len(names) > 0 && !w.variablesVolatile && isIdentifier(name) && special[name] == 0 &&
		(slices.Contains(names, name) || slices.Contains(names, noUnset) && w.state.lookup(name) == nil)
}

// testOfVariable matches a test of one variable. Outside [[ ]], an empty one needs its
// quotes to be tested at all.
var testOfVariable = lazy.Regexp(`^(?:\[\[ +(! +)?-([zndefw]) +"?\$\{?(\w+)(?::?-)?\}?"? +\]\]|(?:\[|test) +(! +)?-([zndefw]) +"\$\{?(\w+)(?::?-)?\}?"(?: +\])?)$`)

// afterTest notes, in the outcome of a command such as [ -n "$dir" ], on which side
// the variable is not empty.
func (w *walker) afterTest(cmd syntax.Command, result outcome) outcome {
	var program string
	switch cmd := cmd.(type) {
	case *syntax.TestClause:
		program = "[["
	case *syntax.CallExpr:
		if len(cmd.Args) > 2 {
			program = cmd.Args[0].Lit()
		}
	}
	if program != "[[" && program != "[" && program != "test" || len(w.aliases) > 0 || w.functionNamed(word.Of(program)) != nil {
		return result
	}
	found := testOfVariable().FindStringSubmatch(strings.TrimSpace(w.src.slice(cmd)))
	if found == nil {
		return result
	}
	side, after := &result.ok, w.state
	if negated := found[1]+found[4] != ""; negated != (found[2]+found[5] == "z") {
		side = &result.failed
	}
	w.state = *side
	w.setFilled(found[3]+found[6], true)
	*side, w.state = w.state, after
	return result
}
