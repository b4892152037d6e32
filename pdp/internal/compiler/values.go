package compiler

import (
	"slices"

	"github.com/regent/regent/pdp/internal/policy"
)

// values says which of a call's own values some rules read, its time among them.
type values struct {
	// keys are those of the arguments, and roots the members of the input that count whole.
	keys, roots []string
	clock       bool
}

func (v *values) add(path policy.Path) {
	list, name := &v.roots, path.Root
	if name == "args" && len(path.Steps) > 0 && path.Steps[0].Kind == policy.KeyStep {
		list, name = &v.keys, path.Steps[0].Key
	}
	if !slices.Contains(*list, name) {
		*list = append(*list, name)
	}
}

// ReadsWhole reports whether Rego may read any part of a member of the input, such as "claims".
func (n Needs) ReadsWhole(root string) bool {
	return slices.ContainsFunc(n.parts, func(r *reads) bool { return slices.Contains(r.values.roots, root) })
}

// now returns the expression for the call's time.
func (g *generator) now() string {
	g.current.values.clock = true
	return "time.now_ns()"
}

// ReadsClock reports whether the same input may get another finding later.
func (n Needs) ReadsClock() bool {
	return slices.ContainsFunc(n.parts, func(r *reads) bool { return r.values.clock })
}

// ReadsArguments reports whether Rego reads some argument by its key.
func (n Needs) ReadsArguments() bool {
	return slices.ContainsFunc(n.parts, func(r *reads) bool { return len(r.values.keys) > 0 })
}

// ReadsArgument reports whether Rego reads the argument with a key.
func (n Needs) ReadsArgument(key string) bool {
	return slices.ContainsFunc(n.parts, func(r *reads) bool { return slices.Contains(r.values.keys, key) })
}

// ReadsLookalike reports whether Rego reads an argument whose key differs from this one only in letter case.
func (n Needs) ReadsLookalike(key string) bool {
	return slices.ContainsFunc(n.parts, func(r *reads) bool {
		return slices.ContainsFunc(r.values.keys, func(read string) bool { return read != key && policy.FoldAlike(read, key) })
	})
}
