// Package pdp is the vocabulary of a policy decision point: a [Call] goes in
// and a [Decision] comes out.
//
// Package engine decides in process and package client asks a running server.
// Both are a [Decider], which is all that an adapter depends on.
package pdp

import (
	"context"
	"encoding/json"
	"time"
)

// A Decider judges tool calls. It is safe for concurrent use.
type Decider interface {
	// Decide judges one call and, if it is allowed, spends its quota. It has no
	// error to overlook: whatever cannot be read, evaluated, stored or reached
	// is a denial whose reason names the cause.
	Decide(ctx context.Context, call Call) Decision

	// FilterTools returns the tools that the caller may see, in their order.
	FilterTools(ctx context.Context, caller Caller, tools []string) ([]string, error)

	// Refund gives back what an allowed call took: its quota for its
	// [Decision.RefundToken], and its approval too for its [Decision.UndoToken].
	// It reports false for a token that is unknown, expired or already used.
	Refund(ctx context.Context, token string) (bool, error)
}

// DefaultName is the grant and the server of a [Caller] that names none.
const DefaultName = "default"

// MethodCallTool is the MCP method that calls a tool.
const MethodCallTool = "tools/call"

// Caller says who is calling which server. The enforcement point vouches for
// it, so Grant and Claims must never come from something an agent can vary.
type Caller struct {
	// Server is the MCP server that the call is for.
	Server string
	// Grant is the caller's identity.
	Grant string
	// Session is the MCP session, if there is one.
	Session string
	// Claims is a JSON object of verified claims, or empty.
	Claims json.RawMessage
	// Instance tells apart servers of one name that act on different things, as
	// one command does in two environments. An approval serves only its own.
	Instance string
}

// Call is one request from an agent.
type Call struct {
	Caller
	// Tool is the tool's name.
	Tool string
	// Arguments is a JSON object, or empty. It stays text so that numbers keep
	// every digit.
	Arguments json.RawMessage
	// Method is the MCP method; empty means [MethodCallTool]. Any other method
	// has no tool, and its Arguments are the request's params, less _meta.
	Method string
	// DryRun asks for the verdict alone: nothing is spent or stored.
	DryRun bool
	// NoApprovalRequest is for an enforcement point that asks a person itself. A
	// call that needs approval gets that verdict, and no request is opened or used.
	// A rule that names its approvers is the exception: its decision has an ApprovalID,
	// and the enforcement point must then refuse the call and ask nobody.
	NoApprovalRequest bool
	// Workspace is nil unless the enforcement point is on the agent's machine.
	Workspace *Workspace
	// Results is what the enforcement point can do with the call's result. A call
	// whose rules need more is denied.
	Results ResultSupport
	// HostDecides says that a host, such as a coding agent, has the last word: an
	// allowed call may not run, and with NoApprovalRequest a held one may. Until
	// a result shows that it ran, later calls are judged both ways.
	HostDecides bool
	// ID is the host's own name for the call, unique for its grant. With it, a
	// process that never saw the [Decision] can report the result.
	ID string
}

// Decision is the answer to a [Call]. Its zero value denies.
type Decision struct {
	Verdict Verdict
	// Rule names what decided: a JSON pointer into the policy, a preset's rule
	// or a custom rule's file and line. It is empty when no rule was reached,
	// as for a call that cannot be read.
	Rule string
	// Reason tells the agent why the call is not allowed and what would work.
	Reason string
	// RetryAfter is the time until a rate-limited call could pass. It is zero
	// when waiting would not help.
	RetryAfter time.Duration
	// ID identifies this decision.
	ID string
	// ApprovalID identifies the request that a person must approve, or has ruled
	// on. Once it is approved, the same call is allowed once, or for a stated time.
	ApprovalID string
	// Policy and PolicyRevision name the policy that Rule belongs to.
	Policy         string
	PolicyRevision string
	// Quotas is the state of each limit that the call was held against.
	Quotas []Quota
	// RefundToken is set when the call spent quota. It is a secret for the
	// enforcement point: never log it or show it to the agent.
	RefundToken string
	// UndoToken is set when the call spent quota or used an approval. Refund it in
	// place of RefundToken if the call provably did not run. It is a secret too.
	UndoToken string
	// ResultToken is set when the call's result is needed. Give it with the result
	// to [ResultChecker.CheckResult], at any replica. Other results need no check.
	ResultToken string
}

// Allowed reports whether the call may run.
func (d Decision) Allowed() bool { return d.Verdict == Allow }

// Quota is what is left of one limit after a decision.
type Quota struct {
	// Rule names the limit, as [Decision.Rule] would.
	Rule string
	// Counter is the name of the count.
	Counter string
	// Max and Remaining are exact decimal numbers.
	Max       json.Number
	Remaining json.Number
	// ResetAfter is the time until everything now counted has left the window.
	ResetAfter time.Duration
}
