package settings

import (
	"slices"
	"strings"
)

// resultsFlag tells the hook that the host also runs it on its events for results.
const resultsFlag = "--results"

// Reports reports whether the hook claims to be told of results.
func (k Hook) Reports() bool { return slices.Contains(strings.Fields(k.Line), resultsFlag) }

// reportEvents are those for results and prompts.
func (h Host) reportEvents() []event {
	if h.promptEvent == "" {
		return h.resultEvents
	}
	return append(slices.Clip(h.resultEvents), event{name: h.promptEvent})
}

// reportLine returns the command for one of the reportEvents. It is that for calls, with
// any flags of the user's, since both must reach the same state. But no failure may keep
// the user from writing to the agent.
func (h Host) reportLine(e event, forCalls Hook) string {
	if e.name != h.promptEvent {
		return forCalls.Line
	}
	return strings.NewReplacer(posixGuard, posixPass, powerShellGuard, powerShellPass).Replace(forCalls.Line)
}

// hookFor returns Regent's handler of an event.
func (h Host) hookFor(d *document, e event) (hook Hook, found bool) {
	for _, handler := range h.handlers(d, e) {
		if hook, found = h.readHook(d.literal(handler + "/command")); found {
			hook.pointer = handler
			return hook, true
		}
	}
	return Hook{}, false
}

// installReports gives the events for results and prompts the hook that calls have.
func (h Host) installReports(c *Change, d *document) error {
	forCalls, _ := h.hookFor(d, h.events[0])
	if !forCalls.Reports() {
		if len(h.reportEvents()) > 0 {
			c.Notes = append(c.Notes, "For rules that need results or prompts, add "+resultsFlag+" to the hook's command and run this again.")
		}
		return nil
	}
	for _, e := range h.reportEvents() {
		line, after := h.reportLine(e, forCalls), h.after
		if e.name == h.promptEvent {
			after = slices.DeleteFunc(slices.Clone(after), func(m member) bool { return m.name != "timeout" })
		}
		err := d.ensure("/hooks", member{e.name, array{}})
		switch hook, found := h.hookFor(d, e); {
		case err != nil:
		case !found:
			err = h.add(d, e, line, after)
		case hook.Line != line:
			err = d.replace(d.find(hook.pointer+"/command"), line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// MissedReports returns the events for results and prompts on which the settings at path
// do not run the same hook as on calls.
func (h Host) MissedReports(path string, forCalls Hook) (names []string) {
	d := readDocument(path)
	for _, e := range h.reportEvents() {
		if hook, _ := h.hookFor(d, e); hook.Line != h.reportLine(e, forCalls) {
			names = append(names, e.name)
		}
	}
	return names
}

// onlyReports reports whether a hook is on one of the reportEvents.
func (h Host) onlyReports(k Hook) bool {
	return slices.ContainsFunc(h.reportEvents(), func(e event) bool { return strings.HasPrefix(k.pointer, "/hooks/"+e.name+"/") })
}
