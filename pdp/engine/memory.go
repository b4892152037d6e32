package engine

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/store"
)

// A memoryKind is a kind of state that calls read and change. It keeps that in the
// store's notes, so it needs no code in any back end.
//
// A call's memories are read in one transaction, and the call is judged in every state
// that they could be in. The transaction that spends its quota reads them again, and
// changes them only if they are as they were. Otherwise the call is judged anew.
type memoryKind struct {
	// name is stored with the kind's receipts.
	name string
	// open returns nil if the policy's rules for the call have no use for the kind.
	open func(subject) memory
	// receipt returns an empty one, to decode JSON into. It is nil if no call changes the kind.
	receipt func() receipt
}

// memoryKinds is a function, as the kinds refer back to the code that lists them.
// [Policy.NeedsReports] must know each kind that has receipts.
// Terminals come first, as they say which commands the other kinds are about.
func memoryKinds() [4]memoryKind {
	return [...]memoryKind{
		{"terminals", openTerminals, func() receipt { return new(terminalReceipt) }},
		{"history", openHistory, func() receipt { return new(historyReceipt) }},
		{"pins", openPins, nil},
		{"scripts", openScripts, func() receipt { return new(scriptReceipt) }},
	}
}

// NeedsReports reports whether a call's result or a user's prompt could matter to the
// policy, through its rules for results or through any kind of memory. Scripts do not count:
// only the rare call that replaces a refused one needs its result, and its decision says so.
func (p *Policy) NeedsReports() bool {
	return p.program.NeedsResults() || p.program.UsesHistory() || p.document.HasTerminals || len(p.document.Rego)+len(p.bundles) > 0
}

// subject is one call as one policy sees it.
type subject struct {
	engine *Engine
	req    *request
	known  *facts.Facts
	policy *Policy
	needs  compiler.Needs
	shadow bool
	// depth is 0, but for a call that another makes.
	depth int
}

func (e *Engine) subject(req *request, known *facts.Facts, p *Policy) subject {
	return subject{e, req, known, p, needsOf(p.program, known.Call), slices.Contains(req.shadows, p), 0}
}

func (s subject) query() evaluator.Request { return s.req.query(s.known, s.needs) }

// A memory is one kind of state, for one [subject]. What takes a notebook may run
// several times and on another goroutine, so it must have no effect outside that.
type memory interface {
	// reads reports whether the verdict may depend on the state.
	reads() bool
	// read returns the part that it depends on, to be compared by [reflect.DeepEqual].
	read(book *store.Notebook) (any, error)
	// states returns a function for each state that is possible, given what was read.
	// Calling one puts its state in the call's facts. The memory starts afresh.
	states(read any) ([]func(), error)
	// judged is told of the finding in each state. It may return errReadMore.
	judged(ctx context.Context, finding evaluator.Finding) error
	// changes reports whether the call changes the state, if it runs.
	changes() bool
	// change does so. Unless runs is set, the call may yet be stopped, and only a
	// result will show. The receipt is nil if there is nothing to settle or refund.
	change(book *store.Notebook, runs bool) (receipt, error)
}

var (
	errReadMore = errors.New("more of the state is needed")
	errStale    = errors.New("the state has changed since the call was judged")
)

// A memoryError says why a call cannot be judged, in a sentence for the agent.
type memoryError string

func (e memoryError) Error() string { return string(e) }

// storeError is the store's failure to read the state.
type storeError struct{ error }

// recalled is a memory, and what a verdict took it to hold.
type recalled struct {
	memory
	kind   string
	policy *Policy
	depth  int
	state  any
	// sight is what the state was read from.
	sight *store.Sight
}

// maxStates bounds how many times one policy judges one call.
const maxStates = 64

const errTooUncertain = memoryError("Too much depends on earlier calls that may or may not have run. " +
	"Ask an operator to look at `regent history`.")

// terminals returns the memory that is read before the others are opened, if there is one.
func (s subject) terminals() []recalled { kinds := memoryKinds(); return s.open(kinds[:1]) }

// memories returns the others.
func (s subject) memories() []recalled { kinds := memoryKinds(); return s.open(kinds[1:]) }

func (s subject) open(kinds []memoryKind) (memories []recalled) {
	for _, kind := range kinds {
		if m := kind.open(s); m != nil {
			memories = append(memories, recalled{memory: m, kind: kind.name, policy: s.policy, depth: s.depth})
		}
	}
	return memories
}

// recall reads memories, and returns a function for each state that they could be in together.
func (s subject) recall(ctx context.Context, memories []recalled) ([]func(), error) {
	read, sights := make([]any, len(memories)), make([]*store.Sight, len(memories))
	if slices.ContainsFunc(memories, func(m recalled) bool { return m.reads() }) {
		ctx, cancel := context.WithDeadline(ctx, s.req.deadline)
		defer cancel()
		// A debt may be the refund of something that loosened.
		err := s.engine.payDebts(ctx)
		if err == nil {
			err = s.engine.store.WithNotes(ctx, s.req.at, func(book *store.Notebook) (err error) {
				for i := 0; i < len(memories) && err == nil; i++ {
					if memories[i].reads() {
						sights[i] = book.Watch(func() { read[i], err = memories[i].read(book) })
					}
				}
				return err
			})
		}
		if err != nil {
			return nil, storeError{err}
		}
		s.engine.storeWorks()
	}
	all := []func(){func() {}}
	for i := range memories {
		memories[i].state, memories[i].sight = read[i], sights[i]
		states, err := memories[i].states(read[i])
		if err != nil {
			return nil, err
		}
		if len(all)*len(states) > maxStates {
			return nil, errTooUncertain
		}
		var combined []func()
		for _, others := range all {
			for _, state := range states {
				combined = append(combined, func() { others(); state() })
			}
		}
		all = combined
	}
	return all, nil
}

// inEachState runs judge in every state that the subject's memories could be in.
func (s subject) inEachState(ctx context.Context, judge func() error) error {
	states, err := s.recall(ctx, s.memories())
	for i := 0; i < len(states) && err == nil; i++ {
		states[i]()
		err = judge()
	}
	return err
}

// judgement is a policy's strictest finding in the states that are possible.
type judgement struct {
	evaluator.Finding
	fault    decisionlog.Fault
	memories []recalled
	// uncertain says that another state gives another verdict.
	uncertain bool
	doubted   []hold
}

const reasonUncertain = " Regent is not sure of an earlier call or of its result, so it assumes the stricter case."

// judge leaves the state with the strictest finding in the call's facts.
func (s subject) judge(ctx context.Context) (j judgement) {
	var memories []recalled
	terminals := s.terminals()
	first, err := s.recallTerminals(ctx, terminals)
	if err != nil {
		j.Finding, j.fault = s.engine.failed(err)
		return j
	}
	err = s.inTurn(ctx, func() error { // Opening a memory may analyse the call.
		first()
		if memories = s.memories(); memories != nil {
			return errReadMore
		}
		j.Finding, j.fault = s.evaluate(ctx)
		return nil
	})
	for errors.Is(err, errReadMore) {
		var states []func()
		if states, err = s.recall(ctx, memories); err == nil {
			err = s.inTurn(ctx, func() (err error) {
				j, err = s.judgeStates(ctx, memories, states)
				return err
			})
		}
	}
	if err == nil && terminals != nil {
		err = terminals[0].judged(ctx, j.Finding)
		// An agent must always be able to stop what it has started.
		if j.memories = append(j.memories, terminals...); terminals[0].memory.(*terminalMemory).found.Interrupts {
			j.Limits = nil
		}
	}
	if err != nil {
		j.Finding, j.fault = s.engine.failed(err)
	}
	return j
}

// recallTerminals returns the function that puts the terminals' one state in the call's facts.
func (s subject) recallTerminals(ctx context.Context, terminals []recalled) (assume func(), err error) {
	if terminals == nil {
		return func() {}, nil
	}
	states, err := s.recall(ctx, terminals)
	if err != nil {
		return nil, err
	}
	return states[0], nil
}

func (s subject) judgeStates(ctx context.Context, memories []recalled, states []func()) (judgement, error) {
	j, strictest := judgement{memories: memories}, 0
	var limits []evaluator.Limit
	for i, assume := range states {
		assume()
		finding, fault := s.evaluate(ctx)
		for _, m := range memories {
			if err := m.judged(ctx, finding); err != nil {
				return judgement{}, err
			}
		}
		if len(states) > 1 && finding.Verdict == pdp.ApprovalRequired && s.policy.hasApprovers() {
			holds, err := s.holds(ctx)
			if err != nil {
				return judgement{}, err
			}
			j.doubted = append(j.doubted, holds...)
		}
		j.uncertain = j.uncertain || i > 0 && finding.Verdict != j.Verdict
		if i == 0 || finding.Verdict < j.Verdict {
			j.Finding, j.fault, strictest = finding, fault, i
		}
		for _, l := range finding.Limits {
			if !slices.ContainsFunc(limits, func(other evaluator.Limit) bool { return reflect.DeepEqual(l, other) }) {
				limits = append(limits, l)
			}
		}
	}
	if j.Limits = limits; len(states) > 1 {
		states[strictest]()
	}
	if j.uncertain && j.Verdict == pdp.Deny {
		j.Reason += reasonUncertain
	}
	return j, nil
}

// changes reports whether a call with this verdict would change any memory.
func (v verdict) changes() bool {
	return slices.ContainsFunc(v.memories, func(m recalled) bool { return m.changes() })
}

// changeMemories is the part of a spend that checks and changes memories. It reports
// whether the call's result could change them further.
func changeMemories(book *store.Notebook, req *request, spendID, holder string, memories []recalled) (wantsResult bool, err error) {
	for _, m := range memories {
		if !m.reads() || m.sight != nil && book.Shows(m.sight) {
			continue
		}
		if state, err := m.read(book); err != nil {
			return false, err
		} else if !reflect.DeepEqual(state, m.state) {
			return false, errStale
		}
	}
	record := callRecord{Grant: req.Grant, Server: req.Server, Holder: holder, Reports: req.Results > pdp.IgnoresResults}
	for _, m := range memories {
		if !m.changes() {
			continue
		}
		receipt, err := m.change(book, !req.HostDecides)
		if err != nil {
			return false, err
		}
		if receipt != nil {
			record.entries = append(record.entries, callEntry{Kind: m.kind, Policy: m.policy.absolutePath, Depth: m.depth, receipt: receipt})
		}
	}
	if len(record.entries) == 0 {
		return false, nil
	}
	if record.wantsResult() && req.ID != "" {
		addAlias(book, req, holder)
	}
	return record.wantsResult(), record.save(book, spendID)
}
