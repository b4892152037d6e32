package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/telemetry"
	"github.com/regent/regent/internal/transport/httpport"
	"github.com/regent/regent/internal/transport/listen"
	"github.com/regent/regent/pdp/engine"
)

const metricsPattern = "GET /metrics"

// monitor is what serve shows to those who watch it: probes, metrics and traces.
type monitor struct {
	addr          string
	shutdownDelay time.Duration

	logger  *slog.Logger
	metrics *telemetry.Metrics
	traces  *telemetry.Traces
	scrape  http.Handler
	// stopping is closed once the service has been told to stop.
	stopping <-chan struct{}
}

func (m *monitor) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&m.addr, "monitor", httpOff, "also serve /healthz, /readyz and /metrics, and nothing else, to anyone at this `address`")
	flags.DurationVar(&m.shutdownDelay, "shutdown-delay", 0, "when told to stop, fail /readyz but go on deciding for this long")
}

// start must be followed by close. The service is ready until ctx ends.
func (m *monitor) start(ctx context.Context, logger *slog.Logger) (err error) {
	v := currentVersion()
	m.logger, m.stopping = logger, ctx.Done()
	m.metrics = telemetry.NewMetrics(map[string]string{"version": v.Version, "opa": v.OPA, "go": v.Go})
	m.traces, err = telemetry.NewTraces(ctx, v.Version, logger)
	return err
}

func (m *monitor) close() { m.traces.Close() }

func (m *monitor) decided(ctx context.Context, report engine.Report) {
	m.metrics.Decided(ctx, report)
	m.traces.Decided(ctx, report)
}

// follow takes in the reloads and the state. It must come before any port opens.
func (m *monitor) follow(decider *embedded) {
	decider.reloader.onReload = m.metrics.Reloaded
	m.scrape = m.metrics.Handler(decider.engine.Admin())
}

// mount adds to the HTTP port, where only the probes are open to all.
func (m *monitor) mount(web *httpport.Server) {
	m.mountProbes(web)
	web.Handle(metricsPattern, web.RequireToken(m.scrape))
}

// mountProbes leaves a failing store or log out of readiness. Every replica
// would leave at once, and a gateway that finds none may let calls through.
func (m *monitor) mountProbes(web *httpport.Server) {
	web.HandleOpen("GET /healthz", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }))
	web.HandleOpen("GET /readyz", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		select {
		case <-m.stopping:
			http.Error(w, "stopping", http.StatusServiceUnavailable)
		default:
			fmt.Fprintln(w, "ok")
		}
	}))
}

// listen binds the monitor's own port. It decides nothing, and so needs no protection.
func (m *monitor) listen() (port, error) {
	if m.addr == "" || m.addr == httpOff {
		return noPort{}, nil
	}
	web, err := httpport.Listen(m.addr, httpport.Options{Logger: m.logger, Protection: listen.Protection{Insecure: true}})
	if err != nil {
		return nil, fmt.Errorf("opening the --monitor port: %w", err)
	}
	m.mountProbes(web)
	web.HandleOpen(metricsPattern, m.scrape)
	return web, nil
}

// linger returns a context that outlasts ctx by the shutdown delay, in which a
// load balancer can notice that the service is no longer ready.
func (m *monitor) linger(ctx context.Context) context.Context {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(m.shutdownDelay, cancel) })
	return later
}
