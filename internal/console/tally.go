package console

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
)

// maxShadowRules bounds the rules that one step tells apart. The rest are counted
// together, under no name.
const maxShadowRules = 100

// tally counts a log's records by step. It reads each record once, and its size
// depends on its period alone.
type tally struct {
	period
	now  func() time.Time
	stop context.CancelFunc
	// idle calls stop.
	idle *time.Timer
	// caughtUp is closed once what the log held at the start has been counted, or cannot be.
	caughtUp chan struct{}

	mu sync.Mutex
	// steps are keyed by the Unix time of their beginning.
	steps map[int64]*step
	err   error
}

type step struct {
	verdicts [pdp.Allow + 1]int
	shadow   map[shadowRule]shadowCount
}

type shadowRule struct {
	Policy  string      `json:"policy"`
	Rule    string      `json:"rule"`
	Verdict pdp.Verdict `json:"verdict"`
}

type shadowCount struct {
	Calls int `json:"calls"`
	// Allowed is how many of them no enforced policy refused.
	Allowed int `json:"allowed"`
}

func (c shadowCount) plus(other shadowCount) shadowCount {
	return shadowCount{c.Calls + other.Calls, c.Allowed + other.Allowed}
}

func (t *tally) follow(ctx context.Context, folder string, query decisionlog.Query) {
	catchUp := sync.OnceFunc(func() { close(t.caughtUp) })
	query.Since = t.start(t.now())
	err := t.read(ctx, folder, query, catchUp)
	if ctx.Err() == nil {
		t.mu.Lock()
		t.err = err
		t.mu.Unlock()
		catchUp()
	}
}

func (t *tally) failed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.err != nil
}

func (t *tally) read(ctx context.Context, folder string, query decisionlog.Query, catchUp func()) error {
	var newest decisionlog.Record
	for record, err := range decisionlog.ReadBackward(ctx, folder, query) {
		if err != nil {
			return err
		}
		newest = record
		break
	}
	if newest.Time.IsZero() {
		catchUp()
	}
	for record, err := range decisionlog.Follow(ctx, folder, query) {
		if err != nil {
			return err
		}
		if t.add(&record); record.ID == newest.ID || record.Time.After(newest.Time) {
			catchUp()
		}
	}
	return nil
}

func (t *tally) add(r *decisionlog.Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.stepAt(r.Time)
	if s == nil || r.Result != "" { // The chart counts calls.
		return
	}
	s.verdicts[r.Verdict]++
	one := shadowCount{Calls: 1}
	if r.Verdict == pdp.Allow {
		one.Allowed = 1
	}
	for _, outcome := range r.Shadow {
		if outcome.Verdict == pdp.Allow {
			continue
		}
		rule := shadowRule{outcome.Policy, outcome.Rule, outcome.Verdict}
		if _, known := s.shadow[rule]; !known && len(s.shadow) >= maxShadowRules {
			rule = shadowRule{Verdict: outcome.Verdict}
		}
		s.shadow[rule] = s.shadow[rule].plus(one)
	}
}

// stepAt returns nil for a time outside the period. It admits the step to come,
// for a writer whose clock is ahead.
func (t *tally) stepAt(at time.Time) *step {
	begins := at.Truncate(t.step).Unix()
	if s := t.steps[begins]; s != nil {
		return s
	}
	now := t.now()
	start := t.start(now)
	if at.Before(start) || at.After(now.Add(t.step)) {
		return nil
	}
	maps.DeleteFunc(t.steps, func(begins int64, _ *step) bool { return begins < start.Unix() })
	t.steps[begins] = &step{shadow: map[shadowRule]shadowCount{}}
	return t.steps[begins]
}

type chart struct {
	Start       time.Time `json:"start"`
	StepSeconds float64   `json:"step_seconds"`
	// Steps has each step's count of each verdict.
	Steps []map[pdp.Verdict]int `json:"steps"`
	// Shadow has the rules that would have refused, most calls first.
	Shadow []shadowRow `json:"shadow"`
	// Complete is false while older records are still being read.
	Complete bool `json:"complete"`
}

type shadowRow struct {
	shadowRule
	shadowCount
}

func (t *tally) chart() (chart, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	result := chart{Start: t.start(t.now()), StepSeconds: t.step.Seconds(), Shadow: []shadowRow{}}
	select {
	case <-t.caughtUp:
		result.Complete = true
	default:
	}
	shadow := map[shadowRule]shadowCount{}
	for i := range t.length {
		s := cmp.Or(t.steps[result.Start.Add(time.Duration(i)*t.step).Unix()], &step{})
		counts := map[pdp.Verdict]int{}
		for verdict, n := range s.verdicts {
			counts[pdp.Verdict(verdict)] = n
		}
		result.Steps = append(result.Steps, counts)
		for rule, n := range s.shadow {
			shadow[rule] = shadow[rule].plus(n)
		}
	}
	for rule, n := range shadow {
		result.Shadow = append(result.Shadow, shadowRow{rule, n})
	}
	slices.SortFunc(result.Shadow, func(a, b shadowRow) int {
		return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Policy, b.Policy), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Verdict, b.Verdict))
	})
	return result, t.err
}
