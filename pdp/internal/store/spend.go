package store

import (
	"cmp"
	"context"
	"crypto/subtle"
	"time"

	"github.com/regent/regent/pdp/admin"
)

// Spend implements [Store].
func (r *Rules) Spend(ctx context.Context, spend Spend) (Outcome, error) {
	if err := cmp.Or(spend.validate(), checkTime(spend.At)); err != nil {
		return Outcome{}, err
	}
	// This is [Update] with fewer allocations, since most decisions come this way.
	call := &struct {
		spend   Spend
		outcome Outcome
		refusal error
	}{spend: spend}
	if err := r.Transact(ctx, spend.At, func(tx Tx, now time.Time) { call.outcome, call.refusal = r.spend(tx, &call.spend, now) }); err != nil {
		return Outcome{}, err
	}
	return call.outcome, call.refusal
}

// spend writes only once it knows that the call is admitted, or has to be asked for.
func (r *Rules) spend(tx Tx, spend *Spend, now time.Time) (outcome Outcome, err error) {
	at := InstantOf(now)
	_, repeated := liveSpend(tx, spend.ID, at)
	if spend.Approval != nil && !repeated {
		if outcome, err = requestFor(tx, spend, now); outcome.Approval == nil || outcome.Approval.Status != admin.Approved {
			return outcome, err
		}
	}
	windows := make([]window, 0, 2)
	fits := true
	for i := range spend.Charges {
		windows = append(windows, openWindow(tx, spend.Charges[i].Counter, at))
		fits = fits && windows[i].fits(&spend.Charges[i])
	}
	outcome.Admitted, outcome.Counts = fits || repeated, make([]Count, len(windows))
	for i := range windows {
		switch w, charge := &windows[i], &spend.Charges[i]; {
		case repeated:
			outcome.Counts[i] = w.count()
		case fits:
			outcome.Counts[i] = w.countWith(charge)
		default:
			outcome.Counts[i] = w.count()
			outcome.Counts[i].RetryAfter = w.retryAfter(tx, charge)
		}
	}
	if fits && !repeated {
		if err := r.admit(tx, spend, windows, &outcome, at); err != nil {
			return Outcome{}, err
		}
	}
	return outcome, nil
}

// admit stores charges that fit and uses up their approval, unless their grant
// would pass its capacity.
func (r *Rules) admit(tx Tx, spend *Spend, windows []window, outcome *Outcome, at Instant) error {
	growth := 0
	for i := range windows {
		if spend.Charges[i].Amount > 0 {
			growth += windows[i].growth(tx)
		}
	}
	if growth > 0 && tx.HoldsMore(spend.Grant, cmp.Or(r.Capacity, MaxEntries)-growth) {
		return ErrFull
	}
	book, err := r.draft(tx, at, spend.Memory)
	if err != nil || spend.DryRun {
		return err
	}
	spent := SpendRecord{ID: spend.ID, SecretHash: spend.SecretHash, Expires: at.add(RefundPeriod)}
	for i := range windows {
		if charge := &spend.Charges[i]; charge.Amount > 0 {
			spent.Charges = append(spent.Charges, windows[i].apply(tx, spend.Grant, charge))
		}
	}
	approval := outcome.Approval
	if approval != nil && approval.Scope == "" {
		closeRequest(tx, *approval, used, spend.ID)
	}
	if outcome.needless != nil {
		closeRequest(tx, *outcome.needless, used, outcome.needless.ID)
	}
	if book.flush() || approval != nil || len(spent.Charges) > 0 {
		tx.PutSpendRecord(spent)
	}
	return nil
}

func liveSpend(tx Tx, id string, at Instant) (SpendRecord, bool) {
	spent, found := tx.SpendRecord(id)
	return spent, found && at < spent.Expires
}

// Refund implements [Store].
func (r *Rules) Refund(ctx context.Context, refund Refund) (bool, error) {
	return Update(ctx, r, refund.At, func(tx Tx, now time.Time) (bool, error) {
		at := InstantOf(now)
		spent, found := liveSpend(tx, refund.ID, at)
		if !found {
			spent = SpendRecord{ID: refund.ID, Expires: at.add(RefundPeriod)}
		}
		if refund.Unsure && len(spent.Charges) == 0 {
			tx.PutSpendRecord(spent)
		}
		if !found || subtle.ConstantTimeCompare(spent.SecretHash[:], refund.SecretHash[:]) != 1 {
			return false, nil
		}
		book, err := r.draft(tx, at, refund.Memory)
		if err != nil {
			return false, err
		}
		refunded := book.flush() || len(spent.Charges) > 0
		if request, found := tx.ApprovalOf(closedKey(used, refund.ID)); found {
			if tx.DeleteApproval(request); refund.NotRun && request.Expires.After(now) {
				giveBack(tx, request, now)
				refunded = true
			}
		}
		if len(spent.Charges) > 0 {
			for _, applied := range spent.Charges {
				undo(tx, applied, at)
			}
			spent.Charges = nil
			tx.PutSpendRecord(spent)
		}
		return refunded, nil
	})
}

// Probe implements [Store]. Its record's id sorts before every decision's.
func (r *Rules) Probe(ctx context.Context, at time.Time) error {
	_, err := Update(ctx, r, at, func(tx Tx, now time.Time) (any, error) {
		tx.PutSpendRecord(SpendRecord{ID: "-probe", Expires: InstantOf(now).add(time.Second)})
		return nil, nil
	})
	return err
}

// Reset implements [Store]. The counter starts again with another id, so a later
// refund finds nothing to take from.
func (r *Rules) Reset(ctx context.Context, counter Counter) error {
	_, err := Update(ctx, r, time.Unix(0, 0), func(tx Tx, _ time.Time) (any, error) {
		state, found := tx.CounterOf(counter)
		if !found {
			return nil, admin.ErrNotFound
		}
		tx.ResetCounter(state)
		return nil, nil
	})
	return err
}
