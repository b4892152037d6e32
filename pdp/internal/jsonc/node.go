// Package jsonc reads JSON as people write it, with comments and trailing
// commas, into a tree that knows where each value stands. A [Checker] then takes
// typed values out of the tree and explains whatever does not fit.
package jsonc

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/regent/regent/internal/source"
)

// Kind is the type of a JSON value.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
	// Invalid stands in for a value whose error has been reported.
	Invalid
)

var kindNames = [...]string{
	Null:    "null",
	Bool:    "true or false",
	Number:  "a number",
	String:  "a string",
	Array:   "a list",
	Object:  "an object",
	Invalid: "an invalid value",
}

// String names the kind as a message would.
func (k Kind) String() string { return kindNames[k] }

// Node is one JSON value.
type Node struct {
	// Text is a string's value, or a number, true, false or null as written.
	Text string
	// Key is the name under which an object holds this value.
	Key string
	// Children are an array's elements or an object's values, in file order.
	Children []*Node
	Kind     Kind

	index     int32
	at, keyAt place
	parent    *Node
	file      *string
}

// place is a small [source.Position], as a large policy has very many.
type place struct{ line, column int32 }

func (p place) in(file string) source.Position {
	return source.Position{File: file, Line: int(p.line), Column: int(p.column)}
}

// Position is where the value starts.
func (n *Node) Position() source.Position { return n.at.in(*n.file) }

// KeyPosition is where the value's key starts, or the value if it has none.
func (n *Node) KeyPosition() source.Position {
	if !n.isMember() {
		return n.Position()
	}
	return n.keyAt.in(*n.file)
}

func (n *Node) isMember() bool { return n.parent != nil && n.parent.Kind == Object }

// Member returns an object's value for a key, or nil.
func (n *Node) Member(key string) *Node {
	if n.Kind != Object {
		return nil
	}
	for _, child := range n.Children {
		if child.Key == key {
			return child
		}
	}
	return nil
}

// Pointer returns the value's JSON pointer (RFC 6901).
func (n *Node) Pointer() string {
	return string(n.appendPointer(make([]byte, 0, 128)))
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func (n *Node) appendPointer(b []byte) []byte {
	if n.parent == nil {
		return b
	}
	b = append(n.parent.appendPointer(b), '/')
	if n.isMember() {
		return append(b, pointerEscapes.Replace(n.Key)...)
	}
	return strconv.AppendInt(b, int64(n.index), 10)
}

// Name is what a message calls the value: `"hide"` or `an element of "hide"`.
func (n *Node) Name() string {
	switch {
	case n.parent == nil:
		return "the file"
	case n.isMember():
		return source.Quote(n.Key)
	default:
		return "an element of " + n.parent.Name()
	}
}

// Value returns nil, bool, json.Number, string, []any or map[string]any.
func (n *Node) Value() any {
	switch n.Kind {
	case Bool:
		return n.Text == "true"
	case Number:
		return json.Number(n.Text)
	case String:
		return n.Text
	case Array:
		elements := make([]any, len(n.Children))
		for i, child := range n.Children {
			elements[i] = child.Value()
		}
		return elements
	case Object:
		members := make(map[string]any, len(n.Children))
		for _, child := range n.Children {
			members[child.Key] = child.Value()
		}
		return members
	default:
		return nil
	}
}

// JSON returns the value as compact, standard JSON. Keys keep their order and
// numbers their digits.
func (n *Node) JSON() json.RawMessage { return n.appendJSON(nil) }

func (n *Node) appendJSON(b []byte) []byte {
	switch n.Kind {
	case String:
		return append(b, Quote(n.Text)...)
	case Array:
		return append(n.appendChildren(append(b, '[')), ']')
	case Object:
		return append(n.appendChildren(append(b, '{')), '}')
	case Invalid:
		return append(b, "null"...)
	default:
		return append(b, n.Text...)
	}
}

func (n *Node) appendChildren(b []byte) []byte {
	for i, child := range n.Children {
		if i > 0 {
			b = append(b, ',')
		}
		if n.Kind == Object {
			b = append(append(b, Quote(child.Key)...), ':')
		}
		b = child.appendJSON(b)
	}
	return b
}
