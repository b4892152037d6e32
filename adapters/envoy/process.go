package envoy

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	filterv3 "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/http/ext_proc/v3"
	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	typev3 "github.com/envoyproxy/go-control-plane/envoy/type/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/adapters/internal/relay"
	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/internal/transport/budget"
)

// procNamespace is where Envoy puts the attributes that it sends, and looks for metadata.
const procNamespace = "envoy.filters.http.ext_proc"

var (
	errModes = errors.New("the gateway does not show whole exchanges; set its ext_proc filter's request_body_mode to BUFFERED, " +
		"its response_body_mode to FULL_DUPLEX_STREAMED, and its modes for headers and trailers to SEND")
	errOverBuffer = errors.New("the request is larger than the gateway's buffer (per_connection_buffer_limit_bytes)")
	errNoBody     = errors.New("the request's body did not come")

	// withheldHeaders are the agent's that the server does not get. A range could cut a
	// part out of a reply, past its rules.
	withheldHeaders = []string{"accept-encoding", "range"}
)

// processor is the ext_proc service. One gRPC stream is one HTTP exchange.
type processor struct {
	procv3.UnimplementedExternalProcessorServer
	callers identity.Resolver
	gate    mcp.Gate
	shared  relay.Shared
}

type procStream = procv3.ExternalProcessor_ProcessServer

// Process follows an exchange. To Envoy a clean end of the stream means "pass the
// rest", so it returns nil only when nothing is left.
func (p *processor) Process(stream procStream) error {
	first, err := stream.Recv()
	if err != nil {
		return brokenStream(err)
	}
	from, req := procRequest(stream.Context(), first)
	ctx := enter(stream.Context(), observe.ExtProc, req, first.GetAttributes()[procNamespace].GetFields()["source.address"].GetStringValue())
	hasBody := req.Fault == nil && !first.GetRequestHeaders().GetEndOfStream()
	if hasBody {
		share, err := p.receiveBody(ctx, stream, &req)
		if err != nil {
			return brokenStream(err)
		}
		defer share.Release()
	}

	gate := p.gate
	parsed, admission := gate.IdentifyAndRead(ctx, p.callers, from, req)
	var exchange *relay.Exchange
	if admission.Decision.Allowed() {
		gate.Decider = admission.Identity.Decider
		exchange, admission.Answer = p.shared.Begin(ctx, gate, req, parsed, nil)
	}
	if errors.Is(req.Fault, errOverBuffer) {
		admission.Status = http.StatusRequestEntityTooLarge
	}
	if exchange == nil {
		return stream.Send(immediate(admission.Answer))
	}
	err = stream.Send(admitted(admission, hasBody))
	exchange.MarkDelivered()
	defer exchange.End(err == nil)
	if err != nil {
		return err
	}
	return relayResponse(stream, exchange)
}

// procRequest reads the first message of a stream.
func procRequest(ctx context.Context, first *procv3.ProcessingRequest) (identity.Request, mcp.Request) {
	header := headerOf(first.GetRequestHeaders().GetHeaders())
	claims, fault := verifiedClaims(first.GetMetadataContext().GetFilterMetadata()[jwtNamespace])
	if modes := first.GetProtocolConfig(); first.GetRequestHeaders() == nil || first.GetObservabilityMode() ||
		modes.GetRequestBodyMode() != filterv3.ProcessingMode_BUFFERED ||
		modes.GetResponseBodyMode() != filterv3.ProcessingMode_FULL_DUPLEX_STREAMED {
		fault = errModes
	}
	// The operator sets the stream's metadata, where no agent can reach it.
	route := func(key string) string { return cmp.Or(metadata.ValueFromIncomingContext(ctx, key)...) }
	peer := func(name string) string {
		return first.GetAttributes()[procNamespace].GetFields()["connection."+name+"_peer_certificate"].GetStringValue()
	}
	from := identity.Request{
		Host:  header.Get(":authority"),
		Path:  header.Get(":path"),
		Peer:  cmp.Or(peer("uri_san"), peer("dns_san"), peer("subject")),
		Route: identity.Route{Grant: route("regent-grant"), Server: route("regent-server"), Claims: claims},
	}
	req := mcp.Request{Method: header.Get(":method"), Host: from.Host, TLS: header.Get(":scheme") == "https", Header: header.Values, Fault: fault}
	req.Path, req.Query, _ = strings.Cut(from.Path, "?")
	return from, req
}

func headerOf(headers *corev3.HeaderMap) http.Header {
	header := make(http.Header, len(headers.GetHeaders()))
	for _, h := range headers.GetHeaders() {
		header.Add(h.GetKey(), cmp.Or(string(h.GetRawValue()), h.GetValue()))
	}
	return header
}

// receiveBody asks for a request's body, which Envoy sends whole while it holds the
// headers back. Memory for it is reserved first, if its size is known.
func (p *processor) receiveBody(ctx context.Context, stream procStream, req *mcp.Request) (share budget.Share, err error) {
	declared, _ := strconv.ParseInt(cmp.Or(req.Header("content-length")...), 10, 64) // zero, if there is none
	if share, req.Fault = budget.Admit(ctx, min(declared, int64(p.gate.Limit()))); req.Fault != nil {
		return share, nil //nolint:nilerr // The fault gets a denial.
	}
	err = stream.Send(&procv3.ProcessingResponse{Response: &procv3.ProcessingResponse_RequestHeaders{RequestHeaders: &procv3.HeadersResponse{}}})
	var next *procv3.ProcessingRequest
	if err == nil {
		next, err = stream.Recv()
	}
	switch req.Body = next.GetRequestBody().GetBody(); {
	case err != nil:
		share.Release()
	case headerOf(next.GetResponseHeaders().GetHeaders()).Get(":status") == strconv.Itoa(http.StatusRequestEntityTooLarge):
		req.Fault = errOverBuffer // That is Envoy's own reply, on its way out.
	case next.GetRequestBody() == nil:
		req.Fault = errNoBody
	case declared <= 0:
		share, req.Fault = budget.Admit(ctx, int64(len(req.Body)))
	}
	return share, err
}

// admitted lets a request go on to the server.
func admitted(admission mcp.Admission, hasBody bool) *procv3.ProcessingResponse {
	mutation := &procv3.HeaderMutation{RemoveHeaders: append([]string{grantHeader}, withheldHeaders...)}
	if admission.Identity.StripAuthorization {
		mutation.RemoveHeaders = append(mutation.RemoveHeaders, "authorization")
	}
	if grant := admission.Grant(); grant != "" {
		mutation.SetHeaders = append(mutation.SetHeaders, setRawHeader(grantHeader, grant))
	}
	common := &procv3.CommonResponse{HeaderMutation: mutation}
	resp := &procv3.ProcessingResponse{DynamicMetadata: procMetadata(admission.Answer)}
	if hasBody {
		resp.Response = &procv3.ProcessingResponse_RequestBody{RequestBody: &procv3.BodyResponse{Response: common}}
	} else {
		resp.Response = &procv3.ProcessingResponse_RequestHeaders{RequestHeaders: &procv3.HeadersResponse{Response: common}}
	}
	return resp
}

// immediate answers in the server's place.
func immediate(answer mcp.Answer) *procv3.ProcessingResponse {
	return &procv3.ProcessingResponse{
		DynamicMetadata: procMetadata(answer),
		Response: &procv3.ProcessingResponse_ImmediateResponse{ImmediateResponse: &procv3.ImmediateResponse{
			Status:  &typev3.HttpStatus{Code: typev3.StatusCode(answer.Status)},
			Headers: &procv3.HeaderMutation{SetHeaders: answerHeaders(answer, setRawHeader)},
			Body:    answer.Body,
		}},
	}
}

func setRawHeader(name, value string) *corev3.HeaderValueOption {
	option := setHeader(name, "")
	option.Header.RawValue = []byte(value)
	return option
}

func procMetadata(answer mcp.Answer) *structpb.Struct {
	return &structpb.Struct{Fields: map[string]*structpb.Value{procNamespace: structpb.NewStructValue(logFields(answer.Decision))}}
}

// brokenStream is the error for a stream that ends before its exchange does.
func brokenStream(err error) error {
	if errors.Is(err, io.EOF) {
		return status.Error(codes.Aborted, "the exchange was cut short")
	}
	return err
}
