package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/policy"
)

// An agent chooses its keys, so a record takes only so much of them.
const (
	maxLoggedKeys     = 100
	maxLoggedKeyBytes = 128
)

// record logs a result, and returns it. If it cannot be logged, the call is denied.
func (e *Engine) record(ctx context.Context, req *request, out result) result {
	if e.options.Log == nil || req.DryRun {
		return out
	}
	record := newRecord(req, out)
	if isRoutine(&record) && len(out.Quotas) == 0 {
		return out
	}
	err := e.write(ctx, req, &record, out.layers)
	if err == nil {
		return out
	}
	e.options.Logger.Error("the decision log has failed", "error", err)
	return result{outcome: denial(decisionlog.Unlogged, "The decision log cannot be written, so no call is allowed. Try again shortly.")}
}

// isRoutine reports whether a record is of a handshake, a listing or the like, which
// passed with no rule of any policy having a say.
func isRoutine(r *decisionlog.Record) bool {
	ruled := func(o decisionlog.Outcome) bool { return o.Verdict != pdp.Allow || o.Rule != "" }
	return r.Method != "" && len(r.Logged) == 0 && !ruled(r.Outcome) && !slices.ContainsFunc(r.Shadow, ruled)
}

func (e *Engine) write(ctx context.Context, req *request, record *decisionlog.Record, policies layers) error {
	origin := observe.EntryOf(ctx)
	record.Address, record.TraceID = origin.Address, origin.TraceID()
	for _, p := range policies.all() {
		if err := e.options.Log.Keep(p.revision, p.sourceFiles); err != nil {
			return err
		}
		for _, b := range p.bundles {
			record.Bundles = append(record.Bundles, decisionlog.Bundle{Policy: p.name, Name: b.Name, Revision: b.Revision})
		}
		p.addRuleID(&record.Outcome)
		for i := range record.Enforced {
			p.addRuleID(&record.Enforced[i])
		}
		for i := range record.Shadow {
			p.addRuleID(&record.Shadow[i])
		}
	}
	return e.options.Log.WriteBy(req.deadline, record)
}

// addRuleID gives an outcome its rule's id, if the rule is this policy's.
func (p *Policy) addRuleID(o *decisionlog.Outcome) {
	if o.Policy == p.name {
		o.RuleID = cmp.Or(p.document.ID(o.Rule), p.custom.IDs[o.Rule])
	}
}

func (o outcome) logged() decisionlog.Outcome {
	return decisionlog.Outcome{Verdict: o.Verdict, Policy: o.Policy, PolicyRevision: o.PolicyRevision, Rule: o.Rule}
}

func newRecord(req *request, out result) decisionlog.Record {
	clip := func(name string) string { return name[:min(len(name), call.MaxNameBytes)] }
	r := decisionlog.Record{
		Time: req.at.UTC(), ID: req.id, Grant: clip(req.Grant), Server: clip(req.Server), Session: clip(req.Session), Tool: clip(req.Tool),
		Outcome: out.logged(), Fault: out.fault, ApprovalID: out.ApprovalID, Approver: out.approver, Enforced: out.enforced, Shadow: out.shadows,
	}
	addApprovals(&r, out.approvals)
	r.CountID = out.countID
	if !call.IsToolCall(req.Method) {
		r.Method = clip(req.Method)
	}
	if out.facts == nil {
		return r
	}
	r.Commands, r.HasClaims = out.facts.CommandNames(), out.facts.Claims.Value.(ast.Object).Len() > 0
	keys := out.facts.ArgumentKeys()
	r.ArgumentKeys = slices.Grow(r.ArgumentKeys, min(len(keys), maxLoggedKeys))
	for _, key := range keys {
		if name := string(key.Value.(ast.String)); len(name) <= maxLoggedKeyBytes && len(r.ArgumentKeys) < maxLoggedKeys {
			r.ArgumentKeys = append(r.ArgumentKeys, name)
		} else {
			r.KeysCut = true
		}
	}
	for _, inner := range out.facts.AllInner() {
		r.Calls, r.Commands = append(r.Calls, inner.Tool), append(r.Commands, inner.CommandNames()...)
	}
	addValues(&r, out.facts, out.layers)
	r.Workspace = loggedWorkspace(out.facts.Workspace, slices.Contains(r.Logged, "args"))
	return r
}

// loggedWorkspace leaves out what comes from the arguments, unless they are logged whole.
func loggedWorkspace(w *pdp.Workspace, whole bool) *pdp.Workspace {
	if w == nil || whole {
		return w
	}
	logged := &pdp.Workspace{Projects: w.Projects}
	for _, use := range w.Files {
		if kind := (pdp.FileUse{Access: use.Access}); !slices.Contains(logged.Files, kind) {
			logged.Files = append(logged.Files, kind)
		}
	}
	return logged
}

// addValues adds what log_values names, in any policy that applies.
func addValues(r *decisionlog.Record, c *facts.Facts, policies layers) {
	var byRoot map[string][][]policy.Step
	add := func(p *Policy, made *facts.Facts) {
		for _, entry := range needsOf(p.program, made.Call).Entries {
			for _, path := range entry.LogValues {
				if byRoot == nil {
					byRoot = map[string][][]policy.Step{}
				}
				if path.Root == "args" {
					path.Steps = slices.Concat(made.ArgsAt, path.Steps)
				}
				byRoot[path.Root] = append(byRoot[path.Root], path.Steps)
				r.Logged = append(r.Logged, path.String())
			}
		}
	}
	for _, p := range policies.all() {
		add(p, c)
		for _, inner := range c.AllInner() {
			add(p, inner)
		}
	}
	slices.Sort(r.Logged)
	r.Logged = slices.Compact(r.Logged)
	r.Arguments, r.Claims = pruned(c.Args, byRoot["args"]), pruned(c.Claims, byRoot["claims"])
}

func pruned(root *ast.Term, paths [][]policy.Step) json.RawMessage {
	if len(paths) == 0 {
		return nil
	}
	text, _ := json.Marshal(prune(root.Value, paths)) // It was read from JSON.
	return text
}

// prune keeps what paths lead to. Of the rest it keeps only what decides whether
// they can be followed, so that a replay finds what the call found.
func prune(value ast.Value, paths [][]policy.Step) any {
	if slices.ContainsFunc(paths, func(steps []policy.Step) bool { return len(steps) == 0 }) {
		whole, _ := ast.JSON(value) // It was read from JSON.
		return whole
	}
	// below prunes a child, and reports whether some path goes there.
	below := func(child *ast.Term, leads func(policy.Step) bool) (any, bool) {
		var rest [][]policy.Step
		for _, steps := range paths {
			if leads(steps[0]) {
				rest = append(rest, steps[1:])
			}
		}
		if len(rest) == 0 {
			return nil, false
		}
		return prune(child.Value, rest), true
	}
	switch value := value.(type) {
	case ast.Object:
		kept := map[string]any{}
		value.Foreach(func(k, child *ast.Term) {
			key := string(k.Value.(ast.String))
			isLookalike := func(steps []policy.Step) bool { return policy.FoldAlike(steps[0].Key, key) }
			if member, found := below(child, func(s policy.Step) bool { return s.Kind == policy.KeyStep && s.Key == key }); found || slices.ContainsFunc(paths, isLookalike) {
				kept[key] = member
			}
		})
		return kept
	case *ast.Array:
		kept := make([]any, value.Len())
		for i := range kept {
			kept[i], _ = below(value.Elem(i), func(s policy.Step) bool {
				return s.Kind == policy.EveryStep || s.Kind == policy.IndexStep && s.Index == i
			})
		}
		return kept
	case ast.Null:
		return nil
	}
	return "(not logged)"
}
