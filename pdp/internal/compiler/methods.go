package compiler

import (
	"cmp"
	"slices"

	"github.com/regent/regent/pdp/internal/policy"
)

const (
	reasonMethod         = "The policy does not allow this MCP method."
	reasonMethodUnlisted = `The policy does not allow this MCP method. Ask for it to be added to the policy's "methods".`
	reasonMethodApproval = "This MCP method needs a person's approval."
)

// methods writes the rules for other MCP methods than tools/call. They add to sets
// of their own, which the rules for tools leave alone.
func (g *generator) methods() {
	g.setPrefix = "method_"
	defer func() { g.setPrefix = "" }()

	g.note("Other MCP methods than tools/call.", `default method_decision := {"verdict": "allow"}`)
	decision := g.call("rank.first", "method_findings")
	if slices.ContainsFunc(g.doc.Methods, func(entry *policy.Entry) bool { return len(entry.Limits) > 0 }) {
		g.note("A routine method may have limits and no finding.", `method_findings contains {"verdict": "allow", "kind": "limit"}`)
		decision = "object.union(" + decision + `, {"limits": method_limits})`
	}
	g.rule("method_decision := " + decision)
	for _, method := range g.doc.DenyMethods {
		g.addFinding(g.finding(policy.Deny, kindHide, method.Pointer, quote(reasonMethod)), nameIs("input.method", method.Value))
	}

	notRoutine := "not " + g.call("method.routine", "input.method")
	unlisted := []string{notRoutine}
	for _, entry := range g.doc.Methods {
		g.enter(entry)
		unlisted = append(unlisted, "not "+nameIs("input.method", entry.Name))
		body := guard(entry)
		switch action := entry.Action.Value; action {
		case policy.Deny, policy.RequireApproval:
			g.addFinding(g.finding(action, kindAction, entry.Action.Pointer, quote(cmp.Or(entry.Reason, methodReason(action, reasonMethod)))), body...)
		default:
			if policy.IsGlob(entry.Name) {
				body = append(body, notRoutine) // An allow that names a rule is logged.
			}
			g.addFinding(g.finding(policy.Allow, kindAction, entry.Pointer, ""), body...)
		}
		g.conditionsAndLimits(entry)
	}
	byDefault := g.doc.Default
	g.addFinding(g.finding(byDefault.Value, kindDefault, byDefault.Pointer, quote(methodReason(byDefault.Value, reasonMethodUnlisted))), unlisted...)
}

func methodReason(action policy.Action, denial string) string {
	if action == policy.RequireApproval {
		return reasonMethodApproval
	}
	return denial
}

// MethodNeeds is [Program.Needs] for another MCP method than tools/call.
func (p Program) MethodNeeds(method string) Needs {
	needs := Needs{Entries: p.doc.MatchingMethod(method), Digest: p.digest, Document: p.doc}
	for _, entry := range needs.Entries {
		needs.parts = append(needs.parts, p.reads[entry])
	}
	if method == readResource && p.reads[resourceReader] != nil {
		needs.parts = append(needs.parts, p.reads[resourceReader])
	}
	return needs
}
