package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/regent/regent/adapters/envoy"
	"github.com/regent/regent/pdp/server"
)

type serveCommand struct {
	embed   embedFlags
	grpc    string
	http    httpFlags
	server  server.Options
	monitor monitor
	stderr  stderrFlags
}

func newServeCommand() *cobra.Command {
	var c serveCommand
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the decision service",
		Long: `Run the decision service: regent.v1.DecisionService and Envoy's ext_authz, with
health checks and reflection, on one gRPC port; forward auth for Traefik, nginx
and Envoy, OpenID AuthZEN and the web console, on one HTTP port. A link that signs
in to the console is logged at the start, and on SIGUSR1.

With -c, a regent.yaml says who the callers and servers are, and which policies
apply to them. All of it is reloaded when a file changes and on SIGHUP. If any
part does not load, the last good set stays in force. SIGINT and SIGTERM let
calls in flight finish.

Callers are trusted to name the grant, so an address beyond loopback needs
mutual TLS, or TLS and a token, or --insecure.

Each flag can be set by the variable named beside it. The flag wins.`,
		Example: `  regent serve -p policy.json
  regent serve -c regent.yaml
  regent serve --grpc unix:/run/regent/grpc.sock --http off --state /var/lib/regent
  regent serve --grpc :9191 --tls-cert cert.pem --tls-key key.pem --tls-client-ca ca.pem`,
		Args: noArgs,
		RunE: c.run,
	}
	c.embed.add(cmd)
	c.embed.source.addAdmins(cmd)
	c.embed.approvals.add(cmd)
	c.http.add(cmd)
	c.monitor.add(cmd)
	c.stderr.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.grpc, "grpc", "127.0.0.1:9191", "listen for gRPC at this `address`, HOST:PORT or unix:PATH")
	flags.StringVar(&c.server.CertFile, "tls-cert", "", "use TLS, with the certificate in this PEM `file`")
	flags.StringVar(&c.server.KeyFile, "tls-key", "", "the PEM `file` with the key of --tls-cert")
	flags.StringVar(&c.server.ClientCAFile, "tls-client-ca", "", "demand a client certificate from an authority in this PEM `file`")
	flags.StringVar(&c.server.TokenFile, "token-file", "", "demand the bearer token in this `file`")
	flags.BoolVar(&c.server.Insecure, "insecure", false, "listen beyond loopback unprotected, for a mesh that brings its own protection")
	return cmd
}

func (c *serveCommand) run(cmd *cobra.Command, _ []string) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal then ends the process at once.
	context.AfterFunc(ctx, stop)

	logger := c.stderr.logger(cmd.ErrOrStderr())
	if err := c.monitor.start(ctx, logger); err != nil {
		return err
	}
	defer c.monitor.close()
	c.embed.onDecision = c.monitor.decided
	c.embed.log.stdout = cmd.OutOrStdout()
	stopWebhook, err := c.embed.approvals.announce(logger)
	if err != nil {
		return err
	}
	defer stopWebhook()
	decider, err := c.embed.open(logger)
	if err != nil {
		return err
	}
	defer decider.Close()
	c.monitor.follow(decider)
	options := decider.options

	c.server.Logger, c.server.MaxRequestBytes = logger, options.MaxRequestBytes
	service, err := server.Listen(c.grpc, decider, c.server)
	if err != nil {
		return err
	}
	c.embed.offerAdmin(service, decider)
	envoy.Register(service, decider, envoy.Options{Logger: logger, MaxRequestBytes: options.MaxRequestBytes})
	web, err := c.http.listen(decider, &c.monitor, c.server)
	if err != nil {
		return errors.Join(err, release(service))
	}
	probes, err := c.monitor.listen()
	if err != nil {
		return errors.Join(err, release(service), release(web))
	}

	decider.watch(ctx)
	logger.Info("serving", "grpc", service.Addr(), "http", web.Addr(), "monitor", probes.Addr(), "state", shownState(options.State))
	defer logger.Info("stopped")
	return serveAll(c.monitor.linger(ctx), service, web, probes)
}
