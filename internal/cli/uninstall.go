package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regent/regent/adapters/hook"
	"github.com/regent/regent/internal/starter"
)

func newUninstallCommand() *cobra.Command {
	var u starter.Uninstall
	names := append(hook.Hosts(), starter.MCP)
	cmd := &cobra.Command{
		Use:   "uninstall [" + strings.Join(names, "|") + " [SERVER...]]",
		Short: "Take out the hooks and proxies that init installed",
		Long: `Undo the 'regent init' of the same name and flags. With no name, undo all of them,
in your own settings and in those of the project in this folder.

All else in the settings stays as it is. A policy is deleted only if init wrote it,
nobody has changed it, and no other hook uses it. The state and the log stay.`,
		Example: `  regent uninstall --dry-run
  regent uninstall claude --user
  regent uninstall mcp github`,
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				u.Name, u.Servers = args[0], args[1:]
				if !slices.Contains(names, u.Name) || u.Name != starter.MCP && len(u.Servers) > 0 {
					return usageError(cmd, "name one of %s, or nothing", strings.Join(names, ", "))
				}
			} else if len(u.Files) > 0 {
				u.Name = starter.MCP
			}
			if err := u.Run(cmd.Context(), cmd.OutOrStdout()); err != nil {
				return err
			}
			return faultIf(u.Failures > 0)
		},
	}
	cmd.Flags().BoolVar(&u.User, "user", false, "undo what was installed for all your projects, and leave this project's files alone")
	cmd.Flags().BoolVar(&u.DryRun, "dry-run", false, "only show what would change")
	addClientFileFlag(cmd, &u.Files)
	return cmd
}
