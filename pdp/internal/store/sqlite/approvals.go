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
	approvalColumns = "key, id, status, grant, server, session, tool, policy, policy_revision, rule, reason, created, expires, approver, note"
	selectSummaries = "SELECT " + approvalColumns + ", NULL, NULL FROM approvals"
)

func scanApproval(rows *sql.Rows, a *store.Approval) error {
	var key, arguments, commands []byte
	var created, expires int64
	if err := rows.Scan(&key, &a.ID, &a.Status, &a.Grant, &a.Server, &a.Session, &a.Tool, &a.Policy, &a.PolicyRevision,
		&a.Rule, &a.Reason, &created, &expires, &a.Approver, &a.Note, &arguments, &commands); err != nil {
		return err
	}
	if len(key) != len(a.Key) || commands != nil && json.Unmarshal(commands, &a.Commands) != nil {
		return fmt.Errorf("%w: an approval cannot be read", errDamaged)
	}
	copy(a.Key[:], key)
	a.Arguments, a.Created, a.Expires = arguments, time.Unix(0, created).UTC(), time.Unix(0, expires).UTC()
	return nil
}

func (tx *transaction) ApprovalOf(key [sha256.Size]byte) (store.Approval, bool) {
	return selectOne(tx, scanApproval, selectSummaries+" WHERE key = ?", key[:])
}

func (tx *transaction) Approval(id string) (store.Approval, bool) {
	return selectOne(tx, scanApproval, "SELECT "+approvalColumns+", arguments, commands FROM approvals WHERE id = ?", id)
}

func (tx *transaction) Approvals(t store.Instant) []store.Approval {
	return selectAll(tx, scanApproval, selectSummaries+" WHERE expires > ? ORDER BY created, id", t)
}

func (tx *transaction) Pending(grant string, t store.Instant) int {
	n, _ := selectOne(tx, scanValue[int], "SELECT count(*) FROM approvals WHERE grant = ? AND status = 'pending' AND expires > ?", grant, t)
	return n
}

func (tx *transaction) PutApproval(a store.Approval) {
	commands, _ := json.Marshal(a.Commands) // Strings always encode.
	tx.exec("REPLACE INTO approvals ("+approvalColumns+", arguments, commands) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		a.Key[:], a.ID, string(a.Status), a.Grant, a.Server, a.Session, a.Tool, a.Policy, a.PolicyRevision,
		a.Rule, a.Reason, a.Created.UnixNano(), a.Expires.UnixNano(), a.Approver, a.Note, []byte(a.Arguments), commands)
}

func (tx *transaction) DeleteApproval(a store.Approval) {
	tx.exec("DELETE FROM approvals WHERE key = ?", a.Key[:])
}

func (tx *transaction) DeleteApprovals(t store.Instant, limit int) {
	tx.exec("DELETE FROM approvals WHERE key IN (SELECT key FROM approvals WHERE expires <= ? ORDER BY expires LIMIT +?)", t, limit)
}
