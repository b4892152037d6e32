package config

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/regent/regent/internal/source"
)

// edit lets change alter one named entry of a section, which is empty if it is
// new, and tells it the names that were listed. Only the entry's own lines are
// rewritten. A file that is absent or blank starts as initial, if that is given.
func edit(path, initial, section, name string, change func(settings *yaml.Node, listed []string) error) error {
	return replaceFile(path, initial != "", func(data []byte) ([]byte, error) {
		r := reader{path: path}
		text, document := r.decode(data)
		if document == nil && !r.problems.HasErrors() {
			if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
				text = append(text, '\n')
			}
			text, document = r.decode(append(text, initial...))
		}
		if document == nil && !r.problems.HasErrors() {
			return nil, errors.New(path + " is empty")
		}
		if document == nil || !r.readable(document.Content[0]) {
			return nil, r.problems
		}

		root := document.Content[0]
		lines := slices.Collect(strings.Lines(string(text)))
		outer, entries := r.descend(root, section, lines)
		var listed []string
		for _, e := range r.entries(entries, section) {
			listed = append(listed, e.name())
		}
		inner, settings := r.descend(entries, name, lines)
		if r.problems.HasErrors() {
			return nil, r.problems
		}
		if err := change(settings, listed); err != nil {
			return nil, err
		}

		// The smallest part that has lines to itself is written again.
		for _, part := range []*region{inner, outer, {node: document, end: len(lines)}} {
			if edited := part.rewrite(lines); edited != nil && means(edited, root) {
				return encodeLike(path, data, edited)
			}
		}
		return nil, errors.New(path + " is written in a way that cannot be edited safely")
	})
}

// region is some whole lines of a file, and what should be in them.
type region struct {
	node       *yaml.Node
	start, end int
	indent     int
	// The comments above first and below last are outside those lines.
	first *yaml.Node
	last  []*yaml.Node
}

// descend returns the mapping under a key, adding it if need be, and the region
// of the key's entry. That is nil unless each entry has lines to itself.
func (r *reader) descend(mapping *yaml.Node, key string, lines []string) (*region, *yaml.Node) {
	inBlock := mapping.Style&yaml.FlowStyle == 0 && len(mapping.Content) > 0
	e, part := lookup(mapping, key), &region{}
	if e.key != nil {
		part.start, part.end, part.indent = e.key.Line-1, endOfEntry(e.key, lines), e.key.Column-1
	} else if inBlock {
		last := mapping.Content[len(mapping.Content)-2]
		part.start, part.end, part.indent = endOfEntry(last, lines), endOfEntry(last, lines), last.Column-1
	}
	if e.key == nil || source.IsNull(e.value) {
		set(mapping, key, &yaml.Node{Kind: yaml.MappingNode})
		e = lookup(mapping, key)
		// Beside a mapping in block style, a comment belongs to the key.
		e.key.LineComment, e.value.LineComment = e.key.LineComment+e.value.LineComment, ""
	}
	if e.value.Kind != yaml.MappingNode || e.value.Anchor != "" {
		r.errorf(e.value, "only a mapping that is no anchor or alias can be edited; change this one by hand")
		return nil, &yaml.Node{Kind: yaml.MappingNode}
	}
	if !inBlock {
		return nil, e.value
	}
	part.node = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{e.key, e.value}}
	part.first, part.last = e.key, lastNodes(part.node)
	return part, e.value
}

// endOfEntry counts the lines up to the last one that holds part of an entry.
func endOfEntry(key *yaml.Node, lines []string) int {
	end := key.Line
	for i := end; i < len(lines); i++ {
		content := strings.TrimSpace(lines[i])
		if content == "" || content[0] == '#' {
			continue
		}
		indent := len(lines[i]) - len(strings.TrimLeft(lines[i], " "))
		if indent < key.Column-1 || indent == key.Column-1 && !continuesEntry(content) {
			break
		}
		end = i + 1
	}
	return end
}

// continuesEntry knows what needs no indent: a list's item and a closing bracket.
func continuesEntry(content string) bool {
	return content == "-" || strings.HasPrefix(content, "- ") || content[0] == '}' || content[0] == ']'
}

// rewrite returns the file with the region written anew, or nil if it cannot be.
func (part *region) rewrite(lines []string) []byte {
	if part == nil || part.end > len(lines) {
		return nil
	}
	var encoded strings.Builder
	encoder := yaml.NewEncoder(&encoded)
	encoder.SetIndent(2)
	if encoder.Encode(part.inside(part.node)) != nil || encoder.Close() != nil {
		return nil
	}

	newline := "\n"
	if strings.HasSuffix(lines[0], "\r\n") {
		newline = "\r\n"
	}
	text := strings.Join(lines[:part.start], "")
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	for line := range strings.Lines(encoded.String()) {
		text += strings.TrimRight(strings.Repeat(" ", part.indent)+line, " \n") + newline
	}
	return []byte(text + strings.Join(lines[part.end:], ""))
}

// lastNodes returns the nodes that a comment below n's last line could belong to.
func lastNodes(n *yaml.Node) []*yaml.Node {
	nodes := []*yaml.Node{n}
	if count := len(n.Content); count > 0 {
		if n.Kind == yaml.MappingNode {
			nodes = append(nodes, n.Content[count-2])
		}
		nodes = append(nodes, lastNodes(n.Content[count-1])...)
	}
	return nodes
}

// inside copies a node, less the comments that lie outside the region.
func (part *region) inside(n *yaml.Node) *yaml.Node {
	clone := *n
	if n == part.first {
		clone.HeadComment = ""
	}
	if slices.Contains(part.last, n) {
		clone.FootComment = ""
	}
	clone.Content = nil
	for _, child := range n.Content {
		clone.Content = append(clone.Content, part.inside(child))
	}
	return &clone
}

// means reports whether text reads as root does, so that no slip in cutting lines
// can change who may do what.
func means(text []byte, root *yaml.Node) bool {
	_, document := new(reader).decode(text)
	return document != nil && same(document.Content[0], root)
}

func same(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && a.Anchor == b.Anchor && slices.EqualFunc(a.Content, b.Content, same)
}

// encodeLike gives text the encoding and the byte-order mark of the original.
func encodeLike(path string, original, text []byte) ([]byte, error) {
	form := encoding.Nop
	switch string(original[:min(len(original), 2)]) {
	case "\xef\xbb":
		form = unicode.UTF8BOM
	case "\xff\xfe":
		form = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "\xfe\xff":
		form = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	// Decoding replaces what is not valid UTF-16, and writing that back would lose it.
	decoded, _ := form.NewDecoder().Bytes(original)
	if again, err := form.NewEncoder().Bytes(decoded); err != nil || !bytes.Equal(again, original) {
		return nil, errors.New(path + " is not valid UTF-16; save the file as UTF-8")
	}
	return form.NewEncoder().Bytes(text)
}
