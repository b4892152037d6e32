package engine

import (
	"context"
	"crypto/sha256"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
)

// maxAnswerBytes bounds the answers that an engine keeps.
const maxAnswerBytes = 8 << 20

// answers keeps what Rego made of the inputs that repeat. Quotas, approvals and memory are
// applied afterwards, and what a rule reads of memory is part of its input.
type answers struct {
	// sighted has a hash of recent inputs. One is kept from its second sighting, so that
	// those which never repeat cost almost nothing and push nothing out.
	sighted [1 << 16]atomic.Uint32

	mu    sync.Mutex
	kept  *simplelru.LRU[answerKey, evaluator.Finding]
	bytes int
}

type answerKey struct {
	policy, revision string
	input            [sha256.Size]byte
}

func newAnswers() *answers {
	a := &answers{}
	a.kept, _ = simplelru.NewLRU(math.MaxInt, func(_ answerKey, finding evaluator.Finding) { a.bytes -= answerSize(finding) }) // The size is positive.
	return a
}

func answerSize(finding evaluator.Finding) int {
	const overhead, perLimit = 384, 192
	size := overhead + len(finding.Rule) + len(finding.Reason)
	for _, limit := range finding.Limits {
		size += perLimit + len(limit.Counter) + len(limit.OnDeny)
		for _, value := range limit.Per {
			size += 16 + len(value)
		}
	}
	return size
}

// keyOf reports false for an input that is not worth keeping.
func (a *answers) keyOf(p *Policy, input *facts.Input) (answerKey, bool) {
	hash := input.Hash()
	if slot, mark := &a.sighted[hash>>48], uint32(hash>>16); slot.Load() != mark {
		slot.Store(mark)
		return answerKey{}, false
	}
	text, fits := input.AppendKey(make([]byte, 0, 128))
	return answerKey{p.name, p.revision, sha256.Sum256(text)}, fits
}

func (a *answers) get(key answerKey) (evaluator.Finding, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.kept.Get(key)
}

func (a *answers) put(key answerKey, finding evaluator.Finding) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.kept.Remove(key)
	a.kept.Add(key, finding)
	for a.bytes += answerSize(finding); a.bytes > maxAnswerBytes; {
		a.kept.RemoveOldest()
	}
}

// answer returns what the policy's Rego makes of the call, by the shortest way.
func (s subject) answer(ctx context.Context) (evaluator.Finding, error) {
	input := s.known.Gather(s.needs)
	if time.Until(s.req.deadline) <= 0 {
		return evaluator.Finding{}, evaluator.ErrDeadline
	}
	answers := s.engine.answers
	if s.req.lookups != nil || s.needs.ReadsClock() || s.policy.evaluator.IsWatched() {
		return s.policy.evaluator.Decide(ctx, s.req.queryOn(input.Term()))
	}
	key, repeats := answers.keyOf(s.policy, &input)
	if !repeats {
		return s.ask(ctx, &input)
	}
	if finding, known := answers.get(key); known {
		return finding, nil
	}
	finding, err := s.ask(ctx, &input)
	if err == nil {
		answers.put(key, finding)
	}
	return finding, err
}

func (s subject) ask(ctx context.Context, input *facts.Input) (evaluator.Finding, error) {
	rego, usual := s.policy.evaluator, s.needs.Usual()
	if usual != nil && !input.Miscased {
		if finding, holds := rego.Usual(ctx, usual, s.known.Args, s.req.deadline); holds {
			return finding, nil
		}
	}
	finding, err := rego.Decide(ctx, s.req.queryOn(input.Needed()))
	if usual != nil && finding.Verdict == pdp.Allow {
		rego.LearnUsual(usual, finding)
	}
	return finding, err
}
