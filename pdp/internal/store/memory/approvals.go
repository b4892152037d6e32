package memory

import (
	"crypto/sha256"
	"slices"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/store"
)

// Approvals wait for people, so they are few enough to search one by one.

func (db *tables) ApprovalOf(key [sha256.Size]byte) (store.Approval, bool) {
	approval, found := db.approvals[key]
	return approval.Summary(), found
}

func (db *tables) Approval(id string) (store.Approval, bool) {
	for _, approval := range db.approvals {
		if approval.ID == id {
			return approval, true
		}
	}
	return store.Approval{}, false
}

func (db *tables) Approvals(t store.Instant) []store.Approval {
	var live []store.Approval
	for _, approval := range db.approvals {
		if store.InstantOf(approval.Expires) > t {
			live = append(live, approval.Summary())
		}
	}
	slices.SortFunc(live, store.OldestFirst)
	return live
}

func (db *tables) Pending(grant string, t store.Instant) (pending []store.Approval) {
	for _, approval := range db.approvals {
		if approval.Grant == grant && approval.Status == admin.Pending && store.InstantOf(approval.Expires) > t {
			pending = append(pending, approval.Summary())
		}
	}
	return pending
}

func (db *tables) PutApproval(approval store.Approval) {
	approval.Arguments, approval.Programs = slices.Clone(approval.Arguments), nil
	db.approvals[approval.Key] = approval
}

func (db *tables) DeleteApproval(approval store.Approval) { delete(db.approvals, approval.Key) }

func (db *tables) DeleteApprovals(t store.Instant, limit int) {
	for key, approval := range db.approvals {
		if store.InstantOf(approval.Expires) <= t && limit > 0 {
			delete(db.approvals, key)
			limit--
		}
	}
}
