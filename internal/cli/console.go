package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/console"
	"github.com/regent/regent/internal/transport/httpport"
	"github.com/regent/regent/pdp/engine"
)

type consoleCommand struct {
	source sourceFlags
	state  stateFlag
	limits limitFlags
	log    string
	addr   string
}

func newConsoleCommand() *cobra.Command {
	var c consoleCommand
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
		RunE: c.run,
	}
	c.source.add(cmd)
	c.source.addAdmins(cmd)
	c.state.add(cmd)
	c.limits.add(cmd)
	cmd.Flags().StringVar(&c.log, "log", "", "read decisions from this `folder` (default: log in the state folder)")
	cmd.Flags().StringVar(&c.addr, "http", "127.0.0.1:0", "listen at this loopback `address`; port 0 is any that is free")
	return cmd
}

// wantsPolicy is false only if none is named and there is no policy.json.
func (c *consoleCommand) wantsPolicy(cmd *cobra.Command) bool {
	_, err := os.Stat(c.source.policy)
	return cmd.Flags().Changed("policy") || c.source.config != "" || c.source.admins != "" || !errors.Is(err, fs.ErrNotExist)
}

func (c *consoleCommand) run(cmd *cobra.Command, _ []string) error {
	// SIGHUP too, as the console must not outlive its terminal.
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	options := c.limits.options()
	options.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	var err error
	if options.State, err = c.state.resolve(); err != nil {
		return err
	}

	var shown console.Options
	if c.wantsPolicy(cmd) {
		decider, err := embed(c.source, options)
		if err != nil {
			return err
		}
		defer decider.Close()
		decider.watch(ctx)
		shown = consoleOptions(decider)
	} else {
		state, err := engine.OpenAdmin(options.State)
		if err != nil {
			return err
		}
		defer state.Close()
		shown = console.Options{Admin: state, Logger: options.Logger}
	}
	if shown.LogFolder, err = logFolder(c.log, options.State); err != nil {
		return err
	}

	web, err := httpport.Listen(c.addr, httpport.Options{Logger: options.Logger})
	if err != nil {
		return fmt.Errorf("opening the console, which is for this machine alone ('regent serve' has TLS): %w", err)
	}
	return mountConsole(web, shown, originOf(web.Addr(), false, nil), func(link, name string) {
		fmt.Fprintf(cmd.OutOrStdout(), "Open this link to sign in as %s. It works once, within %.0f minutes.\n\n  %s\n\n%s\n",
			name, console.LinkLifetime.Minutes(), link, anotherLink())
	}).Serve(ctx)
}
