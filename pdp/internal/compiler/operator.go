package compiler

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/policy"
)

// operators gives each operator's function in regent.check, and how the
// policy's value becomes that function's operand.
var operators = map[policy.Op]struct {
	function string
	operand  func(value any) string
}{
	policy.Eq:        {"one_of", equalTo},
	policy.Neq:       {"none_of", equalTo},
	policy.In:        {"one_of", equalToAny},
	policy.NotIn:     {"none_of", equalToAny},
	policy.Lt:        {"below", literal},
	policy.Lte:       {"at_most", literal},
	policy.Gt:        {"above", literal},
	policy.Gte:       {"at_least", literal},
	policy.Regex:     {"matches", func(value any) string { return quoteRegex(value.(string)) }},
	policy.NotRegex:  {"not_matches", func(value any) string { return quoteRegex(value.(string)) }},
	policy.Contains:  {"has", equalTo},
	policy.Includes:  {"includes", equalTo},
	policy.Under:     {"under", folders},
	policy.NotUnder:  {"not_under", folders},
	policy.HostIn:    {"host_in", hosts},
	policy.HostNotIn: {"host_not_in", hosts},
}

// operator returns the expression for a condition's outcome on a value.
func (g *generator) operator(condition policy.Condition, value string) string {
	op := condition.Op
	if op == policy.Exists {
		if condition.Value == true {
			return g.call("check.present", value)
		}
		return g.call("check.absent", value)
	}
	if condition.Path.Root == "claims" {
		if slices.Contains([]policy.Op{policy.Eq, policy.Neq, policy.In, policy.NotIn}, op) {
			value = g.call("check.claim", value)
		} else {
			value = g.call("check.non_null_claim", value)
		}
		if op == policy.Includes && isScopes(condition.Path) {
			value = g.call("check.scopes", value)
		}
	}
	switch {
	case condition.ValueFrom != nil:
		return g.call("compare.outcome", value, quote(string(op)), g.valueFrom(condition), quote(condition.ValueFrom.String()))
	case (op == policy.HostIn || op == policy.HostNotIn) && slices.ContainsFunc(condition.Value.([]any), isRange):
		return g.call("addresses."+string(op), value, hosts(condition.Value))
	case op == policy.HasSecret:
		return g.hasSecret(condition, value)
	case op == policy.SeenIn || op == policy.NotSeenIn:
		return g.seen(condition, value)
	case op == policy.Eq && !isScalar(condition.Value):
		return g.call("check.same_as", value, literal(condition.Value))
	case op == policy.Neq && !isScalar(condition.Value):
		return g.call("check.differs_from", value, literal(condition.Value))
	}
	return g.call("check."+operators[op].function, value, operators[op].operand(condition.Value))
}

// valueFrom returns the expression for what a condition compares with.
func (g *generator) valueFrom(condition policy.Condition) string {
	path := *condition.ValueFrom
	g.current.paths = append(g.current.paths, path)
	other := g.access(path, &scope{}, false)
	if path.Root == "claims" {
		other = g.call("check.non_null_claim", other)
	}
	if (condition.Op == policy.In || condition.Op == policy.NotIn) && isScopes(path) {
		other = g.call("check.scopes", other)
	}
	return other
}

func isScopes(path policy.Path) bool {
	return path.Root == "claims" && len(path.Steps) == 1 && policy.IsScopeClaim(path.Steps[0].Key)
}

func isRange(host any) bool { return strings.Contains(host.(string), "/") }

func isScalar(value any) bool {
	switch value.(type) {
	case []any, map[string]any:
		return false
	}
	return true
}

func equalTo(value any) string { return set(spellings(value)) }

func equalToAny(values any) string { return setOf(values, spellings) }

// setOf returns the set of the terms for each value in a list.
func setOf(values any, termsFor func(any) []string) string {
	var terms []string
	for _, value := range values.([]any) {
		terms = append(terms, termsFor(value)...)
	}
	return set(terms)
}

// spellings returns every term that counts as equal to a value. Scalars compare
// as text, so working that out here leaves Rego one lookup in a set.
func spellings(value any) []string {
	terms := []string{literal(value)}
	switch value := value.(type) {
	case nil, bool:
		terms = append(terms, quote(terms[0]))
	case json.Number:
		terms = append(terms, quote(value.String()), quote(amount.Canonical(value.String())))
	case string:
		if value == "true" || value == "false" || value == "null" || amount.IsNumber(value) {
			terms = append(terms, value)
		}
	}
	return terms
}

// folders ends each in a slash. The loader has checked that they are strings.
func folders(values any) string {
	return setOf(values, func(folder any) []string { return []string{quote(strings.TrimSuffix(folder.(string), "/") + "/")} })
}

func hosts(values any) string {
	return setOf(values, func(host any) []string { return []string{literal(host)} })
}
