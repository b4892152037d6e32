// Package service opens an engine and runs it: as a server, a console, a proxy or a hook.
package service

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/regent/regent/internal/service/rules"
	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/webhook"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/client"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

// webhookGrace is how long a process that is ending waits for its messages to go.
const webhookGrace = time.Second

// travelTime is for reaching a server and hearing back. With the default deadline, it makes two seconds.
const travelTime = 1250 * time.Millisecond

// Options say how to open an engine in this process.
type Options struct {
	Source rules.Source
	// Engine needs a Logger. An empty State is the user's state folder.
	Engine engine.Options
	// Log is a folder, [Off], "-" for Stdout, or empty for the folder beside the state.
	Log         string
	LogMaxAge   time.Duration
	LogMaxBytes int
	// Stdout is nil for a command whose standard output carries a protocol.
	Stdout io.Writer
	// These files take the place of [WebhookURLVariable] and [WebhookSecretVariable].
	WebhookURLFile, WebhookSecretFile string
	// ConsoleURL is where approvers find the console, for the webhook's links.
	ConsoleURL string

	// webhook is nil unless one has been started.
	webhook *webhook.Sender
	// copyLog, unless nil, gets what is logged, even if the log itself is off.
	copyLog func(decisionlog.Entry)
}

// Remote is a running server, which decides in place of an engine in this process.
type Remote struct {
	Addr string
	client.Options
	// UseTLS turns on TLS with the system's authorities.
	UseTLS bool
}

// ClientOptions returns the options of a client that tells logger of renewed files.
func (r Remote) ClientOptions(logger *slog.Logger) client.Options {
	if r.Logger = logger; r.UseTLS {
		r.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	return r.Options
}

// Connect returns a client that waits out o's deadline, as it would for an engine that o opens.
func (r Remote) Connect(o engine.Options) (*client.Client, error) {
	r.Timeout = max(o.Deadline, pdp.DefaultDeadline) + travelTime
	return client.New(r.Addr, r.ClientOptions(o.Logger))
}

// localEngine is an engine with its log.
type localEngine struct {
	*rules.Engine
	options engine.Options
	// logFolder is empty if the log is not in one.
	logFolder string
	// stopRefusals is nil unless they are logged.
	stopRefusals func()
}

// open loads the rules and opens the state and the log. The caller must close the result.
func (o Options) open() (_ *localEngine, err error) {
	e := &localEngine{options: o.Engine}
	if e.options.State, err = StateLocation(o.Engine.State); err != nil {
		return nil, err
	}
	switch e.logFolder, err = LogFolder(o.Log, e.options.State); {
	case err != nil:
	case o.Log == logStdout && o.Stdout == nil:
		err = errors.New("this command's standard output carries its protocol, so --log needs a folder")
	case o.Log == logStdout:
		e.options.Log = decisionlog.NewStream(o.Stdout)
	case e.logFolder != "":
		e.options.Log, err = decisionlog.Open(e.logFolder, decisionlog.Options{MaxAge: o.LogMaxAge, MaxBytes: int64(o.LogMaxBytes)})
	case o.copyLog != nil:
		e.options.Log = decisionlog.NewStream(io.Discard)
	}
	if err != nil {
		return nil, err
	}
	if o.copyLog != nil {
		e.options.Log.CopyTo(o.copyLog)
	}
	e.options.OwnFiles = sync.OnceValue(func() []string {
		return source.AllNames(e.logFolder, o.Source.Spares, o.WebhookURLFile, o.WebhookSecretFile)
	})
	if e.Engine, err = rules.Open(o.Source, e.options); err != nil {
		return nil, cmp.Or(err, e.options.Log.Close())
	}
	return e, nil
}

// logRefusals has the log record the process's refusals, until the engine is closed.
func (e *localEngine) logRefusals() {
	if e.options.Log != nil {
		e.stopRefusals = logRefusals(e.options.Log, e.options.Logger)
	}
}

func (e *localEngine) Close() error {
	if e.stopRefusals != nil {
		e.stopRefusals()
	}
	return errors.Join(e.Engine.Close(), e.options.Log.Close())
}

// follow reloads the rules on a change or on SIGHUP, until ctx ends.
func follow(ctx context.Context, e *rules.Engine, onReload func(error)) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	e.Follow(ctx, hangups, onReload)
}

// startWebhook starts the webhook, if there is one, for an engine that o opens
// afterwards. Its stop is never nil.
func (o *Options) startWebhook() (stop func(), err error) {
	stop = func() {}
	url, err := ReadSecret(o.WebhookURLFile, WebhookURLVariable)
	if err != nil || url == "" {
		if err == nil && o.WebhookSecretFile != "" {
			err = errors.New("--webhook-secret-file needs a URL, in --webhook-url-file or $" + WebhookURLVariable)
		}
		return stop, err
	}
	secret, err := ReadSecret(o.WebhookSecretFile, WebhookSecretVariable)
	if err != nil {
		return stop, err
	}
	sender, err := webhook.Start(url, secret, o.Engine.Logger)
	if err != nil {
		return stop, err
	}
	sender.OfferConsole(o.ConsoleURL)
	o.webhook, o.Engine.OnApproval = sender, sender.Announce
	return func() { sender.Stop(webhookGrace) }, nil
}
