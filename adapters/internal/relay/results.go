package relay

import (
	"bytes"
	"context"
	"sync"
	"time"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/pdp"
)

// taskTTL is how long a task's call is kept, for its result to be checked.
const taskTTL = 24 * time.Hour

// A watch is a call whose result must be checked before the client gets it.
type watch struct {
	// call has only its caller if it is not known.
	call  pdp.Call
	token string
	// taskAt is the key under which a message has the call's task, with the result in
	// that. It is empty if the reply itself is the result.
	taskAt string
	// awaitsToolResult says that the reply may be a failed tool result.
	awaitsToolResult bool
	// polled says that the call is a task's, and outlasts this request.
	polled bool
}

func (w watch) result() pdp.Result { return pdp.Result{Call: w.call, Token: w.token} }

// tasks has the watches of each call that was answered with a task, which are none if
// it needs no check. The zero value is ready to use.
type tasks struct {
	mu sync.Mutex
	recent[taskKey, []watch]
}

type taskKey struct{ grant, server, session, id string }

func (g *Guard) taskKey(id string) taskKey {
	return taskKey{g.Caller.Grant, g.Caller.Server, g.session, id}
}

func (g *Guard) addTask(id string, watches []watch) {
	t, key := &g.shared.tasks, g.taskKey(id)
	t.mu.Lock()
	defer t.mu.Unlock()
	if known, _ := t.get(key); len(known) > 0 && len(watches) == 0 {
		return // Another call cannot take a task's rules away.
	}
	size := len(id) + len(g.session)
	for _, w := range watches {
		size += len(w.call.Arguments)
	}
	t.put(key, watches, size, taskTTL)
}

// taskWatches returns the watches for a message about a task.
func (g *Guard) taskWatches(ctx context.Context, id, taskAt string) (watches []watch) {
	t := &g.shared.tasks
	t.mu.Lock()
	known, found := t.get(g.taskKey(id))
	t.mu.Unlock()
	if !found && g.checksResults(ctx) {
		known = []watch{{call: pdp.Call{Caller: g.Caller}}}
	}
	for _, w := range known {
		w.taskAt, w.awaitsToolResult, w.polled = taskAt, w.call.Tool != "", true
		watches = append(watches, w)
	}
	return watches
}

// watchesOf returns the watches of each of a message's requests, or nil if none has any.
func (g *Guard) watchesOf(s *Message, answer mcp.Answer) (all [][]watch) {
	if !answer.Decision.Allowed() {
		return nil
	}
	for i, f := range s.Requests {
		var watches []watch
		switch part := s.Parts[f.index]; {
		case part.Method == mcp.MethodTaskResult:
			watches = g.taskWatches(s.Context, part.TaskID, "")
		case part.AboutTask:
			watches = g.taskWatches(s.Context, part.TaskID, "result")
		}
		if token := answer.DecisionOn(f.index).ResultToken; token != "" {
			call := s.parsed.Call(f.index)
			call.Arguments = bytes.Clone(call.Arguments) // so that the rest of the body can go
			watches = append(watches, watch{call: call, token: token, awaitsToolResult: s.Parts[f.index].AwaitsToolResult})
		}
		if watches != nil {
			if all == nil {
				all = make([][]watch, len(s.Requests))
			}
			all[i] = watches
		}
	}
	return all
}

func (g *Guard) hasChecker() bool {
	_, ok := g.Gate.Decider.(pdp.ResultChecker)
	return ok
}

// checksResults reports whether a result whose call is not known must be withheld,
// as the caller's policies have some rule for results.
func (g *Guard) checksResults(ctx context.Context) bool {
	return g.hasChecker() && g.Gate.CheckResult(ctx, pdp.Result{Call: pdp.Call{Caller: g.Caller}}).Action != pdp.Pass
}

// reportLost says that no result came. With more, one still may.
func (g *Guard) reportLost(ctx context.Context, watches []watch, more bool) {
	for _, w := range watches {
		if !w.polled {
			result := w.result()
			result.More = more
			g.Gate.CheckResult(ctx, result)
		}
	}
}

// check returns a message as its watches leave it.
func (g *Guard) check(ctx context.Context, c change, message []byte) []byte {
	for _, w := range c.watches {
		var path []string
		if w.taskAt != "" {
			path = []string{w.taskAt}
		}
		outcome, err := mcp.ReadOutcome(message, path...)
		if err != nil {
			if withheld := g.checkUnreadable(ctx, c, w, err); withheld != nil {
				return withheld
			}
			continue
		}
		result := w.result()
		result.Body, result.Error, result.More = []byte(outcome.Result), []byte(outcome.Error), w.taskAt == "" && c.more
		if outcome.Result == nil && outcome.Error == nil {
			if w.taskAt == "" || outcome.Status == "cancelled" {
				g.Gate.CheckResult(ctx, result) // It is lost.
			}
			continue
		}
		d := g.Gate.CheckResult(ctx, result)
		if d.Action == pdp.Withhold && w.taskAt == "" {
			return mcp.Withheld(c.ID, w.awaitsToolResult, d.Reason)
		}
		message = outcome.After(d)
	}
	return message
}

// checkUnreadable returns the reply in place of one that cannot be checked, or nil if
// no rule minds that.
func (g *Guard) checkUnreadable(ctx context.Context, c change, w watch, cause error) []byte {
	result := w.result()
	result.Unreadable, result.More = cause.Error(), w.polled
	if d := g.Gate.CheckResult(ctx, result); d.Action != pdp.Pass {
		return mcp.Withheld(c.ID, w.awaitsToolResult && w.taskAt == "", d.Reason)
	}
	return nil
}
