package server

import (
	"context"
	"log/slog"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

type running struct {
	regentv1.DecisionServiceClient
	conn *grpc.ClientConn
	stop func()
}

func start(t *testing.T, addr string, decider pdp.Decider, opts Options) running {
	t.Helper()
	s, err := Listen(addr, decider, opts)
	if err != nil {
		t.Fatal(err)
	}
	stop := pdptest.Serve(t, s)
	conn := pdptest.Dial(t, s.Addr())
	return running{regentv1.NewDecisionServiceClient(conn), conn, stop}
}

func (r running) mustAllow(ctx context.Context, t *testing.T, req *regentv1.DecideRequest) {
	t.Helper()
	if resp, err := r.Decide(ctx, req); resp.GetVerdict() != regentv1.Verdict_VERDICT_ALLOW {
		t.Errorf("got %v, %v; want an allow", resp, err)
	}
}

func field(v *structpb.Value) *structpb.Struct {
	return &structpb.Struct{Fields: map[string]*structpb.Value{"n": v}}
}

const anyPort = "127.0.0.1:0"

func TestStructsReachTheDeciderAsJSON(t *testing.T) {
	decider := &pdptest.Decider{}
	start(t, anyPort, decider, Options{}).mustAllow(t.Context(), t, &regentv1.DecideRequest{
		Tool: "pay", Server: "s", Grant: "g", Session: "x", DryRun: true,
		Arguments: field(structpb.NewNumberValue(1e21)),
		Claims:    field(structpb.NewStringValue("a")),
	})
	want := []pdp.Call{{
		Caller: pdp.Caller{Server: "s", Grant: "g", Session: "x", Claims: []byte(`{"n":"a"}`)},
		Tool:   "pay", Arguments: []byte(`{"n":1e+21}`), DryRun: true,
	}}
	if got := decider.Calls(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestUnreadableRequestsAreDenied(t *testing.T) {
	decider := &pdptest.Decider{}
	server := start(t, anyPort, decider, Options{MaxRequestBytes: 4 << 20})
	oversized := strings.Repeat("x", 12<<20)
	deep := &structpb.Struct{}
	for range pdp.MaxJSONDepth {
		deep = field(structpb.NewStructValue(deep))
	}
	tests := map[string]*regentv1.DecideRequest{
		"limit of 128 levels":                  {Arguments: deep},
		"a value has no kind":                  {Arguments: field(&structpb.Value{})},
		"both arguments and arguments_json":    {Arguments: &structpb.Struct{}, ArgumentsJson: "{}"},
		"both claims and claims_json":          {Claims: &structpb.Struct{}, ClaimsJson: "{}"},
		"in the arguments, NaN":                {Arguments: field(structpb.NewNumberValue(math.NaN()))},
		"in the claims, -Inf":                  {Claims: field(structpb.NewNumberValue(math.Inf(-1)))},
		"are larger than the limit of 4194304": {ArgumentsJson: oversized},
		"arguments are larger than the limit":  {Arguments: field(structpb.NewStringValue(oversized))},
	}
	for reason, req := range tests {
		resp, err := server.Decide(t.Context(), req)
		if resp.GetVerdict() != regentv1.Verdict_VERDICT_DENY || !strings.Contains(resp.GetReason(), reason) {
			t.Errorf("got %v, %v; want a denial with %q", resp, err, reason)
		}
	}
	_, err := server.FilterTools(t.Context(), &regentv1.FilterToolsRequest{Tools: []string{"a"}, Claims: &structpb.Struct{}, ClaimsJson: "{}"})
	if status.Code(err) != codes.InvalidArgument {
		t.Errorf("FilterTools with two sets of claims: got %v", err)
	}
	if calls := decider.Calls(); len(calls) > 0 {
		t.Errorf("the Decider got %d calls", len(calls))
	}
}

func TestOddDecisionIsStillADenial(t *testing.T) {
	server := start(t, anyPort, pdptest.Always(pdp.Decision{Verdict: 99, Reason: "a\xffb"}), Options{})
	resp, err := server.Decide(t.Context(), &regentv1.DecideRequest{})
	if resp.GetVerdict() != regentv1.Verdict_VERDICT_DENY || resp.GetReason() != "a\uFFFDb" {
		t.Errorf("got %v, %v", resp, err)
	}
}

func TestPanicDeniesOneCall(t *testing.T) {
	server := start(t, anyPort, &pdptest.Decider{Answer: func(_ context.Context, call pdp.Call) pdp.Decision {
		if call.Tool == "boom" {
			panic("boom")
		}
		return pdp.Decision{Verdict: pdp.Allow}
	}}, Options{Logger: slog.New(slog.DiscardHandler)})

	resp, err := server.Decide(t.Context(), &regentv1.DecideRequest{Tool: "boom"})
	if resp.GetVerdict() != regentv1.Verdict_VERDICT_DENY || !strings.Contains(resp.GetReason(), "internal error") {
		t.Errorf("got %v, %v", resp, err)
	}
	if _, err := server.FilterTools(t.Context(), &regentv1.FilterToolsRequest{Tools: []string{"boom"}}); status.Code(err) != codes.Internal {
		t.Errorf("FilterTools: got %v", err)
	}
	server.mustAllow(t.Context(), t, &regentv1.DecideRequest{Tool: "fine"})
}

func listServices(ctx context.Context, conn *grpc.ClientConn) (names []string, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := reflectionv1.NewServerReflectionClient(conn).ServerReflectionInfo(ctx)
	if err != nil {
		return nil, err
	}
	// Recv reports why a Send failed.
	_ = stream.Send(&reflectionv1.ServerReflectionRequest{MessageRequest: &reflectionv1.ServerReflectionRequest_ListServices{}})
	resp, err := stream.Recv()
	for _, service := range resp.GetListServicesResponse().GetService() {
		names = append(names, service.GetName())
	}
	return names, err
}

func TestTokenGuardsAllButHealth(t *testing.T) {
	server := start(t, anyPort, &pdptest.Decider{}, Options{TokenFile: pdptest.File(t, "\uFEFFs3cret\r\n")})
	with := func(values ...string) context.Context {
		return metadata.NewOutgoingContext(t.Context(), metadata.MD{"authorization": values})
	}
	for _, values := range [][]string{nil, {"s3cret"}, {"Bearer"}, {"Bearer s3cre"}, {"Basic s3cret"}, {"Bearer s3cret", "Bearer x"}} {
		if _, err := server.Decide(with(values...), &regentv1.DecideRequest{}); status.Code(err) != codes.Unauthenticated {
			t.Errorf("Decide with %q: got %v", values, err)
		}
		if _, err := listServices(with(values...), server.conn); status.Code(err) != codes.Unauthenticated {
			t.Errorf("reflection with %q: got %v", values, err)
		}
	}

	const name = "regent.v1.DecisionService"
	server.mustAllow(with("bearer s3cret"), t, &regentv1.DecideRequest{})
	if names, err := listServices(with("Bearer s3cret"), server.conn); !slices.Contains(names, name) {
		t.Errorf("reflection: got %q, %v", names, err)
	}
	for _, service := range []string{"", name} {
		resp, err := healthv1.NewHealthClient(server.conn).Check(t.Context(), &healthv1.HealthCheckRequest{Service: service})
		if resp.GetStatus() != healthv1.HealthCheckResponse_SERVING {
			t.Errorf("health of %q: got %v, %v", service, resp, err)
		}
	}
}

// held starts a call that stays in its handler until release is called, and
// returns once it is there. The call's error arrives on result.
func held(t *testing.T, opts Options) (server running, release func(), result <-chan error) {
	released, release := context.WithCancel(t.Context())
	entered, errs := make(chan struct{}), make(chan error, 1)
	server = start(t, anyPort, &pdptest.Decider{Answer: func(context.Context, pdp.Call) pdp.Decision {
		close(entered)
		<-released.Done()
		return pdp.Decision{Verdict: pdp.Allow}
	}}, opts)
	go func() {
		_, err := server.Decide(t.Context(), &regentv1.DecideRequest{})
		errs <- err
	}()
	<-entered
	return server, release, errs
}

func TestShutdownLetsCallsFinish(t *testing.T) {
	server, release, result := held(t, Options{ShutdownTimeout: time.Minute})
	watch, err := healthv1.NewHealthClient(server.conn).Watch(t.Context(), &healthv1.HealthCheckRequest{})
	if err != nil {
		t.Fatal(err)
	}
	if resp, err := watch.Recv(); resp.GetStatus() != healthv1.HealthCheckResponse_SERVING {
		t.Fatalf("health before: got %v, %v", resp, err)
	}
	go server.stop()
	if resp, err := watch.Recv(); resp.GetStatus() != healthv1.HealthCheckResponse_NOT_SERVING {
		t.Fatalf("health while stopping: got %v, %v", resp, err)
	}
	release()
	if err := <-result; err != nil {
		t.Errorf("the call in flight failed: %v", err)
	}
}

func TestShutdownDoesNotWaitForEver(t *testing.T) {
	server, _, result := held(t, Options{ShutdownTimeout: 10 * time.Millisecond})
	server.stop()
	if err := <-result; status.Code(err) != codes.Unavailable {
		t.Errorf("the stuck call got %v", err)
	}
}

func TestEmptyStructFromNodeIsDenied(t *testing.T) {
	s := service{decider: pdptest.Always(pdp.Decision{Verdict: pdp.Allow}), maxBytes: 100}
	for _, tt := range []struct {
		agent  string
		req    *regentv1.DecideRequest
		denial string
	}{
		{"mine/1 grpc-node-js/1.14.7", &regentv1.DecideRequest{Arguments: &structpb.Struct{}}, "argumentsJson"},
		{"grpc-node-js/1.14.7", &regentv1.DecideRequest{Claims: &structpb.Struct{}}, "claimsJson"},
		{"grpc-node-js/1.14.7", &regentv1.DecideRequest{Arguments: field(structpb.NewNumberValue(1))}, ""},
		{"grpc-node-js/1.14.7", &regentv1.DecideRequest{}, ""},
		{"grpc-python/1.86.1", &regentv1.DecideRequest{Arguments: &structpb.Struct{}}, ""},
	} {
		resp, err := s.Decide(metadata.NewIncomingContext(t.Context(), metadata.Pairs("user-agent", tt.agent)), tt.req)
		if allowed := resp.GetVerdict() == regentv1.Verdict_VERDICT_ALLOW; allowed != (tt.denial == "") || !strings.Contains(resp.GetReason(), tt.denial) {
			t.Errorf("%s sent %v: got %v, %v", tt.agent, tt.req, resp, err)
		}
	}
}
