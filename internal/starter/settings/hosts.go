// Package settings adds Regent's hook to a coding agent's settings and its proxy to
// an MCP client's, and takes them out again. Every other byte stays as it was.
package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/regent/regent/internal/source"
)

// Host says where a coding agent keeps its hooks, and in what form.
type Host struct {
	// Name is the argument of "regent hook".
	Name  string
	Title string
	// ShellTool and FileTool are the names of two of its built-in tools.
	ShellTool, FileTool string
	// NextStep is what the user must do before the hook runs.
	NextStep string

	folder, file string
	// localFile is beside the project's file, for one user's own settings.
	localFile string
	// folderVariable can replace the user's folder, and homeVariable the home above it.
	folderVariable, homeVariable string
	// projectVariable tells a hook the folder that the host was started in.
	projectVariable string
	// required holds what the file must have at its top.
	required object
	// events come before calls, resultEvents after them, and promptEvent with a user's message.
	events, resultEvents []event
	promptEvent          string
	// grouped is set if handlers stand in groups that hold the matcher.
	grouped bool
	// before and after are a handler's members around its command.
	before, after object
	// comments is set if the host reads a file that has them.
	comments bool
	// ignoresLinks is set if the host passes over settings behind a symbolic link.
	ignoresLinks bool
	// switches maps JSON pointers to the values that turn all hooks off.
	switches map[string]string
	// powerShell is set if that is what runs a hook on Windows.
	powerShell bool
}

type event struct{ name, matcher string }

// timeoutSeconds is well past the time after which the hook denies by itself.
const timeoutSeconds = 30

// cursorOthers matches the tools that have no events of their own.
const cursorOthers = "^(?!Shell$|MCP:)"

var commandType = member{"type", "command"}

// Hosts are the coding agents that Regent knows.
var Hosts = []Host{
	{
		Name: "claude", Title: "Claude Code", ShellTool: "Bash", FileTool: "Write",
		NextStep: "Start Claude Code again; /hooks lists the hook.",
		folder:   ".claude", file: "settings.json", localFile: "settings.local.json",
		folderVariable: "CLAUDE_CONFIG_DIR", projectVariable: "CLAUDE_PROJECT_DIR",
		events: []event{{"PreToolUse", "*"}}, grouped: true,
		resultEvents: []event{{"PostToolUse", "*"}, {"PostToolUseFailure", "*"}}, promptEvent: "UserPromptSubmit",
		before:   object{commandType},
		after:    object{{"timeout", timeoutSeconds}, {"onFailure", "block"}},
		switches: map[string]string{"/disableAllHooks": "true"},
	},
	{
		Name: "codex", Title: "Codex", ShellTool: "Bash", FileTool: "apply_patch",
		NextStep: "Codex skips the hook until you trust it: start Codex and run /hooks.",
		folder:   ".codex", file: "hooks.json", folderVariable: "CODEX_HOME",
		events: []event{{"PreToolUse", "*"}}, grouped: true,
		resultEvents: []event{{"PostToolUse", "*"}}, promptEvent: "UserPromptSubmit",
		before:     object{commandType},
		after:      object{{"timeout", timeoutSeconds}},
		powerShell: true,
	},
	{
		Name: "gemini", Title: "Gemini CLI", ShellTool: "run_shell_command", FileTool: "write_file",
		NextStep: "Start Gemini CLI again. It runs hooks only in a folder that you trust.",
		folder:   ".gemini", file: "settings.json", homeVariable: "GEMINI_CLI_HOME", projectVariable: "GEMINI_PROJECT_DIR",
		events: []event{{"BeforeTool", ".*"}}, grouped: true,
		resultEvents: []event{{"AfterTool", ".*"}}, promptEvent: "BeforeAgent",
		before:     object{{"name", "regent"}, commandType},
		after:      object{{"timeout", timeoutSeconds * 1000}},
		switches:   map[string]string{"/hooksConfig/enabled": "false"},
		comments:   true,
		powerShell: true,
	},
	{
		Name: "cursor", Title: "Cursor", ShellTool: "Shell", FileTool: "Write",
		NextStep: "Start Cursor again; its Hooks settings list the hook.",
		folder:   ".cursor", file: "hooks.json", projectVariable: "CURSOR_PROJECT_DIR",
		required: object{{"version", 1}},
		// preToolUse can neither ask nor name an MCP server, so it gets only the
		// tools that the other two events leave, and no call is counted twice.
		events:       []event{{"beforeShellExecution", ""}, {"beforeMCPExecution", ""}, {"preToolUse", cursorOthers}},
		resultEvents: []event{{"afterShellExecution", ""}, {"afterMCPExecution", ""}, {"postToolUse", cursorOthers}, {"postToolUseFailure", cursorOthers}},
		promptEvent:  "beforeSubmitPrompt",
		after:        object{{"timeout", timeoutSeconds}, {"failClosed", true}},
		ignoresLinks: true,
		powerShell:   true,
	},
}

// ProjectFile returns the path of the settings of the project in dir.
func (h Host) ProjectFile(dir string) string { return filepath.Join(dir, h.folder, h.file) }

// UserFile returns the absolute path of the settings for all the user's projects.
func (h Host) UserFile() (string, error) {
	if folder := os.Getenv(h.folderVariable); folder != "" {
		return filepath.Abs(filepath.Join(folder, h.file))
	}
	if home := os.Getenv(h.homeVariable); home != "" {
		return filepath.Abs(h.ProjectFile(home))
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find the user's settings: %w", err)
	}
	return h.ProjectFile(home), nil
}

// HostNamed returns the host of a name.
func HostNamed(name string) (Host, bool) {
	i := slices.IndexFunc(Hosts, func(h Host) bool { return h.Name == name })
	if i < 0 {
		return Host{}, false
	}
	return Hosts[i], true
}

// Project returns the folder whose settings started this process as a hook. The
// search begins where the host was started, which the agent cannot change, and
// goes up to settings that hold the hook or to the top of the repository.
func (h Host) Project() (string, error) {
	start, err := filepath.Abs(os.Getenv(h.projectVariable))
	if err != nil {
		return "", fmt.Errorf("find the project: %w", err)
	}
	for dir := start; ; dir = filepath.Dir(dir) {
		hooks, _ := h.Hooks(h.ProjectFile(dir)) // settings that cannot be read hold no hook
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || slices.ContainsFunc(hooks, Hook.IsShared) {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return start, nil
		}
	}
}

// HostFile is a file in which a host may have the hook.
type HostFile struct {
	Path      string
	InProject bool
	// Project is the folder that a shared hook's policy is found from.
	Project string
}

// Files returns the user's settings and those of the project in this folder, whether or not they exist.
func (h Host) Files() ([]HostFile, error) {
	project, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	user, err := h.UserFile()
	if err != nil {
		return nil, err
	}
	files := []HostFile{{user, false, project}}
	if path := h.ProjectFile(project); source.FollowLinks(path) != source.FollowLinks(user) {
		files = append(files, HostFile{path, true, project})
		if h.localFile != "" {
			files = append(files, HostFile{filepath.Join(filepath.Dir(path), h.localFile), true, project})
		}
	}
	return files, nil
}
