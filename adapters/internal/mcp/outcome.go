package mcp

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/pdp"
)

// An Outcome is the result or the error that an object holds: a reply, or a task
// within a message. One of a task that has not ended is empty.
type Outcome struct {
	Result, Error jsontext.Value
	// TaskID and Status are those of a task.
	TaskID, Status string

	message []byte
	at      span
}

// ReadOutcome reads the object at a path of keys in a server's message. It fails
// on one that could be read in two ways.
func ReadOutcome(message []byte, path ...string) (Outcome, error) {
	r := listReader{reader: newReader(message, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	defer r.release()
	o := Outcome{message: message}
	keep := func(into *jsontext.Value) func() {
		return func() {
			if at := r.skip(); !r.stopped && message[at.start] != 'n' {
				*into, o.at = message[at.start:at.end], at
			}
		}
	}
	read := func() {
		r.members(map[string]func(){
			"result": keep(&o.Result), "error": keep(&o.Error),
			"taskId": func() { o.TaskID = text(r.value()) },
			"status": func() { o.Status = text(r.value()) },
		})
	}
	r.at(path, read)
	switch {
	case r.stopped:
		return Outcome{}, errors.New("it is not valid JSON")
	case r.fault != nil:
		return Outcome{}, errors.New(r.fault.reason)
	case o.Result != nil && o.Error != nil:
		return Outcome{}, errors.New("it has both a result and an error")
	}
	return o, nil
}

func (r *listReader) at(path []string, read func()) {
	if len(path) == 0 {
		read()
		return
	}
	r.members(map[string]func(){path[0]: func() { r.at(path[1:], read) }})
}

// TaskOf returns the id of the task that a reply announces, or "".
func TaskOf(reply []byte) string {
	for _, path := range [][]string{{"result"}, {"result", "task"}} {
		if task, _ := ReadOutcome(reply, path...); task.TaskID != "" && task.Status != "" {
			return task.TaskID
		}
	}
	return ""
}

// After returns the whole message as a check leaves it.
func (o Outcome) After(d pdp.ResultDecision) []byte {
	var value []byte
	switch {
	case d.Action == pdp.Pass:
		return o.message
	case d.Action == pdp.Replace && o.Result != nil && d.Body != nil:
		value = d.Body
	case d.Action == pdp.Replace && o.Error != nil && d.Error != nil:
		value = d.Error
	case o.Result != nil:
		value = FailedResult(Quote(d.Reason))
	default:
		value = fmt.Appendf(nil, `{"code":%d,"message":%s}`, CodeDenied, Quote(d.Reason))
	}
	return apply(o.message, []edit{{o.at, string(value)}})
}

// Withheld is the reply that takes the place of one which is withheld. A client
// that awaits a tool's result shows a failed one to the model.
func Withheld(id jsontext.Value, awaitsToolResult bool, reason string) []byte {
	switch {
	case !validID(id):
		return protocolError(noID, CodeDenied, Quote(reason))
	case awaitsToolResult:
		return toolError(id, Quote(reason))
	}
	return protocolError(id, CodeDenied, Quote(reason))
}

// CheckResult has a result checked even if its client has gone, since it may teach
// something. It turns a panic into a withheld result.
func (g Gate) CheckResult(ctx context.Context, result pdp.Result) (d pdp.ResultDecision) {
	defer func() {
		if cause := recover(); cause != nil {
			observe.LogPanic(g.Logger, "checking a result", cause)
			d = pdp.Withheld("An internal error kept the result from being checked.")
		}
	}()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	return pdp.Checker(g.Decider).CheckResult(ctx, result)
}
