package telemetry

import (
	"cmp"
	"context"
	"log/slog"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/metadata"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// Traces exports a span for each decision. The nil Traces does nothing.
type Traces struct {
	provider *sdktrace.TracerProvider
	tracer   trace.Tracer
}

// NewTraces follows the standard OTEL_* variables, and returns nil unless they
// name an endpoint.
func NewTraces(ctx context.Context, version string, logger *slog.Logger) (*Traces, error) {
	if endpoint, _ := traceSignal.setting("ENDPOINT"); endpoint == "" || traceSignal.isOff() {
		return nil, nil
	}
	service, overGRPC, err := traceSignal.prepare(ctx, version, logger)
	if err != nil {
		return nil, err
	}
	var exporter sdktrace.SpanExporter
	if overGRPC {
		exporter, err = otlptracegrpc.New(ctx)
	} else {
		exporter, err = otlptracehttp.New(ctx)
	}
	if err != nil {
		return nil, err
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service))
	return &Traces{provider, provider.Tracer("regent")}, nil
}

// Decided records a decision's span, after the fact.
func (t *Traces) Decided(ctx context.Context, r engine.Report) {
	if t == nil {
		return
	}
	entry := observe.EntryOf(ctx)
	_, span := t.tracer.Start(withParent(ctx, entry), "regent.decide", trace.WithTimestamp(r.Began), trace.WithSpanKind(trace.SpanKindServer))
	defer span.End()
	if !span.IsRecording() {
		return
	}
	span.SetAttributes(attributes(
		"regent.decision_id", r.ID, "regent.via", observe.Transports[entry.Transport],
		"regent.verdict", r.Verdict.String(), "regent.fault", string(r.Fault), "regent.result", string(r.Result),
		"regent.policy", r.Policy, "regent.policy_revision", r.PolicyRevision, "regent.rule", r.Rule,
		"regent.grant", r.Grant, "regent.server", r.Server,
		"mcp.method.name", cmp.Or(r.Method, pdp.MethodCallTool), "gen_ai.tool.name", r.Tool,
	)...)
	span.SetAttributes(attribute.Bool("regent.dry_run", r.DryRun))
	if r.Fault != "" {
		span.SetStatus(codes.Error, string(r.Fault))
	}
}

// withParent joins the trace in the HTTP headers, or better, that in the gRPC
// metadata, which names the gateway's span for this very check.
func withParent(ctx context.Context, entry observe.Entry) context.Context {
	fromMetadata := func(name string) []string { return metadata.ValueFromIncomingContext(ctx, name) }
	parent := propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": entry.Traceparent})
	for _, header := range []func(string) []string{entry.Header, fromMetadata} {
		if header != nil {
			parent = propagation.TraceContext{}.Extract(parent, propagation.MapCarrier{
				"traceparent": strings.Join(header("traceparent"), ","),
				"tracestate":  strings.Join(header("tracestate"), ","),
			})
		}
	}
	return parent
}

// Close sends the spans that are left.
func (t *Traces) Close() {
	if t != nil {
		flush(t.provider.Shutdown)
	}
}
