package cli

import (
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regent/regent/adapters/hook"
	"github.com/regent/regent/internal/service"
	"github.com/regent/regent/internal/starter/settings"
	"github.com/regent/regent/pdp"
)

func newHookCommand() *cobra.Command {
	var h hook.Hook
	var local service.Options
	var remote service.Remote
	var inProject bool
	cmd := &cobra.Command{
		Use:   "hook " + strings.Join(hook.Hosts(), "|"),
		Short: "Answer a coding agent's hook",
		Long: `Read one hook event of Claude Code, Codex, Gemini CLI or Cursor from standard
input, and answer in that host's dialect. 'regent init HOST' installs this.
The event is a call, a call's result or the user's prompt.

An allowed call is left to the host's own permission rules. Whatever goes wrong
denies the call: by the answer, or else by exit status 2.`,
		Example:   `  echo '{"tool_name": "Bash", "tool_input": {"command": "git push -f"}}' | regent hook claude`,
		Args:      oneArg("name one host: " + strings.Join(hook.Hosts(), ", ")),
		ValidArgs: hook.Hosts(),
		RunE: func(cmd *cobra.Command, args []string) error {
			h.Host = args[0]
			if host, known := settings.HostNamed(h.Host); known && inProject {
				project, err := host.Project()
				if err != nil {
					return err
				}
				local.Source = local.Source.From(project)
			}
			// Some hosts show the user all that a hook prints.
			local.Engine.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
			return service.RunHook(cmd.Context(), h, local, remote, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&h.Grant, "grant", pdp.DefaultName, "the `name` of the caller")
	cmd.Flags().DurationVar(&h.Timeout, "timeout", hook.DefaultTimeout, "deny if reading, loading and deciding take longer; keep it below the host's timeout")
	cmd.Flags().BoolVar(&inProject, "in-project", false, "look for the file of -p or -c from the project's folder, wherever the agent is")
	cmd.Flags().BoolVar(&h.Results, "results", false, "the host runs this command on its events for results too, so rules may need them")
	addEngineFlags(cmd, &local)
	addRemoteFlags(cmd, &remote)
	return cmd
}
