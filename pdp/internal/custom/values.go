package custom

import (
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// value is what a term may stand for, as far as that can be told with no call at
// hand. It is empty if nothing is known.
type value []origin

// origin is a constant, or a part of the input.
type origin struct {
	constant ast.Value
	path     ast.Ref
	// isKey stands for the keys of the object at path, in place of the object.
	isKey bool
	// depth counts the arrays, sets and objects that rules have put around it.
	depth int
}

var anyKey = ast.VarTerm("_")

// String is the same only for origins that are.
func (o origin) String() string {
	switch o.constant.(type) {
	case ast.Object, *ast.Array, ast.Set: // One can be as large as a data file.
		return fmt.Sprintf("%p %d", o.constant, o.depth)
	}
	return fmt.Sprint(o.constant, o.path, o.isKey, o.depth)
}

// wrapped returns v inside n more collections.
func (v value) wrapped(n int) value {
	wrapped := slices.Clone(v)
	for i := range wrapped {
		wrapped[i].depth += n
	}
	return wrapped
}

// keys returns what can be put in brackets after v. For a set, that is its members.
func (v value) keys() (keys value) {
	for _, o := range v {
		switch {
		case o.depth > 0:
			o.depth--
			keys = append(keys, o)
		case o.path != nil:
			keys = append(keys, origin{path: o.path, isKey: true})
		default:
			eachMember(o.constant, func(key, _ *ast.Term) { keys = append(keys, origin{constant: key.Value}) })
		}
	}
	return keys
}

// constants returns those that v may be, and whether it can be nothing else.
func (v value) constants() (constants []ast.Value, only bool) {
	for _, o := range v {
		if o.constant != nil && o.depth == 0 {
			constants = append(constants, o.constant)
		}
	}
	return constants, len(v) > 0 && len(constants) == len(v)
}

// at returns the members of v under any of the keys.
func (v value) at(key value) (members value) {
	keys, only := key.constants()
	for _, o := range v {
		switch {
		case o.depth > 0:
			o.depth--
			members = append(members, o)
		case o.isKey:
		case o.path != nil:
			for _, key := range keys {
				members = append(members, origin{path: o.path.Append(ast.NewTerm(key))})
			}
			if !only {
				members = append(members, origin{path: o.path.Append(anyKey)})
			}
		case !only:
			eachMember(o.constant, func(_, member *ast.Term) { members = append(members, origin{constant: member.Value}) })
		default:
			for _, key := range keys {
				if member, err := o.constant.Find(ast.Ref{ast.NewTerm(key)}); err == nil {
					members = append(members, origin{constant: member})
				}
			}
		}
	}
	return members
}

func eachMember(collection ast.Value, visit func(key, member *ast.Term)) {
	switch collection := collection.(type) {
	case ast.Object:
		collection.Foreach(visit)
	case ast.Set:
		collection.Foreach(func(member *ast.Term) { visit(member, member) })
	case *ast.Array:
		for i := range collection.Len() {
			visit(ast.InternedTerm(i), collection.Elem(i))
		}
	}
}

// distinct drops repeats, which would double with each layer of helpers.
func distinct[T any](items []T) []T {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item T) (repeated bool) {
		text := fmt.Sprint(item)
		repeated, seen[text] = seen[text], true
		return repeated
	})
}
