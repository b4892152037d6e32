package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/audit"
	"github.com/regent/regent/internal/service/rules"
	"github.com/regent/regent/pdp/decisionlog"
)

type replayCommand struct {
	target targetFlags
	source rules.Source
	query  audit.Selection
}

func newReplayCommand() *cobra.Command {
	var c replayCommand
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Show what a changed policy would make of the logged calls",
		Long: `Decide the logged calls again by another policy, in time order and from empty
counts, and list those whose verdict would change, newly allowed calls first.
Nothing is spent or stored.

Every call in the span of time counts toward quotas; the other filters choose
which are reported. A call is skipped if the policy reads a value that the log
lacks, and the summary says which log_values would supply it.`,
		Example: `  regent replay -p new.json --since 7d
  regent replay -c regent.yaml --grant ci-bot --json`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.target.withLog(cmd, c.run) },
	}
	c.target.addWithLog(cmd)
	addSourceFlags(cmd, &c.source)
	addQueryFlags(cmd, &c.query)
	return cmd
}

func (c *replayCommand) run(cmd *cobra.Command, log decisionlog.Trail) error {
	loaded, err := c.source.Load()
	if err != nil {
		return err
	}
	// An interrupt must not leave the report's files behind.
	ctx, stop := untilInterrupted(cmd.Context())
	defer stop()
	report, progress := replayReport{asJSON: wantsJSON(cmd)}, newProgress(cmd.ErrOrStderr())
	defer report.discard()
	summary, err := audit.Replay{
		Policies: loaded.Policies, Config: loaded.Config, Reported: c.query,
		OnRecord: func(reached time.Time) { progress.step(reached, time.Now()) },
		OnChange: report.add,
	}.Run(ctx, log)
	if progress.clear(); err != nil {
		return err
	}
	return report.print(cmd.OutOrStdout(), summary)
}

const progressInterval = 500 * time.Millisecond

// progress keeps one line of a terminal up to date.
type progress struct {
	out   io.Writer
	due   time.Time
	calls int
	width int
}

// newProgress writes nothing unless out is a terminal.
func newProgress(out io.Writer) *progress {
	p := &progress{out: io.Discard, due: time.Now().Add(progressInterval)}
	if file, isFile := out.(*os.File); isFile {
		if info, err := file.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			p.out = out
		}
	}
	return p
}

func (p *progress) step(reached, now time.Time) {
	if p.calls++; now.After(p.due) {
		p.width, _ = fmt.Fprintf(p.out, "\rReplayed %d calls, up to %s", p.calls, localTime(reached))
		p.due = now.Add(progressInterval)
	}
}

func (p *progress) clear() {
	if p.width > 0 {
		fmt.Fprintf(p.out, "\r%*s\r", p.width, "")
	}
}
