// Package store keeps quota counts and approvals. [Rules] works out what each
// operation changes in a [Tx], and a back end only reads and commits. Every back
// end passes one test suite.
package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/regent/regent/pdp/internal/amount"
)

const (
	// RefundPeriod is how long a spend is remembered, and so can be refunded.
	RefundPeriod = 5 * time.Minute
	// MaxEntries bounds the live entries that one grant may hold.
	MaxEntries = 100_000
)

// ErrFull refuses a spend that would take a grant past [MaxEntries]. Nothing
// is evicted to make room, since that would free quota.
var ErrFull = errors.New("the grant holds 100,000 live quota entries, which is the limit")

// ErrClosed is the answer of a store that has been closed.
var ErrClosed = errors.New("the store is closed")

// ErrUnsure marks the failure of an operation that may have been carried out.
var ErrUnsure = errors.New("the change was not confirmed")

// Store is safe for concurrent use. An operation that fails changes nothing,
// unless its error is [ErrUnsure].
type Store interface {
	// Spend makes all of the charges, or none if one would pass its Max.
	// Repeating an admitted spend's ID admits it again and charges nothing.
	// A spend that costs nothing is not remembered.
	Spend(ctx context.Context, spend Spend) (Outcome, error)
	// Refund undoes an admitted spend, once, in those of its windows that are
	// still open. It reports false if the spend is unknown, too old, already
	// refunded, or has another secret.
	Refund(ctx context.Context, refund Refund) (bool, error)

	// Approvals returns the [Approval.Summary] of each open request, oldest first.
	Approvals(ctx context.Context, at time.Time) ([]Approval, error)
	// Approval and ResolveApproval fail as those of admin.Service do.
	Approval(ctx context.Context, id string, at time.Time) (Approval, error)
	ResolveApproval(ctx context.Context, ruling Ruling) (Approval, error)
	// Kept returns the copy of a request that was made as it was approved.
	Kept(ctx context.Context, id string, at time.Time) (Approval, error)
	// Outdate removes a request, unless a person has rejected it.
	Outdate(ctx context.Context, id string, at time.Time) error
	// Erase leaves no trace of the calls whose requests have expired or been removed.
	Erase(ctx context.Context, at time.Time) error

	// WithNotes runs work, and makes all of its writes unless it fails. Work may run
	// several times, at first on notes that are only guessed to be absent.
	WithNotes(ctx context.Context, at time.Time, work func(*Notebook) error) error
	// Notes returns the keys of the live notes that are listed and have a prefix.
	Notes(ctx context.Context, at time.Time, prefix string) ([]string, error)

	// Usage returns counts that are above zero, in no particular order.
	Usage(ctx context.Context, query UsageQuery) ([]Usage, error)
	// Reset forgets a count, or fails with admin.ErrNotFound.
	Reset(ctx context.Context, counter Counter) error

	// Probe makes a small write, to learn whether writes work.
	Probe(ctx context.Context, at time.Time) error
	Close() error
}

// Counter identifies one count. Of Policy, Server, Grant and Session, those
// that the scope does not tell apart are empty.
type Counter struct {
	Name string
	// Window is a whole number of seconds. Fixed windows start at multiples of
	// it since the Unix epoch.
	Window  time.Duration
	Sliding bool
	Scope   string
	Policy  string
	Server  string
	Grant   string
	Session string
	// Per is a digest of the values that split the count further, or empty.
	Per string
}

// Charge adds Amount to a count, provided that the sum is at most Max plus Excess.
type Charge struct {
	Counter Counter
	Amount  amount.Amount
	Max     amount.Amount
	// Excess is how far past Max a person lets the count go.
	Excess amount.Amount
}

// Ceiling returns the most that the count may reach.
func (c *Charge) Ceiling() amount.Amount { return c.Max + c.Excess }

// Spend is the charges of one decision. No two name the same counter.
type Spend struct {
	// ID is the decision's id. Later decisions' ids sort later.
	ID string
	// SecretHash is what a refund must present.
	SecretHash [sha256.Size]byte
	// Grant holds the entries that this spend creates, whatever their scope.
	Grant   string
	At      time.Time
	Charges []Charge
	// Approval, unless nil, admits the spend only by using up an approved request
	// with its Key and Basis, or by approvals for a time. If there are none, it is opened.
	Approval *Approval
	// Version1Key is the Key that release 1 would have stored the request under.
	Version1Key [sha256.Size]byte
	// Memory, unless nil, is run as by [Store.WithNotes] if the spend would be
	// admitted. Its error refuses the spend, and its writes are made with the charges.
	Memory func(*Notebook) error
	// DryRun gives the outcome that the spend would have, and stores nothing.
	DryRun bool
}

// Outcome is the result of a [Spend].
type Outcome struct {
	Admitted bool
	// Counts has one element per charge, unless the call has not been approved.
	Counts []Count
	// Approval is the call's request as the spend found or opened it, in summary. It
	// is nil for a dry run that finds none, and for a repeated spend.
	Approval *Approval
	// Others are the further approvals for a time that it takes to cover the call's rules.
	Others []Approval
	// Outdated is the id of a request that the new one has replaced.
	Outdated string
	// needless is the call's own pending request, which closes if such approvals let it run.
	needless *Approval
}

// Count is the state of one counter after a [Spend].
type Count struct {
	// Used includes the charge if the spend was admitted.
	Used amount.Amount
	// RetryAfter is the time until the charge would fit. It is zero if it fits
	// now, or never will because Amount exceeds Max.
	RetryAfter time.Duration
	// ResetAfter is the time until all of Used has left the window.
	ResetAfter time.Duration
}

// Refund names the spend to undo.
type Refund struct {
	ID         string
	SecretHash [sha256.Size]byte
	At         time.Time
	// NotRun gives back the spend's approval too.
	NotRun bool
	// Unsure is for after a spend or a refund that failed with [ErrUnsure]. It always
	// writes, so a spend that has not been made never will be, and success is confirmed.
	Unsure bool
	// Memory, unless nil, is run as by [Store.WithNotes] if the spend is found.
	Memory func(*Notebook) error
}
