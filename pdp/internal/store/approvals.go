package store

import (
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

// ApprovalTx is the approvals in a [Tx].
type ApprovalTx interface {
	// ApprovalOf leaves out the arguments and commands, as Approvals does.
	ApprovalOf(key [sha256.Size]byte) (Approval, bool)
	Approval(id string) (Approval, bool)
	// Approvals returns those that expire after t, oldest first.
	Approvals(t Instant) []Approval
	// Pending counts a grant's pending requests that expire after t.
	Pending(grant string, t Instant) int
	// PutApproval replaces the one with the same Key, if there is any.
	PutApproval(approval Approval)
	// DeleteApproval removes the one with the same Key.
	DeleteApproval(approval Approval)
	// DeleteApprovals removes up to limit that have expired by t.
	DeleteApprovals(t Instant, limit int)
}

// request returns the request that a spend's call has, and opens one if it has
// none. A dry run opens nothing, and gets nil.
func request(tx Tx, spend *Spend, at Instant) (*Approval, error) {
	if approval, found := tx.ApprovalOf(spend.Approval.Key); found && approval.Expires.After(spend.At) {
		return &approval, nil
	}
	if tx.Pending(spend.Approval.Grant, at) >= MaxPending {
		return nil, ErrTooManyPending
	}
	if spend.DryRun {
		return nil, nil
	}
	tx.DeleteApprovals(at, cleanupSurplus)
	tx.PutApproval(*spend.Approval)
	opened := spend.Approval.summary()
	return &opened, nil
}

func (a Approval) summary() Approval {
	a.Arguments, a.Commands = nil, nil
	return a
}

func liveApprovals(tx Tx, now time.Time) ([]Approval, error) {
	at, err := instantOf(now)
	if err != nil {
		return nil, err
	}
	approvals := tx.Approvals(at)
	for i := range approvals {
		approvals[i] = approvals[i].summary()
	}
	return approvals, nil
}

func liveApproval(tx Tx, id string, now time.Time) (Approval, error) {
	approval, found := tx.Approval(id)
	if !found || !approval.Expires.After(now) {
		return Approval{}, admin.ErrNotFound
	}
	return approval, nil
}

func rule(tx Tx, ruling Ruling) (Approval, error) {
	approval, err := liveApproval(tx, ruling.ID, ruling.At)
	switch {
	case err != nil:
		return Approval{}, err
	case approval.Status == admin.Rejected, approval.Status == ruling.Status:
		return Approval{}, admin.ErrRuled
	}
	approval.Status, approval.Approver, approval.Note, approval.Expires = ruling.Status, ruling.Approver, ruling.Note, ruling.Expires
	tx.PutApproval(approval)
	return approval, nil
}
