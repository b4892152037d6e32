package engine

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/regent/regent/pdp/internal/store"
)

const (
	countKeyNote = "key:counts"
	// countKeyReuse is how long an engine goes by the key that it has read. A state that
	// is emptied gets a new one.
	countKeyReuse = time.Minute
)

// countKey is a secret of the state's. The id of a count that is split by a value is made
// with it, so that a reader of the log cannot test guesses of that value.
type countKey []byte

// readCountKey makes the key if there is none. It returns nil if the store fails.
func readCountKey(ctx context.Context, s store.Store, at time.Time) (key countKey) {
	if s.WithNotes(ctx, at, func(book *store.Notebook) error {
		if key = book.Get(countKeyNote); key == nil {
			key = []byte(rand.Text())
			book.Put(store.Note{Key: countKeyNote, Value: key, Expires: store.Never})
		}
		return nil
	}) != nil {
		return nil
	}
	return key
}

func (key countKey) id(c store.Counter) string {
	digest := sha256.New()
	if c.Per != "" {
		digest = hmac.New(sha256.New, key)
	}
	fmt.Fprintf(digest, "%q %d %t %q %q %q %q %q %q", c.Name, c.Window, c.Sliding, c.Scope, c.Policy, c.Server, c.Grant, c.Session, c.Per)
	return hex.EncodeToString(digest.Sum(nil)[:8])
}

// loggedID is empty if the id would need a key, and there is none.
func (key countKey) loggedID(c store.Counter) string {
	if c.Per != "" && key == nil {
		return ""
	}
	return key.id(c)
}

type recentCountKey struct {
	countKey
	read time.Time
}

// countID returns what the log calls the count that has refused a call, which may be nil.
func (e *Engine) countID(ctx context.Context, req *request, c *store.Counter) string {
	if c == nil || e.options.Log == nil || req.DryRun {
		return ""
	}
	if c.Per == "" {
		return countKey(nil).id(*c)
	}
	key := e.countKey.Load()
	if key == nil || req.at.Sub(key.read) >= countKeyReuse {
		if key = (&recentCountKey{readCountKey(ctx, e.store, req.at), req.at}); key.countKey != nil {
			e.countKey.Store(key)
		}
	}
	return key.loggedID(*c)
}
