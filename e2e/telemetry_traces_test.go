package e2e

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	collectorv1 "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
)

// collector takes OTLP over HTTP and gRPC.
type collector struct {
	collectorv1.UnimplementedTraceServiceServer
	// spans has each span's attributes, by the traceparent that it joined.
	spans sync.Map
}

func (c *collector) Export(_ context.Context, req *collectorv1.ExportTraceServiceRequest) (*collectorv1.ExportTraceServiceResponse, error) {
	for _, resource := range req.GetResourceSpans() {
		for _, span := range resource.GetScopeSpans()[0].GetSpans() {
			text := span.GetName()
			for _, a := range append(span.GetAttributes(), resource.GetResource().GetAttributes()...) {
				text += fmt.Sprintf(" %s=%s ", a.GetKey(), a.GetValue().GetStringValue())
			}
			c.spans.Store(fmt.Sprintf("00-%x-%x-01", span.GetTraceId(), span.GetParentSpanId()), text)
		}
	}
	return &collectorv1.ExportTraceServiceResponse{}, nil
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var req collectorv1.ExportTraceServiceRequest
	if r.URL.Path != "/v1/traces" || proto.Unmarshal(must(io.ReadAll(r.Body)), &req) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	must(c.Export(r.Context(), &req))
}

func (c *collector) listen(t *testing.T, protocol string) (endpoint string) {
	if protocol != "grpc" {
		return serveForTest(t, c)
	}
	server, listener := grpc.NewServer(), must(net.Listen("tcp", "127.0.0.1:0"))
	collectorv1.RegisterTraceServiceServer(server, c)
	go server.Serve(listener) //nolint:errcheck // Spans would be missing.
	t.Cleanup(server.Stop)
	return "http://" + listener.Addr().String()
}

func traceparentOf(name string) string {
	return "00-" + hex.EncodeToString(fmt.Appendf(nil, "%16s", name)) + "-00f067aa0ba902b7-01"
}

func TestSpansJoinTheGatewaysTrace(t *testing.T) {
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			var c collector
			cmd := serviceCommand("-p", limitsPolicy, "--state", "memory")
			cmd.Env = append(os.Environ(), "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL="+protocol, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=",
				"OTEL_EXPORTER_OTLP_ENDPOINT="+c.listen(t, protocol), "OTEL_BSP_SCHEDULE_DELAY=3600000")
			regent := launch(t, cmd)
			transports, call := transportsOf(t, regent), suiteCall{tool: "run", arguments: commandOf("rm -rf secret")}
			want := map[string]string{traceparentOf("metadata"): "ext_authz"}
			for via, send := range transports {
				send.expect(t, call, "rm -", "traceparent", traceparentOf(via))
				want[traceparentOf(via)] = via
			}
			must(transports["ext_authz"](metadata.AppendToOutgoingContext(t.Context(), "traceparent", traceparentOf("metadata")),
				call, "traceparent", traceparentOf("overruled")))
			transports["grpc"].expect(t, suiteCall{tool: "x" + strings.Repeat("é", 1000)}, "does not allow", "traceparent", "malformed")

			// Nothing is due for an hour, so only stopping sends the spans.
			check(t, regent.process.Signal(syscall.SIGTERM))
			for parent, via := range want {
				var span any
				eventually(t, "the span of "+via, func() (found bool) {
					span, found = c.spans.Load(parent)
					return found
				})
				for _, part := range []string{"regent.decide ", "via=" + via + " ", "verdict=deny ", "tool.name=run ", "rule=/tools/run/", "service.name=regent "} {
					if text := span.(string); !strings.Contains(text, part) || strings.Contains(text, "secret") {
						t.Errorf("the span %q lacks %q, or has an argument", text, part)
					}
				}
			}
		})
	}
}
