package engine

import (
	"fmt"
	"iter"
	"slices"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/facts"
)

// maxInnerCalls bounds the calls that one call is found to make, each within the last.
const maxInnerCalls = 4

// applies notes the caller's policies.
func (r *request) applies(l layers) { r.enforced, r.shadows = l.enforced, l.shadow }

// innerCalls returns the calls that a call makes, or a denial if they cannot be told. What
// one enforced policy's "calls" uncovers, every policy judges.
func (r *request) innerCalls(known *facts.Facts, judging *Policy) (inner []*facts.Facts, refusal *pdp.Decision) {
	if known.Method != "" || !judging.document.HasCalls && !slices.ContainsFunc(r.enforced, func(p *Policy) bool { return p.document.HasCalls }) {
		return nil, nil
	}
	all := []*facts.Facts{known}
	for i := 0; i < len(all); i++ {
		for _, p := range append(slices.Clip(r.enforced), judging) {
			for _, entry := range p.document.Matching(all[i].Tool) {
				if entry.Calls == nil {
					continue
				}
				switch next, err := all[i].Inner(entry.Calls); {
				case err != nil:
					return all[1:], new(p.decision(pdp.Deny, entry.Calls.Pointer, err.Error()+"."))
				case slices.Contains(all, next):
				case len(all) > maxInnerCalls:
					return all[1:], new(p.decision(pdp.Deny, entry.Calls.Pointer,
						fmt.Sprintf("This call nests more than the limit of %d calls in one another. Call the last tool directly.", maxInnerCalls)))
				default:
					all = append(all, next)
				}
			}
		}
	}
	return all[1:], nil
}

// subjects yields, for each policy, the call and then those that it makes.
func (e *Engine) subjects(req *request, known *facts.Facts, policies ...*Policy) iter.Seq[subject] {
	return func(yield func(subject) bool) {
		for _, p := range policies {
			inner, _ := req.innerCalls(known, p)
			for depth := range len(inner) + 1 {
				f := known
				if depth > 0 {
					f = inner[depth-1]
				}
				s := e.subject(req, f, p)
				if s.depth = depth; !yield(s) {
					return
				}
			}
		}
	}
}
