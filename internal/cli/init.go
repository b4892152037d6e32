package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/starter"
	"github.com/regent/regent/internal/starter/policies"
	"github.com/regent/regent/internal/starter/settings"
)

func newInitCommand() *cobra.Command {
	var output policyOutput
	cmd := &cobra.Command{
		Use:   "init NAME",
		Short: "Write a ready-made policy",
		Long:  "Write a ready-made policy. A file that exists is replaced only with --force.\n\n" + listStarters(),
		Example: `  regent init persistent-terminal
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
			return output.deliver(cmd, text, nil)
		},
	}
	addPolicyFlag(cmd, &output.path)
	output.addForce(cmd)
	cmd.AddCommand(newInitAgentCommands()...)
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
	_ = table.Flush() // a strings.Builder never fails
	return "Names:\n" + b.String() + "\nFor any other server, 'regent scan' writes a policy from its tools."
}
