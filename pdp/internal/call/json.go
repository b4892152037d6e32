package call

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/amount"
)

// ErrDeadline says that reading was stopped at its deadline.
var ErrDeadline = errors.New("reading passed its deadline")

// clockInterval is the number of values between two looks at the clock.
const clockInterval = 1024

type reader struct {
	deadline time.Time
	values   int
	// deferred has the keys whose values are checked, but left as their text.
	deferred []string
	buffer   bytes.Buffer
	decoder  jsontext.Decoder
}

var readers = sync.Pool{New: func() any { return new(reader) }}

// readObject reads a JSON object. No text at all, or null, is an empty one.
//
// It refuses whatever two readers could take differently (repeated keys, invalid
// UTF-8, unpaired surrogates, anything after the object), and input past the limits
// on depth and on a number's size. Its errors quote no value.
func readObject(text []byte, deadline time.Time, deferred ...string) (*ast.Term, error) {
	if len(text) == 0 {
		return ast.InternedEmptyObject, nil
	}
	term, err := readValue(text, deadline, deferred...)
	if err != nil {
		return nil, err
	}
	switch term.Value.(type) {
	case ast.Object:
		return term, nil
	case ast.Null:
		return ast.InternedEmptyObject, nil
	}
	return nil, fmt.Errorf("a JSON object is needed, not a JSON %s", ast.ValueName(term.Value))
}

// readValue is [readObject] for any JSON value.
func readValue(text []byte, deadline time.Time, deferred ...string) (*ast.Term, error) {
	if deferred == nil {
		if err := source.CheckValues(text, pdp.MaxJSONValues); err != nil {
			return nil, err
		}
	}
	r := readers.Get().(*reader)
	defer readers.Put(r)
	r.buffer = *bytes.NewBuffer(text) // The decoder reads a bytes.Buffer in place.
	r.decoder.Reset(&r.buffer)
	r.deadline, r.values, r.deferred = deadline, 0, deferred

	term, err := r.value()
	if err != nil {
		return nil, explain(err)
	}
	if _, err := r.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more text follows the JSON value")
	}
	return term, nil
}

func (r *reader) value() (*ast.Term, error) {
	if r.values++; r.values%clockInterval == 0 && time.Now().After(r.deadline) {
		return nil, ErrDeadline
	}
	if r.values > pdp.MaxJSONValues {
		return nil, fmt.Errorf("the JSON has more than the limit of %d values and keys", pdp.MaxJSONValues)
	}
	token, err := r.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	if r.decoder.StackDepth() > pdp.MaxJSONDepth {
		return nil, fmt.Errorf("the JSON is nested deeper than the limit of %d levels", pdp.MaxJSONDepth)
	}
	switch token.Kind() {
	case '{':
		return r.object()
	case '[':
		return r.array()
	case '"':
		return ast.StringTerm(token.String()), nil
	case '0':
		number := token.String()
		return ast.NewTerm(ast.Number(number)), amount.CheckSize(number)
	case 't', 'f':
		return ast.InternedTerm(token.Bool()), nil
	}
	return ast.InternedNullTerm, nil
}

func (r *reader) object() (*ast.Term, error) {
	members := make([][2]*ast.Term, 0, 8)
	for r.decoder.PeekKind() != '}' {
		key, err := r.value()
		if err != nil {
			return nil, err
		}
		key.Location = place(len(members))
		value, err := r.member(key)
		if err != nil {
			return nil, err
		}
		members = append(members, ast.Item(key, value))
	}
	_, err := r.decoder.ReadToken()
	return ast.ObjectTerm(members...), err
}

func (r *reader) member(key *ast.Term) (*ast.Term, error) {
	if name, _ := key.Value.(ast.String); !slices.Contains(r.deferred, string(name)) || r.decoder.PeekKind() == 'n' {
		return r.value()
	}
	text, err := r.decoder.ReadValue()
	return ast.StringTerm(string(text)), err
}

// place marks a key as the nth of its object, since OPA's objects keep no order.
func place(n int) *ast.Location {
	if n < len(firstPlaces) {
		return &firstPlaces[n]
	}
	return &ast.Location{Offset: n}
}

var firstPlaces = func() (places [32]ast.Location) {
	for n := range places {
		places[n].Offset = n
	}
	return places
}()

func (r *reader) array() (*ast.Term, error) {
	var elements []*ast.Term
	for r.decoder.PeekKind() != ']' {
		element, err := r.value()
		if err != nil {
			return nil, err
		}
		elements = append(elements, element)
	}
	_, err := r.decoder.ReadToken()
	return ast.ArrayTerm(elements...), err
}

// explain rewords the decoder's errors, which quote the text around the fault.
func explain(err error) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON ends too soon")
	case !isSyntax:
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("the key %s is repeated", strconv.Quote(fmt.Sprintf("%.64s", syntax.JSONPointer.LastToken())))
	}
	return fmt.Errorf("the text at byte %d is not valid JSON in UTF-8", syntax.ByteOffset)
}
