package compiler

import "github.com/regent/regent/pdp"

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
