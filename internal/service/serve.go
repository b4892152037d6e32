package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"github.com/regent/regent/adapters/authzen"
	"github.com/regent/regent/adapters/envoy"
	"github.com/regent/regent/adapters/forwardauth"
	"github.com/regent/regent/internal/console"
	"github.com/regent/regent/internal/telemetry"
	"github.com/regent/regent/internal/transport/httpport"
	"github.com/regent/regent/internal/transport/listen"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
	"github.com/regent/regent/pdp/server"
)

// Server is the decision service: a gRPC port, an HTTP port and a port for monitoring.
type Server struct {
	Options
	// HTTP and Monitor may be [Off].
	GRPC, HTTP, Monitor string
	// Protection covers the gRPC and HTTP ports.
	Protection listen.Protection
	// HTTPHosts are the other names that the HTTP port answers to.
	HTTPHosts []string
	// ConsoleLink logs links that sign in to the console.
	ConsoleLink bool
	Format      ExplanationFormat
	// Messages is what the engine's Logger writes to.
	Messages *Messages
	// ShutdownDelay is how long the server goes on deciding once it is told to stop.
	ShutdownDelay time.Duration
	// Versions label the metrics. The one named "version" is Regent's own.
	Versions map[string]string
}

// Run serves until ctx ends, and then lets the calls in flight finish.
func (s Server) Run(ctx context.Context) error {
	logger := s.Engine.Logger
	metrics := telemetry.NewMetrics(s.Versions)
	metrics.CountDroppedMessages(s.Messages.Dropped)
	traces, err := telemetry.NewTraces(ctx, s.Versions["version"], logger)
	if err != nil {
		return err
	}
	defer traces.Close()
	logs, err := telemetry.NewLogs(ctx, s.Versions["version"], logger)
	if err != nil {
		return err
	}
	defer logs.Close()
	if logs != nil {
		s.copyLog = logs.Send
	}
	s.Engine.OnDecision = func(ctx context.Context, report engine.Report) {
		metrics.Decided(ctx, report)
		traces.Decided(ctx, report)
	}
	stopWebhook, err := s.startWebhook()
	if err != nil {
		return err
	}
	defer stopWebhook()
	e, err := s.open()
	if err != nil {
		return err
	}
	defer e.Close()
	e.logRefusals()
	if logs != nil && e.logFolder != "" {
		logs.Follow(ctx, decisionlog.Folder(e.logFolder))
	}

	metrics.ShowBundles(e.Bundles)
	m := monitor{metrics: metrics.Handler(e.Admin()), stopping: ctx.Done()}
	grpc, err := s.listenGRPC(e)
	if err != nil {
		return err
	}
	web, err := s.listenHTTP(e, m)
	if err != nil {
		return errors.Join(err, release(grpc))
	}
	probes, err := m.listen(s.Monitor, logger)
	if err != nil {
		return errors.Join(err, release(grpc), release(web))
	}

	follow(ctx, e.Engine, metrics.Reloaded)
	logger.Info("serving", "grpc", grpc.Addr(), "http", web.Addr(), "monitor", probes.Addr(), "state", withoutCredentials(e.options.State))
	defer logger.Info("stopped")
	// The delay lets a load balancer notice that the server is not ready.
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	context.AfterFunc(ctx, func() { time.AfterFunc(s.ShutdownDelay, stop) })
	return serveAll(serving, grpc, web, probes)
}

func (s Server) listenGRPC(e *localEngine) (port, error) {
	p, logger, maxBytes := s.Protection, s.Engine.Logger, s.Engine.MaxRequestBytes
	grpc, err := server.Listen(s.GRPC, e, server.Options{
		CertFile: p.CertFile, KeyFile: p.KeyFile, ClientCAFile: p.ClientCAFile, TokenFile: p.TokenFile, Insecure: p.Insecure,
		MaxRequestBytes: maxBytes, Deadline: s.Engine.Deadline, Logger: logger,
	})
	if err != nil {
		return nil, err
	}
	admins := server.Admin{Service: e.Admin(), Identify: e.Identify, Replica: Replica(e.options.State), Logger: logger}
	if e.logFolder != "" {
		admins.Log = decisionlog.Folder(e.logFolder)
	}
	grpc.RegisterAdmin(admins)
	gateway := envoy.Options{MaxRequestBytes: maxBytes, Logger: logger}
	envoy.Register(grpc, e, gateway)
	envoy.RegisterProcessor(grpc, e, gateway)
	return grpc, nil
}

func (s Server) listenHTTP(e *localEngine, m monitor) (port, error) {
	if s.HTTP == "" || s.HTTP == Off {
		return noPort{}, nil
	}
	logger, maxBytes := s.Engine.Logger, s.Engine.MaxRequestBytes
	web, err := httpport.Listen(s.HTTP, httpport.Options{Hosts: s.HTTPHosts, Logger: logger, Protection: s.Protection})
	if err != nil {
		return nil, fmt.Errorf("opening the HTTP port (--http ADDRESS or --http off): %w", err)
	}
	gateways := forwardauth.Handler(e, forwardauth.Options{MaxRequestBytes: maxBytes, Logger: logger})
	web.HandleRelayed(forwardauth.Prefix, gateways)
	// The mux would redirect this, and the gateway would send the agent here.
	web.HandleRelayed(path.Clean(forwardauth.Prefix), gateways)
	metadata := forwardauth.MetadataHandler(e, forwardauth.Options{Logger: logger})
	web.HandleOpen(forwardauth.MetadataPath, metadata)
	web.HandleOpen(forwardauth.MetadataPath+"/", metadata)
	api := web.RequireToken(authzen.Handler(e, authzen.Options{MaxRequestBytes: maxBytes, Logger: logger}))
	web.Handle(authzen.Prefix, api)
	web.Handle(authzen.MetadataPath, api)
	m.mountProbes(web)
	web.Handle(metricsPattern, web.RequireToken(m.metrics))

	// Links go to the logger, as standard output may carry the decision log.
	var announce func(link, name string)
	if s.ConsoleLink {
		announce = func(link, name string) {
			logger.Info("sign in to the console, once", "link", link, "as", name, "within", console.LinkLifetime.String(), "pid", os.Getpid())
		}
	} else {
		logger.Info("to sign in to the console, use a token from 'regent admin create'; --console-link would log a link here")
	}
	shown := console.Options{Admin: e.Admin(), Rules: consoleRules{e.Engine, s.Format}, Identify: e.Identify, LogFolder: e.logFolder, Replica: Replica(e.options.State), Logger: logger}
	origin := originOf(web.Addr(), s.Protection.CertFile != "", s.HTTPHosts)
	if !strings.HasPrefix(web.Addr(), "unix:") {
		s.webhook.OfferConsole(origin)
	}
	return mountConsole(web, shown, origin, announce), nil
}
