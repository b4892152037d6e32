package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/regent/regent/pdp/admin"
)

const (
	// MaxPending bounds the requests of one grant that wait for a person.
	MaxPending = 100
	// MaxPendingBytes is how much they may hold before only small ones are opened. The
	// request that passes it is kept, so that a call of any size can be approved.
	MaxPendingBytes = 16 << 20
	smallRequest    = 16 << 10
)

// These refuse to open a request past [MaxPending] or [MaxPendingBytes].
var (
	ErrTooManyPending = errors.New("the grant has 100 calls waiting for approval, which is the limit")
	ErrTooMuchPending = errors.New("the grant has 16 MiB of calls waiting for approval, which is the limit")
)

// A closed request keeps its summary until it would have expired, under a Key that no call has.
const (
	used     admin.Status = "used"
	outdated admin.Status = "outdated"
	// Kept is the status of a copy of an approved request, which need not be listed.
	Kept admin.Status = "kept"
)

// Approval is a stored request.
type Approval struct {
	admin.Approval
	// Key is a digest of the call. A call has one request at most, whatever the
	// policies are, so the latest ruling on it is the only one.
	Key [sha256.Size]byte
	Details
}

// Details is what only Regent reads of a request. Stores keep it as JSON.
type Details struct {
	// Basis is a digest of what a person is asked to approve, besides the call. It is
	// empty in a request of release 1, whose Key covers its policies.
	Basis string `json:"basis,omitempty"`
	// Rules has digests of the rules that hold the call, by a digest of their policy's path.
	Rules map[string][]string `json:"rules,omitempty"`
	// Size is about how many bytes the request takes.
	Size int `json:"size,omitempty"`
	// OpenKey is the Key that a closed request had.
	OpenKey []byte `json:"open_key,omitempty"`
	// RuleKeys has a digest of each rule that holds the call, with its approvers and the caller.
	RuleKeys []string `json:"rule_keys,omitempty"`
	// Wait is how long the request was given, and Keep how long it is kept once approved.
	Wait time.Duration `json:"wait,omitempty"`
	Keep time.Duration `json:"keep,omitempty"`
}

// JSONPart returns what stores encode as one object, and decode into.
func (a *Approval) JSONPart() any {
	return &struct {
		*Details
		*admin.Tally
	}{&a.Details, &a.Tally}
}

// Summary leaves out what can be large, and what the call's arguments are in.
func (a Approval) Summary() Approval {
	a.Arguments, a.Commands, a.Programs, a.Holds = nil, nil, nil, nil
	return a
}

// IsOpen reports whether a request is one that people see.
func (a Approval) IsOpen(now time.Time) bool {
	return a.Expires.After(now) && (a.Status == admin.Pending || a.Status == admin.Approved || a.Status == admin.Rejected)
}

// requestFor returns the request that governs a held call, and opens one if there is
// none. A rejection stands whatever has become of the rules, and whatever covers them.
func requestFor(tx Tx, spend *Spend, now time.Time) (Outcome, error) {
	found, exists := tx.ApprovalOf(spend.Approval.Key)
	if old, stored := tx.ApprovalOf(spend.Version1Key); stored && (!exists || !found.IsOpen(now)) {
		found, exists = old, true
	}
	exists = exists && found.IsOpen(now)
	governs := exists && (found.Status == admin.Rejected || found.serves(spend.Approval))
	if governs && found.Status != admin.Pending {
		return Outcome{Approval: &found}, nil
	}
	if standing := covering(tx, spend.Approval.RuleKeys, now); standing != nil {
		outcome := Outcome{Approval: &standing[0], Others: standing[1:]}
		if governs {
			outcome.needless = &found
		}
		return outcome, nil
	}
	if governs {
		return Outcome{Approval: &found}, nil
	}
	if err := checkRoom(tx, spend.Approval, now); err != nil || spend.DryRun {
		return Outcome{}, err
	}
	var outcome Outcome
	if exists {
		closeRequest(tx, found, outdated, found.ID)
		outcome.Outdated = found.ID
	}
	request, skew := *spend.Approval, now.Sub(spend.At)
	request.Created, request.Expires = request.Created.Add(skew), request.Expires.Add(skew)
	tx.PutApproval(request)
	outcome.Approval = new(request.Summary())
	return outcome, nil
}

// serves reports whether a stored request asks what a new one would. Where approvers are
// needed it counts the votes, as a replica of release 1 sets a status without any.
func (a Approval) serves(wanted *Approval) bool {
	if len(wanted.Needs) == 0 {
		return a.Basis == "" || a.Basis == wanted.Basis
	}
	return a.Basis == wanted.Basis && (a.Status == admin.Pending || isMet(counted(wanted.Needs, a.Votes)))
}

func checkRoom(tx Tx, request *Approval, now time.Time) error {
	count, size := 0, 0
	for _, other := range tx.Pending(request.Grant, InstantOf(now)) {
		if other.Key != request.Key {
			count, size = count+1, size+other.Size
		}
	}
	switch {
	case count >= MaxPending:
		return ErrTooManyPending
	case size >= MaxPendingBytes && request.Size > smallRequest:
		return ErrTooMuchPending
	}
	return nil
}

// closeRequest erases a request's call, and files the rest under the id of what closed it.
func closeRequest(tx Tx, request Approval, status admin.Status, by string) {
	tx.DeleteApproval(request)
	closed := request.Summary()
	closed.Status, closed.Key, closed.OpenKey = status, closedKey(status, by), request.Key[:]
	tx.PutApproval(closed)
}

func closedKey(status admin.Status, by string) [sha256.Size]byte {
	return sha256.Sum256([]byte(string(status) + " " + by))
}

// giveBack reopens a used approval. If the call has been sent again meanwhile, its new
// request gets the approval, unless a person has ruled on that one.
func giveBack(tx Tx, request Approval, now time.Time) {
	copy(request.Key[:], request.OpenKey)
	request.Status, request.OpenKey = admin.Approved, nil
	newer, exists := tx.ApprovalOf(request.Key)
	switch {
	case !exists || !newer.IsOpen(now):
		tx.PutApproval(request)
	case newer.Status == admin.Pending && newer.Basis == request.Basis:
		newer, _ = tx.Approval(newer.ID)
		newer.Status, newer.Approver, newer.Note, newer.Expires = admin.Approved, request.Approver, request.Note, request.Expires
		newer.Tally = request.Tally
		tx.PutApproval(newer)
	}
}

func liveRequest(tx Tx, id string, now time.Time) (Approval, error) {
	switch request, found := tx.Approval(id); {
	case found && request.IsOpen(now):
		return request, nil
	case found && request.Status == outdated:
		return Approval{}, admin.ErrOutdated
	case found && request.Status == used:
		return Approval{}, admin.ErrUsed
	case found && request.Status == admin.Withdrawn:
		return Approval{}, admin.ErrWithdrawn
	}
	return Approval{}, admin.ErrNotFound
}

// Outdate implements [Store].
func (r *Rules) Outdate(ctx context.Context, id string, at time.Time) error {
	_, err := Update(ctx, r, at, func(tx Tx, now time.Time) (any, error) {
		if request, err := liveRequest(tx, id, now); err == nil && request.Status != admin.Rejected {
			closeRequest(tx, request, outdated, id)
		}
		return nil, nil
	})
	return err
}

// Approval implements [Store].
func (r *Rules) Approval(ctx context.Context, id string, at time.Time) (Approval, error) {
	return Update(ctx, r, at, func(tx Tx, now time.Time) (Approval, error) { return liveRequest(tx, id, now) })
}

// OldestFirst is the order of [Store.Approvals].
func OldestFirst(a, b Approval) int {
	return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
}
