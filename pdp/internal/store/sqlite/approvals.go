package sqlite

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"github.com/regent/regent/pdp/internal/store"
)

const (
	approvalColumns = "key, id, status, grant, server, session, tool, policy, policy_revision, rule, reason, created, expires, approver, note, details"
	selectSummaries = "SELECT " + approvalColumns + ", NULL, NULL, NULL FROM approvals"
)

func scanApproval(rows *sql.Rows, a *store.Approval) error {
	var key, details, arguments, commands, holds []byte
	var created, expires int64
	if err := rows.Scan(&key, &a.ID, &a.Status, &a.Grant, &a.Server, &a.Session, &a.Tool, &a.Policy, &a.PolicyRevision,
		&a.Rule, &a.Reason, &created, &expires, &a.Approver, &a.Note, &details, &arguments, &commands, &holds); err != nil {
		return err
	}
	if len(key) != len(a.Key) || !decode(details, a.JSONPart()) || !decode(commands, &a.Commands) || !decode(holds, &a.Holds) {
		return fmt.Errorf("%w: an approval cannot be read", errDamaged)
	}
	copy(a.Key[:], key)
	a.Arguments, a.Created, a.Expires = arguments, time.Unix(0, created).UTC(), time.Unix(0, expires).UTC()
	return nil
}

func decode(column []byte, into any) bool {
	return column == nil || json.Unmarshal(column, into) == nil
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // Strings and numbers always encode.
	return data
}

func (tx *transaction) ApprovalOf(key [sha256.Size]byte) (store.Approval, bool) {
	return selectOne(tx, scanApproval, selectSummaries+" WHERE key = ?", key[:])
}

func (tx *transaction) Approval(id string) (store.Approval, bool) {
	return selectOne(tx, scanApproval, "SELECT "+approvalColumns+", arguments, commands, holds FROM approvals WHERE id = ?", id)
}

func (tx *transaction) Approvals(t store.Instant) []store.Approval {
	return selectAll(tx, scanApproval, selectSummaries+" WHERE expires > ? AND status != ? ORDER BY created, id", t, string(store.Kept))
}

func (tx *transaction) Pending(grant string, t store.Instant) []store.Approval {
	return selectAll(tx, scanApproval, selectSummaries+" WHERE grant = ? AND status = 'pending' AND expires > ?", grant, t)
}

func (tx *transaction) PutApproval(a store.Approval) {
	tx.exec("REPLACE INTO approvals ("+approvalColumns+", arguments, commands, holds) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		a.Key[:], a.ID, string(a.Status), a.Grant, a.Server, a.Session, a.Tool, a.Policy, a.PolicyRevision,
		a.Rule, a.Reason, a.Created.UnixNano(), a.Expires.UnixNano(), a.Approver, a.Note,
		encode(a.JSONPart()), []byte(a.Arguments), encode(a.Commands), encode(a.Holds))
}

func (tx *transaction) DeleteApproval(a store.Approval) {
	tx.exec("DELETE FROM approvals WHERE key = ?", a.Key[:])
}

func (tx *transaction) DeleteApprovals(t store.Instant, limit int) {
	tx.exec("DELETE FROM approvals WHERE key IN (SELECT key FROM approvals WHERE expires <= ? ORDER BY expires LIMIT +?)", t, limit)
}
