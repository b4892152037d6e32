package policy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/toolspec"
)

// need is the JSON types that a rule can use. The zero value takes any.
type need struct {
	noun  string
	types []string
}

var (
	needsString  = need{"a string", []string{"string"}}
	needsNumber  = need{"a number", []string{"number", "integer"}}
	needsBoolean = need{"true or false", []string{"boolean"}}
	needsList    = need{"a list", []string{"array"}}
	needsObject  = need{"an object", []string{"object"}}
	needsScalar  = need{"a string, a number or a boolean", []string{"string", "number", "integer", "boolean"}}
	needsText    = need{"a string or a list", []string{"string", "array"}}

	operatorNeeds = map[Op]need{
		In: needsScalar, NotIn: needsScalar, Lt: needsNumber, Lte: needsNumber, Gt: needsNumber, Gte: needsNumber,
		Regex: needsString, Contains: needsText, Under: needsString, NotUnder: needsString, HostIn: needsString, HostNotIn: needsString,
	}
	formNeeds = map[toolspec.Form]need{toolspec.Script: needsString, toolspec.Terminal: needsString, toolspec.Argv: needsList, toolspec.Joined: needsList, toolspec.Keys: needsText}
)

func (c Condition) need() need {
	if c.Extract == ExtractLength {
		return needsList
	}
	if c.Op != Eq && c.Op != Neq {
		return operatorNeeds[c.Op]
	}
	switch c.Value.(type) {
	case []any:
		return needsList
	case map[string]any:
		return needsObject
	case string, bool, json.Number:
		return needsScalar
	default:
		return need{}
	}
}

// argumentPaths warns of each of an entry's paths that fits none of its tools.
func (r *reviewer) argumentPaths(entry *Entry, tools []toolspec.Tool) {
	check := func(path *Path, wanted need) {
		if path != nil && path.Root == argsRoot {
			r.argumentPath(*path, wanted, tools)
		}
	}
	for _, predicate := range entry.Predicates() {
		for _, c := range predicate.Conditions {
			check(&c.Path, c.need())
			check(c.ValueFrom, need{})
		}
	}
	if entry.Calls != nil {
		check(&entry.Calls.Tool, needsString)
		check(entry.Calls.Arguments, needsObject)
	}
	for _, block := range entry.Shell {
		for _, path := range block.Paths {
			check(&path, formNeeds[block.Form])
		}
		if len(block.EnterFrom) > 0 { // A later one may be of another version of the server.
			check(&block.EnterFrom[0], needsBoolean)
		}
		check(block.Cwd, needsString)
	}
	for _, path := range entry.UsePaths() {
		check(&path, needsText)
	}
	for _, limit := range entry.Limits {
		for _, path := range limit.Per {
			check(&path, needsScalar)
		}
		check(limit.IncrementFrom, needsNumber)
	}
	for _, path := range entry.LogValues {
		check(&path, need{})
	}
}

func (r *reviewer) argumentPath(path Path, wanted need, tools []toolspec.Tool) {
	var nearest misfit
	possible := false
	for _, tool := range tools {
		found, fits := fit(path, wanted, tool)
		if fits {
			return
		}
		possible = possible || found.kind == unlisted
		if found.kind > nearest.kind {
			nearest = found
		}
	}
	if possible && nearest.kind < misspelt {
		return
	}
	if len(tools) > 1 {
		nearest.message = fmt.Sprintf("this path fits none of the %d tools that the rule is for: %s", len(tools), nearest.message)
	}
	r.Warnf(path.Position, "%s", nearest.message)
}

// misfit says why a path does not fit a tool.
type misfit struct {
	message string
	kind    misfitKind
}

// misfitKind is greater for a tool that the path was more likely meant for.
type misfitKind int

const (
	// unlisted is a key of an object that takes any.
	unlisted misfitKind = iota + 1
	absent
	mistyped
	misspelt
)

func fit(path Path, wanted need, tool toolspec.Tool) (misfit, bool) {
	schema := tool.Arguments
	wrongType := func(steps int, wanted need) misfit {
		return misfit{fmt.Sprintf("%s of %s has the type %s, and this rule needs %s",
			source.Quote(Path{Root: path.Root, Steps: path.Steps[:steps]}.String()), source.Quote(tool.Name),
			source.Tame(strings.Join(schema.Types(), " or ")), wanted.noun), mistyped}
	}
	for i, step := range path.Steps {
		if step.Kind != KeyStep {
			if !schema.May("array") {
				return wrongType(i, needsList), false
			}
			schema = schema.Items()
			continue
		}
		if !schema.May("object") {
			return wrongType(i, needsObject), false
		}
		member, listed := schema.Key(step.Key)
		if !listed {
			return missingKey(path, i, schema, tool.Name), false
		}
		schema = member
	}
	if wanted.types != nil && !schema.May(wanted.types...) {
		return wrongType(len(path.Steps), wanted), false
	}
	return misfit{}, true
}

// missingKey judges a step whose key the object's schema does not list.
func missingKey(path Path, step int, object toolspec.Schema, tool string) misfit {
	key, keys := path.Steps[step].Key, object.Keys()
	corrected := func(key string) string {
		steps := slices.Clone(path.Steps)
		steps[step].Key = key
		return Path{Root: path.Root, Steps: steps}.String()
	}
	if i := slices.IndexFunc(keys, func(other string) bool { return Fold(other) == Fold(key) }); i >= 0 {
		return misfit{fmt.Sprintf("%s spells %s in another letter case, so a call that has it is denied; write %s",
			source.Quote(tool), source.Quote(path.String()), source.Quote(corrected(keys[i]))), misspelt}
	}
	found := misfit{fmt.Sprintf("%s has no argument %s", source.Quote(tool), source.Quote(path.String())), absent}
	if meant, ok := source.Closest(key, keys); ok {
		found = misfit{found.message + didYouMean(corrected(meant), true), misspelt}
	} else if object.IsOpen() {
		found.kind = unlisted
	}
	return found
}
