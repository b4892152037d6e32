package cli

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/spf13/cobra"

	"github.com/regent/regent/adapters/authzen"
	"github.com/regent/regent/adapters/forwardauth"
	"github.com/regent/regent/internal/transport/httpport"
	"github.com/regent/regent/internal/transport/listen"
	"github.com/regent/regent/pdp/server"
)

const httpOff = "off"

// httpFlags describe the HTTP port, which shares the gRPC port's protection.
type httpFlags struct {
	addr        string
	hosts       []string
	consoleLink bool
}

func (f *httpFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.addr, "http", "127.0.0.1:9192", "listen for HTTP at this `address`, HOST:PORT, unix:PATH or off")
	cmd.Flags().StringSliceVar(&f.hosts, "http-host", nil, "also answer HTTP requests for this `host`; may be repeated")
	cmd.Flags().BoolVar(&f.consoleLink, "console-link", true, "log a link that signs in to the console; if false, only admins' tokens do")
}

// A port answers at its address until ctx ends, and then releases it.
type port interface {
	Addr() string
	Serve(ctx context.Context) error
}

// listen binds the HTTP port and mounts all that it serves.
func (f *httpFlags) listen(decider *embedded, monitor *monitor, opts server.Options) (port, error) {
	if f.addr == "" || f.addr == httpOff {
		return noPort{}, nil
	}
	web, err := httpport.Listen(f.addr, httpport.Options{Hosts: f.hosts, Logger: opts.Logger, Protection: listen.Protection{
		CertFile: opts.CertFile, KeyFile: opts.KeyFile, ClientCAFile: opts.ClientCAFile,
		TokenFile: opts.TokenFile, Insecure: opts.Insecure,
	}})
	if err != nil {
		return nil, fmt.Errorf("opening the HTTP port (--http ADDRESS or --http off): %w", err)
	}
	gateways := forwardauth.Handler(decider, forwardauth.Options{MaxRequestBytes: opts.MaxRequestBytes, Logger: opts.Logger})
	web.HandleRelayed(forwardauth.Prefix, gateways)
	// The mux would redirect this, and the gateway would send the agent here.
	web.HandleRelayed(path.Clean(forwardauth.Prefix), gateways)
	metadata := forwardauth.MetadataHandler(decider, forwardauth.Options{Logger: opts.Logger})
	web.HandleOpen(forwardauth.MetadataPath, metadata)
	web.HandleOpen(forwardauth.MetadataPath+"/", metadata)
	api := web.RequireToken(authzen.Handler(decider, authzen.Options{MaxRequestBytes: opts.MaxRequestBytes, Logger: opts.Logger}))
	web.Handle(authzen.Prefix, api)
	web.Handle(authzen.MetadataPath, api)
	monitor.mount(web)
	return f.withConsole(web, decider, opts.CertFile != ""), nil
}

type noPort struct{}

func (noPort) Addr() string { return httpOff }

func (noPort) Serve(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

// serveAll serves until ctx ends or one port fails, and waits for all to stop.
func serveAll(ctx context.Context, ports ...port) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	results := make(chan error)
	for _, p := range ports {
		go func() { results <- p.Serve(ctx) }()
	}
	for range ports {
		err = errors.Join(err, <-results)
		cancel()
	}
	return err
}

// release frees the address of a port that will not be served.
func release(p port) error {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return p.Serve(ctx)
}
