package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A Reviser is a [Service] whose rulings can be taken back, and looked up later. The
// engine's and the client's are both one. Its methods read no Status, For or Scope.
type Reviser interface {
	// Withdraw ends an approval, so that the next call is held anew. Of a pending request
	// it takes back the ruler's own vote. Otherwise it fails with [ErrRuled].
	Withdraw(ctx context.Context, ruling Ruling) (Approval, error)
	// UndoRejection makes a rejected request pending, with no votes, or fails with [ErrRuled].
	UndoRejection(ctx context.Context, ruling Ruling) (Approval, error)
	// Kept returns a request as it was when it was approved, if the operator has chosen to
	// keep those. Its Expires is when it will be erased. Otherwise it fails with [ErrNotFound].
	Kept(ctx context.Context, id string) (Approval, error)
}

// MaxFor bounds [Ruling.For].
const MaxFor = 30 * 24 * time.Hour

// ErrForbidden is for a person who may not do what they asked.
var ErrForbidden = errors.New("not permitted")

// ErrUnknownToken is for a token that no admin has.
var ErrUnknownToken = errors.New("the admin token is missing, wrong or revoked")

// Person is an admin who has shown their token.
type Person struct {
	Name   string
	Groups []string
	// ReadOnly is set for one who may look, and change nothing.
	ReadOnly bool
	// Grants are the configured grants that have their name.
	Grants []string
}

// SameName reports whether two names stand for one person. Issuers and keyboards differ in
// letter case, and in how they encode an accent.
func SameName(a, b string) bool {
	return strings.EqualFold(norm.NFKC.String(a), norm.NFKC.String(b))
}

// CheckGroup says why a text cannot be the name of a group.
func CheckGroup(name string) error {
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" _.:/@-", r)
	}
	if name == "" || len(name) > 128 || name != strings.TrimSpace(name) || strings.ContainsFunc(name, isOdd) {
		return errors.New(`a group's name must be 1 to 128 letters, digits, inner spaces and "_.:/@-", such as "finance"`)
	}
	return nil
}

// MayChange refuses a read-only admin. Nil stands for whoever has the state itself.
func (p *Person) MayChange() error {
	if p != nil && p.ReadOnly {
		return fmt.Errorf("%w: %s is a read-only admin", ErrForbidden, p.Name)
	}
	return nil
}

// MayLoosen is [Person.MayChange] for an act that could let more of a grant's calls through,
// which nobody does for the grant of their own name. The act is such as "reset a count".
func (p *Person) MayLoosen(grant, act string) error {
	if p != nil && SameName(p.Name, grant) {
		return fmt.Errorf("%w: %s cannot %s of their own grant", ErrForbidden, p.Name, act)
	}
	return p.MayChange()
}

// Approvers says who must approve: Count different admins, of Group unless that is empty.
// The zero value is of a rule that anyone may answer.
type Approvers struct {
	Group string `json:"group,omitempty"`
	Count int    `json:"count"`
}

// String returns such as "2 admins from finance".
func (a Approvers) String() string {
	text := fmt.Sprintf("%d admins", a.Count)
	if a.Count == 1 {
		text = "an admin"
	}
	return text + a.from()
}

func (a Approvers) from() string {
	if a.Group == "" {
		return ""
	}
	return " from " + a.Group
}

// Includes reports whether an admin with these groups is one of the approvers.
func (a Approvers) Includes(groups []string) bool {
	return a.Group == "" || slices.Contains(groups, a.Group)
}

// Need is some approvers, and how many of them have approved.
type Need struct {
	Approvers
	Given int `json:"given"`
}

// String returns such as "1 of 2 from finance".
func (n Need) String() string {
	return fmt.Sprintf("%d of %d%s", min(n.Given, n.Count), n.Count, n.from())
}

// Scope is what an approval for a time covers. It is empty in one that is used once.
type Scope string

// The scopes.
const (
	// SameCall is the request's own call, however often it is made.
	SameCall Scope = "call"
	// SameRule is each call of the grant, on that server, that only the request's rules hold.
	// If the request's call had a workspace, they must be in the same project.
	SameRule Scope = "rule"
)

// Vote is one person's approval.
type Vote struct {
	Approver string `json:"approver"`
	// Named is set for an admin, whose Groups are as they were then.
	Named  bool      `json:"named,omitempty"`
	Groups []string  `json:"groups,omitempty"`
	At     time.Time `json:"at"`
	Note   string    `json:"note,omitempty"`
	// ForSeconds and Scope are what the person agreed to, if that is more than one call.
	ForSeconds int64 `json:"for_seconds,omitempty"`
	Scope      Scope `json:"scope,omitempty"`
}

// Tally is who must approve a request, and who has.
type Tally struct {
	// Needs is empty if anyone may approve. Otherwise each must be met.
	Needs []Need `json:"needs,omitempty"`
	Votes []Vote `json:"votes,omitempty"`
	// Scope is set in a request that is approved for a time, which is until it expires.
	Scope Scope `json:"scope,omitempty"`
}

// NeedsOf returns what some holds need together.
func NeedsOf(holds []Hold) (needs []Need) {
	for _, hold := range holds {
		if i := slices.IndexFunc(needs, func(n Need) bool { return n.Group == hold.Approvers.Group }); i >= 0 {
			needs[i].Count = max(needs[i].Count, hold.Approvers.Count)
		} else if hold.Approvers.Count > 0 {
			needs = append(needs, Need{Approvers: hold.Approvers})
		}
	}
	return needs
}

// Approvers returns the names of those who have approved, in order.
func (t Tally) Approvers() (names []string) {
	for _, vote := range t.Votes {
		names = append(names, vote.Approver)
	}
	return names
}

// VoteOf returns the index of a person's vote, or -1.
func (t Tally) VoteOf(name string) int {
	return slices.IndexFunc(t.Votes, func(v Vote) bool { return SameName(v.Approver, name) })
}

// Wanted returns such as "2 admins from finance and an admin from legal".
func (t Tally) Wanted() string {
	wanted := make([]string, len(t.Needs))
	for i, need := range t.Needs {
		wanted[i] = need.Approvers.String()
	}
	return strings.Join(wanted, " and ")
}

// MayRule says why a person cannot reject a request or withdraw its approval. Nil stands
// for someone who has the state or a link, and no admin's token.
func (a Approval) MayRule(by *Person) error {
	switch err := by.MayChange(); {
	case err != nil || len(a.Needs) == 0:
		return err
	case by == nil:
		return fmt.Errorf("%w: the request needs %s, so only a ruling made with an admin's token counts", ErrForbidden, a.Wanted())
	case !slices.ContainsFunc(a.Needs, func(n Need) bool { return n.Includes(by.Groups) }):
		return fmt.Errorf("%w: the request needs %s, and %s is not among them", ErrForbidden, a.Wanted(), by.Name)
	}
	return nil
}

// MayApprove is [Approval.MayRule] for approving a request, or undoing its rejection.
func (a Approval) MayApprove(by *Person) error {
	return cmp.Or(by.MayLoosen(a.Grant, "approve a call"), a.MayRule(by))
}
