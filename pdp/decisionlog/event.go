package decisionlog

import (
	"encoding/json"
	"net/netip"
	"time"

	"github.com/regent/regent/pdp/admin"
)

// Event is something that happened besides a decision: what an admin did, a reload, or a
// request that was refused before any policy saw it. It has no verdict, and is kept apart
// from the records, so that nothing which counts decisions counts it. People and agents
// wrote much of it, so it must only ever be shown as text.
type Event struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	ID      string    `json:"id"`
	Kind    Kind      `json:"event"`
	// By is who did it. Via and Address say how they reached Regent, and from where.
	By      string     `json:"by,omitempty"`
	Via     string     `json:"via,omitempty"`
	Address netip.Addr `json:"address,omitzero"`
	TraceID string     `json:"trace_id,omitempty"`

	// These say whose call, count or history it is about.
	Grant   string `json:"grant,omitempty"`
	Server  string `json:"server,omitempty"`
	Session string `json:"session,omitempty"`
	Tool    string `json:"tool,omitempty"`

	ApprovalID string `json:"approval_id,omitempty"`
	// Rules has every rule that held the call. After a reload it has the policies in force.
	Rules []Citation `json:"rules,omitempty"`
	Note  string     `json:"note,omitempty"`
	// Expires is when a ruling lapses.
	Expires time.Time `json:"expires,omitzero"`
	// Named is set if By ruled with an admin's token, and Groups are then that admin's.
	Named  bool     `json:"named,omitzero"`
	Groups []string `json:"groups,omitempty"`
	// Scope and ForSeconds are what By agreed to, in an approval for a time.
	Scope      admin.Scope `json:"scope,omitempty"`
	ForSeconds int64       `json:"for_seconds,omitzero"`
	// These are the request as the ruling left it. It is still pending after an approval
	// that leaves a need unmet. Covers is its scope, if it is approved for a time.
	Status    admin.Status `json:"status,omitempty"`
	Needs     []admin.Need `json:"needs,omitempty"`
	Approvers []string     `json:"approvers,omitempty"`
	Covers    admin.Scope  `json:"covers,omitempty"`

	// Name is that of the count that was reset, or of what was forgotten, and Target its id.
	Name   string `json:"name,omitempty"`
	Target string `json:"target,omitempty"`
	// Used is what the count had reached.
	Used json.Number `json:"used,omitempty"`
	// File is the policy that the count or the history belongs to, or what was reloaded.
	File string `json:"file,omitempty"`
	// Revision is that of the File in force after a reload.
	Revision string `json:"revision,omitempty"`

	// Cause is why a request was refused, in a word. Reason may say more, or why a reload failed.
	Cause  string `json:"cause,omitempty"`
	Reason string `json:"reason,omitempty"`
	// LeftOut is set in an event that stands for so many refusals that were not recorded.
	LeftOut int `json:"left_out,omitzero"`
}

// Citation names a rule, and the revision of the policy that it is in.
type Citation struct {
	Policy         string `json:"policy"`
	PolicyRevision string `json:"policy_revision,omitempty"`
	Rule           string `json:"rule,omitempty"`
	RuleID         string `json:"rule_id,omitempty"`
}

// Kind is what an [Event] tells of.
type Kind string

// The kinds.
const (
	Approved       Kind = "approved"
	Rejected       Kind = "rejected"
	UsageReset     Kind = "usage_reset"
	HistoryCleared Kind = "history_cleared"
	Reloaded       Kind = "reloaded"
	ReloadFailed   Kind = "reload_failed"
	Refused        Kind = "refused"

	Withdrawn       Kind = "withdrawn"
	RejectionUndone Kind = "rejection_undone"
	// Lapsed is Regent's withdrawal of an approval whose admin has lost the right to give it.
	Lapsed Kind = "lapsed"
)

// Kinds lists every kind, for filters to offer.
var Kinds = []Kind{
	Approved,
	Rejected,
	Withdrawn,
	RejectionUndone,
	Lapsed,
	UsageReset,
	HistoryCleared,
	Reloaded,
	ReloadFailed,
	Refused,
}
