package server

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding/gzip"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

func TestWhatGRPCWouldFailIsDenied(t *testing.T) {
	server := start(t, anyPort, &pdptest.Decider{}, Options{})
	deep := &structpb.Struct{}
	for range 6000 {
		deep = field(structpb.NewStructValue(deep))
	}
	empty := bytes.Repeat([]byte{1<<3 | 2, 0}, maxFields) // Entries of a Struct, which need not be built.
	wide := &regentv1.DecideRequest{Arguments: &structpb.Struct{}}
	wide.Arguments.ProtoReflect().SetUnknown(empty)
	huge := strings.Repeat("x", receiveLimit(0))
	for says, tt := range map[string]struct {
		req     proto.Message
		options []grpc.CallOption
	}{
		"limit of 33554432 bytes (--max-request-bytes)": {req: &regentv1.DecideRequest{ArgumentsJson: huge[100:]}},
		"protobuf fields":     {req: wide},
		"limit of 128 levels": {req: &regentv1.DecideRequest{Arguments: deep}},
		"UTF-8":               {req: wrapperspb.Bytes([]byte("\xff"))},
		"compressed":          {&regentv1.DecideRequest{Tool: "a"}, []grpc.CallOption{grpc.UseCompressor(gzip.Name)}},
	} {
		var resp regentv1.DecideResponse
		err := server.conn.Invoke(t.Context(), regentv1.DecisionService_Decide_FullMethodName, tt.req, &resp, tt.options...)
		if resp.GetVerdict() != regentv1.Verdict_VERDICT_DENY || !strings.Contains(resp.GetReason(), says) {
			t.Errorf("got %v, %v; want a denial with %q", &resp, err, says)
		}
		server.mustAllow(t.Context(), t, &regentv1.DecideRequest{Tool: "next"})
	}
	if _, err := server.FilterTools(t.Context(), &regentv1.FilterToolsRequest{Tools: []string{huge}}); status.Code(err) != codes.ResourceExhausted {
		t.Errorf("FilterTools: got %v", err)
	}
}

func TestStalledRequestsHoldUpNoOthers(t *testing.T) {
	server := start(t, anyPort, &pdptest.Decider{}, Options{})
	slots := arrivingBytes / receiveLimit(0)
	answers := make(chan *regentv1.DecideResponse, slots+1)
	for range slots + 1 {
		stream, err := server.conn.NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true}, regentv1.DecisionService_Decide_FullMethodName)
		if err != nil {
			t.Fatal(err)
		}
		go func() {
			var resp regentv1.DecideResponse
			_ = stream.RecvMsg(&resp) // A failure leaves it empty.
			answers <- &resp
		}()
	}
	if got := <-answers; got.GetVerdict() != regentv1.Verdict_VERDICT_DENY || !strings.Contains(got.GetReason(), "overloaded") {
		t.Errorf("with no slot: got %v", got)
	}
	server.mustAllow(t.Context(), t, &regentv1.DecideRequest{Tool: "small"})
}

func TestHealthChecksAreSmall(t *testing.T) {
	health := healthv1.NewHealthClient(start(t, anyPort, &pdptest.Decider{}, Options{}).conn)
	large := &healthv1.HealthCheckRequest{Service: strings.Repeat("x", 65<<10)}
	_, checkErr := health.Check(t.Context(), large)
	stream, watchErr := health.Watch(t.Context(), large)
	if watchErr == nil {
		_, watchErr = stream.Recv()
	}
	if status.Code(checkErr) != codes.ResourceExhausted || status.Code(watchErr) != codes.ResourceExhausted {
		t.Errorf("got %v and %v", checkErr, watchErr)
	}
}

func TestAStructIsWeighedByItsFieldsNotItsText(t *testing.T) {
	req := &regentv1.DecideRequest{Tool: "a", Arguments: field(structpb.NewStringValue(strings.Repeat("\n\x00", 1000)))}
	data, err := proto.Marshal(req)
	// The tool, the arguments, and their entry with its key, its value and that one's string.
	if got := countFields(data, req.ProtoReflect().Descriptor(), 0); err != nil || got != 6 {
		t.Errorf("got %d, %v", got, err)
	}
}

// lines is a log that a test can wait for.
type lines chan string

func (l lines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

func TestAPanicsValueIsNotLogged(t *testing.T) {
	log := make(lines, 1)
	server := start(t, anyPort, &pdptest.Decider{Answer: func(_ context.Context, call pdp.Call) pdp.Decision { panic(string(call.Arguments)) }},
		Options{Logger: slog.New(slog.NewTextHandler(log, nil))})
	resp, err := server.Decide(t.Context(), &regentv1.DecideRequest{Tool: "a", ArgumentsJson: `{"password":"hunter2"}`})
	if line := <-log; err != nil || !strings.Contains(line, "panicked") || strings.Contains(line+resp.GetReason(), "hunter2") {
		t.Errorf("got %v, %v and the log %s", resp, err, line)
	}
}
