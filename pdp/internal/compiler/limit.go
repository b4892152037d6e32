package compiler

import (
	"fmt"
	"strconv"
	"time"

	"github.com/regent/regent/pdp/internal/policy"
)

// limit writes what a call would cost. Rego only names the amount: the engine
// does the arithmetic, exactly, and the store keeps the count.
func (g *generator) limit(entry *policy.Entry, limit policy.Limit) {
	g.current.paths = append(g.current.paths, limit.Per...)
	cost := limit.Increment.String()
	if limit.IncrementFrom != nil {
		g.current.paths = append(g.current.paths, *limit.IncrementFrom)
		cost = g.access(*limit.IncrementFrom, &scope{}, false)
		reason := fmt.Sprintf("%s must be a number that is not negative, as it counts against a limit.", limit.IncrementFrom)
		g.limitNeeds(entry, limit, reason, outcome{limit.IncrementFrom.String(), g.call("check.amount", cost)})
	}
	var per []string
	for _, path := range limit.Per {
		value := g.access(path, &scope{}, false)
		per = append(per, value)
		reason := fmt.Sprintf("%s must be given, as a limit is counted for each of its values.", path)
		g.limitNeeds(entry, limit, reason, outcome{path.String(), g.call("check.scalar", value)})
	}

	g.sequence++
	fields := []field{
		{"order", strconv.Itoa(g.sequence)},
		{"rule", quote(limit.Pointer)},
		{"counter", quote(limit.Counter)},
		{"scope", quote(string(limit.Scope))},
		{"window", strconv.FormatInt(int64(limit.Window/time.Second), 10)},
		{"max", limit.Max.String()},
		{"increment", cost},
	}
	if limit.Sliding {
		fields = append(fields, field{"sliding", "true"})
	}
	if limit.Asks {
		fields = append(fields, field{"on_exceed", quote(string(policy.RequireApproval))})
	}
	if len(per) > 0 {
		fields = append(fields, field{"per", list("[", per, "]")})
	}
	if limit.OnDeny != "" {
		fields = append(fields, field{"on_deny", quote(limit.OnDeny)})
	}
	g.at(limit.Pointer, "")
	g.rule(g.setPrefix+"limits contains "+object(fields), append(guard(entry), countsOnly[limit.Counts]...)...)
}

var countsOnly = map[policy.Counts][]string{policy.CountsKeys: {"input.terminal.keys"}, policy.CountsCommands: {"not input.terminal.keys"}}

// limitNeeds denies a call that a limit could not count.
func (g *generator) limitNeeds(entry *policy.Entry, limit policy.Limit, reason string, need outcome) {
	g.unlessAll(entry, g.finding(policy.Deny, kindLimit, limit.Pointer, quote(reason)), []outcome{need})
}
