package cli

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/callers"
	"github.com/regent/regent/internal/config"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// embedFlags say how to open an engine in this process.
type embedFlags struct {
	source sourceFlags
	state  stateFlag
	limits limitFlags
	log    logFlags
	// approvals are added by the commands that enforce decisions.
	approvals approvalFlags
	// onDecision may be nil.
	onDecision func(context.Context, engine.Report)
}

// add must come before that of [remoteFlags], which refers to these flags.
func (f *embedFlags) add(cmd *cobra.Command) {
	f.source.add(cmd)
	cmd.Flags().BoolVar(&f.source.shadow, "shadow", false, "log what the policy would refuse, and refuse nothing")
	cmd.MarkFlagsMutuallyExclusive("config", "shadow")
	f.state.add(cmd)
	f.limits.add(cmd)
	f.log.add(cmd)
}

// open loads the policies and opens the state and the log. The caller must close the result.
func (f *embedFlags) open(logger *slog.Logger) (*embedded, error) {
	options := f.limits.options()
	options.ApprovalTTL, options.OnApproval = f.approvals.ttl, f.approvals.notify
	options.Logger, options.OnDecision = logger, f.onDecision
	var err error
	if options.State, err = f.state.resolve(); err != nil {
		return nil, err
	}
	if options.Log, err = f.log.open(options.State); err != nil {
		return nil, err
	}
	e, err := embed(f.source, options)
	if err != nil {
		return nil, cmp.Or(err, options.Log.Close())
	}
	e.logFolder, _ = logFolder(f.log.location, options.State) // The log has opened.
	return e, nil
}

// embedded is an engine with the rules in force. As a [pdp.Decider] it serves
// callers that are trusted to name their grant and server; as an
// [identity.Resolver] it serves adapters that see the agent's own request.
type embedded struct {
	engine   *engine.Engine
	options  engine.Options
	reloader *reloader
	current  atomic.Pointer[view]
	// logFolder is empty if the log is not in one.
	logFolder string
}

// view is one version of the rules, applied to the engine's state.
type view struct {
	pdp.Decider
	identity.Resolver
	// directory is nil for a lone policy.
	directory *callers.Directory
	admins    config.Admins
	policies  engine.Policies
}

func embed(source sourceFlags, options engine.Options) (*embedded, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	e := &embedded{options: options, reloader: newReloader(source, options.Logger)}
	loaded, err := e.reloader.load()
	if err != nil {
		return nil, err
	}
	if e.engine, err = engine.New(loaded.policies, options); err != nil {
		return nil, err
	}
	e.use(loaded)
	return e, nil
}

func (e *embedded) use(loaded *rules) {
	e.reloader.inForce = loaded
	e.engine.SetPolicy(loaded.policies)
	if loaded.config == nil {
		decider := e.engine.With(loaded.policies)
		e.current.Store(&view{Decider: decider, Resolver: identity.Anyone(decider), admins: loaded.admins, policies: loaded.policies})
		return
	}
	options := callers.Options{Deadline: e.options.Deadline, Now: e.options.Now, Logger: e.options.Logger}
	if last := e.current.Load(); last != nil {
		options.Previous = last.directory
	}
	d := callers.New(loaded.config, e.engine, options)
	e.current.Store(&view{Decider: d, Resolver: d, directory: d, admins: loaded.admins, policies: loaded.policies})
}

// approver returns the name of the admin whose token this is, by the rules in force.
func (e *embedded) approver(token string) (name string, ok bool) {
	return e.current.Load().admins.Holder(token)
}

// translate returns a trusted caller's call as the engine gets it, or why it does not.
func (e *embedded) translate(call pdp.Call) (pdp.Call, error) {
	if d := e.current.Load().directory; d != nil {
		return d.Translate(call)
	}
	return call, nil
}

// watch logs what was loaded and, until ctx ends, reloads it in the background
// on a change or on SIGHUP. It is for commands that keep running.
func (e *embedded) watch(ctx context.Context) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	e.reloader.announce("loaded")
	if d := e.current.Load().directory; d != nil {
		d.Prefetch()
	}
	go e.reloader.run(ctx, e.use, hangups)
}

func (e *embedded) Close() error { return errors.Join(e.engine.Close(), e.options.Log.Close()) }

func (e *embedded) Resolve(ctx context.Context, req identity.Request) (identity.Identity, error) {
	return e.current.Load().Resolve(ctx, req)
}

func (e *embedded) Decide(ctx context.Context, call pdp.Call) pdp.Decision {
	return e.current.Load().Decide(ctx, call)
}

func (e *embedded) FilterTools(ctx context.Context, caller pdp.Caller, tools []string) ([]string, error) {
	return e.current.Load().FilterTools(ctx, caller, tools)
}

func (e *embedded) Refund(ctx context.Context, token string) (bool, error) {
	return e.engine.Refund(ctx, token)
}
