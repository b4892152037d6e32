package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/service/rules"
	"github.com/regent/regent/pdp/admin"
)

func newUsageCommand() *cobra.Command {
	var target targetFlags
	var source rules.Source
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Show how much of each quota is spent",
		Long: `List the counts that are above zero. A * stands for what a count is shared across.

MAX is the limit in force: in a server's policies, or in those of -p or -c. The
state itself knows only the limit at each count's latest call.`,
		Example: `  regent usage --grant ci-bot -p policy.json
  regent usage reset 5d41402abc4b2a76`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if source.Path() != "" {
				source.Loader.State = target.state
				set, err := source.Load()
				if err != nil {
					return err
				}
				target.policies = set.Policies
			}
			return target.onService(listUsage)(cmd, args)
		},
	}
	cmd.Flags().String("grant", "", "list only the counts of the grant with this `name`, of its sessions, and those that it shares")
	cmd.Flags().VarP((*configPath)(&source.Policy), "policy", "p", "take the limits from this policy `file`")
	cmd.Flags().VarP((*configPath)(&source.Config), "config", "c", "take the limits from the policies of this regent.yaml `file`")
	reset := &cobra.Command{Use: "reset ID", Short: "Set one count to zero", Args: oneID, RunE: target.onService(resetUsage)}
	cmd.AddCommand(reset)
	target.add(cmd)
	cmd.MarkFlagsMutuallyExclusive("policy", "config", "pdp")
	target.addForChange(reset)
	return cmd
}

func listUsage(cmd *cobra.Command, state admin.Service, _ []string) error {
	counts, err := state.Usage(cmd.Context(), cmd.Flag("grant").Value.String())
	if err != nil {
		return err
	}
	if len(counts) == admin.MaxUsage {
		defer fmt.Fprintf(cmd.ErrOrStderr(), "Only %d counts are listed; narrow them with --grant.\n", admin.MaxUsage)
	}
	if len(counts) > 0 && !wantsJSON(cmd) && !slices.ContainsFunc([]string{"policy", "config", "pdp"}, cmd.Flags().Changed) {
		defer fmt.Fprintln(cmd.ErrOrStderr(), "MAX is the limit at each count's latest call. For the limit in force, name the policies with -p or -c.")
	}
	return showTable(cmd, "ID\tGRANT\tSERVER\tCOUNTER\tUSED\tMAX\tWINDOW\tRESETS IN\tSCOPE", counts, newUsageResult)
}

type usageResult struct {
	ID                string      `json:"id"`
	Counter           string      `json:"counter"`
	Scope             string      `json:"scope"`
	Shadow            bool        `json:"shadow,omitempty"`
	Policy            string      `json:"policy,omitempty"`
	Server            string      `json:"server,omitempty"`
	Grant             string      `json:"grant,omitempty"`
	Session           string      `json:"session,omitempty"`
	Per               string      `json:"per,omitempty"`
	Used              json.Number `json:"used"`
	Max               json.Number `json:"max"`
	WindowSeconds     int64       `json:"window_seconds"`
	Sliding           bool        `json:"sliding,omitempty"`
	ResetAfterSeconds int64       `json:"reset_after_seconds"`
}

func newUsageResult(u admin.Usage) fmt.Stringer {
	return usageResult{
		ID: u.ID, Counter: u.Counter, Scope: u.Scope, Shadow: u.Shadow,
		Policy: u.Policy, Server: u.Server, Grant: u.Grant, Session: u.Session, Per: u.Per, Used: u.Used, Max: u.Max,
		WindowSeconds: wholeSeconds(u.Window), Sliding: u.Sliding, ResetAfterSeconds: wholeSeconds(u.ResetAfter),
	}
}

// String returns a row of a table.
func (r usageResult) String() string {
	window, scope := shortDuration(r.WindowSeconds), r.Scope
	if r.Sliding {
		window += " sliding"
	}
	if r.Shadow {
		scope = "shadow " + scope
	}
	scope += pairs("session", r.Session, "policy", r.Policy, "per", r.Per)
	return strings.Join([]string{
		r.ID, word(cmp.Or(r.Grant, "*")), word(cmp.Or(r.Server, "*")), word(r.Counter),
		r.Used.String(), r.Max.String(), window, shortDuration(r.ResetAfterSeconds), scope,
	}, "\t")
}

// shortDuration writes an hour as 1h, not 1h0m0s.
func shortDuration(seconds int64) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace((time.Duration(seconds) * time.Second).String())
}

type resetResult struct {
	ID    string `json:"id"`
	Reset bool   `json:"reset"`
}

func (r resetResult) String() string { return "Reset " + word(r.ID) + "." }

func resetUsage(cmd *cobra.Command, state admin.Service, args []string) error {
	if err := state.ResetUsage(cmd.Context(), args[0]); err != nil {
		return about(args[0], err)
	}
	return show(cmd, resetResult{args[0], true})
}
