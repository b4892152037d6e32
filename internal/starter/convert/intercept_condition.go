package convert

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/starter/draft"
)

type interceptCondition struct {
	Path    string
	Op      string
	Value   yaml.Node
	Unknown map[string]yaml.Node `yaml:",inline"`
}

// operand is the value that an operator takes. The zero value takes any.
type operand struct {
	noun string
	tags []string
}

var (
	numberOperand = operand{"a number", []string{"!!int", "!!float"}}
	listOperand   = operand{"a list", []string{"!!seq"}}

	interceptOperators = map[string]operand{
		"eq": {}, "neq": {}, "contains": {}, "in": listOperand, "not_in": listOperand,
		"lt": numberOperand, "lte": numberOperand, "gt": numberOperand, "gte": numberOperand,
		"regex": {"a string", []string{"!!str"}}, "exists": {"true or false", []string{"!!bool"}},
	}
)

func (c interceptCondition) convert() (draft.Item, error) {
	wanted, known := interceptOperators[c.Op]
	switch {
	case !strings.HasPrefix(c.Path, "args.") && !strings.HasPrefix(c.Path, "state."):
		return draft.Item{}, fmt.Errorf(`the path %q must start with "args." or "state."`, c.Path)
	case !known:
		return draft.Item{}, fmt.Errorf("unknown operator %q", c.Op)
	case wanted.tags != nil && !slices.Contains(wanted.tags, c.Value.ShortTag()):
		return draft.Item{}, fmt.Errorf("the value of %s must be %s", c.Op, wanted.noun)
	case c.Op == "regex":
		if _, err := regexp.Compile(source.Resolve(&c.Value).Value); err != nil {
			return draft.Item{}, err
		}
	}
	var failure error
	value := source.YAMLValue(&c.Value, func(n *yaml.Node) any {
		number, err := jsonLiteral(n)
		failure = cmp.Or(failure, err)
		return number
	})
	text, err := json.Marshal(value)
	if err = cmp.Or(failure, err); err != nil {
		return draft.Item{}, err
	}
	parsed, err := draft.Parse(text)
	return draft.Condition(argumentPath(c.Path), c.Op, parsed), err
}

var jsonNumber = lazy.Regexp(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

// jsonLiteral keeps every digit of a number that JSON spells the same way.
func jsonLiteral(node *yaml.Node) (json.RawMessage, error) {
	if jsonNumber().MatchString(node.Value) {
		return json.RawMessage(node.Value), nil
	}
	var value any
	if err := node.Decode(&value); err != nil {
		return nil, err
	}
	text, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("JSON has no number %s", node.Value)
	}
	return text, nil
}
