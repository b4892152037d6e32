package cli

import (
	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/config"
)

func newAdminCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "admin",
		Short: "Create, list and revoke approvers' tokens",
		Long: `An admin is a person who may approve calls, read the log and reset quotas on a
running server. There is none until you create one. Admins are kept in
regent.yaml or, for a server that has only -p, in the file of its --admins. A
running server sees the change by itself.`,
		Example: `  regent admin create ann
  regent admin create ann --admins regent-admins.yaml`,
	}
	c := &rosterCommand{roster: config.AdminRoster}
	c.addTo(cmd, "Refuse an admin's token from now on")
	cmd.PersistentFlags().Var((*configPath)(&c.path), "admins", "keep the admins in this `file` of their own, in place of -c")
	cmd.PersistentFlags().Lookup("admins").DefValue = ""
	cmd.MarkFlagsMutuallyExclusive("admins", "config")
	cmd.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		if cmd.Flags().Changed("admins") {
			c.roster = config.LoneAdminRoster
		}
	}
	return cmd
}
