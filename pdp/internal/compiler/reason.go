package compiler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/policy"
)

type phrase struct{ demand, fact string }

// phrases says each operator twice, as a demand and as a fact, with %s for the
// policy's value. That value is left out wherever the call is refused for
// holding it, since reasons never repeat an argument.
var phrases = map[policy.Op]phrase{
	policy.Eq:        {"must be %s", "has a value that the policy names"},
	policy.Neq:       {"must be given, with a value that the policy does not exclude", "is not %s"},
	policy.In:        {"must be one of %s", "has a value that the policy names"},
	policy.NotIn:     {"must be given, with a value that the policy does not exclude", "is not one of %s"},
	policy.Lt:        {"must be below %s", "is below %s"},
	policy.Lte:       {"must be at most %s", "is at most %s"},
	policy.Gt:        {"must be above %s", "is above %s"},
	policy.Gte:       {"must be at least %s", "is at least %s"},
	policy.Regex:     {"must match the regular expression %s", "matches a pattern that the policy names"},
	policy.NotRegex:  {"must be given, and not match a pattern that the policy names", "does not match the regular expression %s"},
	policy.SeenIn:    {"must be among the values remembered as %s", "is among the values remembered as %s"},
	policy.NotSeenIn: {"must be given, and not be among the values remembered as %s", "is not among the values remembered as %s"},
	policy.Contains:  {"must contain %s", "contains something that the policy names"},
	policy.Includes:  {"must include %s", "includes a value that the policy names"},
	policy.Under:     {"must be a path under %s", "is under a folder that the policy names"},
	policy.NotUnder:  {"must be a path outside the folders that the policy excludes", "is not under %s"},
	policy.HostIn:    {"must be a URL on %s", "is on a host that the policy names"},
	policy.HostNotIn: {"must be a URL on a host that the policy does not exclude", "is not on %s"},
}

// comparedPhrases take the place of those that speak of the policy's value, where
// %s is the path in value_from.
var comparedPhrases = map[policy.Op]phrase{
	policy.Eq:       {"must equal %s", "equals %s"},
	policy.Neq:      {"must be given, and differ from %s", "differs from %s"},
	policy.In:       {"must be one of %s", "is one of %s"},
	policy.NotIn:    {"must be given, and not be one of %s", "is not one of %s"},
	policy.Includes: {"must include %s", "includes %s"},
	policy.Under:    {"must be a path under %s", "is under %s"},
	policy.NotUnder: {"must be a path outside %s", "is not under %s"},
}

// requireReason is the reason of a require that has no on_deny.
func requireReason(predicate policy.Predicate) string {
	return describe(predicate, demand) + "."
}

// forbidReason is the reason of a deny_if or require_approval_if that has no
// on_deny.
func forbidReason(predicate policy.Predicate, action policy.Action) string {
	switch {
	case action == policy.RequireApproval && len(predicate.Conditions) == 0:
		return reasonActionApproval
	case action == policy.RequireApproval:
		return "A person must approve this call because " + describe(predicate, fact) + "."
	case len(predicate.Conditions) == 0:
		return reasonActionDeny
	case !slices.ContainsFunc(predicate.Conditions, func(c policy.Condition) bool { return c.Path.Root != policy.HistoryRoot }):
		return "The policy refuses this call because " + describe(predicate, fact) + "."
	}
	return "The policy refuses this call because " + describe(predicate, fact) + ". Change that and call again."
}

func describe(predicate policy.Predicate, say func(policy.Condition) string) string {
	clauses := make([]string, len(predicate.Conditions))
	for i, condition := range predicate.Conditions {
		clauses[i] = subjectOf(condition) + " " + say(condition)
	}
	return strings.Join(clauses, " and ")
}

func subjectOf(condition policy.Condition) string {
	switch condition.Extract {
	case policy.ExtractHosts:
		return "a host in " + condition.Path.String()
	case policy.ExtractLength:
		return "the length of " + condition.Path.String()
	}
	return condition.Path.String()
}

func demand(condition policy.Condition) string { return fill(phrasesFor(condition).demand, condition) }

func fact(condition policy.Condition) string { return fill(phrasesFor(condition).fact, condition) }

func phrasesFor(condition policy.Condition) phrase {
	switch flag, isFlag := condition.Value.(bool); {
	case condition.ValueFrom != nil:
		return cmp.Or(comparedPhrases[condition.Op], phrases[condition.Op])
	case condition.Path.Root == policy.HistoryRoot && condition.Op != policy.Exists && (condition.Op != policy.Eq || !flag):
	case condition.Path.Root == policy.HistoryRoot && flag:
		return phrase{"must have been set by an earlier call", "was set by an earlier call"}
	case condition.Path.Root == policy.HistoryRoot:
		return phrase{"must not have been set by an earlier call", "has not been set by an earlier call"}
	case condition.Op == policy.HasSecret && flag:
		return phrase{"must hold a credential", "holds a credential"}
	case condition.Op == policy.HasSecret:
		return phrase{"must be given, and hold no credential", "holds no credential"}
	case condition.Op == policy.Exists && flag:
		return phrase{"must be given", "is given"}
	case condition.Op == policy.Exists:
		return phrase{"must be left out", "is left out"}
	case condition.Op == policy.Eq && isFlag:
		return phrase{"must be %s", "is %s"}
	}
	return phrases[condition.Op]
}

func fill(text string, condition policy.Condition) string {
	const maxShown = 10
	shown := literal(condition.Value)
	values, isList := condition.Value.([]any)
	switch {
	case condition.ValueFrom != nil:
		shown = condition.ValueFrom.String()
	case condition.Op == policy.Regex, condition.Op == policy.NotRegex:
		shown = quoteRegex(condition.Value.(string))
	case isList && len(values) > maxShown:
		shown = fmt.Sprintf("%s and %d more", literal(values[:maxShown]), len(values)-maxShown)
	}
	return strings.Replace(text, "%s", shown, 1)
}
