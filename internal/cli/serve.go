package cli

import (
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/regent/regent/internal/service"
)

func newServeCommand() *cobra.Command {
	var s service.Server
	var stderr stderrFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the decision service",
		Long: `Run the decision service, on two ports:

  gRPC  Regent's API, Envoy's ext_authz and ext_proc, health checks, reflection
  HTTP  forward auth for nginx, Traefik and Envoy, AuthZEN, the console, metrics

In a terminal, it logs a link that signs in to the console. SIGUSR1 logs another.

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
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := untilInterrupted(cmd.Context())
			defer stop()
			v := currentVersion()
			s.Versions = map[string]string{"version": v.Version, "opa": v.OPA, "go": v.Go}
			s.Messages = service.NewMessages(cmd.ErrOrStderr())
			defer s.Messages.Close()
			s.Engine.Logger, s.Stdout, s.Format = stderr.logger(s.Messages), cmd.OutOrStdout(), explanationJSON
			return s.Run(ctx)
		},
	}
	addEngineFlags(cmd, &s.Options)
	addAdminsFlag(cmd, &s.Source)
	addTLSFlags(cmd, &s.Protection)
	stderr.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&s.GRPC, "grpc", "127.0.0.1:9191", "listen for gRPC at this `address`, HOST:PORT or unix:PATH")
	flags.StringVar(&s.HTTP, "http", "127.0.0.1:9192", "listen for HTTP at this `address`, HOST:PORT, unix:PATH or off")
	flags.StringSliceVar(&s.HTTPHosts, "http-host", nil, "also answer HTTP requests for this `host`; may be repeated")
	flags.BoolVar(&s.ConsoleLink, "console-link", term.IsTerminal(int(os.Stderr.Fd())),
		"log a link that signs in to the console; by default, only if standard error is a terminal")
	flags.StringVar(&s.Protection.TokenFile, "token-file", "", "demand the bearer token in this `file`")
	flags.BoolVar(&s.Protection.Insecure, "insecure", false, "listen beyond loopback unprotected, for a mesh that brings its own protection")
	flags.StringVar(&s.Monitor, "monitor", service.Off, "also serve /healthz, /readyz and /metrics, and nothing else, to anyone at this `address`")
	flags.DurationVar(&s.ShutdownDelay, "shutdown-delay", 0, "when told to stop, fail /readyz but go on deciding for this long")
	return cmd
}
