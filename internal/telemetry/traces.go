package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/metadata"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

const (
	flushTimeout      = 3 * time.Second
	maxAttributeBytes = 256
)

// Traces exports a span for each decision. The nil Traces does nothing.
type Traces struct {
	provider *sdktrace.TracerProvider
	tracer   trace.Tracer
}

// NewTraces follows the standard OTEL_* variables, and returns nil unless they
// name an endpoint.
func NewTraces(ctx context.Context, version string, logger *slog.Logger) (*Traces, error) {
	endpoint, variable := otlpSetting("ENDPOINT")
	if endpoint == "" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || strings.EqualFold(os.Getenv("OTEL_TRACES_EXPORTER"), "none") {
		return nil, nil
	}
	// The exporter would ignore a bad endpoint, and send to its default one.
	if u, err := url.Parse(endpoint); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("%s must be an http:// or https:// URL", variable)
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { logger.Warn("tracing has failed", "error", err) }))
	service, err := resource.New(ctx, resource.WithTelemetrySDK(),
		resource.WithAttributes(attribute.String("service.name", "regent"), attribute.String("service.version", version)),
		resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("read OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	exporter, err := newExporter(ctx)
	if err != nil {
		return nil, err
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service))
	return &Traces{provider, provider.Tracer("regent")}, nil
}

// otlpSetting prefers the variable for traces to the one for all signals.
func otlpSetting(name string) (value, variable string) {
	if variable = "OTEL_EXPORTER_OTLP_TRACES_" + name; strings.TrimSpace(os.Getenv(variable)) == "" {
		variable = "OTEL_EXPORTER_OTLP_" + name
	}
	return strings.TrimSpace(os.Getenv(variable)), variable
}

func newExporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	switch protocol, variable := otlpSetting("PROTOCOL"); protocol {
	case "", "http/protobuf":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, fmt.Errorf("%s must be http/protobuf or grpc", variable)
	}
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
	for _, a := range [...]struct{ key, value string }{
		{"regent.decision_id", r.ID}, {"regent.via", observe.Transports[entry.Transport]},
		{"regent.verdict", r.Verdict.String()}, {"regent.fault", string(r.Fault)}, {"regent.result", string(r.Result)},
		{"regent.policy", r.Policy}, {"regent.policy_revision", r.PolicyRevision}, {"regent.rule", r.Rule},
		{"regent.grant", r.Grant}, {"regent.server", r.Server},
		{"mcp.method.name", cmp.Or(r.Method, pdp.MethodCallTool)}, {"gen_ai.tool.name", r.Tool},
	} {
		if a.value != "" {
			// Invalid UTF-8 in one span would lose its whole batch.
			span.SetAttributes(attribute.String(a.key, strings.ToValidUTF8(a.value[:min(len(a.value), maxAttributeBytes)], "\uFFFD")))
		}
	}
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
	if t == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	if err := t.provider.Shutdown(ctx); err != nil {
		otel.Handle(err)
	}
}
