package service

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/regent/regent/adapters/hook"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// hookPatience is how long a call waits for a newer bundle than the one that was kept.
const hookPatience = 2 * time.Second

// RunHook answers one event of a coding agent. It asks remote, if that has an
// address, and otherwise an engine that o opens.
func RunHook(ctx context.Context, h hook.Hook, o Options, remote Remote, in io.Reader, out io.Writer) error {
	// A host lets the call run if the hook dies of a signal.
	signal.Ignore(syscall.SIGPIPE)

	stopWebhook, err := o.startWebhook()
	if err != nil {
		o.Engine.Logger.Warn("the webhook is off", "cause", err)
	}
	defer stopWebhook()
	h.MaxRequestBytes = o.Engine.MaxRequestBytes
	if remote.Addr == "" {
		o.Source.Spares = SpareFolder(o.Engine.State)
		o.Source.Loader = engine.Loader{Patience: hookPatience, OneCall: true, RunTests: o.Source.TestOnce}
		h.IgnoresReports, h.WantsReport = o.Source.IgnoresReports, o.Source.WantReport
	}
	h.Open = func() (pdp.Decider, error) {
		if remote.Addr != "" {
			return remote.Connect(o.Engine)
		}
		e, err := o.open()
		if err != nil {
			return nil, err
		}
		if h.Results {
			o.Source.NoteReports(e.InForce())
		}
		return e, nil
	}
	return h.Run(pdp.WithOrigin(ctx, "", os.Getenv("TRACEPARENT")), in, out)
}
