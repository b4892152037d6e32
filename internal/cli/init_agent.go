package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/regent/regent/internal/starter/agents"
	"github.com/regent/regent/internal/starter/settings"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// initAgentCommand is "regent init" for one coding agent.
type initAgentCommand struct {
	host   settings.Host
	output policyOutput
	user   bool
}

func newInitAgentCommands() (commands []*cobra.Command) {
	for _, host := range settings.Hosts {
		c := &initAgentCommand{host: host}
		cmd := &cobra.Command{
			Use:   host.Name,
			Short: "Write a policy for " + host.Title + " and install its hook",
			Long: "Write a policy for " + host.Title + `, and add 'regent hook' to the settings of the
project in this folder. All else in the settings stays as it is. A policy that
exists is used as it is, unless --force replaces it.`,
			Args: noArgs,
			RunE: c.run,
		}
		addPolicyFlag(cmd, &c.output.path)
		c.output.addForce(cmd)
		cmd.Flags().BoolVar(&c.user, "user", false, "install for all your projects, with the policy in ~/.regent")
		commands = append(commands, cmd)
	}
	return commands
}

func (c *initAgentCommand) run(cmd *cobra.Command, _ []string) error {
	file, err := c.locate(cmd)
	if err != nil {
		return err
	}
	program, err := ownPath()
	if err != nil {
		return err
	}
	change, err := c.host.Plan(file, c.host.Command(runtime.GOOS, program, c.output.path))
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	text, err := agents.Policy(c.guarded(program, file)...)
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	if err := c.providePolicy(cmd, text, file); err != nil {
		return err
	}

	outcome := "The hook is in " + file + " already."
	if change.Needed() {
		if err := change.Write(); err != nil {
			return err
		}
		outcome = "Added the hook to " + file + ".\n" + c.host.NextStep
	}
	for _, line := range append(change.Notes, outcome) {
		fmt.Fprintln(cmd.ErrOrStderr(), line)
	}
	return nil
}

// locate makes the policy's path absolute, and returns that of the settings.
func (c *initAgentCommand) locate(cmd *cobra.Command) (file string, err error) {
	if c.output.path == "" || c.output.path == "-" {
		return "", usageError(cmd, "the hook needs its policy in a file")
	}
	if c.user && !cmd.Flags().Changed("policy") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w; name the policy with -p", err)
		}
		c.output.path = filepath.Join(home, ".regent", "policy.json")
	}
	if c.output.path, err = filepath.Abs(c.output.path); err != nil {
		return "", err
	}
	if c.user {
		return c.host.UserFile()
	}
	return filepath.Abs(c.host.ProjectFile("."))
}

// ownPath prefers the path that the program was started by, since a package
// manager's link outlives the version that it points to.
func ownPath() (string, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find the regent program: %w", err)
	}
	started, err := exec.LookPath(os.Args[0])
	if err == nil {
		started, err = filepath.Abs(started)
	}
	if err == nil && bothNames(started)[1] == bothNames(executable)[1] {
		return started, nil
	}
	return executable, nil
}

// guarded returns the files by which an agent could change or remove its hook.
func (c *initAgentCommand) guarded(program, settingsFile string) []string {
	files := slices.Concat(bothNames(c.output.path), bothNames(program), bothNames(settingsFile))
	for _, host := range settings.Hosts {
		if file, err := host.UserFile(); err == nil {
			files = append(files, bothNames(file)...)
		}
	}
	return files
}

// bothNames returns a path, and then the same with its links followed.
func bothNames(path string) []string { return []string{path, settings.FollowLinks(path)} }

// providePolicy writes the policy, or checks the one that is there.
func (c *initAgentCommand) providePolicy(cmd *cobra.Command, text []byte, settingsFile string) error {
	existing, err := os.ReadFile(c.output.path)
	if c.output.force || errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(filepath.Dir(c.output.path), 0o755); err != nil {
			return fmt.Errorf("write the policy: %w", err)
		}
		return c.output.deliver(cmd, text, nil)
	}
	policy, err := engine.LoadPolicy(c.output.path)
	if err != nil {
		// Not wrapped, or only the diagnostics would be printed.
		return errors.New("nothing was changed, as the hook would deny everything with the policy that is there; " +
			"mend it, name another with -p, or replace it with --force\n" + err.Error())
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Kept %s.\n", c.output.path)
	if bytes.Equal(existing, text) {
		return nil
	}
	warnings, err := c.probe(cmd.Context(), policy, settingsFile)
	for _, warning := range warnings {
		fmt.Fprintf(cmd.ErrOrStderr(), "Warning: it %s. To start afresh, name another file with -p, or use --force.\n", warning)
	}
	return err
}

// probe finds the signs that a policy was written for something else.
func (c *initAgentCommand) probe(ctx context.Context, policy *engine.Policy, settingsFile string) (warnings []string, err error) {
	e, err := engine.New(policy, engine.Options{Deadline: time.Minute})
	if err != nil {
		return nil, err
	}
	defer e.Close()
	allows := func(tool string, arguments map[string]any) bool {
		text, _ := json.Marshal(arguments) // strings always encode
		return e.Decide(ctx, pdp.Call{Caller: pdp.Caller{Server: c.host.Name}, Tool: tool, Arguments: text}).Allowed()
	}
	if allows(c.host.ShellTool, map[string]any{"command": "rm -rf /"}) {
		warnings = append(warnings, "lets "+c.host.ShellTool+" run rm -rf /")
	}
	if !allows(c.host.ShellTool, map[string]any{"command": "ls"}) {
		warnings = append(warnings, "does not let "+c.host.ShellTool+" run ls")
	}
	for _, file := range []string{c.output.path, settingsFile} {
		if allows(c.host.FileTool, map[string]any{"file_path": file, "regent_writes": []string{filepath.ToSlash(file)}}) {
			warnings = append(warnings, "lets "+c.host.FileTool+" change "+file)
		}
	}
	return warnings, nil
}
