package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/store"
)

// A refund token is a spend's id, a dot and its secret. An undo token is one of
// those after undoPrefix, for the call's own spend and for each shadow policy's.
const undoPrefix = "~"

// maxDebts is several times what can be in flight when a store stops answering.
const maxDebts = 1024

// Refund implements [pdp.Decider]. If the store fails, the engine goes on trying.
func (e *Engine) Refund(ctx context.Context, token string) (refunded bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, e.options.Deadline)
	defer cancel()
	for part := range strings.SplitSeq(token, undoPrefix) {
		id, secret, wellFormed := strings.Cut(part, ".")
		if !wellFormed {
			continue
		}
		refund := store.Refund{ID: id, SecretHash: sha256.Sum256([]byte(secret)), At: e.options.Now(), NotRun: strings.HasPrefix(token, undoPrefix)}
		refund.Memory = refundMemories(id)
		done, failure := e.store.Refund(ctx, refund)
		if failure != nil {
			e.owe(&debt{Refund: refund})
			err = cmp.Or(err, fmt.Errorf("refund quota: %w", failure))
		}
		refunded = refunded || done
	}
	return refunded, err
}

// undo gives back all that a call took which was allowed and is now to be denied.
func (e *Engine) undo(ctx context.Context, token string) {
	if _, err := e.Refund(context.WithoutCancel(ctx), token); err != nil {
		e.options.Logger.Error("the store has failed", "error", err)
	}
}

// debt is a refund that waits for the store to work again.
type debt struct {
	store.Refund
	// request, unless nil, may have been opened, and nobody has been told of it.
	request *admin.Approval
}

type debts struct {
	sync.Mutex
	all []*debt
}

func (d *debts) oldest() *debt {
	d.Lock()
	defer d.Unlock()
	if len(d.all) == 0 {
		return nil
	}
	return d.all[0]
}

// remove reports false if another goroutine has.
func (d *debts) remove(paid *debt) bool {
	d.Lock()
	defer d.Unlock()
	i := slices.Index(d.all, paid)
	if i >= 0 {
		d.all = slices.Delete(d.all, i, i+1)
	}
	return i >= 0
}

func (e *Engine) owe(owed *debt) {
	e.debts.Lock()
	defer e.debts.Unlock()
	if len(e.debts.all) < maxDebts {
		e.debts.all = append(e.debts.all, owed)
	}
}

// trySpend pays the debts first, as they may hold the quota or the approval that a call
// needs. While the store confirms nothing, it runs up no more of them.
func (e *Engine) trySpend(ctx context.Context, spend store.Spend) (store.Outcome, error) {
	if err := e.payDebts(ctx); errors.Is(err, store.ErrUnsure) {
		return store.Outcome{}, err
	}
	stored, err := e.store.Spend(ctx, spend)
	if errors.Is(err, store.ErrUnsure) && !spend.DryRun {
		e.oweUnsure(spend)
	}
	return stored, err
}

// oweUnsure is for a spend that may have been made, though its call is denied.
func (e *Engine) oweUnsure(spend store.Spend) {
	owed := &debt{Refund: store.Refund{ID: spend.ID, SecretHash: spend.SecretHash, At: spend.At, NotRun: true, Memory: refundMemories(spend.ID)}}
	if spend.Approval != nil && e.options.OnApproval != nil {
		owed.request = &admin.Approval{ID: spend.Approval.ID, Programs: spend.Approval.Programs}
	}
	e.owe(owed)
}

// payDebts stops at the first failure. A refund that is sent twice is made once.
func (e *Engine) payDebts(ctx context.Context) error {
	for owed := e.debts.oldest(); owed != nil; owed = e.debts.oldest() {
		refund := owed.Refund
		refund.Unsure = true // An earlier attempt may have been.
		if refund.At = e.options.Now(); refund.At.Sub(owed.At) < store.RefundPeriod {
			if _, err := e.store.Refund(ctx, refund); err != nil {
				return err
			}
		}
		if !e.debts.remove(owed) || owed.request == nil {
			continue
		}
		if opened, err := e.store.Approval(ctx, owed.request.ID, refund.At); err == nil && opened.Status == admin.Pending {
			opened.Programs = owed.request.Programs
			e.options.OnApproval(opened.Approval)
		}
	}
	return nil
}
