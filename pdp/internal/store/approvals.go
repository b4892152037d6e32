package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/regent/regent/pdp/admin"
)

// MaxPending bounds the requests of one grant that wait for a person.
const MaxPending = 100

// ErrTooManyPending refuses to open a request past [MaxPending].
var ErrTooManyPending = errors.New("the grant has 100 calls waiting for approval, which is the limit")

// Approval is a stored request.
type Approval struct {
	admin.Approval
	// Key is a digest of all that the request is bound to. Identical calls share it.
	Key [sha256.Size]byte
}

// Ruling is a person's answer. It stands until Expires.
type Ruling struct {
	admin.Ruling
	At, Expires time.Time
}

// openRequest opens the request of a call that has none. A dry run opens nothing.
func openRequest(tx Tx, spend *Spend, now time.Time) (Outcome, error) {
	if tx.Pending(spend.Approval.Grant, InstantOf(now)) >= MaxPending {
		return Outcome{}, ErrTooManyPending
	}
	if spend.DryRun {
		return Outcome{}, nil
	}
	request, skew := *spend.Approval, now.Sub(spend.At)
	request.Created, request.Expires = request.Created.Add(skew), request.Expires.Add(skew)
	tx.PutApproval(request)
	request.Arguments, request.Commands = nil, nil
	return Outcome{Approval: &request}, nil
}

func liveRequest(tx Tx, id string, now time.Time) (Approval, error) {
	if request, found := tx.Approval(id); found && request.Expires.After(now) {
		return request, nil
	}
	return Approval{}, admin.ErrNotFound
}

// Approval implements [Store].
func (r *Rules) Approval(ctx context.Context, id string, at time.Time) (Approval, error) {
	return Update(ctx, r, at, func(tx Tx, now time.Time) (Approval, error) { return liveRequest(tx, id, now) })
}

// ResolveApproval implements [Store].
func (r *Rules) ResolveApproval(ctx context.Context, ruling Ruling) (Approval, error) {
	return Update(ctx, r, ruling.At, func(tx Tx, now time.Time) (Approval, error) {
		request, err := liveRequest(tx, ruling.ID, now)
		if err != nil {
			return Approval{}, err
		}
		if request.Status == admin.Rejected || request.Status == ruling.Status {
			return Approval{}, admin.ErrRuled
		}
		request.Status, request.Approver, request.Note = ruling.Status, ruling.Approver, ruling.Note
		// An expiry that the ruling keeps is on the store's clock already.
		if !ruling.Expires.Equal(request.Expires) {
			request.Expires = ruling.Expires.Add(now.Sub(ruling.At))
		}
		tx.PutApproval(request)
		return request, nil
	})
}

// OldestFirst is the order of [Store.Approvals].
func OldestFirst(a, b Approval) int {
	return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
}
