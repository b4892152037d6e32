package cli

import (
	"context"
	"fmt"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regent/regent/adapters/proxy"
	"github.com/regent/regent/internal/transport/httpport"
)

// listenerFlags say where the proxy takes HTTP clients.
type listenerFlags struct {
	addr string
	port httpport.Options
}

func (f *listenerFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.addr, "listen", "", "take HTTP clients at this `address`: HOST:PORT, unix:PATH, or a PORT on loopback")
	flags.StringArrayVar(&f.port.Hosts, "http-host", nil, "also answer to this host `name`; may be repeated")
	flags.StringVar(&f.port.CertFile, "tls-cert", "", "use TLS, with the certificate in this PEM `file`")
	flags.StringVar(&f.port.KeyFile, "tls-key", "", "the PEM `file` with the key of --tls-cert")
	flags.StringVar(&f.port.ClientCAFile, "tls-client-ca", "", "demand a client certificate from an authority in this PEM `file`")
	flags.BoolVar(&f.port.Insecure, "insecure", false, "listen beyond loopback without -c, so that anyone who can connect can call tools")
}

// address takes a bare port, or a colon and a port, to be on loopback.
func (f *listenerFlags) address() string {
	if port := strings.TrimPrefix(f.addr, ":"); !strings.Contains(port, ":") {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return f.addr
}

func (c *proxyCommand) listen(ctx context.Context, upstream proxy.Upstream) error {
	addr, options, logger := c.listener.address(), c.listener.port, c.options.Logger
	verifies := c.embed.source.config != ""
	if tcp, err := net.ResolveTCPAddr("tcp", addr); err == nil && !tcp.IP.IsLoopback() {
		if !verifies && !options.Insecure {
			return fmt.Errorf("anyone who can reach %s could call tools; have callers prove who they are with -c, or give --insecure", addr)
		}
		if options.Insecure = true; verifies && options.CertFile == "" {
			logger.Warn("callers' credentials will cross the network in plain text, unless something else adds TLS")
		}
	}
	options.Logger = logger
	if local, ok := c.resolver.(*embedded); ok && options.ClientCAFile == "" {
		options.CrossSite = func() bool { return local.current.Load().directory.OffersSignIn() }
	}
	port, err := httpport.Listen(addr, options)
	if err != nil {
		return err
	}

	relay := proxy.HTTP{Resolver: c.resolver, Route: c.route, Host: port.Addr(), Upstream: upstream, Options: c.options}
	if len(options.Hosts) > 0 {
		relay.Host = options.Hosts[0]
	}
	if verifies {
		relay.Route.Grant = ""
	}
	port.Handle("/", relay.Handler())
	logger.Info("proxying", "http", port.Addr(), "server", c.route.Server)
	defer logger.Info("stopped")
	return port.Serve(ctx)
}
