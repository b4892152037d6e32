// Package cli is the regent command: its flags, and what it prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/gc"
	"github.com/regent/regent/pdp/engine"
)

// exitStatus is an error that has been reported already.
type exitStatus int

const (
	// exitRefused is for a call that is not allowed, and for tests that fail.
	exitRefused exitStatus = 1
	// exitFault is for bad usage, and for whatever stops a command from working.
	exitFault exitStatus = 2
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Run runs the command that the process's arguments name, and returns its exit
// status. The release is the version that the linker set, if any.
func Run(release string) int {
	version = release
	gc.Tune()
	cmd, err := newRootCommand().ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if problems, ok := errors.AsType[engine.Diagnostics](err); ok {
		fmt.Fprintln(os.Stderr, problems)
	} else {
		fmt.Fprintf(os.Stderr, "regent: %v\n%s", err, missingPolicyHint(cmd, err))
	}
	return int(exitFault)
}

// missingPolicyHint returns a line if the error is that the default policy does not exist.
func missingPolicyHint(cmd *cobra.Command, err error) string {
	switch {
	case !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), defaultPolicy+": "):
		return ""
	case cmd.Flag("config") != nil && !isAbsent("regent.yaml"):
		return "To use the regent.yaml in this folder, give -c regent.yaml.\n"
	}
	return "Run 'regent init' to write a policy, or name yours with -p.\n"
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "regent",
		Short: "Decide which of an AI agent's tool calls may run",
		Long: `Regent decides whether an AI agent's tool call is allowed, denied, rate-limited
or held for approval, by the rules in a policy.json.

To start, run 'regent init' for a coding agent or your MCP clients, or
'regent scan' for one server. 'regent check' tries a call against a policy.

Exit status: 0 if all is well or the call is allowed; 1 if the call is not
allowed or tests fail; 2 for bad usage or a policy that does not load.`,
		Version:       currentVersion().String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("{{.Version}}\n")
	root.SetHelpFunc(withPlainSwitches(root.HelpFunc()))
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError(cmd, "%w", err) })
	root.AddCommand(
		newAdminCommand(),
		newApprovalsCommand(),
		newCheckCommand(),
		newCompileCommand(),
		newConsoleCommand(),
		newGrantCommand(),
		newHistoryCommand(),
		newHookCommand(),
		newImportCommand(),
		newInitCommand(),
		newLogCommand(),
		newPinCommand(),
		newProxyCommand(),
		newRegoCommand(),
		newReplayCommand(),
		newScanCommand(),
		withEnvironment(newServeCommand()),
		newStatusCommand(),
		newTestCommand(),
		newUninstallCommand(),
		newUsageCommand(),
		newValidateCommand(),
		newVersionCommand(),
	)
	return root
}

// withPlainSwitches blanks the values that pflag prints after every switch.
func withPlainSwitches(help func(*cobra.Command, []string)) func(*cobra.Command, []string) {
	const values = "[=true|false]"
	return func(cmd *cobra.Command, args []string) {
		out, text := cmd.OutOrStdout(), &strings.Builder{}
		cmd.SetOut(text)
		help(cmd, args)
		cmd.SetOut(out)
		fmt.Fprint(out, strings.ReplaceAll(text.String(), values, strings.Repeat(" ", len(values))))
	}
}

func usageError(cmd *cobra.Command, format string, args ...any) error {
	return fmt.Errorf("%w\nRun '%s --help' for usage", fmt.Errorf(format, args...), cmd.CommandPath())
}

// noArgs points a stray argument, which is usually the policy, to -p.
func noArgs(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case cmd.Flags().Lookup("policy") != nil:
		return usageError(cmd, "unexpected argument %q; a policy is named with -p", args[0])
	}
	return usageError(cmd, "unexpected argument %q", args[0])
}

// untilInterrupted ends with SIGINT or SIGTERM. A second signal ends the process at once.
func untilInterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// oneArg demands one argument, and otherwise says what to give.
func oneArg(advice string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return usageError(cmd, "%s", advice)
		}
		return nil
	}
}
