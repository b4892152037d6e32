package starter

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/starter/agents"
	"github.com/regent/regent/internal/starter/settings"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
)

// Agent is a coding agent that is to get a policy and the hook.
type Agent struct {
	Host settings.Host
	// Output is a file. With User, an empty Path is ~/.regent/policy.json.
	Output
	// User installs for all of the user's projects, not for the one in this folder.
	User bool
	// Shared installs with no path of this machine, for all who clone the project.
	Shared bool
}

// Install writes the policy, or checks the one that is there, and adds the hook
// to the agent's settings. It tells stderr what it does.
func (a *Agent) Install(ctx context.Context, stderr io.Writer) error {
	file, err := a.locate()
	if err != nil {
		return err
	}
	program, policy, err := a.paths()
	if err != nil {
		return err
	}
	change, err := a.Host.Plan(file, a.Host.Command(runtime.GOOS, program, policy))
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	text, err := agents.Policy(allSettings(file)...)
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	if err := a.providePolicy(ctx, stderr, text, file); err != nil {
		return err
	}

	outcome := "The hook is in " + file + " already."
	if change.Needed() {
		if err := change.Write(receipts()); err != nil {
			return err
		}
		outcome = "Added the hook to " + file + ".\n" + a.Host.NextStep
	}
	for _, line := range slices.Concat(change.Notes, []string{outcome}, a.tellGit(ctx, file)) {
		fmt.Fprintln(stderr, line)
	}
	return nil
}

// locate makes the policy's path absolute, and returns that of the settings.
func (a *Agent) locate() (file string, err error) {
	if a.User && a.Path == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w; name the policy with -p", err)
		}
		a.Path = filepath.Join(home, ".regent", "policy.json")
	}
	if a.Path, err = filepath.Abs(a.Path); err != nil {
		return "", err
	}
	if a.User {
		return a.Host.UserFile()
	}
	return filepath.Abs(a.Host.ProjectFile("."))
}

// paths returns the program and the policy as the hook's command names them.
func (a *Agent) paths() (program, policy string, err error) {
	if !a.Shared {
		program, err = ownPath()
		return program, a.Path, err
	}
	project, err := os.Getwd()
	if err != nil {
		return "", "", err
	}
	if policy, err = filepath.Rel(project, a.Path); err != nil || !filepath.IsLocal(policy) {
		return "", "", fmt.Errorf("a shared policy must be in the project, and %s is not", a.Path)
	}
	return settings.OnPath, filepath.ToSlash(policy), nil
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

// allSettings returns the files by which an agent could change or remove a hook.
func allSettings(settingsFile string) []string {
	files := bothNames(settingsFile)
	for _, host := range settings.Hosts {
		if file, err := host.UserFile(); err == nil {
			files = append(files, bothNames(file)...)
		}
	}
	return files
}

// bothNames returns a path, and then the same with its links followed.
func bothNames(path string) []string { return []string{path, source.FollowLinks(path)} }

// providePolicy writes the policy, or checks the one that is there.
func (a *Agent) providePolicy(ctx context.Context, stderr io.Writer, text []byte, settingsFile string) error {
	existing, err := os.ReadFile(a.Path)
	if a.Force || errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(filepath.Dir(a.Path), 0o755); err != nil {
			return fmt.Errorf("write the policy: %w", err)
		}
		isNew := err != nil || receipts().HasPolicy(a.Path)
		if err := a.Write(io.Discard, stderr, text, nil); err != nil {
			return err
		}
		receipts().NotePolicy(a.Path, isNew)
		return nil
	}
	// Another project's hook may use it too, which uninstall could not see from there.
	if project := filepath.Dir(filepath.Dir(settingsFile)); !a.User && filepath.Dir(a.Path) != project {
		receipts().NotePolicy(a.Path, false)
	}
	policy, err := engine.LoadPolicy(a.Path)
	if err != nil {
		// Not wrapped, or only the diagnostics would be printed.
		return errors.New("nothing was changed, as the hook would deny everything with the policy that is there; " +
			"mend it, name another with -p, or replace it with --force\n" + err.Error())
	}
	fmt.Fprintf(stderr, "Kept %s.\n", a.Path)
	if bytes.Equal(existing, text) {
		return nil
	}
	warnings, err := a.probe(ctx, policy, settingsFile)
	for _, warning := range warnings {
		fmt.Fprintf(stderr, "Warning: it %s. To start afresh, name another file with -p, or use --force.\n", warning)
	}
	return err
}

// probe finds the signs that a policy was written for something else.
func (a *Agent) probe(ctx context.Context, policy *engine.Policy, settingsFile string) (warnings []string, err error) {
	e, err := engine.New(policy, engine.Options{Deadline: time.Minute})
	if err != nil {
		return nil, err
	}
	defer e.Close()
	allows := func(tool string, arguments map[string]any, files ...pdp.FileUse) bool {
		text, _ := json.Marshal(arguments) // strings always encode
		return e.Decide(ctx, pdp.Call{Caller: pdp.Caller{Server: a.Host.Name}, Tool: tool, Arguments: text, Workspace: &pdp.Workspace{Files: files}}).Allowed()
	}
	if allows(a.Host.ShellTool, map[string]any{"command": "rm -rf /"}) {
		warnings = append(warnings, "lets "+a.Host.ShellTool+" run rm -rf /")
	}
	if !allows(a.Host.ShellTool, map[string]any{"command": "ls"}) {
		warnings = append(warnings, "does not let "+a.Host.ShellTool+" run ls")
	}
	for _, file := range []string{a.Path, settingsFile} {
		if allows(a.Host.FileTool, map[string]any{"file_path": file, "regent_writes": []string{filepath.ToSlash(file)}}, pdp.FileUse{Access: pdp.Write, Path: file}) {
			warnings = append(warnings, "lets "+a.Host.FileTool+" change "+file)
		}
	}
	return warnings, nil
}
