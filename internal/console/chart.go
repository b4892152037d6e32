package console

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	maxTallies = 8
	// tallyIdle is how long a tally follows the log after it was last looked at.
	tallyIdle = 10 * time.Minute
	// chartMaxWait lets a short log be charted by the first answer.
	chartMaxWait = 200 * time.Millisecond
)

// period is how far back a chart goes, in steps.
type period struct {
	step   time.Duration
	length int
}

var periods = map[string]period{
	"1h":  {time.Minute, 60},
	"24h": {30 * time.Minute, 48},
	"7d":  {3 * time.Hour, 56},
	"30d": {12 * time.Hour, 60},
}

// start returns the beginning of the first step. The last one holds now.
func (p period) start(now time.Time) time.Time {
	return now.Truncate(p.step).Add(-time.Duration(p.length-1) * p.step)
}

type tallyKey struct {
	selection
	period
}

// tallies keeps the counts behind the charts that were last asked for.
type tallies struct {
	ctx    context.Context
	folder string
	now    func() time.Time

	mu   sync.Mutex
	live *lru.Cache[tallyKey, *tally]
}

func newTallies(ctx context.Context, folder string, now func() time.Time) *tallies {
	live, _ := lru.NewWithEvict(maxTallies, func(_ tallyKey, t *tally) { t.stop() }) // The size is above zero.
	return &tallies{ctx: ctx, folder: folder, now: now, live: live}
}

func (ts *tallies) get(key tallyKey) *tally {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	switch t, ok := ts.live.Get(key); {
	case ok && t.failed():
		ts.live.Remove(key) // This answer has the error, and the next starts afresh.
		return t
	case ok && t.idle.Stop():
		t.idle.Reset(tallyIdle)
		return t
	}
	ctx, stop := context.WithCancel(ts.ctx)
	t := &tally{
		period: key.period, now: ts.now, stop: stop, idle: time.AfterFunc(tallyIdle, stop),
		caughtUp: make(chan struct{}), steps: map[int64]*step{},
	}
	go t.follow(ctx, ts.folder, key.query())
	ts.live.Add(key, t)
	return t
}

// showChart answers with what has been counted so far, so that a long log does
// not hold the page up.
func (c *Console) showChart(r *http.Request, _ string) (any, error) {
	form := r.URL.Query()
	p, known := periods[form.Get("period")]
	if !known {
		return nil, fmt.Errorf("%w: the period must be 1h, 24h, 7d or 30d", errRequest)
	}
	t := c.tallies.get(tallyKey{selectionOf(form), p})
	select {
	case <-t.caughtUp:
	case <-time.After(chartMaxWait):
	}
	return t.chart()
}
