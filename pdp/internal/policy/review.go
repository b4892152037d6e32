package policy

import (
	"fmt"
	"slices"

	"github.com/regent/regent/internal/source"
)

// reviewer looks for what is legal but probably not meant. It only speaks when it
// is fairly sure: people stop reading warnings that are often wrong.
type reviewer struct {
	source.List
	doc  *Document
	hide globSet
	// facts is filled in as it is needed, once for each entry.
	facts map[*Entry]*entryFacts
	// unguarded has the tools whose commands have been warned of.
	unguarded map[string]bool
}

// entryFacts is what the review asks of an entry on behalf of every tool that it
// applies to.
type entryFacts struct {
	// refusal is the rule that denies every call, if there is one.
	refusal *Origin
	// demanded has the paths that a call must have a value at.
	demanded map[string]bool
	// hasHardLimit is set by a limit whose scope is not the session.
	hasHardLimit bool
}

func newReviewer(doc *Document) *reviewer {
	r := &reviewer{doc: doc, facts: make(map[*Entry]*entryFacts, len(doc.Tools)), unguarded: map[string]bool{}}
	for _, name := range doc.Hide {
		r.hide.add(name.Value)
	}
	return r
}

func review(doc *Document) source.List {
	r := newReviewer(doc)
	r.methods()
	if r.deniesEverything() {
		return r.List
	}
	var live []*Entry
	for _, entry := range doc.Tools {
		if r.isLive(entry) {
			live = append(live, entry)
		}
	}
	if len(live) == 0 && len(doc.Methods) == 0 && doc.Default.Value == Deny {
		r.Warnf(doc.Default.Position, `every call is denied, as "default" is "deny" and "tools" lets no tool through; list the tools to allow`)
	}
	r.commandTools(live)
	for _, entry := range live {
		r.sessionLimits(entry)
	}
	if doc.AllTools != nil {
		live = append(live, doc.AllTools)
	}
	live = append(live, r.liveMethods()...)
	for _, entry := range live {
		r.predicates(entry)
	}
	r.shellRules(live)
	r.exceptions(live)
	r.limits(live)
	return r.List
}

func (r *reviewer) factsOf(entry *Entry) *entryFacts {
	facts, ok := r.facts[entry]
	if !ok {
		facts = &entryFacts{
			refusal:      refusal(entry),
			hasHardLimit: slices.ContainsFunc(entry.Limits, func(limit Limit) bool { return limit.Scope != ScopeSession }),
		}
		r.facts[entry] = facts
	}
	return facts
}

// applying returns the entries whose rules hold for every call that entry is for.
func (r *reviewer) applying(entry *Entry) []*Entry {
	switch {
	case entry == r.doc.AllTools:
		return []*Entry{entry}
	case entry.IsMethod:
		return r.doc.MatchingMethod(entry.Name)
	}
	return r.doc.Matching(entry.Name)
}

func refusal(entry *Entry) *Origin {
	if entry.Action.Value == Deny {
		return &entry.Action.Origin
	}
	if i := slices.IndexFunc(entry.DenyIf, alwaysHolds); i >= 0 {
		return &entry.DenyIf[i].Origin
	}
	return nil
}

func alwaysHolds(predicate Predicate) bool { return len(predicate.Conditions) == 0 }

func (r *reviewer) methods() {
	for _, method := range r.doc.DenyMethods {
		switch {
		case Match(method.Value, "initialize"):
			r.Warnf(method.Position, `%s denies "initialize", so clients that start with it cannot connect`, source.Quote(method.Value))
		case Match(method.Value, "tools/call"):
			r.Warnf(method.Position, `"deny_methods" never judges "tools/call"; deny tools with "default", "hide" or "action"`)
		}
	}
}

// deniesEverything warns of a rule that leaves nothing else to review.
func (r *reviewer) deniesEverything() bool {
	// A glob that matches the empty name is all stars.
	if found := r.hide.matches(""); len(found) > 0 {
		r.Warnf(r.doc.Hide[found[0]].Position, "every call is denied, as this hides every tool")
		return true
	}
	if all := r.doc.AllTools; all != nil && r.factsOf(all).refusal != nil {
		r.Warnf(r.factsOf(all).refusal.Position, `every call is denied, as this rule of "all_tools" has no conditions and always holds`)
		return true
	}
	return false
}

// isLive reports whether any call can get past an entry, and warns of the rules
// that are stuck behind a denial.
func (r *reviewer) isLive(entry *Entry) bool {
	if own := r.factsOf(entry).refusal; own != nil {
		if stuck := firstRuleBehind(entry, own); stuck != nil {
			r.Warnf(stuck.Position, "this rule can never fire, as the one at line %d denies every call of %s first", own.Position.Line, source.Quote(entry.Name))
		}
		return false
	}
	cause := r.deniedElsewhere(entry)
	if cause != "" {
		r.Warnf(entry.Position, "every call of %s is denied and its rules can never fire, as %s", source.Quote(entry.Name), cause)
	}
	return cause == ""
}

// deniedElsewhere says which other part of the policy denies all of an entry's
// calls. Matching a glob against a key that holds * tells whether it covers it.
func (r *reviewer) deniedElsewhere(entry *Entry) string {
	if found := r.hide.matches(entry.Name); len(found) > 0 {
		name := r.doc.Hide[found[0]]
		return fmt.Sprintf("%s at line %d hides it", source.Quote(name.Value), name.Position.Line)
	}
	for _, other := range r.applying(entry) {
		if refusal := r.factsOf(other).refusal; refusal != nil {
			return fmt.Sprintf("%s matches it too and denies it at line %d", source.Quote(other.Name), refusal.Position.Line)
		}
	}
	return ""
}

// firstRuleBehind returns a rule of an entry that comes after its refusal in the
// order of judging, or nil.
func firstRuleBehind(entry *Entry, refusal *Origin) *Origin {
	denyIf := entry.DenyIf
	if refusal != &entry.Action.Origin {
		denyIf = denyIf[slices.IndexFunc(denyIf, alwaysHolds)+1:]
	} else if len(entry.Require) > 0 {
		return &entry.Require[0].Origin
	}
	switch {
	case len(denyIf) > 0:
		return &denyIf[0].Origin
	case len(entry.Shell) > 0:
		return &entry.Shell[0].Origin
	case len(entry.RequireApprovalIf) > 0:
		return &entry.RequireApprovalIf[0].Origin
	case len(entry.Limits) > 0:
		return &entry.Limits[0].Origin
	default:
		return nil
	}
}
