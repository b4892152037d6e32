package compiler

import (
	"slices"
	"strconv"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/policy"
)

// The sets that say what a call does to history, and what its result teaches. Those of
// other methods than tools/call have "method_" before their names.
const (
	ChangesSet = "changes"
	LessonsSet = "lessons"
)

// HistoryNeeds is what some rules read and change of history.
type HistoryNeeds struct {
	// Names are read as history.NAME. EveryName says that any may be.
	Names     []string
	EveryName bool
	// Seen has the conditions that look among remembered values. Asks says that custom
	// rules do, for values that only an evaluation finds.
	Seen []policy.Condition
	Asks bool
	// Changes says that a call may remember or forget.
	Changes bool
}

// Reads reports whether a verdict may depend on history.
func (h HistoryNeeds) Reads() bool { return len(h.Names)+len(h.Seen) > 0 || h.EveryName || h.Asks }

func (h *HistoryNeeds) add(more HistoryNeeds) {
	h.Names, h.Seen = append(h.Names, more.Names...), append(h.Seen, more.Seen...)
	h.EveryName, h.Asks, h.Changes = h.EveryName || more.EveryName, h.Asks || more.Asks, h.Changes || more.Changes
}

// History returns what the rules need of history.
func (n Needs) History() (all HistoryNeeds) {
	for _, part := range n.parts {
		all.add(part.history)
	}
	return all
}

// UsesHistory reports whether any rule reads or changes history.
func (p Program) UsesHistory() bool {
	for _, r := range p.reads {
		if r.history.Reads() || r.history.Changes {
			return true
		}
	}
	return false
}

// Hosts returns the paths of the texts whose hosts the rules read.
func (n Needs) Hosts() (paths []policy.Path) {
	for _, part := range n.parts {
		paths = append(paths, part.hosts...)
	}
	return paths
}

// ListingNeeds returns what custom rules read of history to hide a tool.
func (p Program) ListingNeeds() Needs {
	if !slices.Contains(p.Custom.Sets, CustomHide) {
		return Needs{}
	}
	h := p.reads[nil].history
	return Needs{Document: p.doc, parts: []*reads{{history: HistoryNeeds{Names: h.Names, EveryName: h.EveryName}}}}
}

// ReadsPrompt reports whether any rule may read the user's messages.
func (p Program) ReadsPrompt() bool {
	for _, r := range p.reads {
		h := r.history
		if h.Asks || h.EveryName || slices.Contains(h.Names, policy.PromptName) ||
			slices.ContainsFunc(h.Seen, func(c policy.Condition) bool { return slices.Contains(c.SeenNames(), policy.PromptName) }) {
			return true
		}
	}
	return false
}

// remembered returns the expression for history.NAME.
func (g *generator) remembered(name string) string {
	g.current.history.Names = append(g.current.history.Names, name)
	return g.call("history.remembered", quote(name))
}

// seen returns the outcome of seen_in or not_seen_in on a value.
func (g *generator) seen(condition policy.Condition, value string) string {
	g.current.history.Seen = append(g.current.history.Seen, condition)
	return g.call("history."+string(condition.Op), value, set(quoteAll(condition.SeenNames())))
}

// hostsKey names the hosts of a text among a scope's variables.
func hostsKey(path policy.Path) string { return path.String() + " hosts" }

// subject is [generator.access] for what a condition tests, which may be a length, or each host in a text.
func (g *generator) subject(condition policy.Condition, s *scope, mayBeUndefined bool) string {
	if condition.Extract == policy.ExtractLength {
		return g.call("compare.length", g.access(condition.Path, s, mayBeUndefined))
	}
	if condition.Extract != policy.ExtractHosts {
		return g.access(condition.Path, s, mayBeUndefined)
	}
	g.current.hosts = append(g.current.hosts, condition.Path)
	host := g.bind(hostsKey(condition.Path), g.call("history.hosts", g.access(condition.Path, s, false)), s)
	if condition.Op == policy.HostIn || condition.Op == policy.HostNotIn {
		return g.call("history.as_url", host)
	}
	return host
}

// history writes what an entry's calls forget and remember.
func (g *generator) history(entry *policy.Entry) {
	for _, name := range entry.Forget {
		g.at(name.Pointer, "")
		g.change(inline([]field{{"rule", quote(name.Pointer)}, {"forget", quote(name.Value)}}), guard(entry))
	}
	for _, r := range entry.Remember {
		g.remember(entry, r)
	}
}

func (g *generator) change(change string, body []string) {
	g.current.history.Changes = true
	g.rule(g.setPrefix+ChangesSet+" contains "+change, body...)
}

func (g *generator) remember(entry *policy.Entry, r policy.Remember) {
	early := r // It is the part that the call alone settles.
	early.Conditions = slices.DeleteFunc(slices.Clone(r.Conditions), policy.Condition.ReadsResult)
	if r.From != nil {
		if g.current.paths = append(g.current.paths, *r.From); r.From.Root == policy.ResultRoot {
			early.From = nil
		}
	}
	g.denyUntold(entry, early)

	rule, lasts := field{"rule", quote(r.Pointer)}, field{"for", strconv.FormatInt(int64(r.For/time.Second), 10)}
	m := g.match(entry, early, " == true")
	if !r.OnSuccess {
		fields := append([]field{rule, {"remember", quote(r.As)}, lasts}, g.values(r, &m)...)
		g.at(r.Pointer, "")
		g.change(object(fields), m.body)
		return
	}
	g.needResults(pdp.ReportsResults, r.Pointer)
	g.at(r.Pointer, "the call, whose result is awaited")
	g.change(object([]field{rule, {"await", quote(r.As)}, lasts, {"if_unread", strconv.FormatBool(r.IfUnread)}}), m.body)

	// What held at the call is not asked again, as the call itself may have changed history.
	r.Conditions = slices.DeleteFunc(slices.Clone(r.Conditions), func(c policy.Condition) bool {
		return !c.ReadsResult() && (early.From == nil || c.Extract != policy.ExtractHosts && !slices.Contains(c.Path.Steps, policy.Step{Kind: policy.EveryStep}))
	})
	m = g.match(entry, r, " != false")
	fields := append([]field{rule}, g.values(r, &m)...)
	if len(m.variables) > 0 {
		fields = append(fields, field{"outcomes", list("[", m.variables, "]")})
	}
	g.at(r.Pointer, "what the result teaches")
	g.rule(g.setPrefix+LessonsSet+" contains "+object(fields), m.body...)
}

// matching is the body of a rule about an element of "remember".
type matching struct {
	body []string
	// variables has each condition's outcome, and paths what each reads.
	variables, paths []string
	shared           *scope
}

// match tests each condition's outcome. Conditions that go through the same array as
// "from" speak of the element whose value is kept.
func (g *generator) match(entry *policy.Entry, r policy.Remember, test string) matching {
	all := r.Conditions
	if r.From != nil {
		all = append(slices.Clip(all), policy.Condition{Path: *r.From, Extract: r.Extract})
	}
	m := matching{shared: g.sharedElements(all)}
	m.body = append(guard(entry), m.shared.statements...)
	for _, condition := range r.Conditions {
		m.add(g.quantified("for_any", condition, m.shared.inner(), false), test)
	}
	return m
}

func (m *matching) add(o outcome, test string) {
	variable := numbered("outcome", len(m.variables))
	m.body = append(m.body, variable+" := "+o.expr, variable+test)
	m.variables, m.paths = append(m.variables, variable), append(m.paths, o.path)
}

// denyUntold denies a call of which it cannot be told what to remember.
func (g *generator) denyUntold(entry *policy.Entry, r policy.Remember) {
	m := g.match(entry, r, " != false")
	if r.From != nil {
		s, function := m.shared.inner(), "history.keepable"
		if r.Extract != "" {
			function = "history.extractable"
		}
		expr := g.call(function, g.access(*r.From, s, false))
		if len(s.statements) > 0 {
			expr = g.call("check.for_all", bracket("["+expr+" |", s.statements, "", "]"))
		}
		m.add(outcome{r.From.String(), expr}, " != false")
	}
	if outcomes := list("[", m.variables, "]"); len(m.variables) > 0 {
		fields := g.finding(policy.Deny, kindLimit, r.Pointer, quote("The policy cannot tell what to remember of this call."))
		g.conclude(append(m.body, "is_string(max("+outcomes+")) # One cannot be told."), outcomes, m.paths, fields)
	}
}

// values adds what "from" leads to. It reads without checks: a call's arguments have
// had them, and a result may have many thousands of elements.
func (g *generator) values(r policy.Remember, m *matching) []field {
	if r.From == nil {
		return nil
	}
	if host, bound := m.shared.variables[hostsKey(*r.From)]; bound && r.Extract == policy.ExtractHosts {
		return []field{{"values", "[" + host + "]"}}
	}
	expr, steps := "input."+r.From.Root, []string(nil)
	for i, step := range r.From.Steps {
		variable, bound := m.shared.variables[policy.Path{Root: r.From.Root, Steps: r.From.Steps[:i+1]}.String()]
		switch {
		case bound:
			expr, steps = variable, nil
		case step.Kind == policy.KeyStep:
			expr += selector(step.Key)
		case step.Kind == policy.IndexStep:
			expr += step.String()
		default:
			variable = numbered("element", len(steps)/2)
			expr, steps = variable, append(steps, "is_array("+expr+")", "some "+variable+" in "+expr)
		}
	}
	if steps = append(steps, "value := "+expr); len(steps) == 1 {
		m.body = append(m.body, "values := [value | "+steps[0]+"]")
	} else {
		m.body = append(m.body, "values := "+bracket("[value |", steps, "", "]"))
	}
	if r.Extract != "" {
		return []field{{"values", "values"}, {"extract", quote(string(r.Extract))}}
	}
	return []field{{"values", "values"}}
}

// customHistory notes what custom rules read of history, and denies a call that comes without it.
func (g *generator) customHistory(custom Custom) {
	remembers := slices.Contains(custom.Sets, CustomRemember) ||
		slices.ContainsFunc(slices.Concat(g.doc.Entries(), g.doc.Methods), func(e *policy.Entry) bool { return len(e.Remember) > 0 })
	var needs HistoryNeeds
	for _, path := range custom.Reads {
		switch {
		case path.Root == "seen":
			needs.Asks = true
		case path.Root != policy.HistoryRoot:
		case len(path.Steps) > 0:
			needs.Names = append(needs.Names, path.Steps[0].Key)
		case remembers:
			needs.EveryName = true
		}
	}
	if g.current.history.add(needs); needs.Reads() {
		g.addFinding(g.finding(policy.Deny, kindLimit, "/rego", quote("The call came without its history.")), "not input.history")
	}
}
