package cli

import (
	"log/slog"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/regent/regent/adapters/hook"
	"github.com/regent/regent/pdp"
)

type hookCommand struct {
	hook   hook.Hook
	local  embedFlags
	remote remoteFlags
}

func newHookCommand() *cobra.Command {
	var c hookCommand
	cmd := &cobra.Command{
		Use:   "hook " + strings.Join(hook.Hosts(), "|"),
		Short: "Answer a coding agent's pre-tool hook",
		Long: `Read one hook event of Claude Code, Codex, Gemini CLI or Cursor from standard
input, and answer in that host's dialect. 'regent init HOST' installs this.

An allowed call is left to the host's own permission rules. Whatever goes wrong
denies the call: by the answer, or else by exit status 2.`,
		Example:   `  echo '{"tool_name": "Bash", "tool_input": {"command": "git push -f"}}' | regent hook claude`,
		ValidArgs: hook.Hosts(),
		RunE:      c.run,
	}
	cmd.Flags().StringVar(&c.hook.Grant, "grant", pdp.DefaultName, "the `name` of the caller")
	cmd.Flags().DurationVar(&c.hook.Timeout, "timeout", hook.DefaultTimeout, "deny if reading, loading and deciding take longer; keep it below the host's timeout")
	c.local.add(cmd)
	c.local.approvals.add(cmd)
	c.remote.add(cmd)
	return cmd
}

func (c *hookCommand) run(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usageError(cmd, "name one host: %s", strings.Join(hook.Hosts(), ", "))
	}
	// A host lets the call run if the hook dies of a signal.
	signal.Ignore(syscall.SIGPIPE)

	c.hook.Host = args[0]
	c.hook.MaxRequestBytes = c.local.limits.maxRequestBytes
	// Some hosts show the user all that a hook prints.
	logger := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	stopWebhook, err := c.local.approvals.announce(logger)
	if err != nil {
		logger.Warn("the webhook is off", "cause", err)
	}
	defer stopWebhook()
	c.hook.Open = func() (pdp.Decider, error) {
		if c.remote.addr != "" {
			return c.remote.connect(logger)
		}
		return c.local.open(logger)
	}
	return c.hook.Run(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
}
