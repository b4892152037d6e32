package store

import (
	"cmp"
	"crypto/subtle"

	"github.com/regent/regent/pdp/admin"
)

// QuotaRules applies the rules of [Store] to a [Tx], so that back ends share
// them. It writes only once nothing can refuse the operation. The zero value
// is ready; it is not safe for concurrent use.
type QuotaRules struct {
	// Capacity, unless zero, replaces [MaxEntries], so that tests can reach it quickly.
	Capacity int

	cleaner cleaner
}

// Spend implements [Store.Spend].
func (k *QuotaRules) Spend(tx Tx, spend Spend) (Outcome, error) {
	at, err := instantOf(spend.At)
	if err != nil {
		return Outcome{}, err
	}
	if err := spend.validate(); err != nil {
		return Outcome{}, err
	}
	spent, found := tx.SpendRecord(spend.ID)
	repeated := found && at < spent.Expires
	var approval *Approval
	if spend.Approval != nil && !repeated {
		if approval, err = request(tx, &spend, at); approval == nil || approval.Status != admin.Approved {
			return Outcome{Approval: approval}, err
		}
	}

	windows := make([]window, 0, 2)
	fits := true
	for i := range spend.Charges {
		windows = append(windows, openWindow(tx, spend.Charges[i].Counter, at))
		fits = fits && windows[i].fits(&spend.Charges[i])
	}
	counts := make([]Count, len(windows))
	for i := range windows {
		switch w, charge := &windows[i], &spend.Charges[i]; {
		case repeated:
			counts[i] = w.count()
		case fits:
			counts[i] = w.countWith(charge)
		default:
			counts[i] = w.count()
			counts[i].RetryAfter = w.retryAfter(tx, charge)
		}
	}
	if fits && !repeated {
		if err := k.admit(tx, &spend, windows, at); err != nil {
			return Outcome{}, err
		}
	}
	return Outcome{Admitted: fits || repeated, Counts: counts, Approval: approval}, nil
}

// admit stores a spend whose charges fit, if its grant has room.
func (k *QuotaRules) admit(tx Tx, spend *Spend, windows []window, at Instant) error {
	capacity := cmp.Or(k.Capacity, MaxEntries)
	growth, excess := 0, 0
	for i := range windows {
		if spend.Charges[i].Amount > 0 {
			growth += windows[i].growth(tx)
		}
	}
	if growth > 0 {
		excess = tx.Held(spend.Grant) + growth - capacity
	}
	if excess > 0 && countExpired(tx, spend.Grant, at, excess) < excess {
		return ErrFull
	}
	if spend.DryRun {
		return nil
	}
	k.record(tx, spend, windows, at)
	if excess > 0 {
		reclaim(tx, spend.Grant, at, capacity)
	}
	return nil
}

func (k *QuotaRules) record(tx Tx, spend *Spend, windows []window, at Instant) {
	var charges []AppliedCharge
	for i := range windows {
		if charge := &spend.Charges[i]; charge.Amount > 0 {
			charges = append(charges, windows[i].apply(tx, spend.Grant, charge))
		}
	}
	if spend.Approval != nil {
		tx.DeleteApproval(*spend.Approval)
	} else if len(charges) == 0 {
		return
	}
	tx.PutSpendRecord(SpendRecord{ID: spend.ID, SecretHash: spend.SecretHash, Expires: at.add(RefundPeriod), Charges: charges})
	k.cleaner.step(tx, at, len(charges))
}

// Refund implements [Store.Refund].
func (k *QuotaRules) Refund(tx Tx, refund Refund) (bool, error) {
	at, err := instantOf(refund.At)
	if err != nil {
		return false, err
	}
	spent, found := tx.SpendRecord(refund.ID)
	genuine := subtle.ConstantTimeCompare(spent.SecretHash[:], refund.SecretHash[:]) == 1
	if !found || !genuine || spent.Expires <= at || len(spent.Charges) == 0 {
		return false, nil
	}
	for _, applied := range spent.Charges {
		undo(tx, applied, at)
	}
	spent.Charges = nil
	tx.PutSpendRecord(spent)
	k.cleaner.step(tx, at, 0)
	return true, nil
}
