package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/policy"
)

// Rule is a rule of a policy, and where it stands.
type Rule struct {
	// Name is as in [pdp.Decision.Rule].
	Name     string
	Position Position
}

// ruleKind says what it means that a rule does not refuse a call.
type ruleKind int

const (
	kindOther ruleKind = iota
	kindEntry
	kindRequire
	kindPredicate
	kindPreset
	kindLimit
)

// ruleSource is a rule and what the policy says of it.
type ruleSource struct {
	Rule
	kind       ruleKind
	conditions []policy.Condition
	// text is a pattern, or a preset's name.
	text string
}

func sourceAt(origin policy.Origin, kind ruleKind, text string) ruleSource {
	return ruleSource{Rule: Rule{origin.Pointer, origin.Position}, kind: kind, text: text}
}

// sources lists the rules of some entries, with the policy's own and the custom
// ones around them.
func (p *Policy) sources(entries []*policy.Entry) []ruleSource {
	var all []ruleSource
	if p.document.Pin != nil {
		all = append(all, sourceAt(p.document.Pin.Origin, kindOther, ""))
	}
	for _, name := range p.document.Hide {
		all = append(all, sourceAt(name.Origin, kindOther, name.Value))
	}
	all = append(all, sourceAt(p.document.Default.Origin, kindOther, ""))
	for _, entry := range entries {
		all = append(all, p.entrySources(entry)...)
	}
	for _, rule := range p.custom.Rules {
		all = append(all, ruleSource{Rule: Rule{rule.Name, rule.Position}})
	}
	return all
}

// methodSources is sources for entries of "methods".
func (p *Policy) methodSources(entries []*policy.Entry) []ruleSource {
	var all []ruleSource
	for _, name := range p.document.DenyMethods {
		all = append(all, sourceAt(name.Origin, kindOther, name.Value))
	}
	all = append(all, sourceAt(p.document.Default.Origin, kindOther, ""))
	for _, entry := range entries {
		all = append(all, p.entrySources(entry)...)
	}
	return all
}

func (p *Policy) entrySources(entry *policy.Entry) []ruleSource {
	var all []ruleSource
	if entry != p.document.AllTools {
		all = append(all, sourceAt(entry.Origin, kindEntry, ""))
	}
	if action := entry.Action.Value; action == policy.Deny || action == policy.RequireApproval {
		all = append(all, sourceAt(entry.Action.Origin, kindOther, ""))
	}
	for i, predicate := range entry.Predicates() {
		s := sourceAt(predicate.Origin, kindPredicate, "")
		if s.conditions = predicate.Conditions; i < len(entry.Require) {
			s.kind = kindRequire
		}
		all = append(all, s)
	}
	for _, block := range entry.Shell {
		for _, pattern := range slices.Concat(block.Deny, block.RequireApproval, block.Allow) {
			all = append(all, sourceAt(pattern.Origin, kindOther, pattern.Text))
		}
		for _, exception := range block.Except {
			text := "an exception to " + exception.Rule
			if exception.Pattern != "" {
				text += " for " + exception.Pattern
			}
			all = append(all, sourceAt(exception.Origin, kindOther, text))
		}
		for _, preset := range block.Presets {
			all = append(all, sourceAt(preset.Origin, kindPreset, preset.Value))
		}
	}
	if entry.Files != nil {
		for _, rule := range entry.Files.Rules {
			all = append(all, sourceAt(rule.Origin, kindOther, rule.Text))
		}
	}
	for _, name := range entry.Forget {
		all = append(all, sourceAt(name.Origin, kindOther, fmt.Sprintf("forgets %q", name.Value)))
	}
	for _, r := range entry.Remember {
		text := fmt.Sprintf("remembers %q", r.As)
		if r.OnSuccess {
			text += ", if the result bears it out"
		}
		all = append(all, sourceAt(r.Origin, kindOther, text))
	}
	if entry.Calls != nil {
		all = append(all, sourceAt(entry.Calls.Origin, kindOther, "calls the tool that "+entry.Calls.Tool.String()+" names"))
	}
	for _, r := range entry.Results.Redact {
		all = append(all, sourceAt(r.Origin, kindOther, strings.TrimSpace("redacts "+string(r.Kind)+" "+r.Subject())))
	}
	for _, predicate := range entry.Results.WithholdIf {
		var clauses []string
		for _, condition := range predicate.Conditions {
			clauses = append(clauses, compiler.Describe(condition))
		}
		text := strings.TrimSuffix("withholds the result if "+strings.Join(clauses, " and "), " if ")
		all = append(all, sourceAt(predicate.Origin, kindOther, text))
	}
	for _, limit := range entry.Limits {
		all = append(all, sourceAt(limit.Origin, kindLimit, ""))
	}
	return all
}

// testable lists the rules that the author wrote. Presets have tests of their own.
func (p *Policy) testable() []Rule {
	var rules []Rule
	for _, s := range p.sources(slices.Concat(p.document.Entries(), p.document.Methods)) {
		if s.kind != kindPreset {
			rules = append(rules, s.Rule)
		}
	}
	return rules
}
