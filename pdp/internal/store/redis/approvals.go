package redis

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"maps"
	"slices"
	"time"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/store"
)

// Approvals implements [store.Store].
func (s *Store) Approvals(ctx context.Context, at time.Time) ([]store.Approval, error) {
	found := map[string]store.Approval{}
	err := s.scan(ctx, at, "approvals", "*", func(r *reply) bool {
		approval := r.request()
		found[approval.ID] = approval
		return true
	})
	if err != nil {
		return nil, err
	}
	return slices.SortedFunc(maps.Values(found), func(a, b store.Approval) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
	}), nil
}

// Approval implements [store.Store].
func (s *Store) Approval(ctx context.Context, id string, at time.Time) (store.Approval, error) {
	return whole(s.run(ctx, at, "approval", digest(id)))
}

// ResolveApproval implements [store.Store]. Unless the ruling keeps the request's expiry, it
// stands for the time between its At and its Expires, from the server's now.
func (s *Store) ResolveApproval(ctx context.Context, ruling store.Ruling) (store.Approval, error) {
	return whole(s.run(ctx, ruling.At, "rule", rand.Text(), digest(ruling.ID), string(ruling.Status), ruling.Approver, ruling.Note,
		ruling.Expires.UnixMicro(), ruling.Expires.Sub(ruling.At).Microseconds()))
}

// appendRequest sends only a request's lifetime, since the server dates it.
func appendRequest(args []any, a *store.Approval) []any {
	if a == nil {
		return args
	}
	var summary []string
	for _, field := range summaryOf(a) {
		summary = append(summary, *field)
	}
	return append(args, hex.EncodeToString(a.Key[:]), digest(a.ID), digest(a.Grant), join(summary...),
		a.Expires.Sub(a.Created).Microseconds(), []byte(a.Arguments), join(a.Commands...))
}

// request reads one without its arguments and commands.
func (r *reply) request() (a store.Approval) {
	key, err := hex.DecodeString(r.text())
	r.require(err == nil && len(key) == len(a.Key))
	copy(a.Key[:], key)
	r.fields(summaryOf(&a)...)
	a.Status, a.Created, a.Expires, a.Approver, a.Note = admin.Status(r.text()), r.time(), r.time(), r.text(), r.text()
	return a
}

func whole(r *reply, err error) (store.Approval, error) {
	if err != nil {
		return store.Approval{}, err
	}
	arguments, commands, approval := r.text(), r.list(), r.request()
	if arguments != "" {
		approval.Arguments = []byte(arguments)
	}
	approval.Commands = commands
	return approval, r.err
}
