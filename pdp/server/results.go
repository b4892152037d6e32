package server

import (
	"context"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/internal/observe/rpc"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/adminwire"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

func (s *service) CheckResult(ctx context.Context, req *regentv1.CheckResultRequest) (*regentv1.CheckResultResponse, error) {
	call, err := s.call(req.GetCall())
	if err != nil {
		return adminwire.FromResultDecision(pdp.Withheld(fmt.Sprintf("The result's call cannot be read: %v.", err))), nil
	}
	ctx = observe.Enter(ctx, rpc.Relayed(ctx, observe.GRPC))
	return adminwire.FromResultDecision(pdp.Checker(s.decider).CheckResult(ctx, pdp.Result{
		Call: call, Token: req.GetResultToken(), Body: adminwire.JSON(req.GetResultJson()), Error: adminwire.JSON(req.GetErrorJson()),
		Unreadable: req.GetUnreadable(), More: req.GetMore(),
	})), nil
}

func (s *service) ReportPrompt(ctx context.Context, req *regentv1.ReportPromptRequest) (*regentv1.ReportPromptResponse, error) {
	caller, err := s.caller(req)
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	if err := pdp.Checker(s.decider).ReportPrompt(ctx, caller, req.GetText()); err != nil {
		return nil, status.FromContextError(err).Err()
	}
	return &regentv1.ReportPromptResponse{}, nil
}
