package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tailscale/hujson"
)

type span struct{ start, end int }

// field says where a key and its value are.
type field struct {
	// start is before key where TOML has a dotted key.
	start      int
	key, value span
	elements   []span
	// ownLine is set if a line break ends the field, and not a comma.
	ownLine bool
}

// layout is a JSON or TOML file: what it means, and where its fields are.
type layout struct {
	mark, text []byte
	isTOML     bool
	data       map[string]any
	fields     map[string]field
	edits      []edit
}

type edit struct {
	span
	text string
}

func fieldID(path ...string) string { return strings.Join(path, "\x00") }

func readLayout(file []byte, isTOML bool) (l *layout, err error) {
	l = &layout{isTOML: isTOML, fields: map[string]field{}}
	if isTOML {
		if l.mark, l.text, err = splitMark(file); err != nil {
			return nil, err
		}
		return l, l.readTOML()
	}
	mark, d, err := openJSON(file)
	if err != nil {
		return nil, err
	}
	if d.root.Value.Kind() != '{' {
		return nil, errors.New("its content is not an object")
	}
	l.mark, l.text = mark, d.text
	l.addObject(nil, &d.root)
	standard := d.root.Clone()
	standard.Standardize()
	if err := json.Unmarshal(standard.Pack(), &l.data, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %w", err)
	}
	return l, nil
}

func (l *layout) addObject(path []string, v *hujson.Value) {
	container, isObject := v.Value.(*hujson.Object)
	if !isObject {
		return
	}
	for i, it := range itemsOf(v) {
		f := field{start: it.start, key: span{it.start, container.Members[i].Name.EndOffset}, value: span{it.value.StartOffset, it.value.EndOffset}}
		for _, e := range itemsOf(it.value) {
			f.elements = append(f.elements, span{e.start, e.value.EndOffset})
		}
		path := append(slices.Clip(path), it.name)
		l.fields[fieldID(path...)] = f
		l.addObject(path, it.value)
	}
}

func (l *layout) readTOML() error {
	if err := toml.Unmarshal(l.text, &l.data); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := at.Position()
			return fmt.Errorf("it is not valid TOML: line %d, column %d: %s", line, column, strings.TrimPrefix(err.Error(), "toml: "))
		}
		return fmt.Errorf("it is not valid TOML: %w", err)
	}
	var parser unstable.Parser
	var table []string
	for parser.Reset(l.text); parser.NextExpression(); {
		if e := parser.Expression(); e.Kind == unstable.KeyValue {
			l.addKeyValue(table, e, true)
		} else {
			table, _ = tomlKey(nil, e)
		}
	}
	return parser.Error()
}

func spanOf(n *unstable.Node) span { return span{int(n.Raw.Offset), int(n.Raw.Offset + n.Raw.Length)} }

// tomlKey returns the path of a node's key, and where its last part is.
func tomlKey(table []string, n *unstable.Node) (path []string, last span) {
	path = slices.Clone(table)
	for parts := n.Key(); parts.Next(); {
		path, last = append(path, string(parts.Node().Data)), spanOf(parts.Node())
	}
	return path, last
}

func (l *layout) addKeyValue(table []string, n *unstable.Node, ownLine bool) {
	path, key := tomlKey(table, n)
	valueStart := len(l.text) - len(bytes.TrimLeft(l.text[key.end:], " \t="))
	f := field{start: spanOf(n).start, key: key, value: span{valueStart, spanOf(n).end}, ownLine: ownLine}
	for children := n.Value().Children(); children.Next(); {
		if child := children.Node(); child.Kind == unstable.KeyValue {
			l.addKeyValue(path, child, false)
		} else {
			f.elements = append(f.elements, spanOf(child))
		}
	}
	l.fields[fieldID(path...)] = f
}

func (l *layout) at(s span) string { return string(l.text[s.start:s.end]) }

// replace notes an edit. Edits must not overlap.
func (l *layout) replace(s span, text string) { l.edits = append(l.edits, edit{s, text}) }

// edited returns the file with its edits, provided that it can still be read.
func (l *layout) edited() ([]byte, error) {
	slices.SortStableFunc(l.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	text, done := slices.Clone(l.mark), 0
	for _, e := range l.edits {
		text, done = append(append(text, l.text[done:e.start]...), e.text...), e.end
	}
	text = append(text, l.text[done:]...)
	_, err := readLayout(text, l.isTOML)
	return text, err
}

// lineBreak returns the break and the indentation before an offset that starts a line, or "".
func (l *layout) lineBreak(offset int) string {
	head := bytes.TrimRight(l.text[:offset], " \t")
	if !bytes.HasSuffix(head, []byte("\n")) {
		return ""
	}
	return string(l.text[len(bytes.TrimSuffix(head[:len(head)-1], []byte("\r"))):offset])
}

// sibling returns the text that adds a field straight after f's value.
func (l *layout) sibling(f field, key, value string) string {
	if !l.isTOML {
		key = quoteJSON(key)
	}
	separator := "," + cmp.Or(l.lineBreak(f.start), " ")
	if f.ownLine {
		separator = cmp.Or(l.lineBreak(f.start), "\n")
	}
	assign := map[bool]string{false: ": ", true: " = "}[l.isTOML]
	return separator + l.at(span{f.start, f.key.start}) + key + assign + value
}

// removeField undoes [layout.sibling], wherever the field has been moved to.
func (l *layout) removeField(f field) {
	head, tail := bytes.TrimRight(l.text[:f.start], " \t\r\n"), bytes.TrimLeft(l.text[f.value.end:], " \t\r\n")
	switch {
	case f.ownLine:
		l.replace(span{f.start - len(l.lineBreak(f.start)), f.value.end}, "")
	case bytes.HasPrefix(tail, []byte(",")):
		l.replace(span{f.start, len(l.text) - len(bytes.TrimLeft(tail[1:], " \t\r\n"))}, "")
	default:
		l.replace(span{len(bytes.TrimSuffix(head, []byte(","))), f.value.end}, "")
	}
}

// quoteJSON also suits TOML, whose escapes include those that it writes.
func quoteJSON(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // a byte that is not UTF-8 is replaced, and callers check for one
	return string(quoted)
}
