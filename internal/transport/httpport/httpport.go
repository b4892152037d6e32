// Package httpport is the HTTP port of regent serve: one listener, protected as
// the gRPC port is, on which adapters and pages are mounted.
package httpport

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/regent/regent/internal/transport/listen"
)

const (
	// headerTimeout allows for a gateway that connects ahead of need, or is starved.
	headerTimeout = 15 * time.Second
	readTimeout   = 30 * time.Second
	// A handler that streams moves this on with an [http.ResponseController].
	writeTimeout = time.Minute
	// idleTimeout outlasts those of nginx and Traefik, so that they do not send
	// on a connection that is being closed.
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = 5 * time.Second
	maxHeaderBytes  = 128 << 10
	maxStreams      = 256
)

// Options configure a [Server].
type Options struct {
	listen.Protection
	// Hosts are the names that the port answers to, besides localhost, its own
	// addresses and the names in its certificate.
	Hosts []string
	// CrossSite, if not nil, reports whether other sites' pages are let in. That
	// is safe only while every request needs a credential that a browser does not
	// add by itself.
	CrossSite func() bool
	// Logger is told of failed connections, panics and renewed files. Nil means
	// [slog.Default].
	Logger *slog.Logger
}

// Server is an HTTP server that holds its address.
type Server struct {
	port  listen.Port
	hosts hosts
	mux   *http.ServeMux
	http  *http.Server

	crossSite func() bool
}

// Listen binds addr as [listen.Open] does. Requests are answered once
// [Server.Serve] runs, which also releases the address.
func Listen(addr string, opts Options) (*Server, error) {
	hosts, err := newHosts(addr, opts.Hosts)
	if err != nil {
		return nil, err
	}
	port, err := listen.Open(addr, opts.Protection, opts.Logger)
	if err != nil {
		return nil, err
	}
	var tlsConfig *tls.Config
	if port.TLS != nil {
		tlsConfig = port.TLS.Config("h2", "http/1.1")
	}
	mux := http.NewServeMux()
	return &Server{port: port, hosts: hosts, mux: mux, crossSite: opts.CrossSite, http: &http.Server{
		Handler:           recoverPanics(mux, cmp.Or(opts.Logger, slog.Default())),
		HTTP2:             &http.HTTP2Config{MaxConcurrentStreams: maxStreams, WriteByteTimeout: writeTimeout},
		TLSConfig:         tlsConfig,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(cmp.Or(opts.Logger, slog.Default()).Handler(), slog.LevelWarn),
		// It would answer "OPTIONS *" with a 200 that no guard has seen.
		DisableGeneralOptionsHandler: true,
	}}, nil
}

// Addr returns the bound address, with its real port.
func (s *Server) Addr() string { return s.port.Addr() }

// Serve answers requests until ctx ends. It then gives those in flight five
// seconds to finish, and returns nil.
func (s *Server) Serve(ctx context.Context) error {
	// The server closes the listener too, unless it is stopped before it starts.
	defer s.port.Listener.Close()
	defer s.http.Close()

	served := make(chan error, 1)
	go func() {
		if s.port.TLS != nil {
			served <- s.http.ServeTLS(s.port.Listener, "", "")
		} else {
			served <- s.http.Serve(s.port.Listener)
		}
	}()
	select {
	case err := <-served:
		return fmt.Errorf("serving on %s: %w", s.Addr(), err)
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	_ = s.http.Shutdown(grace) // Close ends what is left.
	return nil
}
