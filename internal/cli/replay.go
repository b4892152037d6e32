package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/audit"
	"github.com/regent/regent/internal/callers"
	"github.com/regent/regent/internal/service/rules"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

type replayCommand struct {
	// refuses is nil for a lone policy, which takes any caller.
	refuses func(*decisionlog.Record) bool

	target targetFlags
	source rules.Source
	query  queryFlags
	asJSON bool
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			return c.target.withLog(cmd, func(log decisionlog.Reader) error { return c.run(cmd, log) })
		},
	}
	c.target.addWithLog(cmd)
	addSourceFlags(cmd, &c.source)
	c.query.add(cmd)
	addJSONFlag(cmd, &c.asJSON)
	return cmd
}

func (c *replayCommand) run(cmd *cobra.Command, log decisionlog.Reader) error {
	loaded, err := c.source.Load()
	if err != nil {
		return err
	}
	replay, err := engine.NewReplay(loaded.Policies)
	if err != nil {
		return err
	}
	if loaded.Config != nil {
		c.refuses = callers.Refuses(loaded.Config)
	}
	report := &replayReport{asJSON: c.asJSON}
	defer report.discard()
	if err := c.replay(cmd.Context(), log, replay, report, newProgress(cmd.ErrOrStderr())); err != nil {
		return err
	}
	return report.print(cmd.OutOrStdout())
}

// policyFaults are those that other policies could mend. The rest denied a call
// whatever its policy said.
var policyFaults = []decisionlog.Fault{decisionlog.Unbound, decisionlog.RuleError}

func (c *replayCommand) faultStands(record *decisionlog.Record) bool {
	if record.Fault == decisionlog.Unbound && c.refuses != nil {
		return c.refuses(record)
	}
	return record.Fault != "" && !slices.Contains(policyFaults, record.Fault)
}

func (c *replayCommand) replay(ctx context.Context, log decisionlog.Reader, replay *engine.Replay, report *replayReport, progress *progress) error {
	// An interrupt must not leave the report's files behind.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	defer progress.clear()
	span := decisionlog.Query{Since: c.query.Since, Until: c.query.Until}
	first, err := c.query.First(ctx, log)
	if err != nil {
		return err
	}
	for record, err := range log.Records(ctx, span, decisionlog.OldestFirst) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			return err
		}
		progress.step(record.Time, time.Now())
		reported := c.query.Matches(&record) && !audit.IsBefore(&record, first)
		if c.faultStands(&record) {
			if reported {
				report.summary.Faults++
			}
			continue
		}
		switch decision, decided := replay.Decide(ctx, &record); {
		case reported && decided:
			if err := report.add(&record, decision); err != nil {
				return err
			}
		case reported:
			report.skip(record.Tool, replay.Lacks(ctx, &record))
		}
	}
	return nil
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
