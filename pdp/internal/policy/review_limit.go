package policy

import (
	"slices"
	"time"

	"github.com/regent/regent/internal/source"
)

func (r *reviewer) sessionLimits(entry *Entry) {
	isHard := func(other *Entry) bool { return r.factsOf(other).hasHardLimit }
	if len(entry.Limits) > 0 && !slices.ContainsFunc(r.applying(entry), isHard) {
		r.Warnf(entry.Limits[0].Position,
			`%s is only limited by session, and a client can start a new one; for a hard cap add a limit with "scope": "grant" under "limits"`,
			source.Quote(entry.Name))
	}
}

// countKey is what limits have in common when their author means one count.
type countKey struct {
	counter string
	window  time.Duration
	scope   Scope
}

func (r *reviewer) limits(entries []*Entry) {
	first := make(map[countKey]*Limit, len(entries))
	charged := make(map[string]bool, len(entries))
	var free []*Limit
	for _, entry := range entries {
		for i := range entry.Limits {
			limit := &entry.Limits[i]
			key := countKey{limit.Counter, limit.Window, limit.Scope}
			if other, ok := first[key]; !ok {
				first[key] = limit
			} else if other.Sliding != limit.Sliding {
				r.Warnf(limit.Position, `the counter %s is both sliding and fixed (see line %d), and the two count apart; give both the same "sliding"`,
					source.Quote(limit.Counter), other.Position.Line)
			}
			if limit.Increment == 0 {
				free = append(free, limit)
			} else {
				charged[limit.Counter] = true
			}
			// A max of 0 is a deliberate way to switch a tool off.
			if limit.IncrementFrom == nil && !limit.Asks && limit.Max > 0 && limit.Increment > limit.Max {
				r.Warnf(limit.Position, `no call can ever pass, as each costs %s and "max" is %s`, limit.Increment, limit.Max)
			}
		}
	}
	for _, limit := range free {
		if !charged[limit.Counter] {
			r.Warnf(limit.Position, `this limit can never fire, as "increment" is 0 and nothing else adds to its counter`)
		}
	}
}
