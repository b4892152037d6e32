//go:build e2e && unix

package e2e

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	collectorv1 "go.opentelemetry.io/proto/otlp/collector/logs/v1"
	logsv1 "go.opentelemetry.io/proto/otlp/logs/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp/decisionlog"
)

// logCollector takes OTLP logs over HTTP and gRPC.
type logCollector struct {
	collectorv1.UnimplementedLogsServiceServer
	mu      sync.Mutex
	records []*logsv1.LogRecord
}

func (c *logCollector) Export(_ context.Context, req *collectorv1.ExportLogsServiceRequest) (*collectorv1.ExportLogsServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range req.GetResourceLogs() {
		c.records = append(c.records, resource.GetScopeLogs()[0].GetLogRecords()...)
	}
	return &collectorv1.ExportLogsServiceResponse{}, nil
}

func (c *logCollector) listen(t *testing.T, protocol string) (endpoint string) {
	if protocol != "grpc" {
		return serveForTest(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if req := new(collectorv1.ExportLogsServiceRequest); r.URL.Path == "/v1/logs" && proto.Unmarshal(must(io.ReadAll(r.Body)), req) == nil {
				must(c.Export(r.Context(), req))
			}
		}))
	}
	server, listener := grpc.NewServer(), must(net.Listen("tcp", "127.0.0.1:0"))
	collectorv1.RegisterLogsServiceServer(server, c)
	go server.Serve(listener) //nolint:errcheck // Records would be missing.
	t.Cleanup(server.Stop)
	return "http://" + listener.Addr().String()
}

func (c *logCollector) await(t *testing.T, n int) (records []*logsv1.LogRecord) {
	eventually(t, fmt.Sprint(n, " records"), func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		records = slices.Clone(c.records)
		return len(records) >= n
	})
	return records
}

func startExporting(t *testing.T, env []string, flags ...string) service {
	cmd := serviceCommand(append(flags, "-p", pdptest.File(t, `{"version": "1", "default": "require_approval", "tools": {"large": {"log_values": ["args"]}}}`))...)
	cmd.Env = append(append(os.Environ(), "OTEL_TRACES_EXPORTER=none", "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT="), env...)
	return launch(t, cmd)
}

func TestTheLogGoesToACollector(t *testing.T) {
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			var c logCollector
			state := t.TempDir()
			regent := startExporting(t, []string{
				"OTEL_LOGS_EXPORTER=otlp", "OTEL_EXPORTER_OTLP_LOGS_PROTOCOL=" + protocol, "OTEL_EXPORTER_OTLP_ENDPOINT=" + c.listen(t, protocol), "OTEL_BLRP_SCHEDULE_DELAY=20",
			}, "--state", state)
			transportsOf(t, regent)["grpc"].expect(t, suiteCall{tool: "pay", arguments: `{"pin":"secret"}`}, "approval", "traceparent", traceparentOf("call"))
			sendHTTP(t, http.MethodPost, "http://"+regent.http+"/access/v1/evaluation", strings.NewReader("{"))
			// Another process writes this one.
			check(t, exec.Command(binary, "approvals", "approve", logged[decisionlog.Record](t, "--state", state)[0].ApprovalID, "--state", state).Run())

			var names []string
			records := c.await(t, 3)
			for _, r := range records {
				names = append(names, r.GetEventName())
				// A refusal may reach the collector before it reaches its file.
				eventually(t, "the log to have the line "+r.GetBody().GetStringValue(), func() bool {
					return slices.ContainsFunc(must(filepath.Glob(filepath.Join(state, "log", "*.jsonl"))), func(path string) bool {
						return slices.Contains(strings.Split(string(must(os.ReadFile(path))), "\n"), r.GetBody().GetStringValue())
					})
				})
			}
			if slices.Sort(names); fmt.Sprint(names) != "[regent.approved regent.decision regent.refused]" {
				t.Errorf("got %v", names)
			}
			if text := records[0].String(); hex.EncodeToString(records[0].GetTraceId()) != traceIDOf("call") || !strings.Contains(text, "client.address") || strings.Contains(text, "secret") {
				t.Errorf("got %s", text)
			}
		})
	}
}

func TestALargeRecordIsCutAndLosesNoOther(t *testing.T) {
	var c logCollector
	regent := startExporting(t, []string{
		"OTEL_EXPORTER_OTLP_LOGS_PROTOCOL=grpc", "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT=" + c.listen(t, "grpc"), "OTEL_BLRP_SCHEDULE_DELAY=3600000",
	}, "--state", "memory")
	ask := overGRPC(t, regent.grpc)
	ask("ci", "large", `{"text":"`+strings.Repeat("x", 5<<20)+`"}`)
	ask("ci", "large", `{"text":"short"}`)
	check(t, regent.process.Signal(syscall.SIGTERM))
	if got := c.await(t, 2); !strings.Contains(got[0].String(), "regent.cut") || !strings.Contains(got[1].String(), "short") {
		t.Errorf("got %v", got)
	}
}

func TestLogsAreSentOnlyIfAskedForByName(t *testing.T) {
	var c logCollector
	endpoint := c.listen(t, "http/protobuf")
	for _, test := range [][2]string{{"traces", "OTEL_EXPORTER_OTLP_ENDPOINT=" + endpoint}, {"logs", "OTEL_EXPORTER_OTLP_LOGS_ENDPOINT=" + endpoint + "/v1/logs"}} {
		// This state has no log of its own, and only stopping sends what is queued.
		regent := startExporting(t, []string{"OTEL_LOGS_EXPORTER=", "OTEL_BLRP_SCHEDULE_DELAY=3600000", test[1]}, "--state", "memory")
		overGRPC(t, regent.grpc)("ci", test[0], "{}")
		check(t, regent.process.Signal(syscall.SIGTERM))
		eventually(t, "the service to stop", func() bool { return strings.Contains(regent.logs.String(), "stopped") })
	}
	if got := c.await(t, 1); len(got) != 1 || !strings.Contains(got[0].GetBody().GetStringValue(), `"tool":"logs"`) {
		t.Errorf("got %v", got)
	}
}
