package compiler

import (
	"slices"

	"github.com/regent/regent/pdp/internal/policy"
)

// ExplanationRef is defined by [CompileExplaining]. It is an object with:
//
//	findings    every finding that applies, the deciding one first
//	conditions  the outcome of each condition, by its predicate's pointer
//	allowed     {"rule", "id"} for each allow pattern and what it matches
//	commands    {"id", "text"} for each shell command
const ExplanationRef = "data.regent.policy.explanation"

// CompileExplaining is [Compile], with rules that say how a decision came about.
func CompileExplaining(doc *policy.Document, custom Custom) Program {
	return compile(doc, custom, true)
}

func (g *generator) explanation() {
	for _, entry := range slices.Concat(g.doc.Entries(), g.doc.Methods) {
		g.enter(entry)
		for _, predicate := range entry.Require {
			g.explainConditions(entry, predicate, "for_all")
		}
		for _, predicate := range slices.Concat(entry.DenyIf, entry.RequireApprovalIf) {
			g.explainConditions(entry, predicate, "for_any")
		}
	}
	g.enter(nil)
	// Each set needs one rule to be defined, whatever the policy holds.
	g.rule("explained_conditions[0] := 0", "false")
	g.rule("explained_allows contains 0", "false")
	g.rule("explained_findings := method_findings if input.method\n\nelse := findings")
	g.rule("explanation := " + object([]field{
		{"findings", g.call("rank.sorted", "explained_findings")},
		{"conditions", "explained_conditions"},
		{"allowed", "explained_allows"},
		{"commands", "[line | some line in " + g.fact("lines", "") + "]"},
	}))
}

// explainConditions takes each condition by itself, over all of its elements.
func (g *generator) explainConditions(entry *policy.Entry, predicate policy.Predicate, quantifier string) {
	var outcomes []string
	for _, condition := range predicate.Conditions {
		outcomes = append(outcomes, g.quantified(quantifier, condition, &scope{}, false).expr)
	}
	g.rule("explained_conditions["+quote(predicate.Pointer)+"] := "+list("[", outcomes, "]"), guard(entry)...)
}

// explainAllow notes which allow pattern matched the command or variable id.
func (g *generator) explainAllow(pointer, id string, body []string) {
	if g.explaining {
		g.rule("explained_allows contains "+object([]field{{"rule", quote(pointer)}, {"id", id}}), body...)
	}
}

// Describe words a condition as the policy has it.
func Describe(condition policy.Condition) string {
	return subjectOf(condition) + " " + string(condition.Op) + " " + fill("%s", condition)
}
