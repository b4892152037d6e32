package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/service"
	"github.com/regent/regent/internal/service/rules"
	"github.com/regent/regent/internal/starter"
	"github.com/regent/regent/internal/starter/policies"
	"github.com/regent/regent/internal/starter/settings"
)

func newInitCommand() *cobra.Command {
	var output starter.Output
	cmd := &cobra.Command{
		Use:   "init NAME",
		Short: "Guard a coding agent or MCP servers with a ready-made policy",
		Long:  "Write a ready-made policy, and for a coding agent install its hook. A file that\nexists is replaced only with --force.\n\n" + listStarters(),
		Example: `  regent init claude
  regent init mcp
  regent init persistent-terminal
  regent init ht -p terminal.json`,
		ValidArgs: policies.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one policy to write\n\n%s", listStarters())
			}
			text, ok := policies.Read(starter.PolicyName(args[0]))
			if !ok {
				return fmt.Errorf("there is no policy named %q\n\n%s", args[0], listStarters())
			}
			return output.Write(cmd.OutOrStdout(), cmd.ErrOrStderr(), text, nil)
		},
	}
	addPolicyFlag(cmd, &output.Path)
	addForceFlag(cmd, &output)
	for _, host := range settings.Hosts {
		cmd.AddCommand(newInitAgentCommand(host))
	}
	cmd.AddCommand(newInitMCPCommand())
	return cmd
}

func newInitAgentCommand(host settings.Host) *cobra.Command {
	agent := starter.Agent{Host: host}
	cmd := &cobra.Command{
		Use:   host.Name,
		Short: "Write a policy for " + host.Title + " and install its hook",
		Long: "Write a policy for " + host.Title + `, and add 'regent hook' to the settings of the
project in this folder. All else in the settings stays as it is. A policy that
exists is used as it is, unless --force replaces it.`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !agent.IsFile() {
				return usageError(cmd, "the hook needs its policy in a file")
			}
			if agent.User && !cmd.Flags().Changed("policy") {
				agent.Path = ""
			}
			if err := agent.Install(cmd.Context(), cmd.ErrOrStderr()); err != nil {
				return err
			}
			// This leaves the hook a copy, in case Git takes the policy away before the first call.
			_, err := rules.Source{Policy: agent.Path, Spares: service.SpareFolder("")}.Load()
			return err
		},
	}
	addPolicyFlag(cmd, &agent.Path)
	addForceFlag(cmd, &agent.Output)
	cmd.Flags().BoolVar(&agent.User, "user", false, "install for all your projects, with the policy in ~/.regent")
	cmd.Flags().BoolVar(&agent.Shared, "shared", false, "write no path of this machine, so that the hook and the policy can be committed")
	cmd.MarkFlagsMutuallyExclusive("user", "shared")
	return cmd
}

func listStarters() string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, s := range starter.Servers {
		fmt.Fprintf(table, "  %s\t%s\n", s.Name, s.Summary)
	}
	for _, host := range settings.Hosts {
		fmt.Fprintf(table, "  %s\t%s, with its hook\n", host.Name, host.Title)
	}
	fmt.Fprintln(table, "  mcp\tEvery server of your MCP clients, each behind the proxy")
	_ = table.Flush() // a strings.Builder never fails
	return "Names:\n" + b.String() + "\nFor any other server, 'regent scan' writes a policy from its tools."
}
