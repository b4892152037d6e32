package store

import (
	"crypto/sha256"
	"slices"
	"time"

	"github.com/regent/regent/pdp/admin"
)

// A request whose rules are approved for a time is filed under a Key that no call has. For
// each of its rules, a note lists the Keys of such requests. The note is only an index:
// whether an approval still stands is read from its request.

func apartFromItsCall(tx Tx, request Approval) Approval {
	tx.DeleteApproval(request)
	request.OpenKey, request.Key = slices.Clone(request.Key[:]), closedKey(admin.Approved, request.ID)
	return request
}

// backToItsCall lets such a request be rejected. It replaces any that the call has had since.
func backToItsCall(tx Tx, request Approval, now time.Time) Approval {
	if request.Scope != admin.SameRule {
		return request
	}
	tx.DeleteApproval(request)
	request.Key, request.OpenKey = [sha256.Size]byte(request.OpenKey), nil
	if newer, exists := tx.ApprovalOf(request.Key); exists && newer.IsOpen(now) {
		closeRequest(tx, newer, outdated, newer.ID)
	}
	return request
}

const standingPrefix = "standing:"

// standingOn returns the approvals of one rule that are in force.
func standingOn(tx Tx, rule string, now time.Time) (standing []Approval) {
	note, _ := tx.Note(standingPrefix + rule)
	for key := range slices.Chunk(note.Value, sha256.Size) {
		if request, found := tx.ApprovalOf([sha256.Size]byte(key)); found && request.IsOpen(now) && request.Status == admin.Approved {
			standing = append(standing, request)
		}
	}
	return standing
}

func indexStanding(tx Tx, request Approval, now time.Time) {
	for _, rule := range request.RuleKeys {
		note := Note{Key: standingPrefix + rule, Value: slices.Clone(request.Key[:]), Expires: InstantOf(request.Expires)}
		for _, other := range standingOn(tx, rule, now) {
			if other.Key != request.Key {
				note.Value, note.Expires = append(note.Value, other.Key[:]...), max(note.Expires, InstantOf(other.Expires))
			}
		}
		tx.PutNote(note)
	}
}

// covering returns approvals that cover all of some rules, or nil if one is left over.
func covering(tx Tx, rules []string, now time.Time) (all []Approval) {
	for _, rule := range rules {
		if slices.ContainsFunc(all, func(a Approval) bool { return slices.Contains(a.RuleKeys, rule) }) {
			continue
		}
		standing := standingOn(tx, rule, now)
		if len(standing) == 0 {
			return nil
		}
		all = append(all, standing[0])
	}
	return all
}
