package facts

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/shell/bash"
)

// problem is why a call's commands cannot be read, as a sentence for the agent
// but for its full stop. It quotes no value.
type problem string

func (p problem) Error() string { return string(p) }

func problemf(format string, args ...any) error { return problem(fmt.Sprintf(format, args...)) }

// found is a value at one of some paths. It is never null.
type found struct {
	path *policy.Path
	raw  jsontext.Value
	// elements has the index taken in each array on the way, each before a comma.
	elements string
}

// finder walks a call's arguments once, and so meets values in their order.
type finder struct {
	arguments []byte
	buffer    bytes.Buffer
	decoder   jsontext.Decoder
	found     []found
}

var finders = sync.Pool{New: func() any { return new(finder) }}

// find returns the values at any of the paths.
func find(arguments []byte, paths ...policy.Path) ([]found, error) {
	if len(bytes.TrimSpace(arguments)) == 0 {
		return nil, nil
	}
	f := finders.Get().(*finder)
	defer func() {
		f.arguments, f.found, f.buffer = nil, nil, bytes.Buffer{}
		f.decoder.Reset(&f.buffer)
		finders.Put(f)
	}()
	f.arguments, f.buffer = arguments, *bytes.NewBuffer(arguments)
	f.decoder.Reset(&f.buffer, jsontext.AllowDuplicateNames(true))
	active := make([]*policy.Path, len(paths))
	for i := range paths {
		active[i] = &paths[i]
	}
	err := f.value(active, 0, "")
	return f.found, err
}

// value reads the next value, at which the active paths have taken depth steps.
func (f *finder) value(active []*policy.Path, depth int, elements string) error {
	kind := f.decoder.PeekKind()
	if len(active) == 0 || kind == 'n' {
		return f.decoder.SkipValue()
	}
	for _, path := range active {
		if len(path.Steps) == depth {
			return f.take(path, elements)
		}
		if wanted := containerOf(path.Steps[depth]); kind != wanted {
			outer := policy.Path{Root: path.Root, Steps: path.Steps[:depth]}
			return problemf("Cannot check %s: %s must be %s", path, outer, containerNames[wanted])
		}
	}
	if _, err := f.decoder.ReadToken(); err != nil {
		return err
	}
	read := f.members
	if kind == '[' {
		read = f.items
	}
	if err := read(active, depth, elements); err != nil {
		return err
	}
	_, err := f.decoder.ReadToken()
	return err
}

var containerNames = map[jsontext.Kind]string{'{': "an object", '[': "an array"}

func containerOf(step policy.Step) jsontext.Kind {
	if step.Kind == policy.KeyStep {
		return '{'
	}
	return '['
}

func (f *finder) take(path *policy.Path, elements string) error {
	raw, err := f.decoder.ReadValue()
	// The decoder's own copy only lasts until its next call.
	end := int(f.decoder.InputOffset())
	f.found = append(f.found, found{path, f.arguments[end-len(raw) : end], elements})
	return err
}

func (f *finder) members(active []*policy.Path, depth int, elements string) error {
	for f.decoder.PeekKind() == '"' {
		token, err := f.decoder.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		var next []*policy.Path
		for _, path := range active {
			if key := path.Steps[depth].Key; key == name {
				next = append(next, path)
			} else if policy.Fold(key) == policy.Fold(name) {
				return problemf("Cannot check %s: a key differs from %q only in letter case. Spell it exactly so", path, key)
			}
		}
		if err := f.value(next, depth+1, elements); err != nil {
			return err
		}
	}
	return nil
}

func (f *finder) items(active []*policy.Path, depth int, elements string) error {
	for i := 0; f.decoder.PeekKind() != ']'; i++ {
		next := slices.DeleteFunc(slices.Clone(active), func(path *policy.Path) bool {
			return path.Steps[depth].Kind == policy.IndexStep && path.Steps[depth].Index != i
		})
		if len(next) > 0 && (i >= bash.MaxCommands || len(f.found) >= bash.MaxCommands) {
			return tooManyElements(next[0])
		}
		if err := f.value(next, depth+1, elements+strconv.Itoa(i)+","); err != nil {
			return err
		}
	}
	return nil
}

func tooManyElements(path *policy.Path) error {
	return problemf("Cannot check %s: it has more than the limit of %d elements. Send fewer at a time", path, bash.MaxCommands)
}

// text reads a value that must be a string.
func (v found) text() (string, error) {
	if v.raw.Kind() != '"' {
		return "", problemf("Cannot check %s: it must be a string", v.path)
	}
	if !bytes.Contains(v.raw, []byte{'\\'}) {
		return string(v.raw[1 : len(v.raw)-1]), nil
	}
	unquoted, err := jsontext.AppendUnquote(nil, v.raw)
	return string(unquoted), err
}

// texts reads a value that must be an array of strings.
func (v found) texts() ([]string, error) {
	wrong := problemf("Cannot check %s: it must be an array of strings", v.path)
	decoder := jsontext.NewDecoder(bytes.NewBuffer(v.raw))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '[' {
		return nil, wrong
	}
	var list []string
	for decoder.PeekKind() != ']' {
		token, err := decoder.ReadToken()
		if err != nil || token.Kind() != '"' {
			return nil, wrong
		}
		if list = append(list, token.String()); len(list) > bash.MaxCommands {
			return nil, tooManyElements(v.path)
		}
	}
	return list, nil
}
