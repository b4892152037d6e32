package cli

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/adapters/proxy"
	"github.com/regent/regent/internal/outage"
	"github.com/regent/regent/internal/service"
	"github.com/regent/regent/pdp"
)

type proxyCommand struct {
	embed    embedFlags
	remote   remoteFlags
	upstream upstreamFlags
	listener listenerFlags
	stderr   stderrFlags
	route    identity.Route
	wait     time.Duration

	decider  pdp.Decider
	resolver identity.Resolver
	options  proxy.Options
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
	flags.StringVar(&c.route.Grant, "grant", pdp.DefaultName, "the `name` of the caller")
	flags.StringVar(&c.route.Server, "server", "", "the `name` of the MCP server (default: made from the command or URL)")
	flags.DurationVar(&c.wait, "wait", 0, "hold a call that needs approval open for this long, and send it on once it is approved")
	c.embed.add(cmd)
	c.embed.approvals.add(cmd)
	c.remote.add(cmd)
	c.upstream.add(cmd)
	c.listener.add(cmd)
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
	case c.wait < 0:
		return usageError(cmd, "--wait must not be negative")
	case given("listen") && c.listener.addr == "":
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

func (c *proxyCommand) run(cmd *cobra.Command, command []string) error {
	upstream, err := c.upstream.resolve()
	if err != nil {
		return usageError(cmd, "%w", err)
	}
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	logger := c.stderr.logger(cmd.ErrOrStderr())
	c.options = proxy.Options{MaxRequestBytes: c.embed.limits.maxRequestBytes, Logger: logger}
	stopWebhook, err := c.embed.approvals.announce(logger)
	if err != nil {
		return err
	}
	defer stopWebhook()
	decider, err := c.open(ctx, cmd, service.ServerName(command, upstream.URL))
	if err != nil {
		return err
	}
	defer decider.Close()
	if c.listener.addr == "" {
		in, restore := service.Pollable(cmd.InOrStdin())
		defer restore()
		cmd.SetIn(in)
	}
	if len(command) > 0 {
		c.holdCalls(ctx, cmd)
		return c.runChild(ctx, cmd, command)
	}

	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal then ends the process at once.
	context.AfterFunc(ctx, stop)
	c.holdCalls(ctx, cmd)
	if c.listener.addr != "" {
		return c.listen(ctx, upstream)
	}
	c.stdio(cmd).RunRemote(ctx, upstream)
	return nil
}

// open sets up the Decider and names the server, unless a configuration is to.
func (c *proxyCommand) open(ctx context.Context, cmd *cobra.Command, madeName string) (closingDecider, error) {
	named := c.route.Server != ""
	if !named {
		c.route.Server = madeName
	}
	if cmd.Flags().Changed("pdp") {
		remote, err := c.remote.connect(c.options.Logger)
		c.decider = keepingSession{remote}
		c.resolver = identity.Anyone(c.decider)
		return remote, err
	}

	local, err := c.embed.open(c.options.Logger)
	if err != nil {
		return nil, err
	}
	c.decider, c.resolver = local, local
	if config := local.reloader.inForce.config; config != nil && len(config.Servers) > 0 && !named {
		switch {
		case len(config.Servers) == 1:
			c.route.Server = config.Servers[0].Name
		case c.listener.addr != "":
			c.route.Server = ""
		default:
			local.Close()
			return nil, usageError(cmd, "%s has several servers; name this one with --server", c.embed.source.config)
		}
	}
	local.watch(ctx)
	return local, nil
}

// stdio gives the proxy's one client a session of its own.
func (c *proxyCommand) stdio(cmd *cobra.Command) proxy.Stdio {
	caller := pdp.Caller{Grant: c.route.Grant, Server: c.route.Server, Session: strings.ToLower(rand.Text())}
	c.options.Logger.Info("proxying", "server", caller.Server, "grant", caller.Grant)
	return proxy.Stdio{Decider: c.decider, Caller: caller, In: cmd.InOrStdin(), Out: cmd.OutOrStdout(), Options: c.options}
}

func (c *proxyCommand) runChild(ctx context.Context, cmd *cobra.Command, command []string) error {
	signals := make(chan os.Signal, len(service.ForwardedSignals))
	signal.Notify(signals, service.ForwardedSignals...)
	defer signal.Stop(signals)
	child := exec.Command(command[0], command[1:]...)
	child.Env, child.Stderr = environmentForChild(), cmd.ErrOrStderr()
	state, err := c.stdio(cmd).RunChild(ctx, child, signals)
	if err != nil || state.Success() {
		return err
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitStatus(128 + int(status.Signal())) // as a shell reports it
	}
	return exitStatus(state.ExitCode())
}

// sessionMethods open a session, keep it alive and stop its work. None runs anything.
var sessionMethods = []string{
	"initialize", "notifications/initialized", "server/discover", "ping", "notifications/cancelled", "notifications/progress",
}

// keepingSession lets sessionMethods pass when the decision service gives no
// answer. A client whose handshake fails drops the server until it is restarted,
// and a call that is running must stay cancellable.
type keepingSession struct{ pdp.Decider }

func (k keepingSession) Decide(ctx context.Context, call pdp.Call) pdp.Decision {
	ctx, unanswered := outage.Watch(ctx)
	d := k.Decider.Decide(ctx, call)
	if unanswered.Load() && slices.Contains(sessionMethods, call.Method) {
		return pdp.Decision{Verdict: pdp.Allow}
	}
	return d
}
