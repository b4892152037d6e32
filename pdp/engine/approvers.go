package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/store"
)

func (p *Policy) hasApprovers() bool { return len(p.document.Approvers)+len(p.custom.Approvers) > 0 }

// holdsOf returns a hold for each of the approvers that a finding needs, or one that anyone
// may answer. The call is nil for a limit's finding.
func (p *Policy) holdsOf(finding evaluator.Finding, known *facts.Facts) (holds []hold) {
	h := hold{Hold: admin.Hold{Policy: p.name, PolicyRevision: p.revision, Rule: finding.Rule, Reason: finding.Reason}, policy: p}
	for _, approvers := range p.approversOf(finding, known) {
		h.Approvers, h.approversAt = approvers.Value, approvers.Pointer
		holds = append(holds, h)
	}
	if holds == nil {
		return []hold{h}
	}
	return holds
}

func (p *Policy) approversOf(finding evaluator.Finding, known *facts.Facts) []policy.Approvers {
	if !p.hasApprovers() {
		return nil
	}
	if own, found := p.custom.Approvers[finding.Rule]; found {
		return []policy.Approvers{own}
	}
	var entries []*policy.Entry
	switch {
	case known == nil:
	case known.Method == "":
		entries = p.document.Matching(known.Tool)
	case p.document.AllTools != nil: // It judges the file that a method reads.
		entries = []*policy.Entry{p.document.AllTools}
	}
	all := p.document.ApproversOf(finding.Rule, entries)
	// A script that was judged by an earlier revision could be any of today's rules'.
	isOutdated := func(f facts.ScriptFinding) bool { return f.Rule == finding.Rule && f.Revision != p.revision }
	if finding.Kind == evaluator.Unresolved || known != nil && slices.ContainsFunc(known.AssumedScripts(p.document), isOutdated) {
		all = append(all, p.document.ApproversInDoubt(finding.MightMatch, entries)...)
	}
	return all
}

// approversBy returns those that the findings of some rules ask for.
func (p *Policy) approversBy(known *facts.Facts, findings []evaluator.Finding, isOf func(rule string) bool) (all []admin.Approvers) {
	for _, finding := range findings {
		if finding.Verdict != pdp.ApprovalRequired || !isOf(finding.Rule) {
			continue
		}
		for _, approvers := range p.approversOf(finding, known) {
			if !slices.Contains(all, approvers.Value) {
				all = append(all, approvers.Value)
			}
		}
	}
	return all
}

// wantedBy returns a sentence to add to a reason, or "" if anyone may approve.
func wantedBy(holds []hold) string {
	plain := make([]admin.Hold, len(holds))
	for i, h := range holds {
		plain[i] = h.Hold
	}
	if needs := admin.NeedsOf(plain); needs != nil {
		return " It must be approved by " + admin.Tally{Needs: needs}.Wanted() + "."
	}
	return ""
}

// Roster is the admins by name. One who can no longer rule is nil.
type Roster map[string]*admin.Person

// Unmet warns of each "approvers" of some policies that too few of the admins belong to.
func (r Roster) Unmet(policies Policies) (warnings Diagnostics) {
	for _, p := range policies.enforced() {
		for _, approvers := range slices.AppendSeq(slices.Collect(maps.Values(p.document.Approvers)), maps.Values(p.custom.Approvers)) {
			if able := r.count(approvers.Value); able < approvers.Value.Count {
				warnings.Warnf(approvers.Position, "this needs %s, and the admins have %d who can approve; 'regent admin create NAME --group GROUP' adds one",
					source.Tame(approvers.Value.String()), able)
			}
		}
	}
	warnings.Sort()
	return slices.Compact(warnings)
}

// count returns how many different people are among some approvers.
func (r Roster) count(approvers admin.Approvers) int {
	var names []string
	for name, person := range r {
		if person != nil && approvers.Includes(person.Groups) && !slices.ContainsFunc(names, func(other string) bool { return admin.SameName(name, other) }) {
			names = append(names, name)
		}
	}
	return len(names)
}

// SetRoster withdraws the votes of admins who can no longer rule, or have left the group
// that they voted for, from the requests that name approvers or are approved for a time. It
// takes effect with the next [Engine.SetPolicy]. An admin that it lacks may be another server's.
func (e *Engine) SetRoster(roster Roster) {
	merged := Roster{}
	maps.Copy(merged, roster)
	// The store may have been down since the last one, which alone knows who was removed.
	if waiting := e.roster.Load(); waiting != nil {
		for name, person := range *waiting {
			if person == nil {
				merged[name] = nil
			}
		}
	}
	e.roster.Store(&merged)
}

func (r Roster) hasLapsed(vote admin.Vote, needs []admin.Need) bool {
	person, listed := r[vote.Approver]
	return vote.Named && listed && (person == nil ||
		slices.ContainsFunc(needs, func(n admin.Need) bool { return n.Includes(vote.Groups) && !n.Includes(person.Groups) }))
}

func (e *Engine) withdrawLapsed(ctx context.Context, roster Roster) error {
	requests, err := e.store.Approvals(ctx, e.options.Now())
	for _, request := range requests {
		if request.Status == admin.Rejected || len(request.Needs) == 0 && request.Scope == "" {
			continue
		}
		for _, vote := range request.Votes {
			if !roster.hasLapsed(vote, request.Needs) {
				continue
			}
			ruling := admin.Ruling{ID: request.ID, Status: admin.Withdrawn, Approver: vote.Approver, Note: noteLapsed}
			// Another replica may have got there first.
			if _, err := e.admin().resolve(ctx, store.Ruling{Ruling: ruling, Lapsed: true}); err != nil && !errors.Is(err, admin.ErrNotFound) && !errors.Is(err, admin.ErrRuled) {
				return err
			}
		}
	}
	return err
}

const noteLapsed = "Regent withdrew this approval, as its admin no longer has the right to give it."
