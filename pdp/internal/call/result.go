package call

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/policy"
)

// maxYAMLBytes bounds the text that is read as YAML, whose parser has no deadline.
const maxYAMLBytes = 512 << 10

// Result is a tool's result or error that has been read. Nothing may change it.
type Result struct {
	// Object is the MCP result, or the JSON-RPC error.
	Object ast.Object
	// Failed is set for an error of either kind.
	Failed bool

	texts    []string
	deadline time.Time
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
	term, err := readObject(text, limits.Deadline)
	switch {
	case errors.Is(err, ErrDeadline):
		return nil, err
	case err != nil: // The cause could name a key.
		return nil, errors.New("it is not a JSON object in UTF-8, with no repeated key and within the limits on depth and numbers")
	}
	r := &Result{Object: term.Value.(ast.Object), deadline: limits.Deadline}
	flag := member(term, "isError", &err)
	r.Failed = len(result.Error) > 0 || flag != nil && flag.Value != ast.Boolean(false)
	r.addText(member(term, "message", &err))
	member(term, "structuredContent", &err)
	for _, list := range []string{"content", "contents"} {
		if items := member(term, list, &err); items != nil {
			array, isArray := items.Value.(*ast.Array)
			if !isArray {
				return nil, fmt.Errorf("its %s is not an array", list)
			}
			array.Foreach(func(item *ast.Term) {
				r.addText(member(item, "text", &err))
				r.addText(member(member(item, "resource", &err), "text", &err))
			})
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

func (r *Result) addText(term *ast.Term) {
	if term == nil {
		return
	}
	if text, isText := term.Value.(ast.String); isText {
		r.texts = append(r.texts, string(text))
	}
}

// Text returns all of the result's text, with a line feed between its parts. If it
// has only structured content, that is written as JSON.
func (r *Result) Text() string {
	if structured := r.structured(); len(r.texts) == 0 && structured != nil {
		return structured.String()
	}
	return strings.Join(r.texts, "\n")
}

func (r *Result) structured() *ast.Term {
	return member(ast.NewTerm(r.Object), "structuredContent", new(error))
}

// Data returns the structured content, or else the text read as JSON or YAML.
// Several parts that are each JSON make an array. It is nil if there is none of these.
func (r *Result) Data() *ast.Term {
	if structured := r.structured(); structured != nil {
		return structured
	}
	var parts []*ast.Term
	for _, text := range r.texts {
		part, err := readValue([]byte(text), r.deadline)
		if err != nil {
			return readYAML(r.Text())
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
	if len(text) > maxYAMLBytes {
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
