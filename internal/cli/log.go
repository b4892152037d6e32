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
With --id, also show each rule as it read when it decided, and who ruled on the call.

The log also has events: rulings, resets, cleared history, reloads and refused
requests. They are printed with --events, --kind, --by or --all.`,
		Example: `  regent log --since 24h --grant ci-bot
  regent log --verdict deny,rate_limited -n 20 --follow
  regent log --id k3vq7xw2m5ra
  regent log --by ann --kind approved --since 30d`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.target.withLog(cmd, c.print) },
	}
	c.target.addWithLog(cmd)
	addQueryFlags(cmd, &c.query)
	flags := cmd.Flags()
	flags.BoolVarP(&c.follow, "follow", "f", false, "go on printing calls as they are decided")
	flags.StringVar(&c.query.TraceID, "trace", "", "only calls in the trace with this `id`")
	flags.BoolVar(&c.query.Events, "events", false, "print events in place of calls")
	flags.Func("kind", "only events of these `kinds`, between commas, such as approved,rejected", c.query.AddKinds)
	flags.StringVar(&c.query.By, "by", "", "only what the person with this `name` did")
	flags.BoolVar(&c.query.All, "all", false, "print both calls and events")
	for _, ofEvents := range []string{"events", "kind"} {
		cmd.MarkFlagsMutuallyExclusive(ofEvents, "verdict")
		cmd.MarkFlagsMutuallyExclusive(ofEvents, "shadow")
	}
	return cmd
}

func (c *logCommand) print(cmd *cobra.Command, log decisionlog.Trail) error {
	ctx, order := cmd.Context(), decisionlog.OldestFirst
	if c.follow {
		var stop context.CancelFunc
		ctx, stop = untilInterrupted(ctx)
		defer stop()
		order = decisionlog.Following
	}
	// A program that asks for a request's decisions must not be handed a line with no verdict.
	if !wantsJSON(cmd) {
		c.query = c.query.WithRulings()
	}
	out, printed := bufio.NewWriter(cmd.OutOrStdout()), uint(0)
	for entry, err := range c.query.Entries(ctx, log, order) {
		var result fmt.Stringer
		if err == nil {
			result, err = c.describe(ctx, log, entry)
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

func (c *logCommand) describe(ctx context.Context, log decisionlog.Reader, entry decisionlog.Entry) (fmt.Stringer, error) {
	switch inFull := c.query.ID != ""; {
	case entry.Event != nil && inFull:
		return eventDetail{entry.Event}, nil
	case entry.Event != nil:
		return eventLine{entry.Event}, nil
	case inFull:
		return trace(ctx, log, *entry.Record)
	}
	return recordLine{*entry.Record}, nil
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

// approversOf names everyone who approved a call, or the one who rejected it.
func approversOf(r *decisionlog.Record) string {
	return cmp.Or(strings.Join(r.Approvers, ", "), r.Approver)
}

type recordLine struct{ decisionlog.Record }

func (r recordLine) String() string {
	fields := []string{
		"result", string(r.Result), "rule", r.Rule, "rule_id", r.RuleID, "fault", string(r.Fault), "approval", r.ApprovalID, "approver", approversOf(&r.Record),
		"standing", strings.Join(r.StandingApprovals, ", "),
	}
	if len(r.Enforced) > 0 {
		fields = append(fields, "policy", r.Policy)
	}
	for _, other := range r.Enforced {
		if other.Policy != r.Policy {
			fields = append(fields, "also", other.Policy+":"+other.Rule)
		}
	}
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
	// Enforced takes the place of the record's own.
	Enforced []tracedOutcome `json:"enforced,omitempty"`
	// lost says that the log no longer has the policy.
	lost bool
}

type tracedOutcome struct {
	decisionlog.Outcome
	Source *decisionlog.Source `json:"source,omitempty"`
	lost   bool
}

func trace(ctx context.Context, log decisionlog.Reader, record decisionlog.Record) (recordDetail, error) {
	var traced []tracedOutcome
	for _, o := range append([]decisionlog.Outcome{record.Outcome}, record.Enforced...) {
		t := tracedOutcome{Outcome: o}
		if o.Rule != "" {
			revision, err := log.Revision(ctx, o.PolicyRevision)
			if t.lost = errors.Is(err, fs.ErrNotExist); err != nil && !t.lost {
				return recordDetail{}, err
			}
			if source, found := revision.Of(o.Policy).Find(o.Rule); found {
				t.Source = &source
			}
		}
		traced = append(traced, t)
	}
	return recordDetail{record, traced[0].Source, traced[1:], traced[0].lost}, nil
}

func sourceText(source *decisionlog.Source, lost bool) string {
	switch {
	case source != nil:
		return fmt.Sprintf("%s:%d: %s", source.File, source.Line, source.Text)
	case lost:
		return "(the log has not kept this revision)"
	}
	return ""
}

func (d recordDetail) String() string {
	var s sheet
	s.add("time", d.Time.Local().Format(time.RFC3339Nano))
	s.add("grant", d.Grant)
	s.add("server", d.Server)
	s.add("session", d.Session)
	s.add("address", addressText(d.Address))
	s.add("trace", d.TraceID)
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
	s.add("count", d.CountID)
	s.add("approval", d.ApprovalID)
	s.add("approver", approversOf(&d.Record))
	s.add("standing", strings.Join(d.StandingApprovals, ", "))
	if d.Policy != "" {
		s.add("policy", d.Policy+", revision "+d.PolicyRevision)
	}
	for _, b := range d.Bundles {
		s.add("bundle", b.Name+", revision "+b.Revision)
	}
	s.add("rule", d.Rule)
	s.add("rule id", d.RuleID)
	s.add("source", sourceText(d.Source, d.lost))
	for _, o := range d.Enforced {
		if o.Policy != d.Policy {
			s.add("also", outcomeText(o.Outcome))
			s.add("source", sourceText(o.Source, o.lost))
		}
	}
	for _, o := range d.Shadow {
		s.add("shadow", outcomeText(o))
	}
	return word(d.ID) + " " + d.Verdict.String() + s.String()
}

func outcomeText(o decisionlog.Outcome) string {
	return o.Verdict.String() + pairs("result", string(o.Result), "policy", o.Policy, "revision", o.PolicyRevision, "rule", o.Rule, "rule_id", o.RuleID)
}
