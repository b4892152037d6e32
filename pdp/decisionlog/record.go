// Package decisionlog writes and reads the decision log: versioned JSON Lines
// that say who did what, and why it was allowed.
//
// A log is a folder. Each running process writes files of its own there, and
// readers merge them.
package decisionlog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/pdp"
)

// Version is the format of the records that this release writes and reads.
const Version = 1

// Record is one decision, or one result that a policy changed. It holds no reason, since a custom rule's may quote an
// argument, and no value that the policy's log_values does not name. An agent
// chose the tool, keys and commands, so they must only ever be shown as text.
type Record struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	ID      string    `json:"id"`
	Grant   string    `json:"grant"`
	Server  string    `json:"server"`
	Session string    `json:"session,omitempty"`
	// Address is the IP address that the call came from, and TraceID the W3C trace that it is part of.
	Address netip.Addr `json:"address,omitzero"`
	TraceID string     `json:"trace_id,omitempty"`
	// Method is set in place of Tool for another MCP method.
	Tool   string `json:"tool,omitempty"`
	Method string `json:"method,omitempty"`
	// Calls has the tools that the call names for its own tool to call, outermost first.
	Calls []string `json:"calls,omitempty"`

	Outcome
	// DecisionID is, in the record of a result, the decision that allowed its call.
	DecisionID string `json:"decision_id,omitempty"`
	// Fault says why the call was denied, if that was not a rule's verdict.
	Fault      Fault  `json:"fault,omitempty"`
	ApprovalID string `json:"approval_id,omitempty"`
	Approver   string `json:"approver,omitempty"`
	// Approvers has everyone whose approval let the call through. StandingApprovals has the
	// ids of the approvals for a time that did.
	Approvers         []string `json:"approvers,omitempty"`
	StandingApprovals []string `json:"standing_approvals,omitempty"`
	// Enforced has what each enforced policy said, if several applied.
	Enforced []Outcome `json:"enforced,omitempty"`
	// Shadow has what each shadow policy would have said.
	Shadow []Outcome `json:"shadow,omitempty"`
	// CountID is the count that a rate-limited call would have passed.
	CountID string `json:"count_id,omitempty"`
	// Bundles has those of each policy that applied.
	Bundles []Bundle `json:"bundles,omitempty"`

	// ArgumentKeys has the top-level keys. KeysCut is set if there were too many
	// or one was too long.
	ArgumentKeys []string `json:"argument_keys,omitempty"`
	KeysCut      bool     `json:"keys_cut,omitzero"`
	HasClaims    bool     `json:"has_claims,omitzero"`
	// Workspace is set for a call that came with one. It has the projects and the kinds
	// of file uses; their paths and folder are there only if all arguments are logged.
	Workspace *pdp.Workspace `json:"workspace,omitempty"`
	// Commands has the program and subcommand of each shell command.
	Commands []string `json:"commands,omitempty"`

	// Logged has the paths of log_values. Arguments and Claims are the call's
	// own, less all that those paths do not lead to.
	Logged    []string        `json:"logged,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitzero"`
	Claims    json.RawMessage `json:"claims,omitzero"`
}

// Outcome is a verdict and the rule that gave it.
type Outcome struct {
	Verdict        pdp.Verdict `json:"verdict"`
	Policy         string      `json:"policy,omitempty"`
	PolicyRevision string      `json:"policy_revision,omitempty"`
	Rule           string      `json:"rule,omitempty"`
	// RuleID is the name that the rule's author gave it, which edits do not move.
	RuleID string `json:"rule_id,omitempty"`
	// Result is set if this is not about a call, but about its result. The verdict is
	// then a denial if the result is withheld.
	Result Change `json:"result,omitempty"`
}

// Bundle is an OPA bundle that a policy was loaded with.
type Bundle struct {
	Policy   string `json:"policy"`
	Name     string `json:"name"`
	Revision string `json:"revision"`
}

// Change is what became of a result.
type Change string

// The changes. A result that passed is recorded only if a shadow policy would have changed it.
const (
	Redacted Change = "redacted"
	Withheld Change = "withheld"
	// Unenforced is a result that a policy would have changed, but that its adapter cannot.
	Unenforced Change = "unenforced"
	Passed     Change = "passed"
)

// Fault is a cause of denial that lies outside the policy.
type Fault string

// The faults.
const (
	Unreadable Fault = "unreadable"
	Unbound    Fault = "unbound"
	Deadline   Fault = "deadline"
	RuleError  Fault = "rule_error"
	Store      Fault = "store"
	Panic      Fault = "panic"
	Overload   Fault = "overload"
	// Full is a grant that holds all the counts or pending approvals that it may.
	Full Fault = "full"
	// Unlogged is the log's own failure, and so is in no record.
	Unlogged Fault = "unlogged"
)

// ShadowRefuses reports whether a shadow policy would have refused the call.
func (r *Record) ShadowRefuses() bool {
	return slices.ContainsFunc(r.Shadow, func(o Outcome) bool { return o.Verdict != pdp.Allow })
}

// A name that was refused for not being UTF-8 must still be logged.
var encoding = jsontext.AllowInvalidUTF8(true)

func encode(line *bytes.Buffer, r *Record) error {
	r.Version = Version
	if err := jsonv2.MarshalWrite(line, r, encoding); err != nil {
		return fmt.Errorf("encode the record: %w", err)
	}
	return line.WriteByte('\n')
}

// decode reports false for a line that a crash or a full disk has torn.
func decode(line []byte, into any, version *int) (bool, error) {
	if err := jsonv2.Unmarshal(line, into); err == nil && *version == Version {
		return true, nil
	}
	var head struct {
		Version int `json:"v"`
	}
	if jsonv2.Unmarshal(line, &head) == nil && head.Version > Version {
		return false, newerError(head.Version)
	}
	return false, nil
}

func newerError(version int) error {
	return fmt.Errorf("the log has format version %d, and this release of Regent reads version %d; run a newer release", version, Version)
}
