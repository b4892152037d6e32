package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/service"
	"github.com/regent/regent/pdp"
)

type proxyCommand struct {
	service.Proxy
	remote   service.Remote
	upstream upstreamFlags
	stderr   stderrFlags
}

func newProxyCommand() *cobra.Command {
	var c proxyCommand
	cmd := &cobra.Command{
		Use:   "proxy {-- COMMAND... | --upstream URL [--listen ADDRESS]}",
		Short: "Enforce a policy between an MCP client and its server",
		Long: `Stand between an MCP client and its server. A call that is not allowed never
reaches the server, and hidden tools are left out of its tool list.

The client speaks on standard input and output, to a COMMAND that the proxy
starts or to a Streamable HTTP server at --upstream. With --listen it speaks
HTTP instead, at the path of the upstream's URL.

A command's exit status and standard error are the proxy's, and it gets the
proxy's signals. Policies are reloaded when they change.

Every caller is the grant named by --grant, except that with --listen and -c
each must prove who it is. An address beyond loopback needs -c or --insecure.`,
		Example: `  regent proxy -p policy.json -- npx -y @modelcontextprotocol/server-filesystem ~/notes
  regent proxy --upstream https://mcp.example.com/mcp --bearer-env MCP_TOKEN
  regent proxy -c regent.yaml --upstream http://127.0.0.1:3000/mcp --listen 127.0.0.1:9193`,
		Args: c.checkUsage,
		RunE: c.run,
	}
	flags := cmd.Flags()
	// Whatever follows the command's name is the command's.
	flags.SetInterspersed(false)
	flags.StringVar(&c.Route.Grant, "grant", pdp.DefaultName, "the `name` of the caller")
	flags.StringVar(&c.Route.Server, "server", "", "the `name` of the MCP server (default: made from the command or URL)")
	flags.DurationVar(&c.Wait, "wait", 0, "hold a call that needs approval open for this long, and send it on once it is approved")
	flags.StringVar(&c.upstream.url, "upstream", "", "the `URL` of a Streamable HTTP server")
	flags.StringArrayVar(&c.upstream.envHeaders, "header-env", nil, "send the upstream a header from the environment, as `HEADER=VARIABLE`; may be repeated")
	flags.StringVar(&c.upstream.bearer, "bearer-env", "", "send the upstream the bearer token in this environment `variable`")
	flags.StringVar(&c.Listen, "listen", "", "take HTTP clients at this `address`: HOST:PORT, unix:PATH, or a PORT on loopback")
	flags.StringArrayVar(&c.Port.Hosts, "http-host", nil, "also answer to this host `name`; may be repeated")
	flags.BoolVar(&c.Port.Insecure, "insecure", false, "listen beyond loopback without -c, so that anyone who can connect can call tools")
	addTLSFlags(cmd, &c.Port.Protection)
	addEngineFlags(cmd, &c.Options)
	addRemoteFlags(cmd, &c.remote)
	c.stderr.add(cmd)
	return cmd
}

// proxyFlagNeeds lists the flags that mean nothing without another.
var proxyFlagNeeds = [][2]string{
	{"listen", "upstream"}, {"header-env", "upstream"}, {"bearer-env", "upstream"},
	{"http-host", "listen"}, {"insecure", "listen"}, {"tls-cert", "listen"}, {"tls-key", "listen"}, {"tls-client-ca", "listen"},
}

func (c *proxyCommand) checkUsage(cmd *cobra.Command, args []string) error {
	given := cmd.Flags().Changed
	switch {
	case len(args) == 0 && c.upstream.url == "":
		return usageError(cmd, "give the server's command after --, or its URL with --upstream")
	case len(args) > 0 && given("upstream"):
		return usageError(cmd, "give either a command or --upstream, not both")
	case c.Wait < 0:
		return usageError(cmd, "--wait must not be negative")
	case given("listen") && c.Listen == "":
		return usageError(cmd, "--listen needs an address, such as 127.0.0.1:9193")
	case given("listen") && given("config") && given("grant"):
		return usageError(cmd, "with --listen and -c, callers prove who they are; leave out --grant")
	}
	for _, need := range proxyFlagNeeds {
		if given(need[0]) && !given(need[1]) {
			return usageError(cmd, "--%s needs --%s", need[0], need[1])
		}
	}
	return nil
}

func (c *proxyCommand) run(cmd *cobra.Command, command []string) (err error) {
	if c.Upstream, err = c.upstream.resolve(); err != nil {
		return usageError(cmd, "%w", err)
	}
	if cmd.Flags().Changed("pdp") {
		c.Remote = &c.remote
	}
	messages := service.NewMessages(cmd.ErrOrStderr())
	defer messages.Close()
	c.Command, c.Engine.Logger = command, c.stderr.logger(messages)
	c.In, c.Out, c.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
	ctx := cmd.Context()
	if len(command) == 0 { // A command gets the signals itself.
		var stop context.CancelFunc
		ctx, stop = untilInterrupted(ctx)
		defer stop()
	}
	status, err := c.Run(ctx)
	switch {
	case errors.Is(err, service.ErrSeveralServers):
		return usageError(cmd, "%w", err)
	case status != 0:
		return exitStatus(status)
	}
	return err
}
