package call

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/policy"
)

// MaxYAMLBytes bounds the text that is read as YAML, whose parser has no deadline.
const MaxYAMLBytes = 512 << 10

// Result is a tool's result or error that has been read. Nothing may change it.
type Result struct {
	// Failed is set for an error of either kind.
	Failed bool

	// These stay JSON until a rule reads them, as redaction needs none. Details is an error's data.
	parts               []part
	structured, details string
	deadline            time.Time
}

// part is one text of a result, as a JSON string.
type part struct {
	quoted string
	isBlob bool
}

// ErrLost is the error of reading a result that never came.
var ErrLost = errors.New("it was lost")

// ReadResult parses a result. Its errors quote no value.
func ReadResult(result pdp.Result, limits Limits) (*Result, error) {
	text := result.Body
	switch {
	case result.Unreadable != "":
		return nil, errors.New(result.Unreadable)
	case len(text) > 0 && len(result.Error) > 0:
		return nil, errors.New("it is both a result and an error")
	case len(result.Error) > 0:
		text = result.Error
	case len(text) == 0:
		return nil, ErrLost
	}
	if len(text) > limits.MaxBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d bytes", limits.MaxBytes)
	}
	term, err := readObject(text, limits.Deadline, "structuredContent", "data", "message", "text", "blob")
	switch {
	case errors.Is(err, ErrDeadline):
		return nil, err
	case err != nil: // The cause could name a key.
		return nil, errors.New("it is not a JSON object in UTF-8, with no repeated key and within the limits on depth and numbers")
	}
	r := &Result{deadline: limits.Deadline}
	flag := member(term, "isError", &err)
	r.Failed = len(result.Error) > 0 || flag != nil && flag.Value != ast.Boolean(false)
	r.addText(member(term, "message", &err), false)
	r.structured, r.details = textOf(member(term, "structuredContent", &err)), textOf(member(term, "data", &err))
	for _, list := range []string{"content", "contents", "messages"} {
		if items := member(term, list, &err); items != nil {
			array, isArray := items.Value.(*ast.Array)
			if !isArray {
				return nil, fmt.Errorf("its %s is not an array", list)
			}
			array.Foreach(func(item *ast.Term) { r.addItem(item, &err) })
		}
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// member returns nil for what is missing or null. It sets fault if a client that
// ignores case could find another.
func member(parent *ast.Term, key string, fault *error) (value *ast.Term) {
	if parent == nil {
		return nil
	}
	if object, isObject := parent.Value.(ast.Object); isObject {
		object.Foreach(func(k, v *ast.Term) {
			if name := string(k.Value.(ast.String)); name != key && policy.Fold(name) == policy.Fold(key) {
				*fault = fmt.Errorf("a key differs from %q only in letter case", key)
			} else if name == key && v.Value != (ast.Null{}) {
				value = v
			}
		})
	}
	return value
}

// addItem adds the text of a piece of content, a resource or a prompt's message.
func (r *Result) addItem(item *ast.Term, fault *error) {
	if item == nil {
		return
	}
	r.addText(member(item, "text", fault), false)
	r.addText(member(item, "blob", fault), true)
	r.addItem(member(item, "resource", fault), fault)
	r.addItem(member(item, "content", fault), fault)
}

// BlobText returns what a resource holds in base64, if that is text.
func BlobText(blob string) (text string, isText bool) {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(blob, "=\r\n"))
	if err != nil || len(decoded) == 0 || !utf8.Valid(decoded) {
		return "", false
	}
	return string(decoded), true
}

func (r *Result) addText(term *ast.Term, isBlob bool) {
	if quoted := textOf(term); len(quoted) > len(`""`) && quoted[0] == '"' {
		r.parts = append(r.parts, part{quoted, isBlob})
	}
}

func (r *Result) texts() (texts []string) {
	for _, p := range r.parts {
		unquoted, _ := jsontext.AppendUnquote(nil, p.quoted) // It has been checked.
		text, isText := string(unquoted), true
		if p.isBlob {
			text, isText = BlobText(text)
		}
		if isText {
			texts = append(texts, text)
		}
	}
	return texts
}

// textOf returns "" for what is not a string.
func textOf(term *ast.Term) string {
	if term == nil {
		return ""
	}
	text, _ := term.Value.(ast.String)
	return string(text)
}

// maxSearchedBytes bounds the search for strings that a result's text has told already.
const maxSearchedBytes = 64 << 20

// Text returns all of the result's text, with a line feed between its parts. Structured
// content with no text stands as its JSON. Last come the strings in structured content, or
// in an error's data, that have not been told by then.
func (r *Result) Text() string {
	told := cmp.Or(strings.Join(r.texts(), "\n"), r.structured)
	parts, searched := []string{told}, 0
	decoder := jsontext.NewDecoder(strings.NewReader(r.structured + " " + r.details))
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		if kind, count := decoder.StackIndex(decoder.StackDepth()); token.Kind() != '"' || kind == '{' && count%2 == 1 {
			continue // It is a key, or no string.
		}
		if searched += len(told); searched > maxSearchedBytes || !strings.Contains(told, token.String()) {
			parts = append(parts, token.String())
		}
	}
	return strings.Join(parts, "\n")
}

// Data returns the structured content, or else the text read as JSON or YAML.
// Several parts that are each JSON make an array. It is nil if there is none of these.
func (r *Result) Data() *ast.Term {
	if r.structured != "" {
		data, err := readValue([]byte(r.structured), r.deadline)
		if err != nil {
			return nil
		}
		return data
	}
	var parts []*ast.Term
	texts := r.texts()
	for _, text := range texts {
		part, err := readValue([]byte(text), r.deadline)
		if err != nil {
			return readYAML(strings.Join(texts, "\n"))
		}
		parts = append(parts, part)
	}
	switch len(parts) {
	case 0:
		return nil
	case 1:
		return parts[0]
	}
	return ast.ArrayTerm(parts...)
}

func readYAML(text string) *ast.Term {
	if len(text) > MaxYAMLBytes {
		return nil
	}
	document, _ := source.ParseYAMLData("", []byte(text))
	if document == nil {
		return nil
	}
	value, err := ast.InterfaceToValue(source.YAMLValue(document.Content[0], func(n *yaml.Node) any {
		if amount.IsNumber(n.Value) && amount.CheckSize(n.Value) == nil {
			return json.Number(n.Value)
		}
		return n.Value // An account's 007 keeps its zeros.
	}))
	if err != nil {
		return nil
	}
	return ast.NewTerm(value)
}
