package redact

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/policy"
)

// cursor is what is left of a rule's path at some value.
type cursor struct {
	rule  int
	steps []policy.Step
}

// cursors read paths broadly, since a result of another shape than was expected must not
// leak: keys match in any letter case, and a list and a single value stand for each other.
type cursors []cursor

func (c cursors) end() (rule int, ends bool) {
	for _, at := range c {
		if len(at.steps) == 0 {
			return at.rule, true
		}
	}
	return 0, false
}

func (c cursors) with(rule int, steps []policy.Step) cursors {
	if slices.ContainsFunc(c, func(at cursor) bool { return at.rule == rule && len(at.steps) == len(steps) }) {
		return c
	}
	return append(c, cursor{rule, steps})
}

// outsideList takes a value for a list of one.
func (c cursors) outsideList() cursors {
	c = slices.Clip(c)
	for i := 0; i < len(c); i++ {
		if at := c[i]; len(at.steps) > 0 && at.steps[0].Kind != policy.KeyStep && at.steps[0].Index == 0 {
			c = c.with(at.rule, at.steps[1:])
		}
	}
	return c
}

func (c cursors) member(key string) (below cursors) {
	for _, at := range c {
		if len(at.steps) > 0 && (at.steps[0].Kind == policy.EveryStep || at.steps[0].Kind == policy.KeyStep && strings.EqualFold(at.steps[0].Key, key)) {
			below = below.with(at.rule, at.steps[1:])
		}
	}
	return below
}

func (c cursors) element(i int) (below cursors) {
	for _, at := range c {
		switch {
		case len(at.steps) == 0:
		case at.steps[0].Kind == policy.KeyStep:
			below = below.with(at.rule, at.steps)
		case at.steps[0].Kind == policy.EveryStep || at.steps[0].Index == i:
			below = below.with(at.rule, at.steps[1:])
		}
	}
	return below
}

// namedIn returns the paths whose last key is a word of a text, and those that have no key.
func (c cursors) namedIn(text string) cursors {
	if len(c) == 0 {
		return nil
	}
	text = strings.ToLower(text)
	return slices.DeleteFunc(slices.Clone(c), func(at cursor) bool {
		for _, step := range slices.Backward(at.steps) {
			if step.Kind == policy.KeyStep {
				return !hasWord(text, strings.ToLower(step.Key))
			}
		}
		return false
	})
}

// inYAML returns a text written anew, if it is YAML in which a path leads somewhere.
func (r *redactor) inYAML(text string, paths cursors) (redacted string, rule int, hit bool) {
	if len(text) > call.MaxYAMLBytes {
		return "", 0, false
	}
	document, _ := source.ParseYAMLData("", []byte(text))
	if document == nil {
		return "", 0, false
	}
	var visit func(n *yaml.Node, paths cursors)
	visit = func(n *yaml.Node, paths cursors) {
		if n = source.Resolve(n); n.Kind != yaml.SequenceNode {
			paths = paths.outsideList()
		}
		switch ended, ends := paths.end(); {
		case len(paths) == 0:
		case ends:
			if rule, hit = ended, true; !source.IsNull(n) {
				r.takeYAML(n, rule)
				*n = yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: Marker, Anchor: n.Anchor}
			}
		case n.Kind == yaml.SequenceNode:
			for i, element := range n.Content {
				visit(element, paths.element(i))
			}
		default:
			for pair := range slices.Chunk(n.Content, 2) {
				if key := source.Resolve(pair[0]); key.Value == "<<" {
					key.Tag = "" // Or it would be written out.
					visit(pair[1], paths)
				} else {
					visit(pair[1], paths.member(key.Value))
				}
			}
		}
	}
	visit(document.Content[0], paths)
	var b strings.Builder
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	if !hit || encoder.Encode(document) != nil || encoder.Close() != nil {
		return "", 0, false
	}
	r.hits++
	return b.String(), rule, true
}

func (r *redactor) takeYAML(n *yaml.Node, rule int) {
	if n.Kind == yaml.ScalarNode {
		r.taken.add(n.Value, rule)
	}
	for i, child := range n.Content {
		if n.Kind != yaml.MappingNode || i%2 == 1 {
			r.takeYAML(child, rule)
		}
	}
}
