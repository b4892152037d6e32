package store

import (
	"context"
	"time"
)

// Local is a [Store], but for Close, whose rules run in this process.
type Local struct {
	QuotaRules QuotaRules
	// Transact runs work by itself, and returns nil once its writes are kept.
	Transact func(ctx context.Context, work func(Tx)) error
}

// transact returns an operation's result once it is committed. An operation may
// share its transaction with others, so it must not write if it refuses.
func transact[T any](ctx context.Context, s *Local, operation func(Tx) (T, error)) (T, error) {
	var (
		result, none T
		refusal      error
	)
	if err := s.Transact(ctx, func(tx Tx) { result, refusal = operation(tx) }); err != nil {
		return none, err
	}
	return result, refusal
}

// Spend implements [Store].
func (s *Local) Spend(ctx context.Context, spend Spend) (Outcome, error) {
	return transact(ctx, s, func(tx Tx) (Outcome, error) { return s.QuotaRules.Spend(tx, spend) })
}

// Refund implements [Store].
func (s *Local) Refund(ctx context.Context, refund Refund) (bool, error) {
	return transact(ctx, s, func(tx Tx) (bool, error) { return s.QuotaRules.Refund(tx, refund) })
}

// Approvals implements [Store].
func (s *Local) Approvals(ctx context.Context, at time.Time) ([]Approval, error) {
	return transact(ctx, s, func(tx Tx) ([]Approval, error) { return liveApprovals(tx, at) })
}

// Approval implements [Store].
func (s *Local) Approval(ctx context.Context, id string, at time.Time) (Approval, error) {
	return transact(ctx, s, func(tx Tx) (Approval, error) { return liveApproval(tx, id, at) })
}

// ResolveApproval implements [Store].
func (s *Local) ResolveApproval(ctx context.Context, ruling Ruling) (Approval, error) {
	return transact(ctx, s, func(tx Tx) (Approval, error) { return rule(tx, ruling) })
}

// Usage implements [Store].
func (s *Local) Usage(ctx context.Context, query UsageQuery) ([]Usage, error) {
	return transact(ctx, s, func(tx Tx) ([]Usage, error) { return usage(tx, query) })
}

// Reset implements [Store].
func (s *Local) Reset(ctx context.Context, counter Counter) error {
	_, err := transact(ctx, s, func(tx Tx) (struct{}, error) { return struct{}{}, reset(tx, counter) })
	return err
}
