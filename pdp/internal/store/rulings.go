package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/regent/regent/pdp/admin"
)

// Ruling is a person's answer. Its Status may also be admin.Pending, which undoes a
// rejection, or admin.Withdrawn. Unless it is for a time, it stands until Expires.
type Ruling struct {
	admin.Ruling
	At, Expires time.Time
	// Keep is how long a copy is kept of a request that this approves, unless its own is longer.
	Keep time.Duration
	// Lapsed withdraws the vote of an Approver who has lost the right to give it.
	Lapsed bool
}

// ResolveApproval implements [Store].
func (r *Rules) ResolveApproval(ctx context.Context, ruling Ruling) (Approval, error) {
	return Update(ctx, r, ruling.At, func(tx Tx, now time.Time) (Approval, error) {
		request, err := liveRequest(tx, ruling.ID, now)
		if err != nil {
			return Approval{}, err
		}
		if err := ruling.permitted(request); err != nil {
			return Approval{}, err
		}
		// An expiry that the ruling keeps is on the store's clock already.
		expires := request.Expires
		if !ruling.Expires.Equal(expires) {
			expires = ruling.Expires.Add(now.Sub(ruling.At))
		}
		switch from, to := request.Status, ruling.Status; {
		case to == admin.Approved && from == admin.Pending:
			return approve(tx, request, ruling, now, expires)
		case to == admin.Withdrawn && from != admin.Rejected:
			return withdraw(tx, request, ruling)
		case to == admin.Rejected && from != admin.Rejected:
			request = backToItsCall(tx, request, now)
			request.Approver, request.Note, request.Scope = ruling.Approver, ruling.Note, ""
		case to == admin.Pending && from == admin.Rejected:
			request.Approver, request.Note, request.Tally = "", "", counted(request.Needs, nil)
		case to == admin.Pending:
			return Approval{}, ruledError("the request is not rejected")
		default:
			return Approval{}, admin.ErrRuled
		}
		request.Status, request.Expires = ruling.Status, expires
		tx.PutApproval(request)
		return request, nil
	})
}

func (r *Ruling) permitted(request Approval) error {
	switch {
	case r.Lapsed:
		return nil
	case r.Status == admin.Approved, r.Status == admin.Pending:
		return request.MayApprove(r.By)
	}
	return request.MayRule(r.By)
}

// ruledError is an admin.ErrRuled in closer words.
type ruledError string

func (e ruledError) Error() string { return string(e) }
func (ruledError) Unwrap() error   { return admin.ErrRuled }

// counted returns the tally of some votes. An admin of two groups counts for both.
func counted(needs []admin.Need, votes []admin.Vote) admin.Tally {
	needs = slices.Clone(needs)
	for i := range needs {
		needs[i].Given = 0
		for _, vote := range votes {
			if vote.Named && needs[i].Includes(vote.Groups) {
				needs[i].Given++
			}
		}
	}
	return admin.Tally{Needs: needs, Votes: votes}
}

func isMet(t admin.Tally) bool {
	return !slices.ContainsFunc(t.Needs, func(n admin.Need) bool { return n.Given < n.Count })
}

// approve adds a vote. The one that meets the last need approves the request.
func approve(tx Tx, request Approval, ruling Ruling, now, expires time.Time) (Approval, error) {
	if request.VoteOf(ruling.Approver) >= 0 {
		return Approval{}, ruledError(ruling.Approver + " has approved the request already, and counts once")
	}
	vote := admin.Vote{Approver: ruling.Approver, At: now.UTC(), Note: ruling.Note, ForSeconds: int64(ruling.For / time.Second), Scope: ruling.Scope}
	if ruling.By != nil {
		vote.Named, vote.Groups = true, ruling.By.Groups
	}
	request.Tally = counted(request.Needs, append(slices.Clip(request.Votes), vote))
	if ruling.Note != "" {
		request.Note = ruling.Note
	}
	if !isMet(request.Tally) {
		tx.PutApproval(request)
		return request, nil
	}
	scope, lasts := agreed(request.Votes)
	if scope != "" {
		expires = now.Add(lasts)
	}
	if scope == admin.SameRule && len(request.RuleKeys) == 0 {
		return Approval{}, fmt.Errorf("%w: an earlier release opened this request, so only its own call can be approved", admin.ErrInvalid)
	}
	if scope == admin.SameRule {
		request = apartFromItsCall(tx, request)
	}
	request.Status, request.Approver, request.Scope, request.Expires = admin.Approved, ruling.Approver, scope, expires
	tx.PutApproval(request)
	if scope == admin.SameRule {
		indexStanding(tx, request, now)
	}
	keep(tx, request, now, max(request.Keep, ruling.Keep))
	return request, nil
}

// agreed returns the most that every voter has agreed to.
func agreed(votes []admin.Vote) (scope admin.Scope, lasts time.Duration) {
	scope, lasts = admin.SameRule, admin.MaxFor
	for _, vote := range votes {
		if vote.ForSeconds == 0 {
			return "", 0
		}
		if lasts = min(lasts, time.Duration(vote.ForSeconds)*time.Second); vote.Scope != admin.SameRule {
			scope = admin.SameCall
		}
	}
	return scope, lasts
}

// withdraw ends an approval, or takes one vote out of a request.
func withdraw(tx Tx, request Approval, ruling Ruling) (Approval, error) {
	if request.Status == admin.Approved && (!ruling.Lapsed || request.Scope != "") {
		closeRequest(tx, request, admin.Withdrawn, request.ID)
		request.Status, request.Approver, request.Note = admin.Withdrawn, ruling.Approver, ruling.Note
		return request, nil
	}
	i := request.VoteOf(ruling.Approver)
	if i < 0 {
		return Approval{}, ruledError("the request is pending, and " + ruling.Approver + " has given no approval to withdraw")
	}
	if request.Tally = counted(request.Needs, slices.Delete(slices.Clone(request.Votes), i, i+1)); !isMet(request.Tally) {
		request.Status, request.Approver, request.Note = admin.Pending, "", ""
	}
	tx.PutApproval(request)
	return request, nil
}

// keptPrefix starts the id of a copy. No request's id has a space.
const keptPrefix = "kept "

// keep copies an approved request, arguments and all. The copy is erased as any request is.
func keep(tx Tx, request Approval, now time.Time, period time.Duration) {
	if period > 0 {
		request.ID = keptPrefix + request.ID
		request.Status, request.Key, request.Expires = Kept, closedKey(Kept, request.ID), now.Add(period)
		tx.PutApproval(request)
	}
}

// Kept implements [Store].
func (r *Rules) Kept(ctx context.Context, id string, at time.Time) (Approval, error) {
	return Update(ctx, r, at, func(tx Tx, now time.Time) (Approval, error) {
		request, found := tx.Approval(keptPrefix + id)
		if !found || !request.Expires.After(now) {
			return Approval{}, admin.ErrNotFound
		}
		request.ID, request.Status = id, admin.Approved
		return request, nil
	})
}
