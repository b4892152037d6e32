package cli

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/starter/policies"
	"github.com/regent/regent/internal/starter/settings"
	"github.com/regent/regent/internal/toolspec"
)

// starter is an example policy that init can write.
type starter struct {
	// name is that of the ready-made policy.
	name    string
	summary string
	aliases []string
}

var starters = []starter{
	{"ai-mcp-terminal", "Ai Mcp Terminal (kanniganfan/ai-mcp-terminal)", []string{"ai-terminal"}},
	{"headless-terminal", "HT (memextech/headless-terminal-mcp)", []string{"ht", "ht-mcp", "headless-terminal-mcp"}},
	{"persistent-terminal", "Persistent Terminal (masx200/persistent-terminal-mcp)", []string{"persistent-terminal-mcp"}},
	{"vnc", "VNC MCP Server (volkan-m/vnc-mcp-server)", []string{"vnc-mcp", "vnc-mcp-server"}},
}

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
			text, ok := policies.Read(starterName(args[0]))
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

// starterName resolves an alias, in any spelling and with or without the owner
// of its repository or package.
func starterName(given string) string {
	name := strings.Join(toolspec.Words(given[strings.LastIndex(given, "/")+1:]), "-")
	for _, s := range starters {
		if slices.Contains(s.aliases, name) {
			return s.name
		}
	}
	return name
}

func listStarters() string {
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, s := range starters {
		fmt.Fprintf(table, "  %s\t%s\n", s.name, s.summary)
	}
	for _, host := range settings.Hosts {
		fmt.Fprintf(table, "  %s\t%s, with its hook\n", host.Name, host.Title)
	}
	_ = table.Flush() // a strings.Builder never fails
	return "Names:\n" + b.String() + "\nFor any other server, 'regent scan' writes a policy from its tools."
}
