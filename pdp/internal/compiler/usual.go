package compiler

import (
	"regexp"
	"slices"

	"github.com/regent/regent/pdp/internal/policy"
)

// Usual is what the rule "usual" asks of one tool's arguments. Calls that meet it, and
// have no miscased key, all get the same finding.
type Usual struct {
	// Statements are Rego, in which [UsualArguments] names the arguments.
	Statements []string
}

// UsualArguments is the variable that holds a call's arguments in a [Usual].
const UsualArguments = "given"

// Usual returns nil if the tool has no such rule.
func (n Needs) Usual() *Usual {
	for _, part := range n.parts {
		if part.usual != nil {
			return part.usual
		}
	}
	return nil
}

// plainKey matches the keys that can be part of a variable's name.
var plainKey = regexp.MustCompile(`^\w+$`)

// The comparison that holds if a bound on a number does, and if it does not.
var (
	within = map[policy.Op]string{policy.Lt: " < ", policy.Lte: " <= ", policy.Gt: " > ", policy.Gte: " >= "}
	beyond = map[policy.Op]string{policy.Lt: " >= ", policy.Lte: " > ", policy.Gt: " <= ", policy.Gte: " < "}
)

// plainly returns statements that hold only if a condition certainly has the
// wanted outcome, or none if that takes the library's functions.
func plainly(c policy.Condition, wanted bool) []string {
	steps := c.Path.Steps
	if c.Path.Root != "args" || c.Extract != "" || c.ValueFrom != nil || len(steps) != 1 || !plainKey.MatchString(steps[0].Key) {
		return nil
	}
	argument, value, not := UsualArguments+selector(steps[0].Key), "arg_"+steps[0].Key, ""
	typed := func(check, test string) []string {
		return []string{value + " := " + argument, check + "(" + value + ")", test}
	}
	if wanted == (c.Op == policy.Neq || c.Op == policy.NotIn) {
		not = "not "
	}
	switch op := operators[c.Op]; {
	case wanted && within[c.Op] != "":
		return typed("is_number", value+within[c.Op]+literal(c.Value))
	case beyond[c.Op] != "":
		return typed("is_number", value+beyond[c.Op]+literal(c.Value))
	case c.Op == policy.Regex:
		return typed("is_string", not+"regex.match("+op.operand(c.Value)+", "+value+")")
	case c.Op != policy.In && c.Op != policy.NotIn && (c.Op != policy.Eq && c.Op != policy.Neq || !isScalar(c.Value)):
		return nil
	case not == "":
		return []string{argument + " in " + op.operand(c.Value)}
	default:
		return typed("is_string", not+value+" in "+op.operand(c.Value))
	}
}

// usualCall writes, as plain expressions, when a call of a tool is certainly
// allowed. Most calls are, and so are spared the search for findings, which costs
// several times as much. It writes nothing if that cannot be said so simply.
func (g *generator) usualCall(entry *policy.Entry) {
	if !g.decidesAlone(entry) {
		return
	}
	var body []string
	for i, predicate := range entry.Predicates() {
		statements := passing(predicate, i < len(entry.Require))
		if statements == nil {
			return
		}
		body = append(body, statements...)
	}
	if body != nil {
		g.current.usual = &Usual{distinct(body)}
		// OPA's index would take a level for each argument that is read from input
		// itself, and so grow with the square of the number of tools.
		body = slices.Insert(body, 0, "input.exact_keys", UsualArguments+` := object.get(input, "args", {})`)
	}
	fields := []field{{"verdict", `"allow"`}, {"rule", quote(entry.Pointer)}}
	if g.hasLimits {
		fields = append(fields, field{"limits", "limits"})
	}
	if body != nil || len(entry.Limits) > 0 {
		g.hasUsual = true
		g.at(entry.Pointer, "the usual call, which no rule refuses")
		g.rule("usual := "+inline(fields), append(guard(entry), distinct(body)...)...)
	}
}

// decidesAlone reports whether nothing but an entry's own predicates can give its
// tool a finding.
func (g *generator) decidesAlone(entry *policy.Entry) bool {
	hides := func(name policy.Located[string]) bool { return policy.Match(name.Value, entry.Name) }
	readsCall := func(limit policy.Limit) bool { return limit.IncrementFrom != nil || len(limit.Per) > 0 }
	return entry != g.doc.AllTools && !policy.IsGlob(entry.Name) && !g.hasCustom && g.doc.Pin == nil && !slices.ContainsFunc(g.doc.Hide, hides) &&
		!slices.ContainsFunc(g.doc.Matching(entry.Name), func(other *policy.Entry) bool {
			return actionReasons[other.Action.Value] != "" || hasShell(other) || slices.ContainsFunc(other.Limits, readsCall) || len(other.Remember) > 0 ||
				other != entry && len(other.Predicates()) > 0
		})
}

// passing returns statements under which a predicate lets a call pass, if it can.
// A require needs all of its conditions true, and the others one false.
func passing(predicate policy.Predicate, required bool) (all []string) {
	for _, condition := range predicate.Conditions {
		switch statements := plainly(condition, required); {
		case required && statements == nil:
			return nil
		case required:
			all = append(all, statements...)
		case statements != nil && (all == nil || beyond[condition.Op] != ""):
			all = statements // A bound is the condition that a usual call is least likely to meet.
		}
	}
	return all
}
