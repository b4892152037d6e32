// Package jsonc reads JSON as people write it, with comments and trailing
// commas, into a tree that knows where each value stands. A [Checker] then takes
// typed values out of the tree and explains whatever does not fit.
package jsonc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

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

	syntax    hujson.ValueTrimmed
	parent    *Node
	index     int
	at, keyAt source.Position
}

// Position is where the value starts.
func (n *Node) Position() source.Position { return n.at }

// KeyPosition is where the value's key starts, or the value if it has none.
func (n *Node) KeyPosition() source.Position { return cmp.Or(n.keyAt, n.at) }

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

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// Pointer returns the value's JSON pointer (RFC 6901).
func (n *Node) Pointer() string {
	switch {
	case n.parent == nil:
		return ""
	case n.isMember():
		return n.parent.Pointer() + "/" + pointerEscapes.Replace(n.Key)
	default:
		return n.parent.Pointer() + "/" + strconv.Itoa(n.index)
	}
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
func (n *Node) Value() (value any) {
	decoder := json.NewDecoder(bytes.NewReader(n.JSON()))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // It has been parsed once.
	return value
}

// JSON returns the value as compact, standard JSON. Keys keep their order and
// numbers their digits.
func (n *Node) JSON() json.RawMessage {
	value := hujson.Value{Value: n.syntax}.Clone()
	value.Minimize()
	text := jsontext.Value(value.Pack())
	_ = text.Format() // It only undoes needless escapes, and Parse has reported any fault.
	return json.RawMessage(text)
}
