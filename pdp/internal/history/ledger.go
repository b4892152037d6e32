// Package history keeps the names and values that policies remember, in a store's notes.
//
// Regent cannot always know that a call ran. So of each name and value it keeps two
// bounds: until when it is surely remembered, and until when it may be. A call is
// judged in every state between them, and the strictest verdict stands.
//
// An owner's changes are numbered in steps. Forgetting only notes its step, which
// makes all earlier ones void, so it costs the same however much was remembered.
package history

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"maps"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/regent/regent/pdp/internal/store"
)

const (
	// MaxNames bounds the names of one [Owner].
	MaxNames = 256
	// MaxValues bounds what one rule remembers of one call, result or prompt.
	MaxValues = 20_000
	// maxAwaited bounds the calls whose results can still clear a doubt about one name.
	maxAwaited = 64

	// LedgerPrefix starts the key of each owner's listed note.
	LedgerPrefix = "history:"
)

// ErrFull refuses a change that would take an owner past [MaxNames].
var ErrFull = errors.New("the history holds 256 names, which is the limit")

var errDamaged = errors.New("a record of history is damaged")

// Owner says whose history it is.
type Owner struct {
	// Policy is the file's absolute path.
	Policy string `json:"policy"`
	Grant  string `json:"grant"`
	// Session is empty unless the policy's scope is the session.
	Session string `json:"session,omitempty"`
	Shadow  bool   `json:"shadow,omitempty"`
}

// Key names the owner's ledger.
func (o Owner) Key() string {
	return LedgerPrefix + digest(fmt.Sprintf("%q %q %q %t", o.Policy, o.Grant, o.Session, o.Shadow))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// stamp says at which step something was remembered, and until when.
type stamp struct {
	Step    int64         `json:"step"`
	Expires store.Instant `json:"expires"`
}

// holds reports whether a stamp has outlasted both the time and a forgetting.
func (s stamp) holds(forgot int64, now store.Instant) bool {
	return s.Step >= forgot && s.Expires > now
}

// with adds a stamp. A short life never cuts a longer one.
func (s stamp) with(other stamp, forgot int64, now store.Instant) stamp {
	switch {
	case !other.holds(forgot, now):
		return s
	case !s.holds(forgot, now):
		return other
	}
	return stamp{max(s.Step, other.Step), max(s.Expires, other.Expires)}
}

// bounds is what is known of a name or a value.
type bounds struct {
	Sure  stamp `json:"sure,omitzero"`
	Maybe stamp `json:"maybe,omitzero"`
}

// Source is the call that remembered something. A prompt has no Tool.
type Source struct {
	Tool     string        `json:"tool,omitempty"`
	Decision string        `json:"decision"`
	At       store.Instant `json:"at"`
}

// name is the state of one name.
type name struct {
	bounds
	// Forgot is the last step that surely forgot it, and MaybeForgot the last that may have.
	Forgot      int64         `json:"forgot,omitempty"`
	MaybeForgot int64         `json:"maybe_forgot,omitempty"`
	ForgotAt    store.Instant `json:"forgot_at,omitempty"`
	// Incomplete holds while values that were not kept would have lasted.
	Incomplete stamp `json:"incomplete,omitzero"`
	// Awaited has, by decision, what calls may teach whose results have not come.
	Awaited map[string]stamp `json:"awaited,omitempty"`
	// Until is when nothing depends on this record any more.
	Until store.Instant `json:"until"`
	By    Source        `json:"by,omitzero"`
}

// ledger is all of an owner's history but for its values.
type ledger struct {
	Owner Owner `json:"owner"`
	// Secret is the key of the values' hashes.
	Secret string `json:"secret"`
	Step   int64  `json:"step"`
	// Refunds counts them, so that a refund can tell if what it would restore still stands.
	Refunds int64            `json:"refunds,omitempty"`
	Names   map[string]*name `json:"names"`

	book    *store.Notebook
	now     store.Instant
	mac     hash.Hash
	buckets map[bucketID]*bucket
	err     error
}

// load returns an empty ledger if there is none.
func load(book *store.Notebook, key string) (*ledger, error) {
	l := &ledger{book: book, now: book.Now(), Names: map[string]*name{}}
	if stored := book.Get(key); stored != nil && (jsonv2.Unmarshal(stored, l) != nil || l.Names == nil) {
		return nil, errDamaged
	}
	maps.DeleteFunc(l.Names, func(_ string, n *name) bool { return n == nil || n.Until <= l.now })
	return l, nil
}

// name returns a name's record, which it keeps at least until a time.
func (l *ledger) name(text string, until store.Instant) *name {
	if l.Names[text] == nil {
		l.Names[text] = &name{}
	}
	n := l.Names[text]
	n.Until = max(n.Until, until)
	return n
}

func (l *ledger) hash(name, value string) (sum valueHash) {
	if l.mac == nil {
		l.mac = hmac.New(sha256.New, []byte(l.Secret))
	}
	l.mac.Reset()
	l.mac.Write([]byte(name + "\x00" + comparableForm(value)))
	return valueHash(l.mac.Sum(nil))
}

func (l *ledger) save() error {
	if len(l.Names) > MaxNames {
		return ErrFull
	}
	var until store.Instant
	for _, n := range l.Names {
		until = max(until, n.Until)
		maps.DeleteFunc(n.Awaited, func(_ string, s stamp) bool { return s.Expires <= l.now })
	}
	l.saveBuckets()
	value, err := json.Marshal(l)
	l.book.Put(store.Note{Key: l.Owner.Key(), Holder: l.Owner.Holder(), Expires: until, Value: value, Listed: true})
	return errors.Join(l.err, err)
}

// Holder names the limit that the owner's notes count against. A shadow policy
// cannot fill up the grant's own.
func (o Owner) Holder() string {
	if o.Shadow {
		return "shadow " + o.Grant
	}
	return o.Grant
}

func timeOf(t store.Instant) time.Time { return time.Unix(0, int64(t)).UTC() }
