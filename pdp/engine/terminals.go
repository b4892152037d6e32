package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/shell/terminal"
	"github.com/regent/regent/pdp/internal/store"
	"github.com/regent/regent/pdp/internal/terminals"
)

// maxTerminals bounds those that one call names.
const maxTerminals = 64

var (
	errTooManyTerminals = memoryError(fmt.Sprintf("The call names more than the limit of %d terminals. Send to fewer at a time.", maxTerminals))
	errTerminalFull     = memoryError(fmt.Sprintf("What Regent keeps of this terminal would pass the limit of %d bytes. "+
		"Press Ctrl-C to drop what is unfinished, or open a new terminal.", terminals.MaxBytes))
)

// terminalMemory is the [memory] of the terminals that a call types into, opens or closes.
type terminalMemory struct {
	subject
	ids           []string
	opens, closes bool
	found         facts.Terminals
	writes        []terminals.Write
}

func openTerminals(s subject) memory {
	ids := s.known.TerminalIDs(s.needs)
	opens, closes := s.known.OpensOrCloses(s.needs)
	if len(ids) == 0 && !opens && !closes {
		return nil
	}
	return &terminalMemory{subject: s, ids: ids, opens: opens, closes: closes}
}

func (s subject) terminalOwner() terminals.Owner {
	return terminals.Owner{Policy: s.policy.absolutePath, Grant: s.req.Grant, Server: s.req.Server, Shadow: s.shadow}
}

func (m *terminalMemory) reads() bool { return len(m.ids) > 0 && len(m.ids) <= maxTerminals }

func (m *terminalMemory) read(book *store.Notebook) (any, error) {
	stored := make([]terminals.Stored, len(m.ids))
	for i, id := range m.ids {
		stored[i] = terminals.Read(book, m.terminalOwner(), id)
	}
	return stored, nil
}

// states returns only one, since the analysis covers all that the terminals may be in.
func (m *terminalMemory) states(read any) ([]func(), error) {
	if len(m.ids) > maxTerminals {
		return nil, errTooManyTerminals
	}
	stored, _ := read.([]terminals.Stored)
	m.found = facts.Terminals{Before: map[string][]terminal.State{}, Unconfirmed: m.req.HostDecides && m.req.Results == pdp.IgnoresResults}
	for i, s := range stored {
		states, err := s.States(store.InstantOf(m.req.at))
		if err != nil {
			return nil, storeError{err}
		}
		m.found.Before[m.ids[i]] = states
	}
	return []func(){func() { m.assume(stored) }}, nil
}

func (m *terminalMemory) assume(stored []terminals.Stored) {
	if len(stored) > 0 {
		m.known.AssumeTerminals(m.needs, &m.found)
	}
	for _, id := range slices.Sorted(maps.Keys(m.found.After)) {
		w := terminals.Write{ID: id, Before: m.found.Before[id], After: m.found.After[id]}
		if !stored[slices.Index(m.ids, id)].IsEmpty() || w.Changes() {
			m.writes = append(m.writes, w)
		}
	}
}

func (m *terminalMemory) judged(_ context.Context, finding evaluator.Finding) error {
	if finding.Verdict != pdp.Deny && !m.found.Interrupts && slices.ContainsFunc(m.writes, terminals.Write.TooLarge) {
		return errTerminalFull
	}
	return nil
}

func (m *terminalMemory) changes() bool {
	return len(m.writes) > 0 || m.opens || m.closes && m.req.Results > pdp.IgnoresResults
}

func (m *terminalMemory) change(book *store.Notebook, runs bool) (receipt, error) {
	r := &terminalReceipt{terminals.Receipt{Owner: m.terminalOwner(), Tool: m.known.Tool, Decision: m.req.id, Closes: m.closes}}
	if m.opens {
		state, ids := m.known.Opened(m.needs)
		if err := r.Open(book, state, ids[:min(len(ids), maxTerminals)]); err != nil {
			return nil, err
		}
	}
	for _, w := range m.writes {
		if err := r.Write(book, w, runs); err != nil {
			return nil, err
		}
	}
	if r.IsEmpty() {
		return nil, nil
	}
	return r, nil
}

type terminalReceipt struct{ terminals.Receipt }

func (r *terminalReceipt) wantsResult() bool { return r.WantsResult() }

func (r *terminalReceipt) refund(book *store.Notebook) error { return r.Refund(book) }

func (r *terminalReceipt) learn(_ context.Context, s subject, a arrival) (settlement, error) {
	if a.more {
		return nil, nil
	}
	outcome := terminals.Outcome{Succeeded: s.known.Result != nil && !s.known.Result.Failed}
	if outcome.Succeeded {
		outcome.State, outcome.Opened = s.known.Opened(s.needs)
		outcome.Opened, outcome.Closed = outcome.Opened[:min(len(outcome.Opened), maxTerminals)], s.known.Closed(s.needs)
	}
	return func(book *store.Notebook, current receipt) error {
		return current.(*terminalReceipt).Settle(book, outcome)
	}, nil
}

// believed says what a call's terminals were taken to hold, for an explanation.
func (s subject) believed() (all []TerminalOutcome) {
	before := s.known.TerminalStates(s.needs)
	for _, id := range slices.Sorted(maps.Keys(before)) {
		all = append(all, TerminalOutcome{Name: terminals.Name(s.req.Server, id), State: terminal.Describe(before[id])})
	}
	return all
}
