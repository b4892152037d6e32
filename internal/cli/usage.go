package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/pdp/admin"
)

type usageCommand struct {
	target targetFlags
	grant  string
	asJSON bool
}

func newUsageCommand() *cobra.Command {
	var c usageCommand
	cmd := &cobra.Command{
		Use:   "usage",
		Short: "Show how much of each quota is spent",
		Long:  "List the counts that are above zero. A * stands for what a count is shared across.",
		Example: `  regent usage --grant ci-bot
  regent usage reset 5d41402abc4b2a76`,
		Args: noArgs,
		RunE: c.list,
	}
	cmd.Flags().StringVar(&c.grant, "grant", "", "list only the counts of the grant with this `name`, and of its sessions")
	reset := &cobra.Command{Use: "reset ID", Short: "Set one count to zero", Args: oneID, RunE: c.reset}
	cmd.AddCommand(reset)
	for _, each := range []*cobra.Command{cmd, reset} {
		c.target.add(each)
		addJSONFlag(each, &c.asJSON)
	}
	return cmd
}

func (c *usageCommand) list(cmd *cobra.Command, _ []string) error {
	return c.target.withService(cmd, func(service admin.Service) error {
		counts, err := service.Usage(cmd.Context(), c.grant)
		if err != nil {
			return err
		}
		if len(counts) == admin.MaxUsage {
			defer fmt.Fprintf(cmd.ErrOrStderr(), "Only %d counts are listed; narrow them with --grant.\n", admin.MaxUsage)
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		if !c.asJSON {
			fmt.Fprintln(table, "ID\tGRANT\tSERVER\tCOUNTER\tUSED\tMAX\tWINDOW\tRESETS IN\tSCOPE")
		}
		for _, u := range counts {
			if err := printResult(table, c.asJSON, newUsageResult(u)); err != nil {
				return err
			}
		}
		return table.Flush()
	})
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

func newUsageResult(u admin.Usage) usageResult {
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

func (c *usageCommand) reset(cmd *cobra.Command, args []string) error {
	return c.target.withService(cmd, func(service admin.Service) error {
		if err := service.ResetUsage(cmd.Context(), args[0]); err != nil {
			return about(args[0], err)
		}
		return printResult(cmd.OutOrStdout(), c.asJSON, resetResult{args[0], true})
	})
}
