package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/store"
)

var _, _ pdp.DefinitionChecker = (*Engine)(nil), (*view)(nil)

// changeLasts is how long a change is held against a lock file that is never written again.
const changeLasts = 10 * 365 * 24 * time.Hour

// LockFile returns the path of the file that a policy's "pin" names, which need not exist.
func LockFile(policyPath string) (string, error) {
	data, err := policy.ReadFile(policyPath)
	if err != nil {
		return "", err
	}
	document, problems := policy.Parse(policyPath, data)
	switch {
	case document == nil:
		return "", problems
	case document.Pin == nil:
		return "", fmt.Errorf(`%s names no lock file; add "pin": "tools.lock.json" to it`, policyPath)
	}
	return document.Pin.Path, nil
}

// pins is a policy's lock file. The store has a note for each server and pinning, with
// the marks of the tools that have been listed otherwise. Pinning again starts a new one.
type pins struct {
	*toolspec.Lock
	digests map[string]string
}

func newPins(lock *toolspec.Lock) *pins {
	p := &pins{lock, make(map[string]string, len(lock.Tools))}
	for name, definition := range lock.Tools {
		p.digests[name] = definition.Digest()
	}
	return p
}

func (p *pins) key(server string) string { return "pin:" + digestOf(server, p.PinnedAt) }

func (p *pins) mark(tool string) string { return digestOf(tool, p.digests[tool]) }

func (p *pins) marks(book *store.Notebook, server string) []string {
	return strings.Fields(string(book.Get(p.key(server))))
}

// differing returns the pinned tools that are listed with another definition.
func (p *pins) differing(tools []pdp.ToolDefinition) (names []string) {
	for _, tool := range tools {
		if digest, pinned := p.digests[tool.Name]; pinned && !slices.Contains(names, tool.Name) {
			if listed, err := toolspec.ParseDefinition(tool.JSON); err != nil || listed.Digest() != digest {
				names = append(names, tool.Name)
			}
		}
	}
	return names
}

// CheckDefinitions implements [pdp.DefinitionChecker].
func (e *Engine) CheckDefinitions(ctx context.Context, caller pdp.Caller, listed pdp.Definitions) (pdp.Changed, error) {
	return e.current.Load().CheckDefinitions(ctx, caller, listed)
}

// CheckDefinitions implements [pdp.DefinitionChecker].
func (v *view) CheckDefinitions(ctx context.Context, caller pdp.Caller, listed pdp.Definitions) (changed pdp.Changed, err error) {
	req := v.newRequest(ctx, pdp.Call{Caller: caller})
	who, err := call.ReadCaller(req.Caller, call.Limits{MaxBytes: v.options.MaxRequestBytes, Deadline: req.deadline})
	if err != nil {
		return changed, fmt.Errorf("read the caller: %w", err)
	}
	layers := v.policies.layersFor(who)
	for i, p := range layers.all() {
		if p.pins == nil {
			continue
		}
		tools, instructions := p.pins.differing(listed.Tools), listed.Instructions != "" && listed.Instructions != p.pins.Instructions
		if instructions {
			v.options.Logger.Warn("the server's instructions are not those that were pinned; review them with regent pin", "server", req.Server, "policy", p.name)
		}
		if err := v.markChanged(ctx, req, p, tools); i < len(layers.enforced) {
			if err != nil {
				return pdp.Changed{}, fmt.Errorf("note that a tool has changed: %w", err)
			}
			changed.Tools, changed.Instructions = append(changed.Tools, tools...), changed.Instructions || instructions
		}
	}
	return changed, nil
}

func (e *Engine) markChanged(ctx context.Context, req *request, p *Policy, tools []string) error {
	if len(tools) == 0 {
		return nil
	}
	e.options.Logger.Warn("tools have changed since they were pinned; review them with regent pin", "tools", tools, "server", req.Server, "policy", p.name)
	// The mark must be made even if the client has stopped waiting for its list.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), e.options.Deadline)
	defer cancel()
	return e.store.WithNotes(ctx, req.at, func(book *store.Notebook) error {
		marks := p.pins.marks(book, req.Server)
		for _, tool := range tools {
			marks = append(marks, p.pins.mark(tool))
		}
		slices.Sort(marks)
		book.Put(store.Note{Key: p.pins.key(req.Server), Expires: book.After(changeLasts), Value: []byte(strings.Join(slices.Compact(marks), " "))})
		return nil
	})
}

// withoutChanged drops the tools that have been listed otherwise than a policy pins them.
func (e *Engine) withoutChanged(ctx context.Context, req *request, p *Policy, tools []string) ([]string, error) {
	if p.pins == nil {
		return tools, nil
	}
	ctx, cancel := context.WithDeadline(ctx, req.deadline)
	defer cancel()
	var marks []string
	if err := e.store.WithNotes(ctx, req.at, func(book *store.Notebook) error {
		marks = p.pins.marks(book, req.Server)
		return nil
	}); err != nil {
		return nil, fmt.Errorf("read which tools have changed: %w", err)
	}
	return slices.DeleteFunc(tools, func(tool string) bool { return slices.Contains(marks, p.pins.mark(tool)) }), nil
}

// pinMemory is the [memory] of whether a call's tool has changed. No call changes it.
type pinMemory struct{ subject }

func openPins(s subject) memory {
	if s.policy.pins == nil || s.needs.Document == nil || s.policy.pins.digests[s.known.Tool] == "" {
		return nil
	}
	return pinMemory{s}
}

func (pinMemory) reads() bool { return true }

func (m pinMemory) read(book *store.Notebook) (any, error) {
	return slices.Contains(m.policy.pins.marks(book, m.req.Server), m.policy.pins.mark(m.known.Tool)), nil
}

func (m pinMemory) states(changed any) ([]func(), error) {
	return []func(){func() { m.known.AssumeChanged(m.needs, changed == true) }}, nil
}

func (pinMemory) judged(context.Context, evaluator.Finding) error { return nil }

func (pinMemory) changes() bool { return false }

func (pinMemory) change(*store.Notebook, bool) (receipt, error) { return nil, errors.ErrUnsupported }
