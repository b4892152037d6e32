package call

import (
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/policy"
)

// MaxElements bounds the values that one search finds, and the strings in each.
const MaxElements = 100_000

// Problem is why an argument cannot be used, as a sentence for the agent but for
// its full stop. It quotes no value.
type Problem string

func (p Problem) Error() string { return string(p) }

// CannotCheck returns the [Problem] with the value at a path.
func CannotCheck(path *policy.Path, format string, args ...any) error {
	return Problem("Cannot check " + path.String() + ": " + fmt.Sprintf(format, args...))
}

// TooManyElements returns the [Problem] of passing [MaxElements].
func TooManyElements(path *policy.Path) error {
	return CannotCheck(path, "it has more than the limit of %d elements. Send fewer at a time", MaxElements)
}

// Found is an argument at some path. It is never null.
type Found struct {
	Path  *policy.Path
	Value ast.Value
	// Indexes has the element taken in each array on the way.
	Indexes []int
}

// Find returns the arguments at any of the paths, in the order in which the call
// has them. It fails with a [Problem] where a server might find others.
func (c *Call) Find(paths ...policy.Path) ([]Found, error) {
	active := make([]*policy.Path, len(paths))
	for i := range paths {
		active[i] = &paths[i]
	}
	var f finder
	err := f.value(c.Args.Value, active, 0, nil)
	return f.found, err
}

type finder struct{ found []Found }

// value searches a value, at which the active paths have taken depth steps.
func (f *finder) value(value ast.Value, active []*policy.Path, depth int, indexes []int) error {
	if _, isNull := value.(ast.Null); isNull || len(active) == 0 {
		return nil
	}
	object, isObject := value.(ast.Object)
	array, isArray := value.(*ast.Array)
	for _, path := range active {
		switch outer := (policy.Path{Root: path.Root, Steps: path.Steps[:depth]}); {
		case len(path.Steps) == depth:
			f.found = append(f.found, Found{path, value, indexes})
			return nil
		case path.Steps[depth].Kind == policy.KeyStep && !isObject:
			return CannotCheck(path, "%s must be an object", outer)
		case path.Steps[depth].Kind != policy.KeyStep && !isArray:
			return CannotCheck(path, "%s must be an array", outer)
		}
	}
	if isObject {
		return f.members(object, active, depth, indexes)
	}
	return f.elements(array, active, depth, indexes)
}

func (f *finder) members(object ast.Object, active []*policy.Path, depth int, indexes []int) error {
	keys := object.Keys()
	slices.SortFunc(keys, func(a, b *ast.Term) int { return a.Location.Offset - b.Location.Offset })
	for _, key := range keys {
		name := string(key.Value.(ast.String))
		var next []*policy.Path
		for _, path := range active {
			if wanted := path.Steps[depth].Key; wanted == name {
				next = append(next, path)
			} else if policy.FoldAlike(wanted, name) {
				return CannotCheck(path, "a key differs from %q only in letter case. Spell it exactly so", wanted)
			}
		}
		if err := f.value(object.Get(key).Value, next, depth+1, indexes); err != nil {
			return err
		}
	}
	return nil
}

func (f *finder) elements(array *ast.Array, active []*policy.Path, depth int, indexes []int) error {
	for i := range array.Len() {
		next := slices.DeleteFunc(slices.Clone(active), func(path *policy.Path) bool {
			return path.Steps[depth].Kind == policy.IndexStep && path.Steps[depth].Index != i
		})
		if len(next) > 0 && max(i, len(f.found)) >= MaxElements {
			return TooManyElements(next[0])
		}
		if err := f.value(array.Elem(i).Value, next, depth+1, append(slices.Clip(indexes), i)); err != nil {
			return err
		}
	}
	return nil
}

// Text returns a value that must be a string.
func (v Found) Text() (string, error) {
	text, isText := v.Value.(ast.String)
	if !isText {
		return "", CannotCheck(v.Path, "it must be a string")
	}
	return string(text), nil
}

// Texts returns a value that must be an array of strings.
func (v Found) Texts() (texts []string, err error) {
	array, isArray := v.Value.(*ast.Array)
	switch {
	case !isArray || array.Until(func(element *ast.Term) bool { _, isText := element.Value.(ast.String); return !isText }):
		return nil, CannotCheck(v.Path, "it must be an array of strings")
	case array.Len() > MaxElements:
		return nil, TooManyElements(v.Path)
	}
	array.Foreach(func(element *ast.Term) { texts = append(texts, string(element.Value.(ast.String))) })
	return texts, nil
}
