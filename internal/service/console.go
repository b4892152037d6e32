package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/signal"
	"os/user"
	"strconv"
	"strings"

	"github.com/regent/regent/internal/console"
	"github.com/regent/regent/internal/service/rules"
	"github.com/regent/regent/internal/transport/httpport"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

// An ExplanationFormat writes an explanation as the console's playground reads it.
type ExplanationFormat func(engine.Explanation) (json.RawMessage, error)

// Console is the web console on this machine's state, with no server beside it.
type Console struct {
	// Source is nil for a console that shows no policy.
	Source *rules.Source
	// Engine and Log are as in [Options].
	Engine engine.Options
	Log    string
	Addr   string
	Format ExplanationFormat
	// Announce is given each link that signs in, and the name that it does so under.
	Announce func(link, name string)
}

// Run serves until ctx ends.
func (c Console) Run(ctx context.Context) (err error) {
	if c.Engine.State, err = StateLocation(c.Engine.State); err != nil {
		return err
	}
	shown := console.Options{Replica: Replica(c.Engine.State), Logger: c.Engine.Logger}
	if shown.LogFolder, err = LogFolder(c.Log, c.Engine.State); err != nil {
		return err
	}
	if shown.LogFolder != "" {
		c.Engine.Events = decisionlog.Folder(shown.LogFolder)
		defer logRefusals(decisionlog.Folder(shown.LogFolder), c.Engine.Logger)()
	}
	if c.Source != nil {
		e, err := rules.Open(*c.Source, c.Engine)
		if err != nil {
			return err
		}
		defer e.Close()
		follow(ctx, e, func(error) {})
		shown.Admin, shown.Rules, shown.Identify = e.Admin(), consoleRules{e, c.Format}, e.Identify
	} else {
		state, err := engine.OpenAdmin(c.Engine.State)
		if err != nil {
			return err
		}
		defer state.Close()
		state.LogTo(c.Engine.Events)
		shown.Admin = state
	}
	web, err := httpport.Listen(c.Addr, httpport.Options{Logger: c.Engine.Logger})
	if err != nil {
		return fmt.Errorf("opening the console, which is for this machine alone ('regent serve' has TLS): %w", err)
	}
	return mountConsole(web, shown, originOf(web.Addr(), false, nil), c.Announce).Serve(ctx)
}

// consolePort is an HTTP port that has the console, and gives out links to it.
type consolePort struct {
	*httpport.Server
	console *console.Console
	origin  string
	// announce is nil if no links are given out.
	announce func(link, name string)
}

func mountConsole(web *httpport.Server, options console.Options, origin string, announce func(link, name string)) port {
	p := consolePort{web, console.New(options), origin, announce}
	web.Handle(console.Prefix, p.console)
	return p
}

func (p consolePort) Serve(ctx context.Context) error {
	if p.announce == nil {
		return p.Server.Serve(ctx)
	}
	// Only someone who can signal the process gets another link. If the page could
	// ask for one, whoever reads the server's log could always sign in.
	asked := make(chan os.Signal, 1)
	if LinkSignal != nil {
		signal.Notify(asked, LinkSignal)
	}
	served := make(chan error)
	go func() { served <- p.Server.Serve(ctx) }()
	for name := UserName(); ; {
		p.announce(p.origin+p.console.NewLink(name), name)
		select {
		case <-asked:
		case err := <-served:
			return err
		}
	}
}

// originOf returns where a browser is likely to find a port.
func originOf(addr string, usesTLS bool, hosts []string) string {
	scheme := "http://"
	if usesTLS {
		scheme = "https://"
	}
	if strings.HasPrefix(addr, "unix:") {
		return scheme + "localhost"
	}
	host, number, _ := net.SplitHostPort(addr) // It is bound.
	switch ip := net.ParseIP(host); {
	case len(hosts) > 0 && !ip.IsLoopback():
		if host, _, _ = net.SplitHostPort(hosts[0]); host == "" {
			host = strings.Trim(hosts[0], "[]")
		}
	case ip.IsUnspecified():
		host = "localhost"
	}
	return scheme + net.JoinHostPort(host, number)
}

// UserName is who acts on local state.
func UserName() string {
	if current, err := user.Current(); err == nil && current.Username != "" {
		return current.Username
	}
	// A container's user often has no name.
	return cmp.Or(os.Getenv("USER"), "uid-"+strconv.Itoa(os.Getuid()))
}

// consoleRules is the [console.Rules] of an engine in this process.
type consoleRules struct {
	engine *rules.Engine
	format ExplanationFormat
}

func (r consoleRules) Policies() engine.Bindings {
	return engine.BindingsOf(r.engine.InForce().Policies)
}

func (r consoleRules) Reload() console.Reload { return console.Reload(r.engine.Status()) }

func (r consoleRules) Explain(ctx context.Context, call pdp.Call) (json.RawMessage, error) {
	return r.format(r.engine.Explain(ctx, call))
}
