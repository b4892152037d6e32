package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/history"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/store"
)

// ReportPrompt implements [pdp.ResultChecker].
func (e *Engine) ReportPrompt(ctx context.Context, caller pdp.Caller, text string) error {
	return e.current.Load().ReportPrompt(ctx, caller, text)
}

// ReportPrompt implements [pdp.ResultChecker].
func (v *view) ReportPrompt(ctx context.Context, caller pdp.Caller, text string) error {
	req := v.newRequest(ctx, pdp.Call{Caller: caller})
	who, err := call.ReadCaller(req.Caller, call.Limits{MaxBytes: v.options.MaxRequestBytes, Deadline: req.deadline})
	if err != nil {
		return fmt.Errorf("read the caller: %w", err)
	}
	readers := promptReaders(v.policies, who, req.Caller)
	if len(readers) == 0 {
		return nil
	}
	req.extraBytes = min(len(text), v.options.MaxRequestBytes)
	share, err := v.reserve(ctx, req)
	if err != nil {
		return errors.New("the decision service is overloaded")
	}
	defer share.Release()
	ctx, cancel := context.WithDeadline(ctx, req.deadline)
	defer cancel()

	lesson := history.Lesson{Name: policy.PromptName, Incomplete: len(text) > v.options.MaxRequestBytes}
	if !lesson.Incomplete {
		lesson.Add(slices.Values(history.Hosts(text)))
		lesson.Add(history.Words(text))
	}
	for owner, p := range readers {
		lesson := lesson
		lesson.For = p.document.History.Keep
		by := history.Call{Owner: owner, By: history.Source{Decision: req.id}, Runs: true, NewSecret: rand.Text()}
		failure := v.store.WithNotes(ctx, req.at, func(book *store.Notebook) error {
			_, err := history.Apply(book, by, history.Change{Remember: []history.Lesson{lesson}})
			return err
		})
		if failure != nil && !owner.Shadow {
			err = fmt.Errorf("remember the prompt: %w", failure)
		}
	}
	return err
}

// promptReaders returns the histories that a caller's prompt belongs in, on any server.
func promptReaders(policies Policies, who *call.Call, caller pdp.Caller) map[history.Owner]*Policy {
	servers := []string{who.Server}
	bindings, _ := policies.(Bindings)
	for _, binding := range bindings {
		if !slices.Contains(servers, binding.Server) {
			servers = append(servers, binding.Server)
		}
	}
	readers, there := map[history.Owner]*Policy{}, *who
	for _, there.Server = range servers {
		layers := policies.layersFor(&there)
		for _, p := range layers.all() {
			if p.program.ReadsPrompt() {
				readers[p.owner(caller, slices.Contains(layers.shadow, p))] = p
			}
		}
	}
	return readers
}
