package rules

import (
	"errors"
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
		reason := e.failureReason(failure)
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

// failureReason gives only the place of a problem in the file of credentials, whose
// message could quote a token that was pasted there.
func (e *Engine) failureReason(failure error) string {
	problems, isDiagnostics := errors.AsType[engine.Diagnostics](failure)
	if !isDiagnostics {
		return failure.Error()
	}
	_, roster := e.files.source.roster()
	var reasons []string
	for _, problem := range problems {
		if problem.File == roster {
			problem.Message = "there is a problem here; the process's messages say what"
		}
		reasons = append(reasons, problem.Position.String()+": "+problem.Message)
	}
	return strings.Join(reasons, "; ")
}

// all returns the policies of every binding, shadows too.
func (s *Set) all() (policies []*engine.Policy) {
	if lone, isLone := s.Policies.(*engine.Policy); isLone {
		return []*engine.Policy{lone}
	}
	for _, binding := range s.Policies.(engine.Bindings) {
		policies = slices.Concat(policies, binding.Policies, binding.Shadow)
	}
	return policies
}
