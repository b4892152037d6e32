package compiler

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/policy"
)

// outcome is the expression for one condition, and the path that it reads.
type outcome struct{ path, expr string }

// require writes a rule that denies unless every condition certainly holds.
func (g *generator) require(entry *policy.Entry, predicate policy.Predicate) {
	var outcomes []outcome
	for _, condition := range predicate.Conditions {
		outcomes = append(outcomes, g.quantified("for_all", condition, &scope{}, false))
	}
	reason := cmp.Or(predicate.OnDeny, requireReason(predicate))
	g.unlessAll(entry, g.finding(policy.Deny, kindRequire, predicate.Pointer, quote(reason)), outcomes)
}

func (g *generator) unlessAll(entry *policy.Entry, fields []field, outcomes []outcome) {
	var paths, exprs []string
	for _, o := range outcomes {
		paths, exprs = append(paths, o.path), append(exprs, o.expr)
	}
	array := "[" + exprs[0] + "]"
	if len(exprs) > 1 {
		array = bracket("[", exprs, ",", "]")
	}
	allTrue := list("[", slices.Repeat([]string{"true"}, len(outcomes)), "]")
	g.conclude(append(guard(entry), "outcomes := "+array, "outcomes != "+allTrue), "outcomes", paths, fields)
}

// forbid writes a deny_if or require_approval_if: a rule that applies unless a
// condition is certainly false.
func (g *generator) forbid(entry *policy.Entry, predicate policy.Predicate, action policy.Action) {
	k := kindDenyIf
	if action == policy.RequireApproval {
		k = kindApprovalIf
	}
	fields := g.finding(action, k, predicate.Pointer, quote(cmp.Or(predicate.OnDeny, forbidReason(predicate, action))))
	if len(predicate.Conditions) == 0 {
		g.addFinding(fields, guard(entry)...)
		return
	}
	shared := g.sharedElements(predicate.Conditions)
	body := append(guard(entry), shared.statements...)
	var variables, paths []string
	for i, condition := range predicate.Conditions {
		o, variable := g.quantified("for_any", condition, shared.inner(), falseIfMissing(condition)), numbered("outcome", i)
		body = append(body, variable+" := "+o.expr, variable+" != false")
		variables, paths = append(variables, variable), append(paths, o.path)
	}
	g.conclude(body, "["+strings.Join(variables, ", ")+"]", paths, fields)
}

func falseIfMissing(condition policy.Condition) bool {
	return condition.Op != policy.Exists || condition.Value == true
}

// sharedElements binds each [*] that several conditions have in common, so that
// they speak of the same element. The others are left to their one condition,
// which keeps the cost of two arrays a sum and not a product.
func (g *generator) sharedElements(conditions []policy.Condition) *scope {
	shared := &scope{}
	seen := map[string]bool{}
	for _, condition := range conditions {
		for i, step := range condition.Path.Steps {
			if step.Kind != policy.EveryStep {
				continue
			}
			array := condition.Path
			array.Steps = array.Steps[:i+1]
			if seen[array.String()] {
				g.access(array, shared, false)
			}
			seen[array.String()] = true
		}
		if key := hostsKey(condition.Path); condition.Extract == policy.ExtractHosts {
			if seen[key] {
				g.subject(policy.Condition{Path: condition.Path, Extract: condition.Extract}, shared, false)
			}
			seen[key] = true
		}
	}
	return shared
}

// quantified returns a condition's outcome over the elements that s leaves open.
func (g *generator) quantified(quantifier string, condition policy.Condition, s *scope, mayBeUndefined bool) outcome {
	g.current.paths = append(g.current.paths, condition.Path)
	expr := g.operator(condition, g.subject(condition, s, mayBeUndefined))
	if len(s.statements) > 0 {
		expr = g.call("check."+quantifier, bracket("["+expr+" |", s.statements, "", "]"))
	}
	return outcome{condition.Path.String(), expr}
}

// conclude writes a rule that adds the finding if body holds, which works out an
// array of outcomes, one for each path.
func (g *generator) conclude(body []string, outcomes string, paths []string, fields []field) {
	finding := g.call("check.finding", "rule", outcomes, list("[", quoteAll(paths), "]"))
	g.rule(g.setPrefix+"findings contains "+finding, append(body, "rule := "+object(fields))...)
}
