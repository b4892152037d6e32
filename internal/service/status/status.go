// Package status finds which coding agents and MCP servers are guarded, and what
// keeps the others from being so. It starts none of them.
package status

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/regent/regent/internal/starter/settings"
)

// State sums up an [Entry].
type State string

// The states.
const (
	Guarded   State = "guarded"
	Unguarded State = "not guarded"
	// Broken is a guard that is installed, and blocks every call or none.
	Broken State = "not working"
)

// Entry is a host's hook or a client's server.
type Entry struct {
	Client string `json:"client"`
	// Server is empty for a hook, and for a list of servers that cannot be read.
	Server   string `json:"server,omitempty"`
	State    State  `json:"state"`
	Settings string `json:"settings,omitempty"`
	// Policy is a file, or the address of a decision service.
	Policy string `json:"policy,omitempty"`
	// Logged is set if there is a log to look in for LastCall.
	Logged   bool      `json:"-"`
	LastCall time.Time `json:"last_call,omitzero"`
	Problems []Problem `json:"problems,omitempty"`
}

// Problem is something that is wrong or out of date.
type Problem struct {
	What string `json:"what"`
	Fix  string `json:"fix,omitempty"`
}

func (e *Entry) warn(what, fix string) { e.Problems = append(e.Problems, Problem{what, fix}) }

func (e *Entry) fail(what, fix string) {
	e.State = Broken
	e.warn(what, fix)
}

// Find looks at the user's settings and at those of the project in this folder.
// Files, unless empty, replaces the common MCP clients' files.
func Find(ctx context.Context, files []string) (entries []Entry, err error) {
	project, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	lists, err := settings.ServerLists(project, files)
	if err != nil {
		return nil, err
	}
	hooked := map[string]bool{}
	for _, host := range settings.Hosts {
		found, err := findHooks(ctx, host)
		if err != nil {
			return nil, err
		}
		hooked[host.Title] = slices.ContainsFunc(found, func(e Entry) bool { return e.State == Guarded })
		entries = append(entries, found...)
	}
	for _, list := range lists {
		servers, err := list.Servers()
		if err != nil && !slices.ContainsFunc(entries, func(e Entry) bool { return e.Settings == list.Path && e.State == Broken }) {
			entries = append(entries, unreadable(list.Client(), list.Path, err))
		}
		for _, s := range servers {
			entries = append(entries, inspectServer(ctx, &s, hooked[list.Client()]))
		}
	}
	return entries, nil
}

func unreadable(client, path string, err error) Entry {
	return Entry{Client: client, State: Broken, Settings: path, Problems: []Problem{{err.Error(), "Mend the file."}}}
}

func findHooks(ctx context.Context, host settings.Host) (entries []Entry, err error) {
	files, err := host.Files()
	if err != nil {
		return nil, err
	}
	_, notOnPath := exec.LookPath(host.Name)
	inUse := notOnPath == nil
	for _, file := range files {
		if _, err := os.Stat(filepath.Dir(file.Path)); err == nil {
			inUse = true
		}
		hooks, err := host.Hooks(file.Path)
		if err != nil {
			entries = append(entries, unreadable(host.Title, file.Path, err))
		}
		for _, hook := range hooks {
			e := inspectHook(ctx, host, file, hook)
			for _, other := range files {
				for _, setting := range host.Switches(other.Path) {
					e.fail("No hook runs while "+other.Path+" has "+setting+".", "Remove that setting.")
				}
			}
			entries = append(entries, e)
		}
	}
	if len(entries) == 0 && inUse {
		entries = append(entries, Entry{Client: host.Title, State: Unguarded, Problems: []Problem{{
			"It has no hook.", "Run 'regent init " + host.Name + "', with --user for all your projects.",
		}}})
	}
	return entries, nil
}

func inspectHook(ctx context.Context, host settings.Host, file settings.HostFile, hook settings.Hook) Entry {
	e := Entry{Client: host.Title, State: Guarded, Settings: file.Path}
	reinstall := "regent init " + host.Name
	if !file.InProject {
		reinstall += " --user"
	} else if hook.IsShared() {
		reinstall += " --shared"
	}
	if policy := hook.Flag("-p", "--policy"); policy != "" && policy != "policy.json" && !isDefaultPolicy(policy, file) {
		reinstall += " -p " + settings.Quote(policy)
	}
	if hook.Program == "" {
		e.warn("The hook is a script, which was not checked: "+hook.Line, "")
	} else {
		g := guard{&e, hook.Expanded(file.Project), file.Project, reinstall}
		g.inspect(ctx, host.Name, &host)
	}
	if host.MissesCalls(file.Path) {
		e.warn("The hook does not see every call.", "Run '"+reinstall+"'.")
	}
	if !hook.Reports() {
		e.warn("The hook is not told of results or prompts, so calls whose rules need them are denied.", "Run '"+reinstall+"'.")
	} else if missed := host.MissedReports(file.Path, hook); missed != nil {
		e.fail("The hook's command is missing or differs on "+strings.Join(missed, ", ")+", so rules for results or prompts may not be applied.", "Run '"+reinstall+"'.")
	}
	if hook.FailsOpen {
		e.warn("Calls would run unchecked if the regent program went missing.", "End the hook's command with '|| exit 2'.")
	}
	if cause := host.MayIgnore(file.Path); cause != "" {
		e.warn("The settings "+cause+", so "+host.Title+" may ignore them.", "Make them a plain JSON file.")
	}
	if host.AwaitsTrust(file.Path) {
		e.fail("Codex skips the hook, as it has not been told to trust it.", "Start Codex and run /hooks.")
	}
	return e
}

func isDefaultPolicy(policy string, file settings.HostFile) bool {
	if file.InProject {
		return policy == filepath.Join(file.Project, "policy.json")
	}
	home, _ := os.UserHomeDir() // without a home there is no default
	return policy == filepath.Join(home, ".regent", "policy.json")
}

func inspectServer(ctx context.Context, s *settings.Server, hooked bool) Entry {
	e := Entry{Client: s.List.Client(), Server: s.Name, State: Guarded, Settings: s.List.Path}
	if s.Proxy != nil {
		g := guard{Entry: &e, call: s.ExpandedProxy(), project: s.List.Project}
		if s.FromInit() {
			g.reinstall = "regent init mcp"
		}
		g.inspect(ctx, g.call.Flag("--server"), nil)
		return e
	}
	what, fix := "It is not behind the proxy.", "Run 'regent init mcp'."
	if s.Obstacle != "" {
		what, fix = "It is not behind the proxy, and init would leave it alone, as "+s.Obstacle+".", ""
	}
	if hooked {
		what += " The hook judges its calls, by rules that were not written for its tools."
	}
	e.State = Unguarded
	e.warn(what, fix)
	return e
}
