package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/history"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/store"
)

// Up to maxSingleDoubts uncertain names and values are each assumed both ways. Past
// that, those of one name are assumed together, for up to maxDoubts names.
const maxSingleDoubts, maxDoubts = 4, 6

var errTooManyLookups = memoryError(fmt.Sprintf("The call has more than the limit of %d values to look for in history. Send fewer at a time.", history.MaxValues))

// historyMemory is the [memory] of "remember" and "forget".
type historyMemory struct {
	subject
	uses      compiler.HistoryNeeds
	questions []history.Question
	// spellings has the call's values that each question stands for, as 5 and "5".
	spellings map[history.Question][]*ast.Term
	// planned has the call's change in each state.
	planned   []history.Change
	newSecret string
}

func openHistory(s subject) memory {
	uses := s.needs.History()
	if !uses.Reads() && !uses.Changes {
		return nil
	}
	m := &historyMemory{subject: s, uses: uses, spellings: map[history.Question][]*ast.Term{}}
	for _, name := range uses.Names {
		m.questions = append(m.questions, history.Question{Name: name})
	}
	for _, condition := range uses.Seen {
		for _, value := range s.known.Subjects(s.needs, condition) {
			for _, name := range condition.SeenNames() {
				m.ask(name, value)
			}
		}
	}
	if uses.Changes {
		m.newSecret = rand.Text()
	}
	if uses.Asks {
		s.req.lookups = new(evaluator.Lookups)
	}
	return m
}

// owner returns whose history a policy reads for a caller.
func (p *Policy) owner(caller pdp.Caller, shadow bool) history.Owner {
	owner := history.Owner{Policy: p.absolutePath, Grant: caller.Grant, Shadow: shadow}
	if p.document.History.Scope == policy.ScopeSession {
		owner.Session = caller.Session
	}
	return owner
}

func (s subject) owner() history.Owner { return s.policy.owner(s.req.Caller, s.shadow) }

// ask reports whether the question is a new one.
func (m *historyMemory) ask(name string, value *ast.Term) bool {
	text, isScalar := evaluator.ScalarText(value.Value)
	q := history.Question{Name: name, Value: text, HasValue: true}
	if !isScalar || len(m.spellings) > history.MaxValues || slices.ContainsFunc(m.spellings[q], value.Equal) {
		return false
	}
	if m.spellings[q] == nil {
		m.questions = append(m.questions, q)
	}
	m.spellings[q] = append(m.spellings[q], value)
	return true
}

func (m *historyMemory) reads() bool { return len(m.questions) > 0 || m.uses.EveryName }

func (m *historyMemory) read(book *store.Notebook) (any, error) {
	return history.Ask(book, m.owner(), m.questions, m.uses.EveryName)
}

func (m *historyMemory) states(read any) (states []func(), err error) {
	if m.planned = nil; len(m.spellings) > history.MaxValues {
		return nil, errTooManyLookups
	}
	answers, _ := read.(history.Answers)
	if m.req.replayed {
		answers = maps.Clone(answers)
		for _, q := range m.questions {
			if q.Name == policy.PromptName {
				answers[q] = history.Uncertain
			}
		}
	}
	asked := slices.SortedFunc(maps.Keys(answers), func(a, b history.Question) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
	})
	bits, count := doubtBits(asked, answers)
	if count > maxDoubts {
		return nil, errTooUncertain
	}
	for assumed := range 1 << count {
		states = append(states, func() {
			m.assume(asked, func(q history.Question) bool { return answers[q] == history.Present || assumed&bits[q] != 0 })
		})
	}
	return states, nil
}

// doubtBits gives each uncertain answer a bit, which some may share.
func doubtBits(asked []history.Question, answers history.Answers) (bits map[history.Question]int, count int) {
	doubts := slices.DeleteFunc(slices.Clone(asked), func(q history.Question) bool { return answers[q] != history.Uncertain })
	bits = make(map[history.Question]int, len(doubts))
	for i, q := range doubts {
		if i == 0 || len(doubts) <= maxSingleDoubts || q.Name != doubts[i-1].Name {
			count++
		}
		bits[q] = 1 << (count - 1)
	}
	return bits, count
}

func (m *historyMemory) assume(asked []history.Question, holds func(history.Question) bool) {
	if !m.uses.Reads() {
		return
	}
	state := &facts.History{Seen: map[string][]*ast.Term{}}
	for _, condition := range m.uses.Seen {
		for _, name := range condition.SeenNames() {
			state.Seen[name] = nil
		}
	}
	for _, q := range asked {
		switch {
		case !holds(q):
		case q.HasValue:
			state.Seen[q.Name] = append(state.Seen[q.Name], m.spellings[q]...)
		default:
			state.Names = append(state.Names, q.Name)
		}
	}
	m.known.Assume(m.needs, state)
}

func (m *historyMemory) judged(ctx context.Context, finding evaluator.Finding) (err error) {
	if m.uses.Changes && finding.Verdict != pdp.Deny {
		var change history.Change
		change, err = m.policy.evaluator.Changes(ctx, m.query(), m.policy.document.History.Keep)
		m.planned = append(m.planned, change)
	}
	if !m.uses.Asks {
		return err
	}
	// What lib.seen answered to a new question was a guess, and so is all that came of it.
	for _, lookup := range m.req.lookups.Take() {
		if m.ask(lookup.Name, lookup.Value) {
			err = errReadMore
		}
	}
	return err
}

func (m *historyMemory) changes() bool {
	return slices.ContainsFunc(m.planned, func(c history.Change) bool { return !c.IsEmpty() })
}

func (m *historyMemory) change(book *store.Notebook, runs bool) (receipt, error) {
	var forget, remember, await [][]history.Lesson
	for _, c := range m.planned {
		forget, remember, await = append(forget, c.Forget), append(remember, c.Remember), append(await, c.Await)
	}
	by := history.Source{Tool: cmp.Or(m.known.Tool, m.known.Method), Decision: m.req.id}
	made, err := history.Apply(book, history.Call{Owner: m.owner(), By: by, Runs: runs, NewSecret: m.newSecret},
		history.Change{Forget: merge(forget), Remember: merge(remember), Await: merge(await)})
	if made == nil {
		return nil, err
	}
	return &historyReceipt{*made, m.policy.revision}, err
}

// merge joins the lessons of each state. One that some state lacks is uncertain.
func merge(states [][]history.Lesson) (merged []history.Lesson) {
	for _, lesson := range slices.Concat(states...) {
		same := func(other history.Lesson) bool {
			return other.Rule == lesson.Rule && other.Name == lesson.Name && other.For == lesson.For && slices.Equal(other.Values, lesson.Values)
		}
		if !slices.ContainsFunc(merged, same) {
			lacks := func(state []history.Lesson) bool { return !slices.ContainsFunc(state, same) }
			lesson.Uncertain = lesson.Uncertain || slices.ContainsFunc(states, lacks)
			merged = append(merged, lesson)
		}
	}
	return merged
}

type historyReceipt struct {
	history.Receipt
	// Revision is that of the policy whose rules the awaited lessons name.
	Revision string `json:"revision"`
}

func (r *historyReceipt) wantsResult() bool { return r.WantsResult() }

func (r *historyReceipt) refund(book *store.Notebook) error { return r.Refund(book) }

func (r *historyReceipt) learn(ctx context.Context, s subject, a arrival) (settlement, error) {
	outcome := history.Outcome{Came: !a.lost, More: a.more}
	switch result := s.known.Result; {
	case len(r.Awaited) == 0:
	case s.req.replayed, result != nil && !result.Failed && s.policy.revision != r.Revision:
		outcome.Learnt = unknownLessons(r.Awaited)
	case result == nil || result.Failed:
		outcome.Learnt = slices.DeleteFunc(slices.Clone(r.Awaited), func(l history.Lesson) bool { return !l.IfUnread })
	default:
		var states [][]history.Lesson
		if err := s.inEachState(ctx, func() error {
			learnt, err := s.policy.evaluator.Lessons(ctx, s.query(), r.Awaited)
			states = append(states, learnt)
			return err
		}); err != nil {
			return nil, err
		}
		outcome.Learnt = merge(states)
	}
	return func(book *store.Notebook, current receipt) error {
		return current.(*historyReceipt).Settle(book, outcome)
	}, nil
}

// unknownLessons stands for whatever some rules may have taught.
func unknownLessons(lessons []history.Lesson) (unknown []history.Lesson) {
	for _, lesson := range lessons {
		lesson.Uncertain, lesson.Incomplete = true, true
		unknown = append(unknown, lesson)
	}
	return unknown
}
