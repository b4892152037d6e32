package audit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/regent/regent/internal/callers"
	"github.com/regent/regent/internal/config"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

// maxAdvisedTools bounds the advice, since agents choose the names of tools.
const maxAdvisedTools = 200

// Replay decides logged calls again by other rules, from empty counts.
type Replay struct {
	Policies engine.Policies
	// Config is nil for a lone policy, which takes any caller.
	Config *config.Config
	// Reported chooses the calls to report. Every call in its span of time counts toward quotas.
	Reported Selection
	// OnRecord is told the time of each record that is read.
	OnRecord func(time.Time)
	// OnChange is told of each change, in time order. Its error ends the replay.
	OnChange func(Change) error
}

// Kind is how a verdict changes.
type Kind string

// The kinds of change.
const (
	NewlyAllowed     Kind = "newly_allowed"
	NewlyRefused     Kind = "newly_refused"
	RefusedOtherwise Kind = "refused_otherwise"
)

// Change is a call whose verdict would differ.
type Change struct {
	Kind   Kind                `json:"change"`
	Record *decisionlog.Record `json:"record"`
	Would  decisionlog.Outcome `json:"would"`
}

// Summary counts the calls that are reported.
type Summary struct {
	Replayed         int `json:"replayed"`
	NewlyAllowed     int `json:"newly_allowed"`
	NewlyRefused     int `json:"newly_refused"`
	RefusedOtherwise int `json:"refused_otherwise"`
	// Skipped calls lack a value, and LogValues has the paths for each tool.
	Skipped   int                 `json:"skipped"`
	LogValues map[string][]string `json:"log_values,omitempty"`
	// Faults are the calls that no policy decided.
	Faults int `json:"faults"`
}

// Run replays a log.
func (r Replay) Run(ctx context.Context, log decisionlog.Trail) (s Summary, err error) {
	replay, err := engine.NewReplay(r.Policies)
	if err != nil {
		return s, err
	}
	first, err := r.Reported.first(ctx, log)
	if err != nil {
		return s, err
	}
	refusesCaller := func(*decisionlog.Record) bool { return false }
	if r.Config != nil {
		refusesCaller = callers.Refuses(r.Config)
	}
	span := decisionlog.Query{Since: r.Reported.Since, Until: r.Reported.Until}
	for record, err := range log.Records(ctx, span, decisionlog.OldestFirst) {
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return s, err
		}
		if r.OnRecord(record.Time); record.Result != "" {
			continue // It is not a call.
		}
		reported := r.Reported.Matches(&record) && !isBefore(decisionlog.Entry{Record: &record}, first)
		// Other policies can mend a rule's error, and bind a caller that the configuration knows.
		mendable := record.Fault == decisionlog.RuleError || record.Fault == decisionlog.Unbound && !refusesCaller(&record)
		if record.Fault != "" && !mendable {
			if reported {
				s.Faults++
			}
			continue
		}
		switch decision, decided := replay.Decide(ctx, &record); {
		case reported && decided:
			err = s.add(&record, decision, r.OnChange)
		case reported:
			s.skip(cmp.Or(record.Tool, record.Method), replay.Lacks(ctx, &record))
		}
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

func (s *Summary) add(record *decisionlog.Record, d pdp.Decision, onChange func(Change) error) error {
	s.Replayed++
	kind, count := RefusedOtherwise, &s.RefusedOtherwise
	switch {
	case d.Verdict == record.Verdict:
		return nil
	case d.Allowed():
		kind, count = NewlyAllowed, &s.NewlyAllowed
	case record.Verdict == pdp.Allow:
		kind, count = NewlyRefused, &s.NewlyRefused
	}
	*count++
	return onChange(Change{kind, record, decisionlog.Outcome{Verdict: d.Verdict, Policy: d.Policy, PolicyRevision: d.PolicyRevision, Rule: d.Rule}})
}

func (s *Summary) skip(tool string, lacking []string) {
	if s.Skipped++; s.LogValues == nil {
		s.LogValues = map[string][]string{}
	}
	if known, listed := s.LogValues[tool]; len(lacking) > 0 && (listed || len(s.LogValues) < maxAdvisedTools) {
		s.LogValues[tool] = slices.Compact(slices.Sorted(slices.Values(append(lacking, known...))))
	}
}
