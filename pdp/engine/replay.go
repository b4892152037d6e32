package engine

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/policy"
)

// Replay decides logged calls again, by other policies and from empty counts.
// It is not safe for concurrent use.
type Replay struct {
	engine *Engine
	at     time.Time
}

// NewReplay returns a replay that keeps its counts in memory.
func NewReplay(policies Policies) (*Replay, error) {
	r := &Replay{}
	var err error
	r.engine, err = New(policies, Options{Now: func() time.Time { return r.at }, Deadline: testDeadline, Trial: true, Logger: slog.New(slog.DiscardHandler)})
	return r, err
}

// Decide returns what the policies make of a record's call, at its time. Records
// must come in time order. If a person ruled on the call, their ruling stands
// wherever the policies ask for one.
//
// It reports false, and spends nothing, if the verdict could depend on a value
// that the record lacks, or on history that earlier records do not settle.
func (r *Replay) Decide(ctx context.Context, record *decisionlog.Record) (pdp.Decision, bool) {
	r.at = record.Time
	v := r.engine.current.Load()
	req := v.newRequest(ctx, loggedCall(record))
	req.replayed = true
	unread := record.Fault == decisionlog.Unreadable || record.Fault == decisionlog.Overload ||
		(record.Fault == decisionlog.Deadline || record.Fault == decisionlog.Panic) && len(record.ArgumentKeys) == 0
	known, err := v.read(req)
	if unread || err != nil || !allLogged(record, bindingPaths(v.policies)) {
		return pdp.Decision{}, false
	}
	layers := v.policies.layersFor(known.Call)
	if layers.empty() {
		return pdp.Decision{Reason: layers.unbound()}, true
	}
	req.applies(layers)
	judged := v.judge(ctx, req, known, layers.enforced)
	if judged.uncertain || !isOutright(judged.Decision) && !allLogged(record, v.pathsRead(req, known, record)) {
		for s := range v.subjects(req, known, layers.enforced...) {
			s.doubtHistory(ctx)
		}
		return pdp.Decision{}, false
	}
	if judged.Verdict == pdp.ApprovalRequired && record.Approver != "" {
		if judged.Verdict = pdp.Allow; record.Verdict == pdp.Deny {
			judged.Verdict = pdp.Deny
		}
	}
	if record.Approver != "" && record.Verdict != pdp.Deny {
		for i, limit := range judged.limits {
			judged.limits[i].passed = limit.Asks
		}
	}
	out := v.commit(ctx, req, known, layers.enforced, judged)
	if out.Verdict == pdp.ApprovalRequired && record.Approver != "" {
		out.Verdict = pdp.Deny // A limit asks, and the person said no.
	}
	if out.wantsResult {
		// If this fails, the result stays awaited, which is a doubt too.
		_ = v.settle(ctx, req, known, layers.enforced, "", req.id, arrival{})
	}
	return out.Decision, true
}

// Lacks returns the paths that the policies may read in a record's call, and whose
// values it does not show. With them in log_values, such a call can be replayed.
func (r *Replay) Lacks(ctx context.Context, record *decisionlog.Record) (lacking []string) {
	v := r.engine.current.Load()
	paths := bindingPaths(v.policies)
	req := v.newRequest(ctx, loggedCall(record))
	if known, err := v.read(req); err == nil {
		req.applies(v.policies.layersFor(known.Call))
		paths = append(paths, v.pathsRead(req, known, record)...)
	}
	for _, path := range paths {
		if !allLogged(record, []policy.Path{path}) {
			lacking = append(lacking, path.String())
		}
	}
	slices.Sort(lacking)
	return slices.Compact(lacking)
}

// pathsRead returns what the enforced policies may read in a record's call. The outer call's
// rules count as reading all of an inner call's arguments.
func (e *Engine) pathsRead(req *request, known *facts.Facts, record *decisionlog.Record) (paths []policy.Path) {
	for s := range e.subjects(req, known, req.enforced...) {
		for _, path := range s.known.Reads(s.needs, record.ArgumentKeys) {
			if s.depth == 0 || path.Root != "args" {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func loggedCall(record *decisionlog.Record) pdp.Call {
	return pdp.Call{
		Caller:    pdp.Caller{Server: record.Server, Grant: record.Grant, Session: record.Session, Claims: record.Claims},
		Tool:      record.Tool,
		Method:    record.Method,
		Arguments: record.Arguments,
		Workspace: record.Workspace,

		NoApprovalRequest: true,
		Results:           pdp.ReplacesResults,
	}
}

// isOutright reports whether a denial holds whatever the arguments are.
func isOutright(d pdp.Decision) bool {
	return d.Verdict == pdp.Deny && (d.Rule == "/default" || d.Rule == "/pin" || strings.HasPrefix(d.Rule, "/hide/") ||
		strings.HasPrefix(d.Rule, "/deny_methods/") || strings.HasSuffix(d.Rule, "/action"))
}

// bindingPaths returns the claims by which policies are chosen.
func bindingPaths(policies Policies) (paths []policy.Path) {
	bindings, _ := policies.(Bindings)
	for _, binding := range bindings {
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(binding.Claims)), maps.Keys(binding.RequireClaims)) {
			path := policy.Path{Root: "claims"}
			// A name with a dot has two readings, so it takes all the claims.
			if !strings.Contains(name, ".") {
				path.Steps = []policy.Step{{Key: name}}
			}
			paths = append(paths, path)
		}
	}
	return paths
}

// allLogged reports whether a record shows what each path leads to, be that
// nothing.
func allLogged(record *decisionlog.Record, paths []policy.Path) bool {
	for _, path := range paths {
		if !isAbsent(record, path) && !slices.ContainsFunc(record.Logged, func(logged string) bool { return covers(logged, path) }) {
			return false
		}
	}
	return true
}

// isAbsent reports whether there is no value for the log to lack.
func isAbsent(record *decisionlog.Record, path policy.Path) bool {
	switch path.Root {
	case "claims":
		return !record.HasClaims
	case "args":
		// A method may have been asked about without its params.
		unseen := record.KeysCut || record.Method != "" && len(record.ArgumentKeys) == 0
		return !unseen && !slices.ContainsFunc(record.ArgumentKeys, func(key string) bool {
			return len(path.Steps) == 0 || policy.Fold(key) == policy.Fold(path.Steps[0].Key)
		})
	}
	return true
}

func covers(logged string, path policy.Path) bool {
	outer, err := policy.ParsePath(logged)
	if err != nil || outer.Root != path.Root || len(outer.Steps) > len(path.Steps) {
		return false
	}
	return slices.EqualFunc(outer.Steps, path.Steps[:len(outer.Steps)], func(a, b policy.Step) bool {
		return a == b || a.Kind == policy.EveryStep && b.Kind == policy.IndexStep
	})
}
