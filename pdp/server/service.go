package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/internal/observe/rpc"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/adminwire"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

// service translates between regent.v1 messages and a Decider.
type service struct {
	regentv1.UnimplementedDecisionServiceServer
	decider  pdp.Decider
	maxBytes int
}

func (s *service) Decide(ctx context.Context, req *regentv1.DecideRequest) (*regentv1.DecideResponse, error) {
	ctx = observe.Enter(ctx, rpc.Relayed(ctx, observe.GRPC))
	call, err := s.call(req)
	if err = cmp.Or(err, checkNodeStructs(ctx, req)); err != nil {
		cause := observe.Unreadable
		if proto.Size(req) > s.maxBytes {
			cause = observe.TooLarge
		}
		observe.Refused(ctx, cause)
		return denial("The call cannot be read: " + err.Error() + "."), nil // A gateway may let a call through on an RPC error.
	}
	decision := s.decider.Decide(ctx, call)
	if decision.UndoToken != "" && ctx.Err() != nil {
		// The client has given up, so it will not run the call. Nobody is left to tell of a failure.
		_, _ = s.decider.Refund(context.WithoutCancel(ctx), decision.UndoToken)
		return nil, status.FromContextError(ctx.Err()).Err()
	}
	if req.GetNoApprovalRequest() && !req.GetHostDecides() && decision.Verdict == pdp.ApprovalRequired && decision.ApprovalID != "" {
		// A client such as release 1's hook would ask its own user, who is not one of the rule's approvers.
		decision.Verdict = pdp.Deny
		decision.Reason += " It is held as request " + decision.ApprovalID + "; once that is approved, retry the call unchanged."
	}
	return response(decision), nil
}

// checkNodeStructs refuses an empty Struct from Node. Its proto-loader sends a plain
// object as one, so the call would be judged without what it holds.
func checkNodeStructs(ctx context.Context, req *regentv1.DecideRequest) error {
	isEmpty := func(s *structpb.Struct) bool { return s != nil && len(s.GetFields()) == 0 }
	var field string
	switch {
	case isEmpty(req.GetArguments()):
		field = "arguments"
	case isEmpty(req.GetClaims()):
		field = "claims"
	default:
		return nil
	}
	if !strings.Contains(strings.Join(metadata.ValueFromIncomingContext(ctx, "user-agent"), " "), "grpc-node") {
		return nil
	}
	return fmt.Errorf("%s is an empty Struct, which is what Node sends for a plain object; "+
		"send JSON.stringify(%[1]s) as %[1]sJson (%[1]s_json with keepCase), or leave the field out", field)
}

// Deny implements denier.
func (s *service) Deny(ctx context.Context, method string, cause observe.Cause, reason error) proto.Message {
	if method != regentv1.DecisionService_Decide_FullMethodName {
		return nil
	}
	observe.Refused(observe.Enter(ctx, rpc.Relayed(ctx, observe.GRPC)), cause)
	return denial("The" + strings.TrimPrefix(reason.Error(), "the") + ".")
}

func (s *service) FilterTools(ctx context.Context, req *regentv1.FilterToolsRequest) (*regentv1.FilterToolsResponse, error) {
	caller, err := s.caller(req)
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	tools, err := s.decider.FilterTools(ctx, caller, req.GetTools())
	if err != nil {
		return nil, status.FromContextError(err).Err()
	}
	return &regentv1.FilterToolsResponse{Tools: tools}, nil
}

func (s *service) Refund(ctx context.Context, req *regentv1.RefundRequest) (*regentv1.RefundResponse, error) {
	refunded, err := s.decider.Refund(ctx, req.GetRefundToken())
	if err != nil {
		return nil, status.FromContextError(err).Err()
	}
	return &regentv1.RefundResponse{Refunded: refunded}, nil
}

func (s *service) call(req *regentv1.DecideRequest) (pdp.Call, error) {
	caller, err := s.caller(req)
	if err != nil {
		return pdp.Call{}, err
	}
	arguments, err := s.object("arguments", req.GetArguments(), req.GetArgumentsJson())
	if err != nil {
		return pdp.Call{}, err
	}
	caller.Instance = req.GetInstance()
	return pdp.Call{
		Caller: caller, Tool: req.GetTool(), Arguments: arguments, Method: req.GetMethod(),
		DryRun: req.GetDryRun(), NoApprovalRequest: req.GetNoApprovalRequest(),
		Workspace: adminwire.ToWorkspace(req.GetWorkspace()),
		Results:   adminwire.ToResultSupport(req.GetResults()), HostDecides: req.GetHostDecides(), ID: req.GetCallId(),
	}, nil
}

// callerFields is a request that names a caller.
type callerFields interface {
	GetServer() string
	GetGrant() string
	GetSession() string
	GetClaims() *structpb.Struct
	GetClaimsJson() string
}

func (s *service) caller(req callerFields) (pdp.Caller, error) {
	claims, err := s.object("claims", req.GetClaims(), req.GetClaimsJson())
	return pdp.Caller{Server: req.GetServer(), Grant: req.GetGrant(), Session: req.GetSession(), Claims: claims}, err
}

// object returns the JSON of a field that may come as a Struct or as text.
func (s *service) object(field string, value *structpb.Struct, text string) (object []byte, err error) {
	switch {
	case value != nil && text != "":
		return nil, fmt.Errorf("both %s and %[1]s_json are given", field)
	case value != nil:
		object, err = json.Marshal(value.GetFields(), json.Deterministic(true), structValues)
	case text != "":
		object = []byte(text)
	}
	if err != nil {
		return nil, fmt.Errorf("in the %s, %w", field, cmp.Or(errors.Unwrap(err), err))
	}
	if len(object) > s.maxBytes {
		return nil, fmt.Errorf("the %s are larger than the limit of %d bytes (--max-request-bytes)", field, s.maxBytes)
	}
	return object, nil
}

// structValues refuses what JSON cannot hold, which AsMap would turn into a string or null.
var structValues = json.WithMarshalers(json.MarshalToFunc(func(out *jsontext.Encoder, v *structpb.Value) error {
	switch n := v.GetNumberValue(); {
	case v.GetKind() == nil:
		return errors.New("a value has no kind")
	case math.IsNaN(n) || math.IsInf(n, 0):
		return fmt.Errorf("%v is not a finite number", n)
	case v.GetStructValue() == nil && v.GetListValue() == nil:
		return json.MarshalEncode(out, v.AsInterface())
	case out.StackDepth() >= pdp.MaxJSONDepth:
		return fmt.Errorf("nesting is deeper than the limit of %d levels", pdp.MaxJSONDepth)
	case v.GetListValue() != nil:
		return json.MarshalEncode(out, v.GetListValue().GetValues())
	}
	return json.MarshalEncode(out, v.GetStructValue().GetFields())
}))

func denial(reason string) *regentv1.DecideResponse {
	return response(pdp.Decision{Reason: reason})
}

func response(d pdp.Decision) *regentv1.DecideResponse {
	resp := &regentv1.DecideResponse{
		Verdict: adminwire.FromVerdict(d.Verdict),
		// These may quote the call or name a file. Invalid UTF-8 in one would turn
		// the answer into an RPC error.
		Rule:           strings.ToValidUTF8(d.Rule, "\uFFFD"),
		Reason:         strings.ToValidUTF8(d.Reason, "\uFFFD"),
		Policy:         strings.ToValidUTF8(d.Policy, "\uFFFD"),
		PolicyRevision: d.PolicyRevision,
		DecisionId:     d.ID,
		ApprovalId:     d.ApprovalID,
		RefundToken:    d.RefundToken,
		UndoToken:      d.UndoToken,
		ResultToken:    d.ResultToken,
	}
	if d.RetryAfter > 0 {
		resp.RetryAfter = durationpb.New(d.RetryAfter)
	}
	for _, q := range d.Quotas {
		resp.Quotas = append(resp.Quotas, &regentv1.Quota{
			Rule:       q.Rule,
			Counter:    q.Counter,
			Max:        q.Max.String(),
			Remaining:  q.Remaining.String(),
			ResetAfter: durationpb.New(q.ResetAfter),
		})
	}
	return resp
}
