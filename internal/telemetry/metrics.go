// Package telemetry is what a running service shows of itself: Prometheus metrics
// and OpenTelemetry traces.
package telemetry

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

const (
	// Each scrape asks the store, and anyone may be able to scrape.
	maxScrapes   = 4
	storeTimeout = 2 * time.Second
)

var (
	latencyBuckets = []float64{.00005, .0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, .75, 1, 2.5}

	faults = []decisionlog.Fault{
		decisionlog.Unreadable, decisionlog.Unbound, decisionlog.Deadline, decisionlog.RuleError,
		decisionlog.Store, decisionlog.Full, decisionlog.Overload, decisionlog.Panic, decisionlog.Unlogged,
	}
)

// Metrics makes all of its series at the start, so that they read zero before
// their first event and no request can add one.
type Metrics struct {
	registry   *prometheus.Registry
	transports [len(observe.Transports)]transportMetrics
	faults     *prometheus.CounterVec
	results    *prometheus.CounterVec
	reloads    *prometheus.CounterVec
	reloadFail prometheus.Gauge
}

type transportMetrics struct {
	decisions [pdp.Allow + 1]prometheus.Counter
	dryRuns   prometheus.Counter
	latency   prometheus.Observer
}

// NewMetrics takes the labels of regent_build_info.
func NewMetrics(build map[string]string) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(m.registry)
	add.NewGauge(prometheus.GaugeOpts{Name: "regent_build_info", Help: "The versions that are running.", ConstLabels: build}).Set(1)

	m.addTransports(add)
	m.faults = counters(add, "regent_faults_total", "Decisions that denied for a cause outside the policy.", "fault")
	for _, fault := range faults {
		m.faults.WithLabelValues(string(fault))
	}
	m.results = counters(add, "regent_results_total", "Results that the agent did not get as they came.", "change")
	m.results.WithLabelValues(string(decisionlog.Redacted))
	m.results.WithLabelValues(string(decisionlog.Withheld))
	m.reloads = counters(add, "regent_reloads_total", "Reloads of the policy or configuration.", "result")
	m.reloads.WithLabelValues("ok")
	m.reloads.WithLabelValues("failed")
	m.reloadFail = add.NewGauge(prometheus.GaugeOpts{Name: "regent_last_reload_failed", Help: "1 while the files do not load and older rules are in force."})
	return m
}

func counters(add promauto.Factory, name, help string, labels ...string) *prometheus.CounterVec {
	return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

func (m *Metrics) addTransports(add promauto.Factory) {
	decisions := counters(add, "regent_decisions_total", "Decisions, dry runs included.", "via", "verdict")
	dryRuns := counters(add, "regent_dry_runs_total", "Decisions that spent nothing and are not in the log.", "via")
	latency := add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "regent_decision_duration_seconds", Help: "The time to decide a call and log it.", Buckets: latencyBuckets,
	}, []string{"via"})

	for transport, via := range observe.Transports {
		t := &m.transports[transport]
		t.dryRuns, t.latency = dryRuns.WithLabelValues(via), latency.WithLabelValues(via)
		for verdict := range t.decisions {
			t.decisions[verdict] = decisions.WithLabelValues(via, pdp.Verdict(verdict).String())
		}
		for cause, name := range observe.Causes {
			add.NewCounterFunc(prometheus.CounterOpts{
				Name: "regent_refusals_total", Help: "Requests that were refused before any policy saw them.",
				ConstLabels: prometheus.Labels{"via": via, "cause": name},
			}, func() float64 { return float64(observe.Refusals(observe.Transport(transport), observe.Cause(cause))) })
		}
	}
}

// Decided counts a decision, or a result that was changed.
func (m *Metrics) Decided(ctx context.Context, r engine.Report) {
	if r.Fault != "" {
		m.faults.WithLabelValues(string(r.Fault)).Inc()
	}
	if r.Result != "" {
		if r.Result != decisionlog.Passed {
			m.results.WithLabelValues(string(r.Result)).Inc()
		}
		return
	}
	t := &m.transports[observe.EntryOf(ctx).Transport]
	t.decisions[r.Verdict].Inc()
	t.latency.Observe(time.Since(r.Began).Seconds())
	if r.DryRun {
		t.dryRuns.Inc()
	}
}

// CountDroppedMessages takes the count of those that standard error has not taken. It may be
// called once.
func (m *Metrics) CountDroppedMessages(count func() uint64) {
	promauto.With(m.registry).NewCounterFunc(prometheus.CounterOpts{
		Name: "regent_dropped_messages_total", Help: "Messages that were lost because standard error was not being read.",
	}, func() float64 { return float64(count()) })
}

// Reloaded counts a reload, which failed unless err is nil.
func (m *Metrics) Reloaded(err error) {
	result, failed := "ok", 0.0
	if err != nil {
		result, failed = "failed", 1
	}
	m.reloads.WithLabelValues(result).Inc()
	m.reloadFail.Set(failed)
}

// Handler serves the metrics, with those that it reads from state at each scrape.
// It may be called once.
func (m *Metrics) Handler(state admin.Service) http.Handler {
	m.registry.MustRegister(storeCollector{
		state:   state,
		up:      prometheus.NewDesc("regent_store_up", "1 if the store could be read and written at this scrape.", nil, nil),
		pending: prometheus.NewDesc("regent_pending_approvals", "Requests that wait for a person.", nil, nil),
	})
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes})
}

type storeCollector struct {
	state       admin.Service
	up, pending *prometheus.Desc
}

func (c storeCollector) Describe(to chan<- *prometheus.Desc) {
	to <- c.up
	to <- c.pending
}

// Collect leaves out a count that it cannot know, where zero would mislead.
func (c storeCollector) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	approvals, err := c.state.Approvals(ctx)
	if err != nil {
		to <- prometheus.MustNewConstMetric(c.up, prometheus.GaugeValue, 0)
		return
	}
	pending := 0.0
	for _, approval := range approvals {
		if approval.Status == admin.Pending {
			pending++
		}
	}
	up := 1.0
	if writer, canCheck := c.state.(interface{ CheckWrites(context.Context) error }); canCheck && writer.CheckWrites(ctx) != nil {
		up = 0
	}
	to <- prometheus.MustNewConstMetric(c.up, prometheus.GaugeValue, up)
	to <- prometheus.MustNewConstMetric(c.pending, prometheus.GaugeValue, pending)
}
