package rules

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

const maxReasonBytes = 1000

// recordReload puts a reload in the log, with the policies that are in force after it.
func (e *Engine) recordReload(failure error) {
	if e.options.Log == nil {
		return
	}
	set := e.InForce()
	event := decisionlog.Event{Kind: decisionlog.Reloaded, File: e.files.source.Path(), Revision: set.revision}
	if failure != nil {
		reason := strings.Join(e.problems(failure), "; ")
		event.Kind, event.Reason = decisionlog.ReloadFailed, strings.ToValidUTF8(reason[:min(len(reason), maxReasonBytes)], "")
	}
	for _, p := range set.all() {
		if cited := (decisionlog.Citation{Policy: p.Name(), PolicyRevision: p.Revision()}); !slices.Contains(event.Rules, cited) {
			event.Rules = append(event.Rules, cited)
		}
	}
	if err := e.options.Log.WriteEvent(&event); err != nil {
		e.options.Logger.Error("the reload could not be recorded", "error", err)
	}
}

// all returns the policies of every binding, shadows too.
func (s *Set) all() (policies []*engine.Policy) {
	for _, binding := range engine.BindingsOf(s.Policies) {
		policies = slices.Concat(policies, binding.Policies, binding.Shadow)
	}
	return policies
}
