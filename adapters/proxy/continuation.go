package proxy

import (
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
	// maxRounds bounds the continuations of one charge, as each may run the tool again.
	maxRounds = 16
)

type digest = [sha256.Size]byte

// A continuation is leave to send a call once more, because the server answered it
// with input_required. The proxy keeps it, as a client could copy or make up any
// requestState.
type continuation struct {
	// call stands for the caller, the tool and the arguments.
	call digest
	// state stands for the server's requestState. It is nil if that was too long to see.
	state    *digest
	approved bool
	round    int
	expires  time.Time
}

// continuations holds the latest maxPending. The zero value is ready to use.
type continuations struct {
	mu   sync.Mutex
	open []continuation
}

func (t *continuations) add(c continuation) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.open = append(t.open[max(0, len(t.open)+1-maxPending):], c)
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

// judge decides a clientMessage. One that continues a call is not charged again,
// and needs no second approval.
func (g *guard) judge(s *clientMessage) mcp.Answer {
	gate := g.gate
	gate.OnWait = s.place.leave
	if len(s.messages) != 1 || len(s.requests) != 1 || !mcp.Stateless(s.messages[0].Revision) {
		return gate.Decide(s.ctx, s.parsed)
	}
	f := s.requests[0]
	if c := g.resume(s); c != nil {
		f.resumes, f.next = c, &continuation{call: c.call, approved: c.approved, round: c.round + 1}
		return mcp.Answer{Decision: pdp.Decision{Verdict: pdp.Allow}}
	}
	answer := gate.Decide(s.ctx, s.parsed)
	// A call that used nothing loses nothing by being decided anew.
	if d := answer.Decision; d.Allowed() && (answer.UndoToken(0) != "" || d.ApprovalID != "") {
		f.next = &continuation{call: callDigest(s.parsed.Call()), approved: d.ApprovalID != "", round: 1}
	}
	return answer
}

// resume takes the continuation that a request is due, unless the policy has since
// come to refuse the call.
func (g *guard) resume(s *clientMessage) *continuation {
	if !s.messages[0].Continues {
		return nil
	}
	call := s.parsed.Call()
	c := g.continuations.take(callDigest(call), sha256.Sum256([]byte(s.messages[0].RequestState)))
	if c == nil {
		return nil
	}
	call.DryRun, call.NoApprovalRequest = true, true
	if verdict := g.gate.Ask(s.ctx, call).Verdict; verdict == pdp.Deny || verdict == pdp.ApprovalRequired && !c.approved {
		g.continuations.add(*c)
		return nil
	}
	return c
}

// expectContinuation acts on a reply of input_required, whose text may be nil.
func (g *guard) expectContinuation(f *pendingRequest, reply []byte) {
	if f.next == nil || f.next.round > maxRounds {
		return
	}
	c := *f.next
	if c.expires = time.Now().Add(continuationTTL); reply != nil {
		c.state = new(sha256.Sum256([]byte(mcp.RequestStateOf(reply))))
	}
	g.continuations.add(c)
}
