package redis

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/store"
)

func (tx *tx) approval(key string) (store.Approval, bool) {
	stored, found := get[approvalRecord](tx, "approval:"+key)
	if !found {
		return store.Approval{}, false
	}
	a, err := stored.decode()
	return a, tx.check(err)
}

func (tx *tx) ApprovalOf(key [sha256.Size]byte) (store.Approval, bool) {
	return tx.approval(hex.EncodeToString(key[:]))
}

func (tx *tx) Approval(id string) (a store.Approval, found bool) {
	call, found := get[callRecord](tx, "call:"+digest(id))
	if !found {
		return a, false
	}
	if a, found = tx.approval(call.Key); call.Arguments != "" {
		a.Arguments = []byte(call.Arguments)
	}
	commands, err := split(call.Commands)
	a.Commands = commands
	return a, tx.check(err) && tx.check(fromJSON(call.Holds, &a.Holds)) && found && a.ID == id
}

func (tx *tx) Pending(grant string, _ store.Instant) (pending []store.Approval) {
	keys := slices.Concat(tx.read("ZRANGEBYSCORE", "pending:"+digest(grant), "(now", "+inf"), tx.requests)
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if a, found := tx.approval(key); found && a.Grant == grant && a.Status == admin.Pending {
			pending = append(pending, a)
		}
	}
	return pending
}

// pendingUntil returns a request's score in the index of those that are pending.
func (stored *approvalRecord) pendingUntil() int64 {
	if stored.Status != admin.Pending {
		return 0
	}
	return stored.Expires
}

// listedUntil returns its score in the index of all requests.
func (stored *approvalRecord) listedUntil() int64 {
	if stored.Status == store.Kept {
		return 0
	}
	return stored.Expires
}

func (tx *tx) PutApproval(a store.Approval) {
	stored := encodeApproval(&a)
	old, _ := get[approvalRecord](tx, "approval:"+stored.Key)
	tx.set("approval:"+stored.Key, stored, stored.Expires)
	tx.requests = append(tx.requests, stored.Key)
	tx.move("approvals", stored.Key, old.listedUntil(), stored.listedUntil())
	tx.move("pending:"+stored.Holder, stored.Key, old.pendingUntil(), stored.pendingUntil())
	if old.ID == stored.ID { // The call is the same, and may be large.
		tx.frees = true
		tx.write("expire", "call:"+stored.ID, stored.Expires)
	} else {
		tx.set("call:"+stored.ID, callRecord{stored.Key, string(a.Arguments), join(a.Commands...), toJSON(a.Holds)}, stored.Expires)
	}
}

func (tx *tx) DeleteApproval(a store.Approval) {
	stored := encodeApproval(&a)
	tx.frees = true
	tx.delete("approval:" + stored.Key)
	tx.delete("call:" + stored.ID)
	tx.move("approvals", stored.Key, stored.listedUntil(), 0)
	tx.move("pending:"+stored.Holder, stored.Key, stored.pendingUntil(), 0)
}
