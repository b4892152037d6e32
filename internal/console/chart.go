package console

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
)

const (
	// chartMaxWait is how long one request reads the log, so that a long log does not hold the page up.
	chartMaxWait = 200 * time.Millisecond
	maxSteps     = 60
	day          = 24 * time.Hour
)

// periods reach back from now, as "regent log --since" does.
var periods = map[string]time.Duration{"1h": time.Hour, "24h": day, "7d": 7 * day, "30d": 30 * day, "all": 0}

var stepLengths = []time.Duration{
	time.Second, 5 * time.Second, 30 * time.Second, time.Minute, 5 * time.Minute, 10 * time.Minute, 30 * time.Minute,
	time.Hour, 3 * time.Hour, 12 * time.Hour, day, 7 * day, 30 * day, 365 * day, 5 * 365 * day,
}

// No record is outside these times, between which Unix nanoseconds do not overflow.
var earliest, latest = time.Unix(0, 0), time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)

type chart struct {
	// Since and Until are the times that were counted, which the page gives to the list.
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
	Steps []step    `json:"steps"`
	// Results is how many of the records are not of a call, but of its result.
	Results int `json:"results"`
	// Shadow counts a call once, however many shadow policies would have refused it.
	// ShadowRules has the rules that would have, most calls first.
	Shadow      shadowCount `json:"shadow"`
	ShadowRules []shadowRow `json:"shadow_rules"`
	// Complete is false while some of the log has yet to be read.
	Complete bool `json:"complete"`
	// Replica is as in [Options].
	Replica string `json:"replica,omitempty"`
}

// step is one bar. Its ends are round times, but for the period's own.
type step struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
	// Counts is by verdict, and has the events too.
	Counts map[string]int `json:"counts"`
}

type shadowCount struct {
	Calls int `json:"calls"`
	// Allowed is how many of them no enforced policy refused.
	Allowed int `json:"allowed"`
}

func (c shadowCount) plus(n int, of class) shadowCount {
	if c.Calls += n; of.series == pdp.Allow.String() {
		c.Allowed += n
	}
	return c
}

type shadowRow struct {
	shadowRule
	shadowCount
}

func (c *Console) showChart(r *http.Request, _ string) (any, error) {
	form, now := r.URL.Query(), c.options.Now()
	query, err := queryOf(form)
	if err != nil {
		return nil, err
	}
	if query.Since.IsZero() && query.Until.IsZero() {
		length, known := periods[form.Get("period")]
		if !known {
			return nil, fmt.Errorf("%w: the period must be 1h, 24h, 7d, 30d or all", errRequest)
		}
		if length > 0 {
			query.Since = now.Add(-length)
		}
	}
	t := c.tallies.get(query)
	t.mu.Lock()
	defer t.mu.Unlock()
	complete, err := t.update(decisionlog.Folder(c.options.LogFolder), query.Since, time.Now().Add(chartMaxWait))
	if err != nil {
		return nil, err
	}
	result := t.chart(t.span(query.Query, now))
	result.Complete, result.Replica = complete, c.options.Replica
	return result, nil
}

// span closes a query's open ends around what it selects, which may be dated later than now.
func (t *tally) span(query decisionlog.Query, now time.Time) (since, until time.Time) {
	clamp := func(at time.Time) int64 {
		return slices.MinFunc([]time.Time{latest, slices.MaxFunc([]time.Time{earliest, at}, time.Time.Compare)}, time.Time.Compare).UnixNano()
	}
	from, to := clamp(query.Since), clamp(cmp.Or(query.Until, latest))
	first, last := int64(math.MaxInt64), now.UnixNano()
	for at := range t.within(from, to) {
		first, last = min(first, at), max(last, at+1)
	}
	if query.Until.IsZero() {
		to = last
	}
	if query.Since.IsZero() {
		from = min(first, to-int64(time.Hour))
	}
	return time.Unix(0, from).UTC(), time.Unix(0, max(from, to)).UTC()
}

func (t *tally) chart(since, until time.Time) chart {
	// The second of slack is for the time that a request takes.
	length := stepLengths[slices.IndexFunc(stepLengths, func(d time.Duration) bool { return (until.Sub(since)-time.Second)/maxSteps <= d })]
	start := since.Truncate(length)
	result := chart{Since: since, Until: until, ShadowRules: []shadowRow{}}
	for at := start; at.Equal(start) || at.Before(until); at = at.Add(length) {
		result.Steps = append(result.Steps, step{at, at.Add(length), map[string]int{}})
	}
	result.Steps[0].Since, result.Steps[len(result.Steps)-1].Until = since, until

	counts, origin := make([]int, len(result.Steps)*len(t.classes)), start.UnixNano()
	for at, class := range t.within(since.UnixNano(), until.UnixNano()) {
		counts[int((at-origin)/int64(length))*len(t.classes)+int(class)]++
	}
	rules := map[shadowRule]shadowCount{}
	for i, n := range counts {
		if n == 0 {
			continue
		}
		class := t.classes[i%len(t.classes)]
		if result.Steps[i/len(t.classes)].Counts[class.series] += n; class.isResult {
			result.Results += n
		}
		if len(class.shadow) > 0 {
			result.Shadow = result.Shadow.plus(n, class)
		}
		for _, rule := range class.shadow {
			rules[rule] = rules[rule].plus(n, class)
		}
	}
	for rule, n := range rules {
		result.ShadowRules = append(result.ShadowRules, shadowRow{rule, n})
	}
	slices.SortFunc(result.ShadowRules, func(a, b shadowRow) int {
		return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Policy, b.Policy), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Verdict, b.Verdict))
	})
	return result
}
