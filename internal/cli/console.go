package cli

import (
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/console"
	"github.com/regent/regent/internal/service"
	"github.com/regent/regent/internal/service/rules"
	"github.com/regent/regent/pdp/engine"
)

func newConsoleCommand() *cobra.Command {
	var c service.Console
	var source rules.Source
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Open the web console on local state",
		Long: `Serve the web console for the approvals, decisions and quotas that proxies and
hooks keep on this machine. With a policy it also shows the Rego and a playground.

It prints a link that signs one browser in, within ten minutes, under your user
name. SIGUSR1 prints another.`,
		Example: `  regent console
  regent console -p policy.json --state /var/lib/regent`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// SIGHUP too, as the console must not outlive its terminal.
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			if cmd.Flags().Changed("policy") || source.Config != "" || source.Admins != "" || !isAbsent(source.Policy) {
				c.Source = &source
			}
			if err := checkStateExists(cmd, c.Engine.State, c.Log); err != nil {
				return err
			}
			another := "For another link, start the console again."
			if service.LinkSignal != nil {
				another = fmt.Sprintf("For another link, run: kill -USR1 %d", os.Getpid())
			}
			c.Announce = func(link, name string) {
				fmt.Fprintf(cmd.OutOrStdout(), "Open this link to sign in as %s. It works once, within %.0f minutes.\n\n  %s\n\n%s\n",
					name, console.LinkLifetime.Minutes(), link, another)
			}
			c.Engine.Logger, c.Format = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)), explanationJSON
			return c.Run(ctx)
		},
	}
	addSourceFlags(cmd, &source)
	addAdminsFlag(cmd, &source)
	addStateFlag(cmd, &c.Engine)
	cmd.Flag("state").Usage = "show the state in this `folder` or at this redis:// URL (default: the user's state folder)"
	addLimitFlags(cmd, &c.Engine)
	cmd.Flags().StringVar(&c.Log, "log", "", "read decisions from this `folder` (default: log in the state folder)")
	cmd.Flags().StringVar(&c.Addr, "http", "127.0.0.1:0", "listen at this loopback `address`; port 0 is any that is free")
	return cmd
}

// checkStateExists keeps a mistyped folder from passing for a state in which nothing waits.
func checkStateExists(cmd *cobra.Command, given, givenLog string) error {
	state, err := service.StateLocation(given)
	if err != nil {
		return err
	}
	switch isFolder := state != engine.StateMemory && !strings.Contains(state, "://"); {
	case isFolder && given != "" && isAbsent(state):
		return fmt.Errorf("there is no state in %s, as that folder does not exist; give --state as the proxies and hooks have it, or make the folder to start a new state", state)
	case isFolder && isAbsent(filepath.Join(state, "regent.db")):
		fmt.Fprintf(cmd.ErrOrStderr(), "There is no state in %s, so the console starts an empty one. If calls have been made, name their folder with --state.\n", state)
	}
	if log, _ := service.LogFolder(givenLog, state); givenLog != "" && log != "" && isAbsent(log) {
		fmt.Fprintf(cmd.ErrOrStderr(), "There is no log in %s. If calls have been made, name their folder with --log.\n", log)
	}
	return nil
}
