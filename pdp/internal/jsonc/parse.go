package jsonc

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/amount"
)

// Parse reads one JSON value from a file. The tree is nil after a syntax error or
// nesting past [pdp.MaxJSONDepth].
//
// Repeated keys, lone surrogates and numbers too large to compute with are errors
// too, but leave a tree, which is only good for finding more errors.
func Parse(file string, data []byte) (*Node, source.List) {
	text, problems := source.DecodeFile(file, data)
	if problems != nil {
		return nil, problems
	}
	value, problems := source.ParseJSON(file, text, pdp.MaxJSONDepth)
	if problems != nil {
		return nil, problems
	}
	b := builder{locator: source.NewLocator(file, text)}
	root := &Node{}
	b.fill(root, value)
	b.Problems.Sort()
	return root, b.Problems
}

// builder turns hujson's values into nodes, in file order.
type builder struct {
	Checker
	locator *source.Locator
}

func (b *builder) fill(n *Node, v hujson.Value) {
	n.at, n.syntax = b.locator.At(v.StartOffset), v.Value
	switch v := v.Value.(type) {
	case *hujson.Array:
		n.Kind = Array
		for i, element := range v.Elements {
			n.Children = append(n.Children, &Node{parent: n, index: i})
			b.fill(n.Children[i], element)
		}
	case *hujson.Object:
		n.Kind = Object
		b.fillMembers(n, v.Members)
	case hujson.Literal:
		n.Kind, n.Text = b.literal(v, n.at)
	}
}

// fillMembers refuses a repeated key: readers disagree on which one counts.
func (b *builder) fillMembers(object *Node, members []hujson.ObjectMember) {
	lines := make(map[string]int, len(members))
	for _, member := range members {
		n := &Node{parent: object, keyAt: b.locator.At(member.Name.StartOffset)}
		object.Children = append(object.Children, n)
		_, n.Key = b.literal(member.Name.Value.(hujson.Literal), n.KeyPosition())
		if first, repeated := lines[n.Key]; repeated {
			b.Problems.Errorf(n.KeyPosition(), "repeated key %s; merge it with the one at line %d", source.Quote(n.Key), first)
		} else {
			lines[n.Key] = n.keyAt.Line
		}
		b.fill(n, member.Value)
	}
}

func (b *builder) literal(raw hujson.Literal, at source.Position) (Kind, string) {
	switch raw.Kind() {
	case '"':
		text, err := jsontext.AppendUnquote(make([]byte, 0, 64), raw)
		if err != nil {
			b.Problems.Errorf(at, "the string holds half of a surrogate pair, which is not a character; write the character itself")
		}
		return String, string(text)
	case '0':
		number := string(raw)
		if err := amount.CheckSize(number); err != nil {
			b.Problems.Errorf(at, "%v", err)
			return Invalid, number
		}
		return Number, number
	case 'n':
		return Null, "null"
	default:
		return Bool, string(raw)
	}
}

// Quote returns valid UTF-8 text as a JSON string, escaping only what it must.
func Quote(text string) string { return string(hujson.String(text)) }

// CutString reads the JSON string that text starts with, and reports whether
// there is a correct one.
func CutString(text string) (value, rest string, ok bool) {
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	token, err := decoder.ReadToken()
	if err != nil || text[0] != '"' {
		return "", text, false
	}
	return token.String(), text[decoder.InputOffset():], true
}
