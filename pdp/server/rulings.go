package server

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/adminwire"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

var errNoReviser = status.Error(codes.Unimplemented, "the server only approves and rejects")

// rule makes a ruling in the name of the caller's credential.
func (s *adminService) rule(ctx context.Context, ruling admin.Ruling, apply func(context.Context, admin.Ruling) (admin.Approval, error)) (*regentv1.Approval, error) {
	person, err := s.approver(ctx)
	if err != nil {
		return nil, err
	}
	ruling.Approver, ruling.By = person.Name, &person
	var approval admin.Approval
	if err = person.MayChange(); err == nil {
		approval, err = apply(actingAs(ctx, person.Name), ruling)
	}
	if errors.Is(err, admin.ErrForbidden) {
		asked, _ := s.Service.Approval(ctx, ruling.ID) // An id that no request has is not logged.
		return nil, forbid(ctx, person, asked.ID, err)
	}
	if err != nil {
		return nil, adminStatus(err)
	}
	s.Logger.Info("an admin ruled on a request", "admin", person.Name, "approval", approval.ID, "status", approval.Status)
	return adminwire.FromApproval(approval), nil
}

func (s *adminService) RuleOnApproval(ctx context.Context, req *regentv1.RuleOnApprovalRequest) (*regentv1.RuleOnApprovalResponse, error) {
	approval, err := s.rule(ctx, adminwire.ToRuling(req), s.Service.Rule)
	return &regentv1.RuleOnApprovalResponse{Approval: approval}, err
}

// reviser authenticates a call that needs an [admin.Reviser].
func (s *adminService) reviser(ctx context.Context) (admin.Reviser, error) {
	reviser, revises := s.Service.(admin.Reviser)
	if _, err := s.approver(ctx); err != nil || revises {
		return reviser, err
	}
	return nil, errNoReviser
}

func (s *adminService) WithdrawApproval(ctx context.Context, req *regentv1.WithdrawApprovalRequest) (*regentv1.WithdrawApprovalResponse, error) {
	reviser, err := s.reviser(ctx)
	if err != nil {
		return nil, err
	}
	approval, err := s.rule(ctx, admin.Ruling{ID: req.GetId(), Note: req.GetNote()}, reviser.Withdraw)
	return &regentv1.WithdrawApprovalResponse{Approval: approval}, err
}

func (s *adminService) UndoRejection(ctx context.Context, req *regentv1.UndoRejectionRequest) (*regentv1.UndoRejectionResponse, error) {
	reviser, err := s.reviser(ctx)
	if err != nil {
		return nil, err
	}
	approval, err := s.rule(ctx, admin.Ruling{ID: req.GetId(), Note: req.GetNote()}, reviser.UndoRejection)
	return &regentv1.UndoRejectionResponse{Approval: approval}, err
}

func (s *adminService) GetKeptApproval(ctx context.Context, req *regentv1.GetKeptApprovalRequest) (*regentv1.GetKeptApprovalResponse, error) {
	reviser, err := s.reviser(ctx)
	if err != nil {
		return nil, err
	}
	approval, err := reviser.Kept(ctx, req.GetId())
	if err != nil {
		return nil, adminStatus(err)
	}
	return &regentv1.GetKeptApprovalResponse{Approval: adminwire.FromApproval(approval)}, nil
}
