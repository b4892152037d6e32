package relay

import (
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"maps"
	"math/big"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/adapters/internal/mcp"
)

const (
	// MaxPending bounds the requests that await a reply.
	MaxPending = 10_000
	// ambiguousBits is the size of the set of ids whose replies cannot be trusted.
	ambiguousBits = 1 << 20
)

var (
	errInFlight = errors.New("the request's id is that of another, which is still in flight")
	errFull     = fmt.Errorf("the limit of %d requests in flight is reached; wait for replies or cancel some", MaxPending)
	errLongID   = fmt.Errorf("the request's id is longer than the limit of %d bytes", mcp.MaxIDBytes)

	hashSeed = maphash.MakeSeed()
)

type requestKey struct {
	session string
	id      mcp.Key
}

// A Request is a request that awaits its reply. It holds no more of its body
// than a check of its result needs.
type Request struct {
	key    requestKey
	ID     jsontext.Value
	isList bool
	// getsInstructions says that its reply may have the server's.
	getsInstructions bool
	// startsTask says that a task in its reply is a new one.
	startsTask bool
	// index is its message's, in a batch.
	index    int
	Revision string
	// Unbatched says that it can be withdrawn or cut off without harming another request.
	Unbatched bool
	// ambiguous says that a reply under this id may be to an earlier request.
	ambiguous bool
	// shared says that the client has also sent a reply under this id.
	shared  bool
	decided bool
	refund  string
	// watches are the calls whose result the reply holds, and which need that checked.
	watches []watch
	// grant made the request, and stream is where its reply belongs.
	grant  string
	stream *stream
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
	byKey     map[requestKey]*Request
	ambiguous big.Int
	late      lateRequests
	closed    error
}

func ambiguousBit(key requestKey) int {
	return int(maphash.Comparable(hashSeed, key) % ambiguousBits)
}

// open adds all of a message's requests, or none.
func (t *pendingRequests) open(session, grant string, s *Message) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, msg := range s.Parts {
		if msg.Answers != nil {
			t.markShared(requestKey{session, mcp.KeyOf(msg.Answers)})
		}
		if msg.ID == nil {
			continue
		}
		f := &Request{
			key:              requestKey{session, mcp.KeyOf(msg.ID)},
			ID:               msg.ID.Clone(),
			index:            i,
			startsTask:       !msg.AboutTask,
			isList:           msg.Method == mcp.MethodListTools,
			getsInstructions: mcp.GetsInstructions(msg.Method),
			Unbatched:        len(s.Parts) == 1,
			Revision:         msg.Revision,
			grant:            grant,
			stream:           s.stream,
			delivery:         s.delivery,
		}
		if err := t.add(f); err != nil {
			t.remove(s)
			return err
		}
		s.Requests = append(s.Requests, f)
		s.reusesID = s.reusesID || t.late.mayHave(f.key)
	}
	return nil
}

func (t *pendingRequests) markShared(key requestKey) {
	t.markAmbiguous(key)
	if f := t.byKey[key]; f != nil {
		f.shared = true
	}
}

func (t *pendingRequests) add(f *Request) error {
	switch {
	case t.closed != nil:
		return t.closed
	case len(f.ID) > mcp.MaxIDBytes:
		return errLongID
	case t.byKey[f.key] != nil:
		return errInFlight
	case len(t.byKey) >= MaxPending:
		return errFull
	case t.byKey == nil:
		t.byKey = map[requestKey]*Request{}
	}
	f.ambiguous = f.key.id.Ambiguous() || t.ambiguous.Bit(ambiguousBit(f.key)) == 1
	t.byKey[f.key] = f
	return nil
}

// markDecided reports whether a message that has been decided is still wanted.
func (t *pendingRequests) markDecided(s *Message, answer mcp.Answer, watches [][]watch) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	wanted := true
	for i, f := range s.Requests {
		f.decided, f.refund = true, mcp.UndoToken(answer.DecisionOn(f.index))
		if watches != nil {
			f.watches = watches[i]
		}
		wanted = wanted && (!f.Unbatched || t.byKey[f.key] == f)
	}
	return wanted
}

// find returns the request that a reply with this id is to, or nil. If that is
// settle, it is removed.
func (t *pendingRequests) find(session string, id jsontext.Value, settle *Request) *Request {
	key := requestKey{session, mcp.KeyOf(id)}
	t.mu.Lock()
	defer t.mu.Unlock()
	f, pending := t.byKey[key]
	if !pending {
		f, _ = t.late.get(key)
	}
	if f == nil || !f.decided || key.id.Ambiguous() && t.search(session, func(other *Request) bool { return other.key.id.IsText() }) {
		return nil
	}
	if f == settle {
		delete(t.byKey, key)
		if !pending {
			t.late.remove(key)
		}
	}
	return f
}

// cancel removes and returns a request, or nil. One that is still being decided
// is withdrawn, and will never be sent.
func (t *pendingRequests) cancel(session string, id jsontext.Value) (f *Request, watches []watch, withdrawn bool) {
	key := requestKey{session, mcp.KeyOf(id)}
	t.mu.Lock()
	defer t.mu.Unlock()
	if f = t.byKey[key]; f == nil {
		return nil, nil, false
	}
	delete(t.byKey, key)
	if f.decided || !f.Unbatched {
		t.giveUp(f)
		return f, f.watches, false
	}
	f.Stop()
	return f, nil, true
}

// drop removes and returns the requests of a message that was not sent.
func (t *pendingRequests) drop(s *Message) []*Request {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.remove(s)
}

// abandon removes and returns the unanswered requests of a message that was.
func (t *pendingRequests) abandon(s *Message) []*Request {
	t.mu.Lock()
	defer t.mu.Unlock()
	removed := t.remove(s)
	for _, f := range removed {
		t.giveUp(f)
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
func (t *pendingRequests) close(cause error) (removed []*Request, watches []watch) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, f := range t.byKey {
		f.Stop()
		removed, watches = append(removed, f), append(watches, f.watches...)
	}
	t.byKey, t.closed = nil, cause
	return removed, watches
}

// any reports whether test holds for a request of a session whose reply may come.
func (t *pendingRequests) any(session string, test func(*Request) bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.search(session, test)
}

func (t *pendingRequests) search(session string, test func(*Request) bool) bool {
	for _, requests := range []iter.Seq[*Request]{maps.Values(t.byKey), t.late.values} {
		for f := range requests {
			if f.key.session == session && test(f) {
				return true
			}
		}
	}
	return false
}

// awaited reports whether any of a message's requests is still in flight.
func (t *pendingRequests) awaited(s *Message) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(s.Requests, func(f *Request) bool { return t.byKey[f.key] == f })
}

func (t *pendingRequests) remove(s *Message) (removed []*Request) {
	for _, f := range s.Requests {
		if t.byKey[f.key] == f {
			delete(t.byKey, f.key)
			removed = append(removed, f)
		}
	}
	return removed
}

// giveUp notes that a request which has left the table may yet be answered.
func (t *pendingRequests) giveUp(f *Request) {
	t.markAmbiguous(f.key)
	if f.stream.mayBeLate && !f.refunded.Load() {
		t.late.add(f)
	}
}

func (t *pendingRequests) markAmbiguous(key requestKey) {
	t.ambiguous.SetBit(&t.ambiguous, ambiguousBit(key), 1)
}
