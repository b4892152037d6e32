package relay

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/pdp"
)

const (
	// continuationTTL is how long a person may take to give the input.
	continuationTTL = time.Hour
	// MaxRounds bounds the continuations of one charge, as each may run the tool again.
	MaxRounds = 16
)

type digest = [sha256.Size]byte

// A continuation is leave to send a call once more, because the server answered it
// with input_required. It is kept here, as a client could copy or make up any
// requestState.
type continuation struct {
	// call stands for the caller, the tool and the arguments.
	call digest
	// state stands for the server's requestState. It is nil if that was too long to see.
	state    *digest
	approved bool
	// resultToken is that of the call's one decision.
	resultToken string
	round       int
	expires     time.Time
}

// continuations holds the latest MaxPending. The zero value is ready to use.
type continuations struct {
	mu   sync.Mutex
	open []continuation
}

func (t *continuations) add(c continuation) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.open = append(t.open[max(0, len(t.open)+1-MaxPending):], c)
}

// take removes and returns a continuation, or nil.
func (t *continuations) take(call, state digest) *continuation {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	t.open = slices.DeleteFunc(t.open, func(c continuation) bool { return now.After(c.expires) })
	i := slices.IndexFunc(t.open, func(c continuation) bool { return c.call == call && (c.state == nil || *c.state == state) })
	if i < 0 {
		return nil
	}
	c := t.open[i]
	t.open = slices.Delete(t.open, i, i+1)
	return &c
}

// callDigest is the same for a call whose keys are ordered or spaced differently.
func callDigest(call pdp.Call) digest {
	arguments := jsontext.Value(call.Arguments).Clone()
	if len(arguments) == 0 {
		arguments = jsontext.Value("{}")
	}
	_ = arguments.Format(jsontext.ReorderRawObjects(true)) // It has been read as JSON.
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q %q ", call.Grant, call.Server, call.Session, call.Method, call.Tool)
	hash.Write(arguments)
	return digest(hash.Sum(nil))
}

// judge decides a message. One that continues a call is not charged again,
// and needs no second approval.
func (g *Guard) judge(s *Message) mcp.Answer {
	gate := g.Gate
	gate.OnWait = s.Place.Leave
	if len(s.Parts) != 1 || len(s.Requests) != 1 || !mcp.Stateless(s.Parts[0].Revision) {
		return gate.Decide(s.Context, s.parsed)
	}
	f, part, call := s.Requests[0], s.Parts[0], s.parsed.Call(0)
	if part.Continues {
		if f.resumes = g.shared.continuations.resume(s.Context, g.Gate, call, part.RequestState); f.resumes != nil {
			f.next = f.resumes.following()
			return mcp.Answer{Decision: f.resumes.decision()}
		}
	}
	answer := gate.Decide(s.Context, s.parsed)
	f.next = firstContinuation(call, answer.Decision)
	return answer
}

// firstContinuation returns nil for a call that used nothing, and so loses nothing by being decided anew.
func firstContinuation(call pdp.Call, d pdp.Decision) *continuation {
	if !d.Allowed() || mcp.UndoToken(d) == "" && d.ApprovalID == "" && d.ResultToken == "" {
		return nil
	}
	return &continuation{call: callDigest(call), approved: d.ApprovalID != "", resultToken: d.ResultToken, round: 1}
}

func (c *continuation) following() *continuation {
	return &continuation{call: c.call, approved: c.approved, resultToken: c.resultToken, round: c.round + 1}
}

func (c *continuation) decision() pdp.Decision {
	return pdp.Decision{Verdict: pdp.Allow, ResultToken: c.resultToken}
}

// resume takes the continuation that a request is due, unless the policy has since
// come to refuse the call.
func (t *continuations) resume(ctx context.Context, gate mcp.Gate, call pdp.Call, state string) *continuation {
	c := t.take(callDigest(call), sha256.Sum256([]byte(state)))
	if c == nil {
		return nil
	}
	call.DryRun, call.NoApprovalRequest = true, true
	if verdict := gate.Ask(ctx, call).Verdict; verdict == pdp.Deny || verdict == pdp.ApprovalRequired && !c.approved {
		t.add(*c)
		return nil
	}
	return c
}

// expect opens a continuation, which may be nil, unless its call has had its rounds.
func (t *continuations) expect(next *continuation, state *digest) {
	if next != nil && next.round <= MaxRounds {
		c := *next
		c.expires, c.state = time.Now().Add(continuationTTL), state
		t.add(c)
	}
}

// expectContinuation acts on a reply of input_required, whose text may be nil.
func (g *Guard) expectContinuation(f *Request, reply []byte) {
	var state *digest
	if reply != nil {
		state = new(sha256.Sum256([]byte(mcp.RequestStateOf(reply))))
	}
	g.shared.continuations.expect(f.next, state)
}

// Rounds lets calls continue for an adapter that has no [Guard]. The zero value is ready to use.
type Rounds struct{ continuations continuations }

// Decide judges a call, whose state is nil unless it answers input_required. If the server
// asks for input, give its requestState to expect.
func (r *Rounds) Decide(ctx context.Context, gate mcp.Gate, call pdp.Call, state *string) (d pdp.Decision, expect func(state string)) {
	var resumed, next *continuation
	if state != nil {
		resumed = r.continuations.resume(ctx, gate, call, *state)
	}
	if resumed != nil {
		d, next = resumed.decision(), resumed.following()
	} else {
		d = gate.Ask(ctx, call)
		next = firstContinuation(call, d)
	}
	return d, func(state string) { r.continuations.expect(next, new(sha256.Sum256([]byte(state)))) }
}
