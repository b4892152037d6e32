package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/pdp/admin"
)

func newUsageCommand() *cobra.Command {
	var target targetFlags
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Show how much of each quota is spent",
		Long:  "List the counts that are above zero. A * stands for what a count is shared across.",
		Example: `  regent usage --grant ci-bot
  regent usage reset 5d41402abc4b2a76`,
		Args: noArgs,
		RunE: target.onService(listUsage),
	}
	cmd.Flags().String("grant", "", "list only the counts of the grant with this `name`, and of its sessions")
	reset := &cobra.Command{Use: "reset ID", Short: "Set one count to zero", Args: oneID, RunE: target.onService(resetUsage)}
	cmd.AddCommand(reset)
	target.add(cmd)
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
