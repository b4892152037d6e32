package server

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/regent/regent/pdp"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

func (s *service) CheckDefinitions(ctx context.Context, req *regentv1.CheckDefinitionsRequest) (*regentv1.CheckDefinitionsResponse, error) {
	caller, err := s.caller(req)
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	listed := pdp.Definitions{Instructions: req.GetInstructions()}
	for _, tool := range req.GetTools() {
		listed.Tools = append(listed.Tools, pdp.ToolDefinition{Name: tool.GetName(), JSON: []byte(tool.GetDefinitionJson())})
	}
	changed, err := pdp.CheckDefinitions(ctx, s.decider, caller, listed)
	if err != nil {
		return nil, status.FromContextError(err).Err()
	}
	return &regentv1.CheckDefinitionsResponse{ChangedTools: changed.Tools, ChangedInstructions: changed.Instructions}, nil
}
