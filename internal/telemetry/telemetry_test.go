package telemetry

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/engine"
)

func TestTracesAreOffUnlessAskedFor(t *testing.T) {
	collector := httptest.NewServer(http.NotFoundHandler())
	defer collector.Close()
	for _, tt := range []struct{ endpoint, variable, value, fails string }{
		{"", "OTEL_SERVICE_NAME", "regent", ""},
		{collector.URL, "OTEL_SDK_DISABLED", "TRUE", ""},
		{collector.URL, "OTEL_TRACES_EXPORTER", "none", ""},
		{collector.URL, "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "http/json", "TRACES_PROTOCOL must be"},
		{"", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", strings.TrimPrefix(collector.URL, "http://"), "TRACES_ENDPOINT must be"},
	} {
		t.Run(tt.variable, func(t *testing.T) {
			t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "")
			t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", tt.endpoint)
			t.Setenv(tt.variable, tt.value)
			traces, err := NewTraces(t.Context(), "1", slog.Default())
			if traces != nil || (err != nil) != (tt.fails != "") || err != nil && !strings.Contains(err.Error(), tt.fails) {
				t.Errorf("got %v, %v", traces, err)
			}
		})
	}
}

func TestADecisionAllocatesNothingWithoutTraces(t *testing.T) {
	metrics, ctx := NewMetrics(nil), observe.Enter(t.Context(), observe.Entry{Transport: observe.GRPC})
	var off *Traces
	if n := testing.AllocsPerRun(100, func() {
		metrics.Decided(ctx, engine.Report{})
		off.Decided(ctx, engine.Report{})
	}); n != 0 {
		t.Errorf("got %v allocations", n)
	}
}

type failingStore struct{ admin.Service }

func (failingStore) Approvals(context.Context) ([]admin.Approval, error) {
	return nil, errors.New("a secret address")
}

func TestAFailingStoreStillScrapes(t *testing.T) {
	got := httptest.NewRecorder()
	NewMetrics(nil).Handler(failingStore{}).ServeHTTP(got, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	if text := got.Body.String(); !strings.Contains(text, "\nregent_store_up 0\n") || strings.Contains(text, "regent_pending_approvals") || strings.Contains(text, "secret") {
		t.Errorf("got %d %s", got.Code, text)
	}
}

type fullStore struct{ admin.Service }

func (fullStore) Approvals(context.Context) ([]admin.Approval, error) { return nil, nil }
func (fullStore) CheckWrites(context.Context) error                   { return errors.New("OOM") }

func TestAStoreThatRefusesWritesIsNotUp(t *testing.T) {
	got := httptest.NewRecorder()
	NewMetrics(nil).Handler(fullStore{}).ServeHTTP(got, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	if text := got.Body.String(); !strings.Contains(text, "\nregent_store_up 0\n") || !strings.Contains(text, "\nregent_pending_approvals 0\n") {
		t.Errorf("got %d %s", got.Code, text)
	}
}
