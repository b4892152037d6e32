// Package admin is the vocabulary of operating Regent: approvals and quota use.
//
// Package engine implements [Service] on local state, and package client on a
// running server.
package admin

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// Service is for people, never for agents or gateways. It is safe for
// concurrent use.
type Service interface {
	// Approvals returns the requests that have not expired or been used, oldest
	// first. They have no Arguments, Commands or Holds, which can be large.
	Approvals(ctx context.Context) ([]Approval, error)
	// Approval returns one request whole, or [ErrNotFound].
	Approval(ctx context.Context, id string) (Approval, error)
	// Rule approves a pending request, or rejects one that is pending or approved
	// and not yet used. Otherwise it fails with [ErrNotFound], [ErrRuled] or
	// [ErrForbidden]. A request stays pending until all of its Needs are met.
	Rule(ctx context.Context, ruling Ruling) (Approval, error)

	// Usage returns up to [MaxUsage] counts that are above zero. A grant, unless
	// empty, selects its own, those of its sessions, and those that it shares.
	Usage(ctx context.Context, grant string) ([]Usage, error)
	// ResetUsage sets one count to zero, or fails with [ErrNotFound]. It is [ErrForbidden]
	// to an admin whose own grant is held to the count.
	ResetUsage(ctx context.Context, id string) error
}

// MaxUsage bounds the result of [Service.Usage].
const MaxUsage = 10_000

var (
	// ErrNotFound is for an id that is unknown, expired or used.
	ErrNotFound = errors.New("nothing has this id; it may have expired or been used")
	// ErrOutdated is the [ErrNotFound] of a request that an edit to its rules has removed.
	ErrOutdated error = outdatedError{}
	// ErrUsed is the [ErrNotFound] of an approval that has let its call run.
	ErrUsed error = usedError{}
	// ErrWithdrawn is the [ErrNotFound] of an approval that has been withdrawn.
	ErrWithdrawn error = withdrawnError{}
	// ErrInvalid is for a [Ruling] that cannot be recorded.
	ErrInvalid = errors.New("the ruling is not valid")
	// ErrRuled is for a request that a person has already decided.
	ErrRuled = errors.New("the request has been decided already")
)

type outdatedError struct{}

func (outdatedError) Unwrap() error { return ErrNotFound }

func (outdatedError) Error() string {
	return "the request is outdated and was removed, because the rules that held its call have changed"
}

type usedError struct{}

func (usedError) Unwrap() error { return ErrNotFound }

func (usedError) Error() string { return "the request was approved, and the approval has been used" }

type withdrawnError struct{}

func (withdrawnError) Unwrap() error { return ErrNotFound }

func (withdrawnError) Error() string { return "the request's approval has been withdrawn" }

// Status is how far an [Approval] has come.
type Status string

// The statuses.
const (
	Pending  Status = "pending"
	Approved Status = "approved"
	Rejected Status = "rejected"
	// Withdrawn is only in the answer of [Reviser.Withdraw].
	Withdrawn Status = "withdrawn"
)

// Approval is a call that needs a person. An agent wrote most of it, so it must
// only ever be shown as text.
type Approval struct {
	ID     string `json:"id"`
	Status Status `json:"status"`

	Grant   string `json:"grant"`
	Server  string `json:"server"`
	Session string `json:"session,omitempty"`
	Tool    string `json:"tool"`
	// Arguments is a JSON object, exactly as it was sent. Using an approval erases
	// its Arguments, Commands and Holds, so one that was given back has none.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Commands has each shell command that the call would run.
	Commands []string `json:"commands,omitempty"`
	// Programs names those commands without any of the call's values. It is not
	// stored, and only a request that has just been opened has it.
	Programs []string `json:"-"`

	// Holds has every reason why the call needs approval. An approval clears them all.
	Holds []Hold `json:"holds,omitempty"`
	// These are of the first hold, which the agent is told.
	Policy         string `json:"policy"`
	PolicyRevision string `json:"policy_revision"`
	Rule           string `json:"rule"`
	Reason         string `json:"reason"`

	Created time.Time `json:"created"`
	Expires time.Time `json:"expires"`
	// Approver made the ruling that decided the request. Note is the latest one.
	Approver string `json:"approver,omitempty"`
	Note     string `json:"note,omitempty"`
	Tally
}

// Hold is one reason why a call needs approval.
type Hold struct {
	Policy string `json:"policy"`
	// PolicyRevision is as it was when the request was opened.
	PolicyRevision string `json:"policy_revision,omitempty"`
	Rule           string `json:"rule"`
	Reason         string `json:"reason"`
	// Approvers is zero if anyone may approve.
	Approvers Approvers `json:"approvers,omitzero"`
}

// AllHolds returns Holds, or the first hold of a request that has no list.
func (a Approval) AllHolds() []Hold {
	if len(a.Holds) == 0 {
		return []Hold{{Policy: a.Policy, PolicyRevision: a.PolicyRevision, Rule: a.Rule, Reason: a.Reason}}
	}
	return a.Holds
}

// Ruling is a person's answer to an [Approval].
type Ruling struct {
	ID string
	// Status is Approved or Rejected.
	Status Status
	// Approver goes into the decision log. A server ignores it, and takes the
	// name of the caller's credential.
	Approver string
	// Note reaches the agent if the request is rejected.
	Note string
	// By is the admin whose token was shown, and whose name then replaces Approver. A
	// server ignores it too. Without it, a ruling on a request with Needs is refused.
	By *Person
	// For, unless zero, approves for that long rather than once: the same call, unless
	// Scope is [SameRule]. It is whole seconds, up to [MaxFor].
	For   time.Duration
	Scope Scope
}

// Usage is the state of one count.
type Usage struct {
	// ID is for [Service.ResetUsage].
	ID      string
	Counter string
	Window  time.Duration
	Sliding bool
	Scope   string
	// Shadow is set for a count that a shadow policy keeps.
	Shadow bool
	// Those of Policy, Server, Grant and Session that the scope does not tell
	// apart are empty.
	Policy, Server, Grant, Session string
	// Per is a digest of the values that split the count, or empty.
	Per string

	// Used and Max are exact decimal numbers. Max is that of the policies in force, or
	// of the count's latest call if the service knows of no limit that has the count.
	Used, Max  json.Number
	ResetAfter time.Duration
}
