package telemetry

import (
	"cmp"
	"context"
	"log/slog"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	lru "github.com/hashicorp/golang-lru/v2"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploggrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlplog/otlploghttp"
	"go.opentelemetry.io/otel/log"
	sdklog "go.opentelemetry.io/otel/sdk/log"
	"go.opentelemetry.io/otel/trace"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
)

const (
	// rememberedEvents is far more than can be written between two looks at a followed log.
	rememberedEvents = 4096
	// These keep a batch under the 4 MiB that collectors take, or one large record would lose the rest.
	maxBodyBytes = 24 << 10
	batchSize    = 128
)

// Logs exports the log's records and events.
type Logs struct {
	provider *sdklog.LoggerProvider
	logger   log.Logger
	// sent has the ids of the latest events, which may come both from the writer and from its folder.
	sent *lru.Cache[string, struct{}]
}

// NewLogs follows the standard OTEL_* variables, and returns nil unless they ask for logs by
// name. Records can hold logged arguments, so an endpoint that was set for traces is not enough.
func NewLogs(ctx context.Context, version string, logger *slog.Logger) (*Logs, error) {
	_, variable := logSignal.setting("ENDPOINT")
	if logSignal.isOff() || !strings.Contains(logSignal.exporter(), "otlp") && !strings.Contains(variable, string(logSignal)) {
		return nil, nil
	}
	service, overGRPC, err := logSignal.prepare(ctx, version, logger)
	if err != nil {
		return nil, err
	}
	var exporter sdklog.Exporter
	if overGRPC {
		exporter, err = otlploggrpc.New(ctx)
	} else {
		exporter, err = otlploghttp.New(ctx)
	}
	if err != nil {
		return nil, err
	}
	var batching []sdklog.BatchProcessorOption
	if os.Getenv("OTEL_BLRP_MAX_EXPORT_BATCH_SIZE") == "" {
		batching = append(batching, sdklog.WithExportMaxBatchSize(batchSize))
	}
	provider := sdklog.NewLoggerProvider(sdklog.WithProcessor(sdklog.NewBatchProcessor(exporter, batching...)), sdklog.WithResource(service))
	sent, _ := lru.New[string, struct{}](rememberedEvents) // The size is above zero.
	return &Logs{provider, provider.Logger("regent"), sent}, nil
}

// Send queues an entry, whose line is the body.
func (l *Logs) Send(entry decisionlog.Entry) {
	var out log.Record
	var line any
	var address netip.Addr
	var traceID string
	at, id := entry.Position()
	out.SetSeverity(log.SeverityInfo)
	if e := entry.Event; e != nil {
		if known, _ := l.sent.ContainsOrAdd(id, struct{}{}); known {
			return
		}
		if line, address, traceID = e, e.Address, e.TraceID; e.Kind == decisionlog.Refused || e.Kind == decisionlog.ReloadFailed {
			out.SetSeverity(log.SeverityWarn)
		}
		out.SetEventName("regent." + string(e.Kind))
		out.AddAttributes(attributes("regent.event", string(e.Kind), "regent.by", e.By, "regent.approval_id", e.ApprovalID, "regent.cause", e.Cause,
			"regent.grant", e.Grant, "regent.server", e.Server, "gen_ai.tool.name", e.Tool)...)
	} else {
		r := entry.Record
		if line, address, traceID = r, r.Address, r.TraceID; r.Fault != "" {
			out.SetSeverity(log.SeverityWarn)
		}
		out.SetEventName("regent.decision")
		out.AddAttributes(attributes("regent.decision_id", r.ID, "regent.verdict", r.Verdict.String(), "regent.fault", string(r.Fault), "regent.result", string(r.Result),
			"regent.policy", r.Policy, "regent.policy_revision", r.PolicyRevision, "regent.rule", r.Rule, "regent.approval_id", r.ApprovalID,
			"regent.grant", r.Grant, "regent.server", r.Server, "mcp.method.name", cmp.Or(r.Method, pdp.MethodCallTool), "gen_ai.tool.name", r.Tool)...)
	}
	body, err := json.Marshal(line, jsontext.AllowInvalidUTF8(true))
	if len(body) > maxBodyBytes && entry.Record != nil {
		r := *entry.Record
		r.Arguments, r.Claims, r.Commands, r.ArgumentKeys, r.Workspace = nil, nil, nil, nil, nil
		body, err = json.Marshal(r, jsontext.AllowInvalidUTF8(true))
		out.AddAttributes(attribute.Bool("regent.cut", true))
	}
	if err != nil {
		otel.Handle(err)
		return
	}
	out.SetBody(attribute.StringValue(strings.ToValidUTF8(string(body), "\uFFFD")))
	out.SetTimestamp(at)
	if out.AddAttributes(attribute.String("log.record.uid", id)); address.IsValid() {
		out.AddAttributes(attribute.String("client.address", address.String()))
	}
	within, _ := trace.TraceIDFromHex(traceID) // None is the zero id.
	l.logger.Emit(trace.ContextWithSpanContext(context.Background(), trace.SpanContext{}.WithTraceID(within)), out)
}

// Follow sends the events that other processes add to a folder from now until ctx ends, such
// as a ruling on the command line.
func (l *Logs) Follow(ctx context.Context, folder decisionlog.Folder) {
	query := decisionlog.TrailQuery{Query: decisionlog.Query{Since: time.Now()}, NoRecords: true}
	go func() {
		for entry, err := range folder.Entries(ctx, query, decisionlog.Following) {
			if err != nil {
				otel.Handle(err)
				return
			}
			l.Send(entry)
		}
	}()
}

// Close sends what is left. It does nothing to a nil Logs.
func (l *Logs) Close() {
	if l != nil {
		flush(l.provider.Shutdown)
	}
}
