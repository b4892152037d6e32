package bash

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// FuzzAnalyse checks that any text, in any form, gives a well-formed analysis.
func FuzzAnalyse(f *testing.F) {
	groups := slices.Concat(slices.Collect(maps.Values(examples)), slices.Collect(maps.Values(wrapperExamples)))
	for _, e := range slices.Concat(append(groups, typedExamples)...) {
		f.Add(e.script)
	}
	for _, script := range slices.Concat(ordinary, strings.Split(wrapping, "\n")) {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a := NewAnalyser(maxBytes)
		a.Script(Text{Source: text})
		a.Typed(Text{Source: text, Dir: "/srv"})
		a.Argv(strings.Split(text, " "), "")
		checkWellFormed(t, a.Result())
	})
}

func checkWellFormed(t *testing.T, a *Analysis) {
	indexes := func(list ...int) {
		if !slices.IsSorted(list) || len(list) > 0 && (list[0] < -1 || list[len(list)-1] >= len(a.Commands)) {
			t.Fatalf("%v are not indexes of %d commands", list, len(a.Commands))
		}
	}
	for _, c := range a.Commands {
		indexes(c.Feeders...)
		indexes(c.CodeFrom...)
		if _, named := programName(c.Program); !named || len(c.Dirs) == 0 || len(c.Dirs) > maxDirs {
			t.Fatalf("%+v lacks a name, or has too few or too many directories", c)
		}
		for _, r := range c.Wrapped {
			if r.Start < 0 || r.Start > r.End || r.End > len(c.Args) {
				t.Fatalf("%v is not a range of %d arguments", r, len(c.Args))
			}
		}
		for _, arg := range c.Args {
			for i := 1; i < len(arg.Parts); i++ {
				if arg.Parts[i-1].Kind == word.Literal && arg.Parts[i].Kind == word.Literal {
					t.Fatalf("%+v has neighbouring literals", arg.Parts)
				}
			}
		}
	}
	for _, r := range a.Redirects {
		indexes(r.Command)
	}
	for _, v := range a.Variables {
		indexes(v.Command)
	}
	for _, u := range a.Unresolved {
		if indexes(u.CodeFrom...); u.Reason == "" || u.Cause == "" {
			t.Fatalf("%+v lacks a cause or reason", u)
		}
	}
}
