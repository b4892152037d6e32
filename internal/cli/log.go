package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/audit"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
)

type logCommand struct {
	target targetFlags
	query  audit.Selection
	follow bool
}

func newLogCommand() *cobra.Command {
	var c logCommand
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show who called what, and why it was allowed",
		Long: `Print the decision log, oldest first, merged from every process that wrote to it.
With --id, also show the rule as it read when it decided.`,
		Example: `  regent log --since 24h --grant ci-bot
  regent log --verdict deny,rate_limited -n 20 --follow
  regent log --id k3vq7xw2m5ra`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.target.withLog(cmd, c.print) },
	}
	c.target.addWithLog(cmd)
	addQueryFlags(cmd, &c.query)
	cmd.Flags().BoolVarP(&c.follow, "follow", "f", false, "go on printing calls as they are decided")
	return cmd
}

func (c *logCommand) print(cmd *cobra.Command, log decisionlog.Reader) error {
	ctx, order := cmd.Context(), decisionlog.OldestFirst
	if c.follow {
		var stop context.CancelFunc
		ctx, stop = untilInterrupted(ctx)
		defer stop()
		order = decisionlog.Following
	}
	out, printed := bufio.NewWriter(cmd.OutOrStdout()), uint(0)
	for record, err := range c.query.Records(ctx, log, order) {
		var result fmt.Stringer = recordLine{record}
		if err == nil && c.query.ID != "" {
			result, err = trace(ctx, log, record)
		}
		if err == nil {
			err = printResult(out, wantsJSON(cmd), result)
		}
		if err != nil || c.follow {
			if err = cmp.Or(err, out.Flush()); err != nil {
				return err
			}
		} else if printed++; printed == c.query.Last {
			break
		}
	}
	if printed == 0 && !c.follow && !wantsJSON(cmd) {
		fmt.Fprintln(cmd.ErrOrStderr(), "No record matches.")
	}
	return out.Flush()
}

// pairs writes " name=value" for each name whose value is not empty.
func pairs(namesAndValues ...string) string {
	var b strings.Builder
	for pair := range slices.Chunk(namesAndValues, 2) {
		if pair[1] != "" {
			b.WriteString(" " + pair[0] + "=" + word(pair[1]))
		}
	}
	return b.String()
}

// callPairs says who called what.
func callPairs(r *decisionlog.Record) string {
	return pairs("grant", r.Grant, "server", r.Server, "tool", r.Tool, "method", r.Method, "calls", strings.Join(r.Calls, ", "), "runs", strings.Join(r.Commands, ", "))
}

type recordLine struct{ decisionlog.Record }

func (r recordLine) String() string {
	fields := []string{"result", string(r.Result), "rule", r.Rule, "rule_id", r.RuleID, "fault", string(r.Fault), "approval", r.ApprovalID, "approver", r.Approver}
	for _, shadow := range r.Shadow {
		if shadow.Verdict != pdp.Allow || shadow.Result != "" {
			fields = append(fields, "shadow", cmp.Or(string(shadow.Result), shadow.Verdict.String()), "shadow_rule", shadow.Rule, "shadow_rule_id", shadow.RuleID)
		}
	}
	return localTime(r.Time) + " " + r.Verdict.String() + callPairs(&r.Record) + pairs(append(fields, "id", r.ID)...)
}

// recordDetail is a record, with its rule as that read at the time.
type recordDetail struct {
	decisionlog.Record
	Source *decisionlog.Source `json:"source,omitempty"`
	// lost says that the log no longer has the policy.
	lost bool
}

func trace(ctx context.Context, log decisionlog.Reader, record decisionlog.Record) (recordDetail, error) {
	detail := recordDetail{Record: record}
	if record.Rule == "" {
		return detail, nil
	}
	revision, err := log.Revision(ctx, record.PolicyRevision)
	if detail.lost = errors.Is(err, fs.ErrNotExist); detail.lost {
		return detail, nil
	}
	if source, found := revision.Find(record.Rule); found {
		detail.Source = &source
	}
	return detail, err
}

func (d recordDetail) String() string {
	var s sheet
	s.add("time", d.Time.Local().Format(time.RFC3339Nano))
	s.add("grant", d.Grant)
	s.add("server", d.Server)
	s.add("session", d.Session)
	s.add("tool", d.Tool)
	s.add("method", d.Method)
	s.add("calls", strings.Join(d.Calls, ", "))
	s.add("result", string(d.Result))
	s.add("decision", d.DecisionID)
	for _, key := range d.ArgumentKeys {
		s.add("key", word(key))
	}
	if d.KeysCut {
		s.add("key", "(and others, too many or too long to log)")
	}
	s.addLines("arguments", readableJSON(d.Arguments))
	s.addLines("claims", readableJSON(d.Claims))
	for _, command := range d.Commands {
		s.add("runs", command)
	}
	s.add("fault", string(d.Fault))
	s.add("approval", d.ApprovalID)
	s.add("approver", d.Approver)
	if d.Policy != "" {
		s.add("policy", d.Policy+", revision "+d.PolicyRevision)
	}
	for _, b := range d.Bundles {
		s.add("bundle", b.Name+", revision "+b.Revision)
	}
	s.add("rule", d.Rule)
	s.add("rule id", d.RuleID)
	if d.Source != nil {
		s.add("source", fmt.Sprintf("%s:%d: %s", d.Source.File, d.Source.Line, d.Source.Text))
	} else if d.lost {
		s.add("source", "(the log has not kept this revision)")
	}
	for _, o := range d.Shadow {
		s.add("shadow", o.Verdict.String()+pairs("result", string(o.Result), "policy", o.Policy, "revision", o.PolicyRevision, "rule", o.Rule, "rule_id", o.RuleID))
	}
	return word(d.ID) + " " + d.Verdict.String() + s.String()
}
