package engine

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/history"
	"github.com/regent/regent/pdp/internal/store"
)

// A receipt is what a call has done to one [memory]. It is stored as JSON, so that any
// replica can take the call's result or refund.
type receipt interface {
	wantsResult() bool
	// learn works out what a result teaches, and returns the change. That is given the
	// receipt as its own transaction finds it.
	learn(ctx context.Context, s subject, a arrival) (settlement, error)
	// refund undoes what the call loosened.
	refund(book *store.Notebook) error
}

type settlement func(book *store.Notebook, current receipt) error

// arrival is how a call's result came. If it can be read, it is in the call's facts.
type arrival struct {
	// lost says that none did, and more that the call is not over.
	lost, more bool
}

// callRecord holds the receipts of one spend.
type callRecord struct {
	Grant    string `json:"grant"`
	Server   string `json:"server"`
	Holder   string `json:"holder"`
	Reports  bool   `json:"reports,omitempty"`
	Refunded bool   `json:"refunded,omitempty"`
	entries  []callEntry
}

type callEntry struct {
	Kind    string          `json:"kind"`
	Policy  string          `json:"policy"`
	Depth   int             `json:"depth,omitempty"`
	Receipt json.RawMessage `json:"receipt"`
	receipt receipt
}

type storedCall struct {
	*callRecord
	Entries []callEntry `json:"entries"`
}

var errDamagedCall = errors.New("the record of a call is damaged")

func (r *callRecord) wantsResult() bool {
	return r.Reports && slices.ContainsFunc(r.entries, func(e callEntry) bool { return e.receipt.wantsResult() })
}

// callKey starts with the time in a decision's id, so that the records of one transaction
// lie together in a store's pages.
func callKey(spendID string) string {
	return "call:" + hex.EncodeToString([]byte(spendID[:min(len(spendID), len("00000000-0000"))])) + digestOf(spendID)
}

// loadCall returns a record with no entries if there is none.
func loadCall(book *store.Notebook, spendID string) (*callRecord, error) {
	stored, kinds := storedCall{callRecord: &callRecord{}}, memoryKinds()
	if text := book.Get(callKey(spendID)); text != nil && json.Unmarshal(text, &stored) != nil {
		return nil, errDamagedCall
	}
	for _, entry := range stored.Entries {
		i := slices.IndexFunc(kinds[:], func(kind memoryKind) bool { return kind.name == entry.Kind && kind.receipt != nil })
		if i < 0 {
			return nil, errDamagedCall
		}
		if entry.receipt = kinds[i].receipt(); json.Unmarshal(entry.Receipt, entry.receipt) != nil {
			return nil, errDamagedCall
		}
		stored.entries = append(stored.entries, entry)
	}
	return stored.callRecord, nil
}

// save keeps a record for a refund, and for longer while a result is awaited.
func (r *callRecord) save(book *store.Notebook, spendID string) (err error) {
	for i := range r.entries {
		if r.entries[i].Receipt, err = json.Marshal(r.entries[i].receipt); err != nil {
			return err
		}
	}
	note := store.Note{Key: callKey(spendID), Expires: book.After(store.RefundPeriod)}
	if r.wantsResult() {
		note.Holder, note.Expires = r.Holder, book.After(history.ResultPeriod)
	}
	note.Value, err = json.Marshal(storedCall{r, r.entries})
	book.Put(note)
	return err
}

// maxAliases bounds the decisions that are kept of one call, as a host may ask several times.
const maxAliases = 8

func aliasKey(req *request) string { return "alias:" + digestOf(req.Grant, req.Server, req.ID) }

// addAlias lets a result find its decision by the host's name for the call.
func addAlias(book *store.Notebook, req *request, holder string) {
	if ids := strings.Fields(string(book.Get(aliasKey(req)))); !slices.Contains(ids, req.id) {
		ids = append(ids[max(0, len(ids)-maxAliases+1):], req.id)
		book.Put(store.Note{Key: aliasKey(req), Holder: holder, Expires: book.After(history.ResultPeriod), Value: []byte(strings.Join(ids, " "))})
	}
}

// refundMemories is the part of a refund that concerns memories.
func refundMemories(spendID string) func(*store.Notebook) error {
	return func(book *store.Notebook) error {
		record, err := loadCall(book, spendID)
		if err != nil || len(record.entries) == 0 || record.Refunded {
			return err
		}
		record.Refunded = true
		for _, entry := range slices.Backward(record.entries) {
			err = cmp.Or(err, entry.receipt.refund(book))
		}
		return cmp.Or(err, record.save(book, spendID))
	}
}

// learn stores what a result teaches the policies. A shadow policy's faults are not the result's.
func (e *Engine) learn(ctx context.Context, req *request, known *facts.Facts, policies layers, result pdp.Result, unreadable error) error {
	ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), req.deadline)
	defer cancel()
	a := arrival{lost: errors.Is(unreadable, call.ErrLost), more: result.More}
	err := e.settle(ctx, req, known, policies.enforced, "", result.Token, a)
	for _, p := range policies.shadow {
		if failure := e.settle(ctx, req, known, []*Policy{p}, shadowSuffix(p), result.Token, a); failure != nil {
			e.options.Logger.Info("a shadow policy could not learn from a result", "policy", p.name, "error", failure)
		}
	}
	return err
}

// settle gives a result to the receipts of one spend of each decision that a token names.
func (e *Engine) settle(ctx context.Context, req *request, known *facts.Facts, policies []*Policy, suffix, token string, a arrival) error {
	subjects := slices.Collect(e.subjects(req, known, policies...))
	if !slices.ContainsFunc(subjects, func(s subject) bool { return s.terminals() != nil || s.memories() != nil }) {
		return nil
	}
	var awaiting map[string]*callRecord
	if err := e.store.WithNotes(ctx, req.at, func(book *store.Notebook) error {
		ids := strings.Fields(token)
		if awaiting = map[string]*callRecord{}; req.ID != "" {
			ids = append(ids, strings.Fields(string(book.Get(aliasKey(req))))...)
		}
		for _, id := range ids[:min(len(ids), maxStates)] {
			record, err := loadCall(book, id+suffix)
			if err != nil {
				return err
			}
			if record.Grant == req.Grant && record.Server == req.Server && record.wantsResult() {
				awaiting[id+suffix] = record
			}
		}
		return nil
	}); err != nil {
		return storeError{err}
	}
	for spendID, record := range awaiting {
		settlements := make([]settlement, len(record.entries))
		for i, entry := range record.entries {
			at := slices.IndexFunc(subjects, func(s subject) bool { return s.policy.absolutePath == entry.Policy && s.depth == entry.Depth })
			if at < 0 || !entry.receipt.wantsResult() {
				continue
			}
			var err error
			if settlements[i], err = entry.receipt.learn(ctx, subjects[at], a); err != nil {
				return err
			}
		}
		if err := e.store.WithNotes(ctx, req.at, func(book *store.Notebook) error {
			return applySettlements(book, req, spendID, settlements)
		}); err != nil {
			return storeError{err}
		}
	}
	return nil
}

func applySettlements(book *store.Notebook, req *request, spendID string, settlements []settlement) error {
	record, err := loadCall(book, spendID)
	if err != nil || len(record.entries) != len(settlements) {
		return err
	}
	for i, settle := range settlements {
		if settle != nil && record.entries[i].receipt.wantsResult() {
			err = cmp.Or(err, settle(book, record.entries[i].receipt))
		}
	}
	if ids := book.Get(aliasKey(req)); ids != nil && !record.wantsResult() {
		book.Put(store.Note{Key: aliasKey(req), Expires: book.After(store.RefundPeriod), Value: ids})
	}
	return cmp.Or(err, record.save(book, spendID))
}
