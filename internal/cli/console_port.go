package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"os"
	"os/user"
	"strconv"
	"strings"

	"github.com/regent/regent/internal/console"
	"github.com/regent/regent/internal/transport/httpport"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// consolePort is an HTTP port that has the console, and gives out links to it.
type consolePort struct {
	*httpport.Server
	console *console.Console
	close   context.CancelFunc
	origin  string
	// announce is nil if no links are given out.
	announce func(link, name string)
}

func mountConsole(web *httpport.Server, options console.Options, origin string, announce func(link, name string)) port {
	ctx, cancel := context.WithCancel(context.Background())
	p := consolePort{web, console.New(ctx, options), cancel, origin, announce}
	web.Handle(console.Prefix, p.console)
	return p
}

func (p consolePort) Serve(ctx context.Context) error {
	defer p.close()
	if p.announce == nil {
		return p.Server.Serve(ctx)
	}
	// Only someone who can signal the process gets another link. If the page could
	// ask for one, whoever reads the server's log could always sign in.
	asked := linkRequests()
	served := make(chan error)
	go func() { served <- p.Server.Serve(ctx) }()
	for name := userName(); ; {
		p.announce(p.origin+p.console.NewLink(name), name)
		select {
		case <-asked:
		case err := <-served:
			return err
		}
	}
}

// withConsole mounts the console of regent serve. Its links go to standard
// error, as standard output may carry the decision log.
func (f *httpFlags) withConsole(web *httpport.Server, decider *embedded, usesTLS bool) port {
	options := consoleOptions(decider)
	options.LogFolder = decider.logFolder
	var announce func(link, name string)
	if f.consoleLink {
		announce = func(link, name string) {
			options.Logger.Info("sign in to the console, once", "link", link, "as", name, "within", console.LinkLifetime.String(), "pid", os.Getpid())
		}
	}
	return mountConsole(web, options, originOf(web.Addr(), usesTLS, f.hosts), announce)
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

func userName() string {
	if current, err := user.Current(); err == nil && current.Username != "" {
		return current.Username
	}
	// A container's user often has no name.
	return cmp.Or(os.Getenv("USER"), "uid-"+strconv.Itoa(os.Getuid()))
}

func consoleOptions(e *embedded) console.Options {
	return console.Options{Admin: e.engine.Admin(), Rules: consoleRules{e}, AdminName: e.approver, Logger: e.options.Logger}
}

// consoleRules is the [console.Rules] of an embedded engine.
type consoleRules struct{ *embedded }

func (r consoleRules) Policies() engine.Bindings {
	policies := r.current.Load().policies
	if lone, isLone := policies.(*engine.Policy); isLone {
		return engine.Bindings{{Policies: []*engine.Policy{lone}}}
	}
	return policies.(engine.Bindings)
}

func (r consoleRules) Explain(ctx context.Context, call pdp.Call) (json.RawMessage, error) {
	call.DryRun = true
	if seen, unknown := r.translate(call); unknown == nil {
		return json.Marshal(newExplainedResult(r.engine.Explain(ctx, seen)))
	}
	return json.Marshal(newExplainedResult(engine.Explanation{Decision: r.Decide(ctx, call)}))
}
