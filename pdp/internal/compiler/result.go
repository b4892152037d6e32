package compiler

import (
	"cmp"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/policy"
)

// Results returns what the rules need done with a call's result, and a rule that needs it.
func (n Needs) Results() (need pdp.ResultSupport, rule string) {
	for _, part := range n.parts {
		if part.results > need {
			need, rule = part.results, part.resultsRule
		}
	}
	return need, rule
}

// NeedsResults reports whether some rule needs the result of some call.
func (p Program) NeedsResults() bool {
	for _, r := range p.reads {
		if r.results > pdp.IgnoresResults {
			return true
		}
	}
	return false
}

// needResults notes what a rule of the current entry needs done with results.
func (g *generator) needResults(need pdp.ResultSupport, rule string) {
	if need > g.current.results {
		g.current.results, g.current.resultsRule = need, rule
	}
}

// The sets that say what is done with a result. Those of other methods than tools/call
// have "method_" before their names.
const (
	WithholdingsSet = resultPrefix + "findings"
	RedactionsSet   = "redactions"

	resultPrefix = "result_"
)

// results writes when an entry's results are withheld, and what is taken out of them.
func (g *generator) results(entry *policy.Entry) {
	// What these rules read has no part in deciding the call.
	prefix, paths := g.setPrefix, g.current.paths
	for _, r := range entry.Results.Redact {
		g.needResults(pdp.ReplacesResults, r.Pointer)
		g.at(r.Pointer, "")
		value := "true"
		if r.Subject() != "" {
			value = quoteRegex(r.Subject())
		}
		g.rule(prefix+RedactionsSet+" contains "+inline([]field{{"rule", quote(r.Pointer)}, {string(r.Kind), value}}), guard(entry)...)
	}
	g.setPrefix += resultPrefix
	for _, predicate := range entry.Results.WithholdIf {
		g.needResults(pdp.ReplacesResults, predicate.Pointer)
		predicate.OnDeny = cmp.Or(predicate.OnDeny, withholdReason(predicate))
		g.forbid(entry, predicate, policy.Deny)
	}
	for _, path := range g.current.paths[len(paths):] {
		if path.Root == policy.ResultRoot {
			paths = append(paths, path)
		}
	}
	g.setPrefix, g.current.paths = prefix, paths
}

func withholdReason(predicate policy.Predicate) string {
	const ran = "The call ran, but the policy withholds its result"
	if len(predicate.Conditions) == 0 {
		return ran + "."
	}
	return ran + " because " + describe(predicate, fact) + "."
}

// hasSecret returns the outcome of has_secret on a value.
func (g *generator) hasSecret(condition policy.Condition, value string) string {
	g.current.secrets = append(g.current.secrets, condition.Path)
	if condition.Value == true {
		return g.call("secrets.held_by", value)
	}
	return g.call("secrets.not_held_by", value)
}

// Secrets returns the paths of the values in which the rules look for credentials.
func (n Needs) Secrets() (paths []policy.Path) {
	for _, part := range n.parts {
		paths = append(paths, part.secrets...)
	}
	return paths
}
