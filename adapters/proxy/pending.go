package proxy

import (
	"errors"
	"fmt"
	"hash/maphash"
	"math/big"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/adapters/internal/mcp"
)

const (
	// maxPending bounds the requests that await a reply.
	maxPending = 10_000
	// ambiguousBits is the size of the set of ids whose replies cannot be trusted.
	ambiguousBits = 1 << 20
)

var (
	errInFlight = errors.New("the request's id is that of another, which is still in flight")
	errFull     = fmt.Errorf("the limit of %d requests in flight is reached; wait for replies or cancel some", maxPending)
	errLongID   = fmt.Errorf("the request's id is longer than the limit of %d bytes", mcp.MaxIDBytes)

	ambiguousSeed = maphash.MakeSeed()
)

type requestKey struct {
	session string
	id      mcp.Key
}

// A pendingRequest is a request that awaits its reply. It does not hold its body.
type pendingRequest struct {
	key    requestKey
	id     jsontext.Value
	isList bool
	// index is its message's, in a batch.
	index    int
	revision string
	// unbatched says that it can be withdrawn or cut off without harming another request.
	unbatched bool
	// ambiguous says that a reply under this id may be to an earlier request.
	ambiguous bool
	// shared says that the client has also sent a reply under this id.
	shared  bool
	decided bool
	refund  string
	// resumes is the continuation that it used, and next the one that it may earn.
	resumes, next *continuation
	// interrupted says that the client ended the session meanwhile, so that a 404
	// does not show that it never ran.
	interrupted, refunded atomic.Bool
	delivery
}

// pendingRequests is the table of requests in flight. The zero value is ready to use.
//
// A server need not answer a cancelled request, so that leaves the table at
// once. But it may yet, and if the id has been used again, its reply could earn
// a refund for a call that ran, or pass a tool list off as something else. So
// abandoned ids are hashed into a set of fixed size, which may hold too many but never too few.
// So are the ids of the client's replies, which some servers answer with an error.
type pendingRequests struct {
	mu        sync.Mutex
	byKey     map[requestKey]*pendingRequest
	ambiguous big.Int
	closed    error
}

func ambiguousBit(key requestKey) int {
	return int(maphash.Comparable(ambiguousSeed, key) % ambiguousBits)
}

// open adds all of a clientMessage's requests, or none.
func (t *pendingRequests) open(session string, s *clientMessage) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, msg := range s.messages {
		if msg.Answers != nil {
			t.markShared(requestKey{session, mcp.KeyOf(msg.Answers)})
		}
		if msg.ID == nil {
			continue
		}
		f := &pendingRequest{
			key:       requestKey{session, mcp.KeyOf(msg.ID)},
			id:        msg.ID.Clone(),
			index:     i,
			isList:    msg.Method == mcp.MethodListTools,
			unbatched: len(s.messages) == 1,
			revision:  msg.Revision,
			delivery:  s.delivery,
		}
		if err := t.add(f); err != nil {
			t.remove(s)
			return err
		}
		s.requests = append(s.requests, f)
	}
	return nil
}

func (t *pendingRequests) markShared(key requestKey) {
	t.markAmbiguous(key)
	if f := t.byKey[key]; f != nil {
		f.shared = true
	}
}

func (t *pendingRequests) add(f *pendingRequest) error {
	switch {
	case t.closed != nil:
		return t.closed
	case len(f.id) > mcp.MaxIDBytes:
		return errLongID
	case t.byKey[f.key] != nil:
		return errInFlight
	case len(t.byKey) >= maxPending:
		return errFull
	case t.byKey == nil:
		t.byKey = map[requestKey]*pendingRequest{}
	}
	f.ambiguous = f.key.id.Ambiguous() || t.ambiguous.Bit(ambiguousBit(f.key)) == 1
	t.byKey[f.key] = f
	return nil
}

// markDecided reports whether a clientMessage that has been decided is still wanted.
func (t *pendingRequests) markDecided(s *clientMessage, answer mcp.Answer) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	wanted := true
	for _, f := range s.requests {
		f.decided, f.refund = true, answer.UndoToken(f.index)
		wanted = wanted && (!f.unbatched || t.byKey[f.key] == f)
	}
	return wanted
}

// settle removes and returns the request that a reply answers, or nil.
func (t *pendingRequests) settle(session string, id jsontext.Value) *pendingRequest {
	key := requestKey{session, mcp.KeyOf(id)}
	t.mu.Lock()
	defer t.mu.Unlock()
	f := t.byKey[key]
	if f == nil || !f.decided {
		return nil
	}
	delete(t.byKey, key)
	return f
}

// cancel removes and returns a request, or nil. One that is still being decided
// is withdrawn, and will never be sent.
func (t *pendingRequests) cancel(session string, id jsontext.Value) (f *pendingRequest, withdrawn bool) {
	key := requestKey{session, mcp.KeyOf(id)}
	t.mu.Lock()
	defer t.mu.Unlock()
	if f = t.byKey[key]; f == nil {
		return nil, false
	}
	delete(t.byKey, key)
	if f.decided || !f.unbatched {
		t.markAmbiguous(f.key)
		return f, false
	}
	f.stop()
	return f, true
}

// drop removes and returns the requests of a clientMessage that was not sent.
func (t *pendingRequests) drop(s *clientMessage) []*pendingRequest {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.remove(s)
}

// abandon removes and returns the unanswered requests of a clientMessage that was.
func (t *pendingRequests) abandon(s *clientMessage) []*pendingRequest {
	t.mu.Lock()
	defer t.mu.Unlock()
	removed := t.remove(s)
	for _, f := range removed {
		t.markAmbiguous(f.key)
	}
	return removed
}

// interrupt notes that the client is ending a session.
func (t *pendingRequests) interrupt(session string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, f := range t.byKey {
		if key.session == session {
			f.interrupted.Store(true)
		}
	}
}

// close removes and returns every request, and refuses later ones for a cause.
func (t *pendingRequests) close(cause error) (removed []*pendingRequest) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, f := range t.byKey {
		f.stop()
		removed = append(removed, f)
	}
	t.byKey, t.closed = nil, cause
	return removed
}

// awaited reports whether any of a clientMessage's requests is still in flight.
func (t *pendingRequests) awaited(s *clientMessage) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(s.requests, func(f *pendingRequest) bool { return t.byKey[f.key] == f })
}

func (t *pendingRequests) remove(s *clientMessage) (removed []*pendingRequest) {
	for _, f := range s.requests {
		if t.byKey[f.key] == f {
			delete(t.byKey, f.key)
			removed = append(removed, f)
		}
	}
	return removed
}

func (t *pendingRequests) markAmbiguous(key requestKey) {
	t.ambiguous.SetBit(&t.ambiguous, ambiguousBit(key), 1)
}
