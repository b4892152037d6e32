package cli

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/service"
	"github.com/regent/regent/internal/starter"
)

func addClientFileFlag(cmd *cobra.Command, files *[]string) {
	cmd.Flags().StringArrayVar(files, "file", nil, "take MCP servers from this `file`, not from the common clients'; may be repeated")
}

func newInitMCPCommand() *cobra.Command {
	p := starter.Proxies{Timeout: time.Minute}
	var yes, dryRun bool
	cmd := &cobra.Command{
		Use:   starter.MCP + " [SERVER...]",
		Short: "Put the proxy in front of your MCP clients' servers",
		Long: `Find the MCP servers that Claude Code, Claude Desktop, Cline, Codex, Cursor, Gemini CLI,
VS Code and Windsurf list, for you and for the project in this folder. Show what would
change, and ask. Then start each server to write a policy from its tools, and put
'regent proxy' in front of it. All else in the clients' files stays as it is.`,
		Example: `  regent init mcp
  regent init mcp github --yes
  regent init mcp --file ~/.config/other/mcp.json`,
		RunE: func(cmd *cobra.Command, names []string) error {
			p.Names, p.Version, p.Env = names, currentVersion().Version, service.ChildEnvironment()
			changes, err := p.Plan(cmd.Context(), cmd.OutOrStdout())
			switch {
			case err != nil:
				return err
			case !changes || dryRun:
			case !yes && !confirm(cmd, "Start these servers to list their tools, and make these changes?"):
				fmt.Fprintln(cmd.ErrOrStderr(), "Nothing was changed. Answer y, or give --yes.")
				return exitRefused
			default:
				ctx, stop := untilInterrupted(cmd.Context())
				defer stop()
				if err := p.Apply(ctx, cmd.OutOrStdout()); err != nil {
					return err
				}
			}
			return faultIf(p.Failures > 0)
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&dryRun, "dry-run", false, "only show what would change")
	flags.BoolVar(&p.User, "user", false, "leave the project's files alone")
	flags.BoolVar(&p.Shared, "shared", false, "change only the project's files, with no path of this machine, so that they can be committed")
	flags.Var((*positiveDuration)(&p.Timeout), "timeout", "give up on a server that takes longer")
	addClientFileFlag(cmd, &p.Files)
	cmd.MarkFlagsMutuallyExclusive("user", "shared")
	return cmd
}

func confirm(cmd *cobra.Command, question string) bool {
	fmt.Fprint(cmd.ErrOrStderr(), question+" [y/N] ")
	answer, err := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	if err != nil {
		fmt.Fprintln(cmd.ErrOrStderr())
	}
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

// faultIf is for a command that has reported its failures and done the rest.
func faultIf(failed bool) error {
	if failed {
		return exitFault
	}
	return nil
}
