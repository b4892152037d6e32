package convert

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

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
	return draft.Condition(argumentPath(c.Path), c.Op, draftValue(value)), failure
}

func draftValue(value any) draft.Value {
	switch value := value.(type) {
	case []any:
		list := make(draft.List, len(value))
		for i, element := range value {
			list[i].Value = draftValue(element)
		}
		return list
	case map[string]any:
		object := draft.Object{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			object = append(object, draft.Item{Key: key, Value: draftValue(value[key])})
		}
		return object
	case string:
		return draft.String(value)
	case nil:
		return draft.Literal("null")
	default:
		return draft.Literal(fmt.Sprint(value))
	}
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

// jsonLiteral keeps every digit of a number that JSON spells the same way.
func jsonLiteral(node *yaml.Node) (draft.Value, error) {
	if jsonNumber.MatchString(node.Value) {
		return draft.Literal(node.Value), nil
	}
	var value any
	if err := node.Decode(&value); err != nil {
		return nil, err
	}
	text, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("JSON has no number %s", node.Value)
	}
	return draft.Literal(text), nil
}
