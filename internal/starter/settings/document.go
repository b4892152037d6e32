package settings

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// object and array are JSON that keeps its order. Any other value is a string, a
// number or a boolean.
type (
	object []member
	array  []any
)

type member struct {
	name  string
	value any
}

// document is JSON with comments that is changed only by splicing its text.
type document struct {
	text []byte
	root hujson.Value
	// newline and indent are the file's own.
	newline, indent string
}

func parse(text []byte) (*document, error) {
	d := &document{newline: "\n", indent: "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	if err := d.set(text); err != nil {
		return nil, err
	}
	if top, ok := d.root.Value.(*hujson.Object); ok && len(top.Members) > 0 {
		if indent := d.indentAt(top.Members[0].Name.StartOffset); indent != "" {
			d.indent = indent
		}
	}
	return d, nil
}

func (d *document) set(text []byte) (err error) {
	d.text = text
	// hujson wants a line break after a last comment.
	if d.root, err = hujson.Parse(append(slices.Clip(text), '\n')); err != nil {
		return fmt.Errorf("it is not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return nil
}

func (d *document) splice(start, end int, text string) error {
	return d.set(slices.Concat(d.text[:start], []byte(text), d.text[end:]))
}

// find returns the value at a JSON pointer, or nil.
func (d *document) find(pointer string) *hujson.Value { return d.root.Find(pointer) }

// literal returns the string, number or boolean at a pointer, or "".
func (d *document) literal(pointer string) string {
	if v := d.find(pointer); v != nil {
		if literal, ok := v.Value.(hujson.Literal); ok {
			return literal.String()
		}
	}
	return ""
}

// elements returns the pointers of an array's elements.
func (d *document) elements(pointer string) (pointers []string) {
	if v := d.find(pointer); v != nil {
		if list, ok := v.Value.(*hujson.Array); ok {
			for i := range list.Elements {
				pointers = append(pointers, fmt.Sprintf("%s/%d", pointer, i))
			}
		}
	}
	return pointers
}

// ensure gives the object at a pointer each member that it lacks or has as null.
func (d *document) ensure(pointer string, members ...member) error {
	for _, m := range members {
		container, ok := d.find(pointer).Value.(*hujson.Object)
		if !ok {
			return fmt.Errorf("%s is not an object", describe(pointer))
		}
		found := slices.DeleteFunc(slices.Clone(container.Members), func(other hujson.ObjectMember) bool {
			return other.Name.Value.(hujson.Literal).String() != m.name
		})
		var err error
		switch {
		case len(found) > 1:
			err = fmt.Errorf("it repeats the key %q", m.name)
		case len(found) == 0:
			err = d.add(d.find(pointer), m)
		case found[0].Value.Value.Kind() == 'n':
			err = d.replace(&found[0].Value, m.value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func describe(pointer string) string {
	if pointer == "" {
		return "its content"
	}
	return fmt.Sprintf("%q", pointer[strings.LastIndex(pointer, "/")+1:])
}

func (d *document) append(pointer string, value any) error {
	list := d.find(pointer)
	if list.Value.Kind() != '[' {
		return fmt.Errorf("%s is not an array", describe(pointer))
	}
	return d.add(list, value)
}

func (d *document) replace(old *hujson.Value, value any) error {
	return d.splice(old.StartOffset, old.EndOffset, d.format(value, d.indentAt(old.StartOffset)))
}

// add puts a member or an element last in its container, after any comments.
func (d *document) add(container *hujson.Value, item any) error {
	outer := d.indentAt(container.StartOffset)
	indent, comma := outer+d.indent, ""
	start, last := lastItem(container)
	if last != nil && bytes.Contains(d.text[container.StartOffset:start], []byte("\n")) {
		indent = d.indentAt(start)
	}
	if last != nil && last.AfterExtra != nil {
		comma = "," // it has a trailing comma, and keeps one
	}

	closing := container.EndOffset - 1
	at := len(bytes.TrimRight(d.text[:closing], " \t\r\n"))
	text := d.newline + indent + d.format(item, indent) + comma
	if lineEnd := bytes.IndexAny(d.text[at:closing], "\r\n"); lineEnd >= 0 {
		at += lineEnd
	} else {
		text += d.newline + outer
	}
	if last != nil && comma == "" {
		return d.splice(last.EndOffset, at, ","+string(d.text[last.EndOffset:at])+text)
	}
	return d.splice(at, at, text)
}

// lastItem returns where a container's last member or element starts, and its value.
func lastItem(container *hujson.Value) (start int, value *hujson.Value) {
	if items := itemsOf(container); len(items) > 0 {
		return items[len(items)-1].start, items[len(items)-1].value
	}
	return 0, nil
}

// indentAt returns the white space that starts the line on which offset lies.
func (d *document) indentAt(offset int) string {
	line := d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// format writes a value whose first line has the given indentation.
func (d *document) format(value any, indent string) string {
	if m, ok := value.(member); ok {
		return d.format(m.name, indent) + ": " + d.format(m.value, indent)
	}
	text, _ := json.Marshal(value, jsontext.WithIndentPrefix(indent), jsontext.WithIndent(d.indent)) // Plan has checked the command's UTF-8
	return strings.ReplaceAll(string(text), "\n", d.newline)
}

// MarshalJSONTo writes the members in their order.
func (o object) MarshalJSONTo(out *jsontext.Encoder) error {
	err := out.WriteToken(jsontext.BeginObject)
	for _, m := range o {
		err = errors.Join(err, out.WriteToken(jsontext.String(m.name)), json.MarshalEncode(out, m.value))
	}
	return errors.Join(err, out.WriteToken(jsontext.EndObject))
}
