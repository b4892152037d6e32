package config

import (
	"slices"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/regent/regent/internal/source"
)

// reader takes values out of YAML nodes. It notes each problem and reads on, so
// that all of them are reported at once.
type reader struct {
	path     string
	problems source.List
}

// entry is a key of a mapping with its value.
type entry struct{ key, value *yaml.Node }

func (e entry) name() string { return e.key.Value }

func (r *reader) at(n *yaml.Node) source.Position {
	return source.Position{File: r.path, Line: n.Line, Column: n.Column}
}

func (r *reader) errorf(n *yaml.Node, format string, args ...any) {
	r.problems.Errorf(r.at(n), format, args...)
}

func (r *reader) warnf(n *yaml.Node, format string, args ...any) {
	r.problems.Warnf(r.at(n), format, args...)
}

// decode returns the file's text and its document, which is nil if there is a
// problem or nothing but comments.
func (r *reader) decode(data []byte) (text []byte, document *yaml.Node) {
	text, problems := source.DecodeFile(r.path, data)
	if problems == nil {
		document, problems = source.ParseYAML(r.path, text)
	}
	r.problems = append(r.problems, problems...)
	if document == nil || source.IsNull(document.Content[0]) {
		return text, nil
	}
	return text, document
}

// entries returns the members of a mapping, without any repeats.
func (r *reader) entries(n *yaml.Node, what string) []entry {
	if n.Kind != yaml.MappingNode {
		r.errorf(n, `%s must be a mapping of "key: value" pairs`, what)
		return nil
	}
	var entries []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		e := entry{source.Resolve(pair[0]), source.Resolve(pair[1])}
		switch first, repeated := lines[e.name()]; {
		case e.key.Kind != yaml.ScalarNode:
			r.errorf(e.key, "a key in %s must be text", what)
		case e.key.ShortTag() == "!!merge":
			r.errorf(e.key, `"<<" is not supported; write the fields out`)
		case repeated:
			r.errorf(pair[0], "%s is repeated in %s; the first is on line %d", source.Quote(e.name()), what, first)
		default:
			lines[e.name()] = e.key.Line
			entries = append(entries, e)
		}
	}
	return entries
}

// fields are the members of a mapping whose keys are fixed.
type fields map[string]entry

// fields reports unknown keys, and those of required that are missing.
func (r *reader) fields(n *yaml.Node, what string, required []string, optional ...string) fields {
	known := slices.Concat(required, optional)
	found, meant := fields{}, map[string]bool{}
	for _, e := range r.entries(n, what) {
		if slices.Contains(known, e.name()) {
			found[e.name()] = e
			continue
		}
		r.errorf(e.key, "unknown field %s in %s; %s", source.Quote(e.name()), what, hint(e.name(), known))
		guess, _ := source.Closest(e.name(), known)
		meant[guess] = true
	}
	for _, name := range required {
		if _, ok := found[name]; !ok && !meant[name] && n.Kind == yaml.MappingNode {
			r.errorf(n, "%s needs %q", what, name)
		}
	}
	return found
}

// hint helps with a word that is not among the known ones.
func hint(word string, known []string) string {
	const maxChoices = 8
	switch guess, ok := source.Closest(word, known); {
	case ok:
		return "did you mean " + source.Quote(guess) + "?"
	case len(known) == 0:
		return "none is listed"
	case len(known) > maxChoices:
		return "it is like none of the " + strconv.Itoa(len(known)) + " that are listed"
	}
	return "expected " + source.Choices(known)
}

// text returns "" for an entry that is absent or wrong. An empty value is wrong,
// since a binding would take it to match anything.
func (r *reader) text(e entry) string {
	switch {
	case e.key == nil:
	case e.value.Kind != yaml.ScalarNode:
		r.errorf(e.value, "%s must be one piece of text", source.Quote(e.name()))
	case source.IsNull(e.value) || e.value.Value == "":
		r.errorf(e.key, "%s has no value", source.Quote(e.name()))
	default:
		return e.value.Value
	}
	return ""
}

// texts returns the items of a list of text, or a lone text as a list of one.
func (r *reader) texts(e entry) []*yaml.Node {
	if e.key == nil {
		return nil
	}
	items := []*yaml.Node{e.value}
	if e.value.Kind == yaml.SequenceNode {
		items = e.value.Content
	}
	var texts []*yaml.Node
	for _, item := range items {
		if item = source.Resolve(item); item.Kind != yaml.ScalarNode {
			r.errorf(item, "%s must be a list of text", source.Quote(e.name()))
		} else if r.text(entry{e.key, item}) != "" {
			texts = append(texts, item)
		}
	}
	return texts
}

// someTexts is [reader.texts] for a list that must not be empty.
func (r *reader) someTexts(e entry) []*yaml.Node {
	if e.key != nil && e.value.Kind == yaml.SequenceNode && len(e.value.Content) == 0 {
		r.errorf(e.value, "%s must not be empty", source.Quote(e.name()))
	}
	return r.texts(e)
}

func (r *reader) boolean(e entry) (value bool) {
	if e.key != nil && (source.IsNull(e.value) || e.value.Decode(&value) != nil) {
		r.errorf(e.value, "%s must be true or false", source.Quote(e.name()))
	}
	return value
}

// instant returns the zero time for an entry that is absent or wrong. A date is its start, by UTC.
func (r *reader) instant(e entry) time.Time {
	text := r.text(e)
	for _, spelling := range []string{text, text + "T00:00:00Z"} {
		if at, ok := source.ParseTime(spelling); ok && !at.IsZero() {
			return at
		}
	}
	if text != "" {
		r.errorf(e.value, "%s must be a time such as 2026-01-05T10:00:00Z, or a date", source.Quote(e.name()))
	}
	return time.Time{}
}

// named returns the entries of a section that maps names to settings. An entry
// with no value has none set.
func (r *reader) named(section entry, noun string) []entry {
	if section.key == nil || source.IsNull(section.value) {
		return nil
	}
	entries := r.entries(section.value, source.Quote(section.name()))
	for i, e := range entries {
		if err := CheckName(e.name()); err != nil {
			r.errorf(e.key, "the %s's name %s %v", noun, source.Quote(e.name()), err)
		}
		if source.IsNull(e.value) {
			entries[i].value = &yaml.Node{Kind: yaml.MappingNode}
		}
	}
	return entries
}
