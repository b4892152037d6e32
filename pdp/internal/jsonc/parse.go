package jsonc

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
)

// Parse reads one JSON value from a file in any encoding that [textfile] knows.
// Repeated keys, lone surrogates, nesting past [pdp.MaxJSONDepth] and numbers too
// large to compute with are errors.
//
// It reads on past a slip whose meaning is plain, such as a missing comma or the
// wrong quotes, so there may be both a tree and errors. Such a tree is only good
// for finding more errors. The tree is nil if reading had to stop.
func Parse(file string, data []byte) (*Node, source.List) {
	text, err := source.Decode(data)
	if err != nil {
		at := source.Position{File: file}
		if invalid, ok := errors.AsType[*source.EncodingError](err); ok {
			at.Line, at.Column = invalid.Line, invalid.Column
		}
		return nil, source.List{{Position: at, Severity: source.Error, Message: err.Error()}}
	}
	p := parser{scanner: scanner{file: &file, text: string(text), place: place{1, 1}}}
	root := p.document()
	if p.stopped {
		root = nil
	}
	p.problems.Sort()
	return root, p.problems
}

type parser struct {
	scanner
	depth int
	// spare and pending let nodes and child lists be allocated in few pieces.
	spare   []Node
	pending []*Node
}

func (p *parser) document() *Node {
	if p.skipSpace(); p.atEnd() {
		p.stop(p.here(), "the file holds no JSON; it is empty or all comments")
		return nil
	}
	start := p.here()
	if isWordByte(p.peek()) && looksLikeYAML(p.rest()) {
		p.stop(start, "the file looks like YAML, but it must be JSON")
		return nil
	}
	root := p.value(nil)
	switch p.skipSpace(); {
	case p.atEnd():
	case p.peek() == ':':
		p.stop(start, `the file must start with "{" and end with "}"`)
	default:
		p.unexpected("the end of the file")
	}
	return root
}

func looksLikeYAML(text string) bool {
	end := strings.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || !isWordByte(byte(r)) })
	return strings.HasPrefix(text, "---") || end > 0 && text[end] == ':'
}

func (p *parser) value(parent *Node) *Node {
	if len(p.spare) == 0 {
		p.spare = make([]Node, min(len(p.rest())/8+1, 512))
	}
	n := &p.spare[0]
	p.spare = p.spare[1:]
	n.parent, n.file, n.at = parent, p.file, p.here()

	switch c := p.peek(); {
	case c == '{':
		n.Kind = Object
		p.children(n, '}')
		p.checkRepeats(n)
	case c == '[':
		n.Kind = Array
		p.children(n, ']')
	case p.atQuote():
		n.Kind, n.Text = String, p.quoted()
	case isWordByte(c):
		n.Kind, n.Text = p.literal()
	default:
		p.unexpected("a value")
	}
	return n
}

// children reads from an opening bracket to its closing one.
func (p *parser) children(n *Node, closer byte) {
	if p.depth++; p.depth > pdp.MaxJSONDepth {
		p.stop(n.at, "lists and objects are nested more than %d deep", pdp.MaxJSONDepth)
		return
	}
	p.offset++
	first := len(p.pending)
	for !p.closes(n, closer) {
		var child *Node
		if n.Kind == Object {
			child = p.member(n)
		} else {
			child = p.value(n)
		}
		if p.stopped {
			return
		}
		child.index = int32(len(p.pending) - first)
		p.pending = append(p.pending, child)
		p.separator(n, closer)
	}
	n.Children = slices.Clone(p.pending[first:])
	p.pending = p.pending[:first]
	p.depth--
}

// closes reports whether n has no more children, and reads its closing bracket.
func (p *parser) closes(n *Node, closer byte) bool {
	switch p.skipSpace(); {
	case p.atEnd():
		p.stop(p.here(), "the file ends before the %q that closes %s from line %d", string(closer), n.Kind, n.at.line)
	case p.peek() == closer:
		p.offset++
	case p.peek() == '}' || p.peek() == ']':
		p.stop(p.here(), "expected %q to close %s from line %d, found %q", string(closer), n.Kind, n.at.line, string(p.peek()))
	default:
		return false
	}
	return true
}

func (p *parser) separator(n *Node, closer byte) {
	end, after := p.here(), p.offset
	p.skipSpace()
	switch c := p.peek(); {
	case c == ',':
		p.offset++
	case p.atEnd(), c == '}', c == ']':
	case p.offset > after && p.atQuote(), n.Kind == Array && (c == '{' || c == '['):
		p.errorf(end, "a comma is missing after this value")
	case c == ':' && n.Kind == Array:
		p.stop(p.here(), `found ":" in a list from line %d; close the list with "]", or put keys inside "{" and "}"`, n.at.line)
	default:
		p.unexpected(`"," or "` + string(closer) + `"`)
	}
}

func (p *parser) member(object *Node) *Node {
	at := p.here()
	var key string
	switch {
	case p.atQuote():
		key = p.quoted()
	case isWordByte(p.peek()):
		key = p.word()
		p.errorf(at, "a key needs double quotes: write %s", source.Quote(key))
	default:
		p.unexpected("a key in double quotes")
	}
	if p.skipSpace(); p.peek() != ':' {
		p.unexpected(`":" after the key ` + source.Quote(key))
		return nil
	}
	p.offset++
	p.skipSpace()
	n := p.value(object)
	n.Key, n.keyAt = key, at
	return n
}

// checkRepeats refuses a repeated key: readers disagree on which one counts.
func (p *parser) checkRepeats(object *Node) {
	seen := make(map[string]*Node, len(object.Children))
	for _, member := range object.Children {
		if first, repeated := seen[member.Key]; repeated {
			p.errorf(member.keyAt, "repeated key %s; merge it with the one at line %d", source.Quote(member.Key), first.keyAt.line)
		} else {
			seen[member.Key] = member
		}
	}
}
