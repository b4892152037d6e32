package cli

import (
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regent/regent/adapters/hook"
	"github.com/regent/regent/internal/service"
	"github.com/regent/regent/pdp"
)

type hookCommand struct {
	hook   hook.Hook
	local  service.Options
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
	addEngineFlags(cmd, &c.local)
	c.remote.add(cmd)
	return cmd
}

func (c *hookCommand) run(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usageError(cmd, "name one host: %s", strings.Join(hook.Hosts(), ", "))
	}
	c.hook.Host = args[0]
	// Some hosts show the user all that a hook prints.
	c.local.Engine.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	return service.RunHook(cmd.Context(), c.hook, c.local, c.remote.resolve(), cmd.InOrStdin(), cmd.OutOrStdout())
}
