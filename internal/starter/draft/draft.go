// Package draft writes a policy for a person to read and edit: JSON with
// comments. Whatever text it is given stays inside its string or comment.
package draft

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/regent/regent/internal/printable"
)

// How many characters a line of JSON and a line of comment should have at most.
const (
	lineWidth    = 120
	commentWidth = 100
)

// Value is a [String], a [Literal], a [List] or an [Object].
type Value interface{ oneLine() (text string, ok bool) }

type (
	// String is a JSON string.
	String string
	// Literal is a number, true, false or null, as JSON spells it.
	Literal string
	// List is a JSON array. Its items have no keys.
	List []Item
	// Object is a JSON object whose members keep their order.
	Object []Item
)

// Item is an element of a [List] or a member of an [Object].
type Item struct {
	// Gap puts an empty line before the item.
	Gap bool
	// Comments are paragraphs that stand above the item.
	Comments []string
	Key      string
	Value    Value
}

// Bool returns true or false.
func Bool(b bool) Literal { return Literal(strconv.FormatBool(b)) }

// Int returns a whole number.
func Int(n int64) Literal { return Literal(strconv.FormatInt(n, 10)) }

// Strings returns a list of strings.
func Strings(texts ...string) List {
	list := make(List, len(texts))
	for i, text := range texts {
		list[i].Value = String(text)
	}
	return list
}

// Condition returns a condition of a rule.
func Condition(path, op string, value Value) Item {
	return Item{Value: Object{}.Text("path", path).Text("op", op).With("value", value)}
}

// Rule returns a predicate. The message may be empty.
func Rule(onDeny string, conditions ...Item) Item {
	return Item{Value: Object{}.With("conditions", List(conditions)).Text("on_deny", onDeny)}
}

// With returns the object with one more member.
func (o Object) With(key string, value Value) Object {
	return append(slices.Clip(o), Item{Key: key, Value: value})
}

// Text adds a string, unless it is empty.
func (o Object) Text(key, text string) Object {
	if text == "" {
		return o
	}
	return o.With(key, String(text))
}

// List adds a list, unless it is empty.
func (o Object) List(key string, list List) Object {
	if len(list) == 0 {
		return o
	}
	return o.With(key, list)
}

// Get returns the value of a member, or nil.
func (o Object) Get(key string) Value {
	if i := slices.IndexFunc(o, func(member Item) bool { return member.Key == key }); i >= 0 {
		return o[i].Value
	}
	return nil
}

// Render returns the text of a file: paragraphs of comment, then the document.
func Render(header []string, document Object) []byte {
	var w writer
	w.comments(header, "")
	w.block(document, true, "")
	w.WriteString("\n")
	return []byte(w.String())
}

func (s String) oneLine() (string, bool)  { return quote(string(s)), true }
func (l Literal) oneLine() (string, bool) { return string(l), true }
func (l List) oneLine() (string, bool)    { return joinItems(l, false) }
func (o Object) oneLine() (string, bool)  { return joinItems(o, true) }

func joinItems(items []Item, keyed bool) (string, bool) {
	texts := make([]string, len(items))
	for i, item := range items {
		text, ok := item.Value.oneLine()
		if !ok || item.Gap || len(item.Comments) > 0 {
			return "", false
		}
		texts[i] = item.label(keyed) + text
	}
	opening, closing := brackets(keyed)
	return opening + strings.Join(texts, ", ") + closing, true
}

func (item Item) label(keyed bool) string {
	if !keyed {
		return ""
	}
	return quote(item.Key) + ": "
}

func brackets(keyed bool) (opening, closing string) {
	if keyed {
		return "{", "}"
	}
	return "[", "]"
}

// quote also escapes what JSON permits but a reader could not see.
func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // it replaces the invalid UTF-8 that it reports
	return string(printable.JSON(quoted))
}

type writer struct{ strings.Builder }

func (w *writer) block(items []Item, keyed bool, indent string) {
	opening, closing := brackets(keyed)
	w.WriteString(opening + "\n")
	for i, item := range items {
		if item.Gap && i > 0 {
			w.WriteString("\n")
		}
		w.item(item, keyed, indent+"  ")
		if i < len(items)-1 {
			w.WriteString(",")
		}
		w.WriteString("\n")
	}
	w.WriteString(indent + closing)
}

func (w *writer) item(item Item, keyed bool, indent string) {
	w.comments(item.Comments, indent)
	start := indent + item.label(keyed)
	w.WriteString(start)
	text, ok := item.Value.oneLine()
	fits := ok && utf8.RuneCountInString(start+text) <= lineWidth
	if list, _ := item.Value.(List); len(list) > 0 && !fits {
		w.block(list, false, indent)
	} else if object, _ := item.Value.(Object); len(object) > 0 && !fits {
		w.block(object, true, indent)
	} else {
		w.WriteString(text)
	}
}

// comments wraps each paragraph. One that starts with "- " hangs.
func (w *writer) comments(paragraphs []string, indent string) {
	for _, paragraph := range paragraphs {
		hang := ""
		if strings.HasPrefix(paragraph, "- ") {
			hang = "  "
		}
		line := indent + "//"
		for i, word := range strings.Fields(printable.Line(paragraph)) {
			if i > 0 && utf8.RuneCountInString(line+word) >= commentWidth {
				w.WriteString(line + "\n")
				line = indent + "//" + hang
			}
			line += " " + word
		}
		w.WriteString(line + "\n")
	}
}

// Parse reads JSON with comments. It keeps the order of members, the spelling of
// numbers and the comments above elements.
func Parse(text []byte) (Value, error) {
	tree, err := hujson.Parse(text)
	if err != nil {
		return nil, err
	}
	return fromTree(tree), nil
}

func fromTree(value hujson.Value) Value {
	switch v := value.Value.(type) {
	case *hujson.Object:
		object := Object{}
		for _, member := range v.Members {
			object = object.With(member.Name.Value.(hujson.Literal).String(), fromTree(member.Value))
		}
		return object
	case *hujson.Array:
		list := make(List, len(v.Elements))
		for i, element := range v.Elements {
			list[i].Value = fromTree(element)
			if words := strings.Fields(strings.ReplaceAll(string(element.BeforeExtra), "// ", "")); len(words) > 0 {
				list[i].Comments = []string{strings.Join(words, " ")}
			}
		}
		return list
	}
	literal := value.Value.(hujson.Literal)
	if literal.Kind() == '"' {
		return String(literal.String())
	}
	return Literal(literal)
}
