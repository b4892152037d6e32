package compiler

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/policy"
)

const (
	reasonHidden          = "This tool is not available. Use one that tools/list offers."
	reasonDefaultDeny     = "The policy does not allow this tool. Use another, or ask for it to be added to the policy."
	reasonDefaultApproval = "Tools that the policy does not list need a person's approval."
	reasonActionDeny      = "The policy does not allow this tool, whatever its arguments."
	reasonActionApproval  = "Every call of this tool needs a person's approval."
)

// maxTableTools is the most tools whose actions are one table. Beyond it each has a rule,
// which need not be compiled before the tool is called.
const maxTableTools = 100

// nameIs returns an expression that holds when subject matches a name in which
// * is any run of characters. It prefers the forms that OPA can index.
func nameIs(subject, name string) string {
	parts := strings.Split(name, "*")
	switch {
	case len(parts) == 1:
		return subject + " == " + quote(name)
	case len(parts) == 2 && parts[1] == "":
		return "startswith(" + subject + ", " + quote(parts[0]) + ")"
	case len(parts) == 2 && parts[0] == "":
		return "endswith(" + subject + ", " + quote(parts[1]) + ")"
	}
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	return "regex.match(" + quoteRegex("(?s)^"+strings.Join(parts, ".*")+"$") + ", " + subject + ")"
}

// guard returns the statements that confine a rule to an entry's tools or methods.
func guard(entry *policy.Entry) []string {
	switch {
	case entry.Pointer == "/all_tools":
		return nil
	case entry.IsMethod:
		return []string{nameIs("input.method", entry.Name)}
	}
	return []string{nameIs("input.tool", entry.Name)}
}

// listing writes which tools exist for a caller: hide, the keys of tools and
// the default.
func (g *generator) listing() {
	for _, name := range g.doc.Hide {
		g.addFinding(g.finding(policy.Deny, kindHide, name.Pointer, quote(reasonHidden)), nameIs("input.tool", name.Value))
	}

	var names, unlisted []string
	var exact []field
	var allowedPatterns []*policy.Entry
	for _, entry := range g.doc.Entries() {
		_, refuses := actionReasons[entry.Action.Value]
		switch {
		case entry != g.doc.AllTools && !policy.IsGlob(entry.Name) && len(g.doc.Tools) > maxTableTools:
			names, g.tool = append(names, quote(entry.Name)), entry.Name
			g.addFinding(g.action(entry), guard(entry)...)
		case entry != g.doc.AllTools && !policy.IsGlob(entry.Name):
			names = append(names, quote(entry.Name))
			exact = append(exact, field{entry.Name, inline(g.action(entry))})
		case refuses:
			g.addFinding(g.action(entry), guard(entry)...)
		case entry != g.doc.AllTools:
			allowedPatterns = append(allowedPatterns, entry)
		}
		if policy.IsGlob(entry.Name) {
			unlisted = append(unlisted, "not "+nameIs("input.tool", entry.Name))
		}
	}
	// These are numbered last, so that an allow names an exact entry over a pattern.
	for _, entry := range allowedPatterns {
		g.addFinding(g.action(entry), guard(entry)...)
	}
	hasPatterns := len(unlisted) > 0
	if len(names) > 0 {
		unlisted = slices.Insert(unlisted, 0, "not input.tool in "+set(names))
	}

	reason := reasonDefaultDeny
	if g.doc.Default.Value == policy.RequireApproval {
		reason = reasonDefaultApproval
	}
	byDefault := g.finding(g.doc.Default.Value, kindDefault, g.doc.Default.Pointer, quote(reason))
	switch {
	case len(exact) == 0:
		g.addFinding(byDefault, unlisted...)
	case !hasPatterns:
		// One lookup takes a third of the time of two rules and a named table.
		g.note("/tools, and /default for any other tool", "findings contains "+
			bracket("object.get(", []string{object(exact), "input.tool", object(byDefault)}, ",", ")"))
	default:
		g.addFinding(byDefault, unlisted...)
		g.note("/tools", "findings contains "+object(exact)+"[input.tool]")
	}
	g.hidden(unlisted)
}

// hidden writes the rule that filters tools/list.
func (g *generator) hidden(unlisted []string) {
	var names, exact []string
	for _, name := range g.doc.Hide {
		names = append(names, name.Value)
	}
	for _, entry := range g.doc.Tools {
		if g.doc.HideDenied && entry.Action.Value == policy.Deny {
			names = append(names, entry.Name)
		}
	}

	g.note("Whether tools/list leaves the tool out.", "default hidden := false")
	for _, name := range names {
		if policy.IsGlob(name) {
			g.rule("hidden", nameIs("input.tool", name))
		} else {
			exact = append(exact, quote(name))
		}
	}
	if len(exact) > 0 {
		g.rule("hidden", "input.tool in "+set(exact))
	}
	switch {
	case !g.doc.HideDenied || g.doc.Default.Value != policy.Deny:
	case len(unlisted) == 0:
		g.rule("hidden := true")
	default:
		g.rule("hidden", unlisted...)
	}
}

var actionReasons = map[policy.Action]string{policy.Deny: reasonActionDeny, policy.RequireApproval: reasonActionApproval}

// action returns the finding that an entry gives every call.
func (g *generator) action(entry *policy.Entry) []field {
	if reason, refuses := actionReasons[entry.Action.Value]; refuses {
		return g.finding(entry.Action.Value, kindAction, entry.Action.Pointer, quote(cmp.Or(entry.Reason, reason)))
	}
	return g.finding(policy.Allow, kindAction, entry.Pointer, "")
}
