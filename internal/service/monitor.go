package service

import (
	"fmt"
	"log/slog"
	"net/http"

	"github.com/regent/regent/internal/transport/httpport"
	"github.com/regent/regent/internal/transport/listen"
)

const metricsPattern = "GET /metrics"

// monitor serves the probes and the metrics.
type monitor struct {
	metrics http.Handler
	// stopping is closed once the server has been told to stop.
	stopping <-chan struct{}
}

// mountProbes leaves a failing store or log out of readiness. Every replica
// would leave at once, and a gateway that finds none may let calls through.
func (m monitor) mountProbes(web *httpport.Server) {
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
func (m monitor) listen(addr string, logger *slog.Logger) (port, error) {
	if addr == "" || addr == Off {
		return noPort{}, nil
	}
	web, err := httpport.Listen(addr, httpport.Options{Logger: logger, Protection: listen.Protection{Insecure: true}})
	if err != nil {
		return nil, fmt.Errorf("opening the --monitor port: %w", err)
	}
	m.mountProbes(web)
	web.HandleOpen(metricsPattern, m.metrics)
	return web, nil
}
