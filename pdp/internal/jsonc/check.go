package jsonc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/amount"
)

// A Checker takes typed values out of a tree and collects what is wrong with
// them. After an error its methods return a zero value, so that reading can go
// on and find the rest.
type Checker struct {
	Problems source.List
}

// Errorf reports an error at a value.
func (c *Checker) Errorf(n *Node, format string, args ...any) {
	c.Problems.Errorf(n.Position(), format, args...)
}

// Warnf reports a warning at a value.
func (c *Checker) Warnf(n *Node, format string, args ...any) {
	c.Problems.Warnf(n.Position(), format, args...)
}

// Mismatch reports that n is not what is wanted, such as "a string". The fix may
// be empty.
func (c *Checker) Mismatch(n *Node, want, fix string) {
	if n.Kind == Invalid {
		return
	}
	got := n.Kind.String()
	if n.Kind == Bool {
		got = n.Text
	}
	if fix != "" {
		fix = "; " + fix
	}
	c.Errorf(n, "%s must be %s, not %s%s", n.Name(), want, got, fix)
}

// Is reports whether n is of a kind, and is an error if not.
func (c *Checker) Is(n *Node, want Kind) bool {
	if n.Kind != want {
		c.Mismatch(n, want.String(), conversion(n, want))
	}
	return n.Kind == want
}

// conversion says how to turn n into the wanted kind, where that is plain.
func conversion(n *Node, want Kind) string {
	switch {
	case want == Array && n.Kind == String:
		return "write [" + source.Quote(n.Text) + "]"
	case want == Array && n.Kind != Null:
		return `put it inside "[" and "]"`
	case want == String && (n.Kind == Number || n.Kind == Bool):
		return "write " + source.Quote(n.Text)
	case want == Number && n.Kind == String && amount.IsNumber(n.Text):
		return "remove the quotes"
	case want == Bool && n.Kind == String && (strings.EqualFold(n.Text, "true") || strings.EqualFold(n.Text, "false")):
		return "write " + strings.ToLower(n.Text) + " without quotes"
	default:
		return ""
	}
}

// Text returns a string.
func (c *Checker) Text(n *Node) string {
	if !c.Is(n, String) {
		return ""
	}
	return n.Text
}

// NonEmpty returns a string that must not be empty.
func (c *Checker) NonEmpty(n *Node) string {
	if n.Kind == String && n.Text == "" {
		c.Errorf(n, "%s must not be empty", n.Name())
	}
	return c.Text(n)
}

// Bool returns true or false.
func (c *Checker) Bool(n *Node) bool { return c.Is(n, Bool) && n.Text == "true" }

// List returns the elements of an array.
func (c *Checker) List(n *Node) []*Node {
	if !c.Is(n, Array) {
		return nil
	}
	return n.Children
}

// OneOrList returns the elements of an array, or any other value by itself.
func OneOrList(n *Node) []*Node {
	if n.Kind == Array {
		return n.Children
	}
	return []*Node{n}
}

// Keywords is the words that a value may be, in any letter case.
type Keywords[T ~string] struct {
	// Noun is what a message calls one of them.
	Noun  string
	Words []T
	// Mistakes maps what people write instead, in lower case, to what they mean.
	// It only improves the error.
	Mistakes map[string]T
}

// Read returns the keyword that n is, or "" after an error.
func (k Keywords[T]) Read(c *Checker, n *Node) T {
	if n.Kind != String {
		c.Mismatch(n, source.Choices(k.Words), "")
		return ""
	}
	word := strings.ToLower(n.Text)
	if i := slices.Index(k.Words, T(word)); i >= 0 {
		return k.Words[i]
	}
	if meant, ok := guess(word, k.Words, k.Mistakes); ok {
		c.Errorf(n, "unknown %s %s; did you mean %q?", k.Noun, source.Quote(n.Text), meant)
	} else {
		c.Errorf(n, "unknown %s %s; use %s", k.Noun, source.Quote(n.Text), source.Choices(k.Words))
	}
	return ""
}

func guess[T ~string](word string, known []T, mistakes map[string]T) (T, bool) {
	if meant, ok := mistakes[strings.ToLower(word)]; ok {
		return meant, true
	}
	return source.Closest(word, known)
}

// Shape is the fields that an object may have. Their names are case-sensitive.
type Shape struct {
	// Noun is what a message calls such an object, with its article.
	Noun   string
	Fields []string
	// Required maps each field that must be there to an example of its value.
	Required map[string]string
	// Mistakes maps what people write instead of a field, in lower case, to the
	// field that they mean.
	Mistakes map[string]string
	// Misplaced maps a field that belongs elsewhere to advice.
	Misplaced map[string]string
}

// Field is a known member of an object.
type Field struct {
	Name  string
	Value *Node
}

// Fields is an object's known members, in file order.
type Fields []Field

// Get returns the value of a field, the last if it is repeated, or nil.
func (f Fields) Get(name string) (value *Node) {
	f.Each(name, func(n *Node) { value = n })
	return value
}

// Each visits the value of a field, or its values if it is repeated.
func (f Fields) Each(name string, visit func(*Node)) {
	for _, field := range f {
		if field.Name == name {
			visit(field.Value)
		}
	}
}

// Fields returns an object's members, and reports unknown and missing ones. A
// misspelt field is returned under its right name, so that errors inside it are
// found in the same run and it is not also reported as missing.
func (c *Checker) Fields(n *Node, shape *Shape) Fields {
	if !c.Is(n, Object) {
		return nil
	}
	fields := make(Fields, 0, len(n.Children))
	for _, member := range n.Children {
		name := member.Key
		if !slices.Contains(shape.Fields, name) {
			name = c.unknownField(member, shape)
		}
		if name != "" {
			fields = append(fields, Field{name, member})
		}
	}
	for _, name := range shape.Fields {
		if example, required := shape.Required[name]; required && fields.Get(name) == nil {
			c.Errorf(n, "%s needs %q; add %q: %s", shape.Noun, name, name, example)
		}
	}
	return fields
}

// unknownField reports a member and returns the field that it stands for, if any.
func (c *Checker) unknownField(member *Node, shape *Shape) (meant string) {
	advice, known := shape.Misplaced[member.Key]
	if !known {
		if meant, known = guess(member.Key, shape.Fields, shape.Mistakes); known {
			advice = fmt.Sprintf("did you mean %q?", meant)
		} else {
			advice = fmt.Sprintf("%s takes %s", shape.Noun, source.Choices(shape.Fields))
		}
	}
	c.Problems.Errorf(member.KeyPosition(), "unknown field %s; %s", source.Quote(member.Key), advice)
	return meant
}
