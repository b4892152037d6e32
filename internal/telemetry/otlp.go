package telemetry

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"
)

const (
	flushTimeout      = 3 * time.Second
	maxAttributeBytes = 256
)

// A signal is a kind of data, as the OTEL_* variables spell it.
type signal string

const (
	traceSignal signal = "TRACES"
	logSignal   signal = "LOGS"
)

// setting prefers the signal's own variable to the one for all signals.
func (s signal) setting(name string) (value, variable string) {
	if variable = "OTEL_EXPORTER_OTLP_" + string(s) + "_" + name; strings.TrimSpace(os.Getenv(variable)) == "" {
		variable = "OTEL_EXPORTER_OTLP_" + name
	}
	return strings.TrimSpace(os.Getenv(variable)), variable
}

func (s signal) exporter() string {
	return strings.ToLower(strings.TrimSpace(os.Getenv("OTEL_" + string(s) + "_EXPORTER")))
}

func (s signal) isOff() bool {
	return strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || s.exporter() == "none"
}

// prepare checks the signal's settings, and returns what describes this process.
func (s signal) prepare(ctx context.Context, version string, logger *slog.Logger) (service *resource.Resource, overGRPC bool, err error) {
	// The exporter would ignore a bad endpoint, and send to its default one.
	endpoint, variable := s.setting("ENDPOINT")
	if u, err := url.Parse(endpoint); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, false, fmt.Errorf("%s must be an http:// or https:// URL", variable)
	}
	protocol, variable := s.setting("PROTOCOL")
	if protocol != "" && protocol != "http/protobuf" && protocol != "grpc" {
		return nil, false, fmt.Errorf("%s must be http/protobuf or grpc", variable)
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { logger.Warn("sending to OpenTelemetry has failed", "error", err) }))
	service, err = resource.New(ctx, resource.WithTelemetrySDK(), resource.WithHost(),
		resource.WithAttributes(attribute.String("service.name", "regent"), attribute.String("service.version", version)),
		resource.WithFromEnv())
	if err != nil {
		return nil, false, fmt.Errorf("read OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	return service, protocol == "grpc", nil
}

// attributes takes keys and values in turn, and leaves out the empty ones.
func attributes(pairs ...string) (all []attribute.KeyValue) {
	for i := 0; i < len(pairs); i += 2 {
		if value := pairs[i+1]; value != "" {
			// Invalid UTF-8 in one value would lose its whole batch.
			all = append(all, attribute.String(pairs[i], strings.ToValidUTF8(value[:min(len(value), maxAttributeBytes)], "\uFFFD")))
		}
	}
	return all
}

// flush sends what is left.
func flush(shutdown func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	if err := shutdown(ctx); err != nil {
		otel.Handle(err)
	}
}
