package engine

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/store"
)

// hold is one reason why a call needs approval, and the policy that it is from.
type hold struct {
	admin.Hold
	policy *Policy
	// approversAt is the pointer of its "approvers", if the policy's file has them.
	approversAt string
}

// findHolds returns every reason of every policy, the deciding one first.
func (e *Engine) findHolds(ctx context.Context, req *request, known *facts.Facts, policies []*Policy, held verdict) ([]hold, error) {
	var found []hold
	for s := range e.subjects(req, known, policies...) {
		more, err := s.holds(ctx)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	found = append(found, held.doubted...)
	for _, l := range held.limits {
		if l.passed {
			found = append(found, l.policy.holdsOf(evaluator.Finding{Rule: l.Rule, Reason: l.asking().Reason}, nil)...)
		}
	}
	var holds []hold
	if i := slices.IndexFunc(found, func(h hold) bool { return h.Policy == held.Policy && h.Rule == held.Rule && h.Reason == held.Reason }); i >= 0 {
		holds = append(holds, found[i])
	} else {
		deciding := policies[slices.IndexFunc(policies, func(p *Policy) bool { return p.name == held.Policy })]
		holds = deciding.holdsOf(evaluator.Finding{Rule: held.Rule, Reason: held.Reason}, known)
	}
	seen := map[admin.Hold]bool{}
	return slices.DeleteFunc(append(holds, found...), func(h hold) bool {
		repeated := seen[h.Hold]
		seen[h.Hold] = true
		return repeated
	}), nil
}

// holds returns the subject's reasons, in the state that its facts are in.
func (s subject) holds(ctx context.Context) (holds []hold, err error) {
	findings, err := s.policy.evaluator.Holds(ctx, s.query())
	for _, finding := range findings {
		holds = append(holds, s.policy.holdsOf(finding, s.known)...)
	}
	return holds, err
}

// allReasons is for a person who sees nothing but a decision's reason.
func allReasons(holds []hold) string {
	var reasons []string
	for _, h := range holds {
		if !slices.Contains(reasons, h.Reason) {
			reasons = append(reasons, h.Reason)
		}
	}
	return strings.Join(reasons, " ")
}

// bind ties a request to what its approver sees: the commands, and what each rule that
// holds the call says, with its approvers. Where a rule stands, and the rest of its policy, do not matter.
func bind(caller pdp.Caller, workspace *pdp.Workspace, holds []hold, commands []string) store.Details {
	details := store.Details{Rules: map[string][]string{}}
	dependOn := func(p *Policy, digest string) {
		if path := digestOf(p.absolutePath); !slices.Contains(details.Rules[path], digest) {
			details.Rules[path] = append(details.Rules[path], digest)
		}
	}
	var said []string
	for _, h := range holds {
		rule, written := h.policy.ruleDigests()[h.Rule]
		if written {
			dependOn(h.policy, rule)
		} else {
			rule = h.Rule // It is a preset's, or a default.
		}
		if h.approversAt != "" {
			dependOn(h.policy, h.policy.ruleDigests()[h.approversAt])
		}
		if h.Approvers.Count > 0 {
			rule = digestOf(rule, h.Approvers.Group, strconv.Itoa(h.Approvers.Count))
		}
		said = append(said, digestOf(rule, h.Reason))
		if key := digestOf(rule, caller.Grant, caller.Server, caller.Instance, projectOf(workspace)); !slices.Contains(details.RuleKeys, key) {
			details.RuleKeys = append(details.RuleKeys, key)
		}
	}
	slices.Sort(said)
	details.Basis = digestOf(digestOf(slices.Compact(said)...), digestOf(commands...))
	return details
}

// projectOf tells apart the projects of one machine, whose hooks share a state, a grant and a server.
func projectOf(workspace *pdp.Workspace) string {
	switch {
	case workspace == nil:
		return ""
	case len(workspace.Projects) == 0:
		return workspace.Dir
	}
	return digestOf(slices.Sorted(slices.Values(workspace.Projects))...)
}

func digestOf(texts ...string) string {
	digest := sha256.New()
	for _, text := range texts {
		fmt.Fprintf(digest, "%d:%s", len(text), text)
	}
	return hex.EncodeToString(digest.Sum(nil)[:16])
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// digestRules returns a digest of what each rule says and of its approvers, by its name.
func (p *Policy) digestRules() map[string]string {
	digests := map[string]string{}
	// place is the pointer less its indexes, which shift as other rules come and go.
	var walk func(value any, pointer, place string) string
	walk = func(value any, pointer, place string) string {
		var parts []string
		switch value := value.(type) {
		case map[string]any:
			for key, member := range value {
				step := "/" + pointerEscapes.Replace(key)
				parts = append(parts, walk(member, pointer+step, place+step))
			}
			slices.Sort(parts)
		case []any:
			for i, element := range value {
				parts = append(parts, walk(element, pointer+"/"+strconv.Itoa(i), place))
			}
		default:
			parts = append(parts, fmt.Sprintf("%T %[1]v", value))
		}
		for _, approvers := range p.document.ApproversOf(pointer, nil) {
			parts = append(parts, approvers.Value.String())
		}
		digests[pointer] = digestOf(append(parts, place)...)
		return digests[pointer]
	}
	var document any
	text, _ := hujson.Standardize([]byte(p.Source())) // It has loaded.
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	_ = decoder.Decode(&document)
	walk(document, "", "")
	for _, rule := range p.custom.Rules {
		digests[rule.Name] = digestOf(rule.Text())
	}
	return digests
}

// removeOutdated removes the requests that are held by a rule which its policy no longer
// has, and reports whether there were any. Other processes' policies are theirs to judge.
func (e *Engine) removeOutdated(ctx context.Context, policies []*Policy) (removed bool, err error) {
	requests, err := e.store.Approvals(ctx, e.options.Now())
	if err != nil || len(requests) == 0 {
		return false, err
	}
	for _, p := range policies {
		path, present := digestOf(p.absolutePath), map[string]bool{}
		for _, request := range requests {
			if len(request.Rules[path]) > 0 && len(present) == 0 {
				for _, digest := range p.ruleDigests() {
					present[digest] = true
				}
			}
			if request.Status == admin.Rejected || !slices.ContainsFunc(request.Rules[path], func(rule string) bool { return !present[rule] }) {
				continue
			}
			if err := e.store.Outdate(ctx, request.ID, e.options.Now()); err != nil {
				return removed, err
			}
			e.options.Logger.Info("removed an outdated request, as a rule that held it has changed", "approval", request.ID, "policy", p.name)
			removed = true
		}
	}
	return removed, nil
}
