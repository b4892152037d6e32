package console

import (
	"fmt"
	"iter"
	"os"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
)

const (
	maxTallies = 4
	// tallyIdle is how long a tally is kept after it was last looked at.
	tallyIdle = 10 * time.Minute
	// eventSeries is what events are counted as, beside the verdicts.
	eventSeries = "event"
)

// tallies keeps the tallies of the filters that were last asked for.
type tallies struct {
	mu   sync.Mutex
	live *lru.Cache[string, *tally]
}

func newTallies() *tallies {
	live, _ := lru.NewWithEvict(maxTallies, func(_ string, t *tally) { t.idle.Stop() }) // The size is above zero.
	return &tallies{live: live}
}

// get returns one tally for a filter, whatever its period.
func (ts *tallies) get(query decisionlog.TrailQuery) *tally {
	query.Since, query.Until = time.Time{}, time.Time{}
	key := fmt.Sprintf("%#v", query)
	ts.mu.Lock()
	defer ts.mu.Unlock()
	t, known := ts.live.Get(key)
	if !known {
		t = &tally{query: query, classIndex: map[string]uint32{}, idle: time.AfterFunc(tallyIdle, func() { ts.live.Remove(key) })}
		ts.live.Add(key, t)
	}
	t.idle.Reset(tallyIdle)
	return t
}

// tally has the time and the class of each entry that a filter selects, which take 12 bytes.
// So it reads a line once, counts any period exactly, and forgets a file that is removed.
type tally struct {
	query decisionlog.TrailQuery
	idle  *time.Timer

	mu         sync.Mutex
	files      map[string]*talliedFile
	classes    []class
	classIndex map[string]uint32
}

type talliedFile struct {
	// info is nil until it has been read.
	info    os.FileInfo
	offset  int64
	times   []int64
	classes []uint32
}

// class is all that a chart needs of an entry. Policies' authors name the rules, so classes are few.
type class struct {
	series   string
	isResult bool
	// shadow has the shadow policies' refusals.
	shadow []shadowRule
}

type shadowRule struct {
	Policy  string      `json:"policy"`
	Rule    string      `json:"rule"`
	Verdict pdp.Verdict `json:"verdict"`
}

func (t *tally) classOf(entry decisionlog.Entry) uint32 {
	c := class{series: eventSeries}
	if r := entry.Record; r != nil {
		c = class{series: r.Verdict.String(), isResult: r.Result != ""}
		for _, o := range r.Shadow {
			if o.Verdict != pdp.Allow {
				c.shadow = append(c.shadow, shadowRule{o.Policy, o.Rule, o.Verdict})
			}
		}
	}
	key := c.series
	if c.isResult || c.shadow != nil {
		key = fmt.Sprintf("%s %t %q", c.series, c.isResult, c.shadow)
	}
	index, known := t.classIndex[key]
	if !known {
		index = uint32(len(t.classes))
		t.classes, t.classIndex[key] = append(t.classes, c), index
	}
	return index
}

// update reads what is new in the files that reach since, newest first. It reports false
// if it had to stop at the deadline, and the next call goes on from there.
func (t *tally) update(log decisionlog.Folder, since, deadline time.Time) (complete bool, err error) {
	parts, err := log.Parts(t.query)
	if err != nil {
		return false, err
	}
	slices.SortFunc(parts, func(a, b decisionlog.Part) int { return b.ModTime().Compare(a.ModTime()) })
	before := t.files
	t.files, complete = map[string]*talliedFile{}, true
	for _, part := range parts {
		f := before[part.Name()]
		if f == nil || part.Size() < f.offset || f.info != nil && !os.SameFile(f.info, part.FileInfo) {
			f = &talliedFile{}
		}
		t.files[part.Name()] = f
		if !complete || part.EndsBefore(since) || f.info != nil && f.offset == part.Size() {
			continue
		}
		f.info = part.FileInfo
		f.offset, err = part.Read(f.offset, func(entry decisionlog.Entry) bool {
			at, _ := entry.Position()
			f.times, f.classes = append(f.times, at.UnixNano()), append(f.classes, t.classOf(entry))
			complete = time.Now().Before(deadline)
			return complete
		})
		if err != nil {
			return false, err
		}
	}
	return complete, nil
}

// within yields the time and class of each entry from since on and before until, in Unix nanoseconds.
func (t *tally) within(since, until int64) iter.Seq2[int64, uint32] {
	return func(yield func(int64, uint32) bool) {
		for _, f := range t.files {
			for i, at := range f.times {
				if since <= at && at < until && !yield(at, f.classes[i]) {
					return
				}
			}
		}
	}
}
