package server

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/adminwire"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

var errNoReviser = status.Error(codes.Unimplemented, "the server only approves and rejects")

// rule makes a ruling in the name of the caller's credential.
func (s *adminService) rule(ctx context.Context, ruling admin.Ruling, apply func(context.Context, admin.Ruling) (admin.Approval, error)) (*regentv1.Approval, error) {
	var approval admin.Approval
	name, err := s.change(ctx, ruling.ID, func(ctx context.Context, by *admin.Person) (err error) {
		ruling.Approver, ruling.By = by.Name, by
		approval, err = apply(ctx, ruling)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.Logger.Info("an admin ruled on a request", "admin", name, "approval", approval.ID, "status", approval.Status)
	return adminwire.FromApproval(approval), nil
}

func (s *adminService) RuleOnApproval(ctx context.Context, req *regentv1.RuleOnApprovalRequest) (*regentv1.RuleOnApprovalResponse, error) {
	approval, err := s.rule(ctx, adminwire.ToRuling(req), s.Service.Rule)
	return &regentv1.RuleOnApprovalResponse{Approval: approval}, err
}

func (s *adminService) WithdrawApproval(ctx context.Context, req *regentv1.WithdrawApprovalRequest) (*regentv1.WithdrawApprovalResponse, error) {
	reviser, err := extension[admin.Reviser](ctx, s, errNoReviser)
	if err != nil {
		return nil, err
	}
	approval, err := s.rule(ctx, admin.Ruling{ID: req.GetId(), Note: req.GetNote()}, reviser.Withdraw)
	return &regentv1.WithdrawApprovalResponse{Approval: approval}, err
}

func (s *adminService) UndoRejection(ctx context.Context, req *regentv1.UndoRejectionRequest) (*regentv1.UndoRejectionResponse, error) {
	reviser, err := extension[admin.Reviser](ctx, s, errNoReviser)
	if err != nil {
		return nil, err
	}
	approval, err := s.rule(ctx, admin.Ruling{ID: req.GetId(), Note: req.GetNote()}, reviser.UndoRejection)
	return &regentv1.UndoRejectionResponse{Approval: approval}, err
}

func (s *adminService) GetKeptApproval(ctx context.Context, req *regentv1.GetKeptApprovalRequest) (*regentv1.GetKeptApprovalResponse, error) {
	reviser, err := extension[admin.Reviser](ctx, s, errNoReviser)
	if err != nil {
		return nil, err
	}
	approval, err := reviser.Kept(ctx, req.GetId())
	if err != nil {
		return nil, adminStatus(err)
	}
	return &regentv1.GetKeptApprovalResponse{Approval: adminwire.FromApproval(approval)}, nil
}
