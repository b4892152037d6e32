package telemetry

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/regent/regent/pdp/engine"
)

// ShowBundles takes the bundles in force, which it asks for at each scrape, so that a
// revision's series ends when it is replaced. It may be called once.
func (m *Metrics) ShowBundles(inForce func() []engine.Bundle) {
	m.registry.MustRegister(bundleCollector{
		inForce: inForce,
		info:    prometheus.NewDesc("regent_bundle_info", "The revision of each bundle that is in force.", []string{"policy", "bundle", "revision"}, nil),
		stale:   prometheus.NewDesc("regent_bundle_stale", "1 while a bundle cannot be fetched, or its newest version is refused.", []string{"policy", "bundle"}, nil),
	})
}

type bundleCollector struct {
	inForce     func() []engine.Bundle
	info, stale *prometheus.Desc
}

func (c bundleCollector) Describe(to chan<- *prometheus.Desc) {
	to <- c.info
	to <- c.stale
}

func (c bundleCollector) Collect(to chan<- prometheus.Metric) {
	label := func(text string) string { return strings.ToValidUTF8(text, "?") }
	for _, b := range c.inForce() {
		stale := 0.0
		if b.Problem() != "" {
			stale = 1
		}
		to <- prometheus.MustNewConstMetric(c.info, prometheus.GaugeValue, 1, label(b.Policy), label(b.Name), label(b.Revision))
		to <- prometheus.MustNewConstMetric(c.stale, prometheus.GaugeValue, stale, label(b.Policy), label(b.Name))
	}
}
