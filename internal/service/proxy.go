package service

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/adapters/proxy"
	"github.com/regent/regent/internal/transport/httpport"
	"github.com/regent/regent/pdp"
)

// ErrSeveralServers says that a proxy cannot tell which configured server is its own.
var ErrSeveralServers = errors.New("has several servers; name this one with --server")

// Proxy stands between MCP clients and one server.
type Proxy struct {
	Options
	// Remote, unless nil, decides in place of an engine that Options open.
	Remote *Remote
	// Route names the caller and the server. An empty Server is worked out.
	Route identity.Route
	// Wait is how long a call that needs approval is held open.
	Wait time.Duration

	// Command starts the server. If it is empty, the server is at Upstream.
	Command  []string
	Upstream proxy.Upstream

	// Listen is where HTTP clients connect. If it is empty, one client speaks on In and Out.
	Listen string
	Port   httpport.Options
	In     io.Reader
	// Stderr is the Command's.
	Out, Stderr io.Writer

	decider  pdp.Decider
	resolver identity.Resolver
}

// Run relays until ctx ends or either side leaves. The status is the Command's,
// as a shell reports it.
func (p Proxy) Run(ctx context.Context) (status int, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stopWebhook, err := p.startWebhook()
	if err != nil {
		return 0, err
	}
	defer stopWebhook()
	decider, err := p.openDecider(ctx)
	if err != nil {
		return 0, err
	}
	defer decider.Close()
	if p.Listen == "" {
		var restore func()
		p.In, restore = pollable(p.In)
		defer restore()
	}
	if p.Wait > 0 {
		waiter := newApprovalWaiter(ctx, p.Wait, p.Engine.Logger)
		p.decider, p.resolver, p.In = waiter.decider(p.decider), waitingResolver{p.resolver, waiter}, closingInput{p.In, waiter}
	}
	switch {
	case len(p.Command) > 0:
		return p.runChild(ctx)
	case p.Listen != "":
		return 0, p.serveHTTP(ctx)
	}
	p.stdio().RunRemote(ctx, p.Upstream)
	return 0, nil
}

// openDecider also names the server, unless each request's URL is to.
func (p *Proxy) openDecider(ctx context.Context) (io.Closer, error) {
	named := p.Route.Server != ""
	if !named {
		p.Route.Server = serverName(p.Command, p.Upstream.URL)
	}
	if p.Remote != nil {
		remote, err := p.Remote.Connect(p.Engine)
		p.decider = keepingSession{remote}
		p.resolver = identity.Anyone(p.decider)
		return remote, err
	}

	local, err := p.open()
	if err != nil {
		return nil, err
	}
	p.decider, p.resolver = local, local
	if p.Port.ClientCAFile == "" {
		p.Port.CrossSite = local.OffersSignIn
	}
	if c := local.InForce().Config; c != nil && len(c.Servers) > 0 && !named {
		switch {
		case len(c.Servers) == 1:
			p.Route.Server = c.Servers[0].Name
		case p.Listen != "":
			p.Route.Server = ""
		default:
			local.Close()
			return nil, fmt.Errorf("%s %w", p.Source.Config, ErrSeveralServers)
		}
	}
	local.logRefusals()
	follow(ctx, local.Engine, func(error) {})
	return local, nil
}

func (p *Proxy) relayOptions() proxy.Options {
	return proxy.Options{MaxRequestBytes: p.Engine.MaxRequestBytes, Logger: p.Engine.Logger}
}

// stdio gives the proxy's one client a session of its own.
func (p *Proxy) stdio() proxy.Stdio {
	caller := pdp.Caller{Grant: p.Route.Grant, Server: p.Route.Server, Session: strings.ToLower(rand.Text()), Instance: p.instance()}
	p.Engine.Logger.Info("proxying", "server", caller.Server, "grant", caller.Grant)
	return proxy.Stdio{Decider: p.decider, Caller: caller, In: p.In, Out: p.Out, Options: p.relayOptions()}
}

func (p *Proxy) runChild(ctx context.Context) (status int, err error) {
	signals := make(chan os.Signal, len(forwardedSignals))
	signal.Notify(signals, forwardedSignals...)
	defer signal.Stop(signals)
	child := exec.Command(p.Command[0], p.Command[1:]...)
	child.Env, child.Stderr = ChildEnvironment(), p.Stderr
	state, err := p.stdio().RunChild(ctx, child, signals)
	if err != nil {
		return 0, err
	}
	if ended, ok := state.Sys().(syscall.WaitStatus); ok && ended.Signaled() {
		return 128 + int(ended.Signal()), nil
	}
	return state.ExitCode(), nil
}

func (p *Proxy) serveHTTP(ctx context.Context) error {
	addr, logger, verifies := p.Listen, p.Engine.Logger, p.Source.Config != ""
	// A bare port, or a colon and a port, is on loopback.
	if number := strings.TrimPrefix(addr, ":"); !strings.Contains(number, ":") {
		addr = net.JoinHostPort("127.0.0.1", number)
	}
	if tcp, err := net.ResolveTCPAddr("tcp", addr); err == nil && !tcp.IP.IsLoopback() {
		if !verifies && !p.Port.Insecure {
			return fmt.Errorf("anyone who can reach %s could call tools; have callers prove who they are with -c, or give --insecure", addr)
		}
		if p.Port.Insecure = true; verifies && p.Port.CertFile == "" {
			logger.Warn("callers' credentials will cross the network in plain text, unless something else adds TLS")
		}
	}
	p.Port.Logger = logger
	web, err := httpport.Listen(addr, p.Port)
	if err != nil {
		return err
	}

	relay := proxy.HTTP{Resolver: instanceResolver{p.resolver, p.instance()}, Route: p.Route, Host: web.Addr(), Upstream: p.Upstream, Options: p.relayOptions()}
	if len(p.Port.Hosts) > 0 {
		relay.Host = p.Port.Hosts[0]
	}
	if verifies {
		relay.Route.Grant = ""
	}
	web.Handle("/", relay.Handler())
	logger.Info("proxying", "http", web.Addr(), "server", p.Route.Server)
	defer logger.Info("stopped")
	return web.Serve(ctx)
}
