package rules

import (
	"errors"
	"time"

	"github.com/regent/regent/pdp/engine"
)

// Status is how the latest reloads went.
type Status struct {
	// Loaded is when the rules in force were.
	Loaded time.Time
	// Problems say why the files have not loaded since Failed. There are none if they have.
	Problems []string
	Failed   time.Time
}

// Status is safe to call during a reload.
func (e *Engine) Status() Status { return *e.status.Load() }

func (e *Engine) setStatus(failure error) {
	if failure == nil {
		e.status.Store(&Status{Loaded: e.options.Now()})
		return
	}
	e.status.Store(&Status{Loaded: e.Status().Loaded, Problems: e.problems(failure), Failed: e.options.Now()})
}

// problems gives only the place of one in the file of credentials, whose
// message could quote a token that was pasted there.
func (e *Engine) problems(failure error) (lines []string) {
	problems, isDiagnostics := errors.AsType[engine.Diagnostics](failure)
	if !isDiagnostics {
		return []string{failure.Error()}
	}
	_, roster := e.files.source.roster()
	for _, problem := range problems {
		if problem.File == roster {
			problem.Message = "there is a problem here; the process's messages say what"
		}
		lines = append(lines, problem.Position.String()+": "+problem.Message)
	}
	return lines
}
