// Package envoy enforces decisions as an external authorization (ext_authz)
// service for Envoy and the gateways that speak its gRPC protocol, such as
// Istio, Envoy Gateway and agentgateway, and as Envoy's external processor
// (ext_proc), which sees the server's replies too.
package envoy

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	typev3 "github.com/envoyproxy/go-control-plane/envoy/type/v3"
	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/adapters/internal/relay"
	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/internal/observe/rpc"
	"github.com/regent/regent/pdp"
)

const bodyHint = "the gateway must send whole bodies: set with_request_body (Envoy), " +
	"includeRequestBodyInCheck (Istio), bodyToExtAuth (Envoy Gateway) or includeRequestBody (agentgateway), " +
	"with partial messages off"

var grantHeader = strings.ToLower(identity.GrantHeader)

// Options configure the service. The zero value is ready to use.
type Options struct {
	// MaxRequestBytes bounds a request's body. Zero means
	// [pdp.DefaultMaxRequestBytes].
	MaxRequestBytes int
	// Logger is told of panics and failures. Nil means [slog.Default].
	Logger *slog.Logger
}

// Register adds envoy.service.auth.v3.Authorization to a gRPC server, whose
// receive limit should be well above the request limit. For a plain
// [pdp.Decider], callers is [identity.Anyone].
func Register(server grpc.ServiceRegistrar, callers identity.Resolver, opts Options) {
	authv3.RegisterAuthorizationServer(server, &service{callers: callers, gate: mcp.Gate{
		MaxRequestBytes: opts.MaxRequestBytes,
		BodyHint:        bodyHint,
		Logger:          opts.Logger,
	}})
}

// RegisterProcessor is [Register] for envoy.service.ext_proc.v3.ExternalProcessor.
func RegisterProcessor(server grpc.ServiceRegistrar, callers identity.Resolver, opts Options) {
	procv3.RegisterExternalProcessorServer(server, &processor{callers: callers, gate: relay.NewGate(mcp.Options(opts), mcp.HTTP)})
}

type service struct {
	authv3.UnimplementedAuthorizationServer
	callers identity.Resolver
	gate    mcp.Gate
}

// Check never fails, since failure_mode_allow would let the request through.
func (s *service) Check(ctx context.Context, check *authv3.CheckRequest) (*authv3.CheckResponse, error) {
	from, req := request(check.GetAttributes())
	ctx = enter(ctx, observe.ExtAuthz, req, check.GetAttributes().GetSource().GetAddress().GetSocketAddress().GetAddress())
	return response(s.gate.Admit(ctx, s.callers, from, req)), nil
}

// enter prefers the trace in the gRPC metadata, which names the gateway's span for this
// very check. If the gateway names no source, the address is its own.
func enter(ctx context.Context, transport observe.Transport, req mcp.Request, source string) context.Context {
	entry := rpc.Direct(ctx, transport)
	entry.Header, entry.Address = req.Header, cmp.Or(observe.Address(source), entry.Address)
	if entry.Traceparent == "" {
		entry.Traceparent = observe.Traceparent(req.Header("traceparent")...)
	}
	return observe.Enter(ctx, entry)
}

// Deny is for a server that could not hand a check to Check. The reason starts
// with "the".
func (s *service) Deny(ctx context.Context, _ string, cause observe.Cause, reason error) proto.Message {
	observe.Refused(observe.Enter(ctx, rpc.Direct(ctx, observe.ExtAuthz)), cause)
	_, answer := s.gate.Read(mcp.Request{Fault: reason})
	return response(mcp.Admission{Answer: answer})
}

func response(answer mcp.Admission) *authv3.CheckResponse {
	resp := &authv3.CheckResponse{DynamicMetadata: logFields(answer.Decision)}
	if answer.Decision.Allowed() {
		ok := &authv3.OkHttpResponse{}
		if answer.Identity.StripAuthorization {
			ok.HeadersToRemove = []string{"authorization"}
		}
		if grant := answer.Grant(); grant != "" {
			ok.Headers = []*corev3.HeaderValueOption{setHeader(grantHeader, grant)}
		} else {
			ok.HeadersToRemove = append(ok.HeadersToRemove, grantHeader)
		}
		resp.Status = &status.Status{Code: int32(codes.OK)}
		resp.HttpResponse = &authv3.CheckResponse_OkResponse{OkResponse: ok}
		return resp
	}
	code := codes.PermissionDenied
	if answer.Status == http.StatusUnauthorized {
		code = codes.Unauthenticated
	}
	// Envoy goes by this code alone, whatever the HTTP status.
	resp.Status = &status.Status{Code: int32(code), Message: wellFormed(answer.Decision.Reason)}
	resp.HttpResponse = &authv3.CheckResponse_DeniedResponse{DeniedResponse: &authv3.DeniedHttpResponse{
		Status:  &typev3.HttpStatus{Code: typev3.StatusCode(answer.Status)},
		Headers: answerHeaders(answer.Answer, setHeader),
		Body:    string(answer.Body),
	}}
	return resp
}

func answerHeaders(answer mcp.Answer, set func(name, value string) *corev3.HeaderValueOption) []*corev3.HeaderValueOption {
	headers := []*corev3.HeaderValueOption{set("content-type", mcp.ContentType)}
	for _, name := range slices.Sorted(maps.Keys(answer.Header)) {
		headers = append(headers, set(strings.ToLower(name), answer.Header.Get(name)))
	}
	return headers
}

func setHeader(name, value string) *corev3.HeaderValueOption {
	return &corev3.HeaderValueOption{
		Header:       &corev3.HeaderValue{Key: name, Value: value},
		AppendAction: corev3.HeaderValueOption_OVERWRITE_IF_EXISTS_OR_ADD,
	}
}

// logFields is what access logs may show. The refund token is a secret, and the
// reason may quote arguments, so both stay out.
func logFields(d pdp.Decision) *structpb.Struct {
	fields := map[string]*structpb.Value{}
	for name, text := range map[string]string{"verdict": d.Verdict.String(), "rule": wellFormed(d.Rule), "decision_id": d.ID} {
		if text != "" {
			fields[name] = structpb.NewStringValue(text)
		}
	}
	return &structpb.Struct{Fields: fields}
}

// wellFormed keeps invalid UTF-8 from turning the answer into an RPC error.
func wellFormed(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }
