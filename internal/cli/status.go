package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/printable"
	"github.com/regent/regent/internal/service/status"
)

func newStatusCommand() *cobra.Command {
	var files []string
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show which coding agents and MCP servers are guarded",
		Long: `Show the coding agents and MCP servers in your settings and in those of the project
in this folder: the policy that guards each, when it last made a call, and what is
wrong or out of date, with the fix. No agent or server is started.

The exit status is 1 if a hook or a proxy is installed and does not work.`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			entries, err := status.Find(cmd.Context(), files)
			if err != nil {
				return err
			}
			if len(entries) == 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), "Found no coding agent and no MCP server. 'regent init' lists what Regent can guard.")
			}
			for _, e := range entries {
				if err := show(cmd, statusEntry{e}); err != nil {
					return err
				}
			}
			if slices.ContainsFunc(entries, func(e status.Entry) bool { return e.State == status.Broken }) {
				return exitRefused
			}
			return nil
		},
	}
	addClientFileFlag(cmd, &files)
	addJSONFlag(cmd)
	return cmd
}

type statusEntry struct{ status.Entry }

func (e statusEntry) String() string {
	var s sheet
	s.add("settings", e.Settings)
	s.add("policy", e.Policy)
	if !e.LastCall.IsZero() {
		s.add("last call", localTime(e.LastCall))
	} else if e.Logged {
		s.add("last call", "never, as far as the log goes back")
	}
	for _, p := range e.Problems {
		s.add("problem", p.What)
		s.add("fix", p.Fix)
	}
	name := e.Client
	if e.Server != "" {
		name += ", server " + printable.Line(e.Server)
	}
	return name + ": " + string(e.State) + s.String()
}
