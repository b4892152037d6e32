package starter

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regent/regent/internal/printable"
	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/starter/settings"
	"github.com/regent/regent/pdp/engine"
)

// MCP is the name by which init and uninstall know the servers of all MCP clients.
const MCP = "mcp"

func receipts() settings.Receipts {
	state, err := engine.DefaultState()
	if err != nil {
		return ""
	}
	return settings.Receipts(filepath.Join(state, "init"))
}

// Uninstall undoes what init did.
type Uninstall struct {
	// Name is a host's or [MCP]. If it is empty, everything is undone.
	Name string
	// User keeps to the user's own files. Without it, a named host's hook is the project's.
	User bool
	// Files and Servers are as in [Proxies].
	Files, Servers []string
	DryRun         bool

	out io.Writer
	// freed are the policies of what was removed, and inUse those of what stays.
	freed, inUse []string
	// unsure is set if a file that names Regent could not be parsed.
	unsure bool
	// Failures counts the files that could not be read or changed.
	Failures int
	removed  int
}

// Run tells out what it does. A file that fails is left as it was, and the others go ahead.
func (u *Uninstall) Run(ctx context.Context, out io.Writer) error {
	u.out = out
	lists, err := serverLists(u.Files)
	if err != nil {
		return err
	}
	for _, host := range settings.Hosts {
		files, err := host.Files()
		if err != nil {
			return err
		}
		for _, file := range files {
			u.removeHooks(ctx, host, file)
		}
	}
	for _, list := range lists {
		u.removeProxies(list)
	}
	if u.removed+u.Failures == 0 {
		u.say("Found nothing to undo.")
	}
	slices.Sort(u.freed)
	for _, policy := range slices.Compact(u.freed) {
		u.removePolicy(policy)
	}
	return nil
}

func (u *Uninstall) say(format string, args ...any) {
	fmt.Fprintln(u.out, printable.Line(fmt.Sprintf(format, args...)))
}

// do reports whether a step was done, or in a dry run would be.
func (u *Uninstall) do(what string, step func() error) bool {
	if u.DryRun {
		u.say("Would remove %s.", what)
	} else if err := step(); err != nil {
		u.fail(err)
		return false
	} else {
		u.say("Removed %s.", what)
	}
	u.removed++
	return true
}

func (u *Uninstall) fail(err error) {
	u.Failures++
	u.say("Left alone: %v", err)
}

// note records a policy as freed or as still in use.
func (u *Uninstall) note(call settings.Invocation, dir string, freed bool) {
	policy := call.Flag("-p", "--policy")
	if policy == "" {
		return
	}
	if !filepath.IsAbs(policy) {
		policy = filepath.Join(dir, policy)
	}
	if policy = source.FollowLinks(policy); freed {
		u.freed = append(u.freed, policy)
	} else {
		u.inUse = append(u.inUse, policy)
	}
}

func (u *Uninstall) removeHooks(ctx context.Context, host settings.Host, file settings.HostFile) {
	chosen := u.Name == host.Name && u.User != file.InProject || u.Name == "" && (!u.User || !file.InProject)
	hooks, err := host.Hooks(file.Path)
	if err != nil {
		u.unreadable(file.Path, chosen, err)
		return
	}
	done := false
	if chosen && slices.ContainsFunc(hooks, func(k settings.Hook) bool { return k.FromInit }) {
		done = u.do("the hook from "+file.Path, func() error {
			change, err := host.PlanRemoval(file.Path, receipts())
			if err != nil {
				return err
			}
			return change.Write(receipts())
		})
	}
	if chosen && file.InProject && !u.DryRun && (done || len(hooks) == 0) {
		exclude(ctx, file.Path, false)
	}
	for _, hook := range hooks {
		u.note(hook.Invocation, file.Project, done && hook.FromInit)
		switch {
		case chosen && !hook.FromInit:
			u.say("Kept a hook in %s that init did not write: %s", file.Path, hook.Line)
		case !chosen && u.Name == host.Name:
			u.say("Kept the hook in %s; run this %s --user to remove it.", file.Path, map[bool]string{false: "with", true: "without"}[u.User])
		}
	}
}

// unreadable deals with a file that cannot be parsed. If it names Regent, any
// policy may still be needed.
func (u *Uninstall) unreadable(path string, chosen bool, cause error) {
	if text, err := os.ReadFile(path); err == nil && !strings.Contains(strings.ToLower(strings.ReplaceAll(string(text), "\x00", "")), "regent") {
		return
	}
	if u.unsure = true; chosen {
		u.fail(cause)
	}
}

func (u *Uninstall) removeProxies(list settings.ServerList) {
	chosenList := (u.Name == "" || u.Name == MCP) && (!u.User || !list.InProject)
	chosen := func(s *settings.Server) bool {
		return chosenList && (len(u.Servers) == 0 || slices.Contains(u.Servers, s.Name))
	}
	servers, err := list.Servers()
	if err != nil {
		u.unreadable(list.Path, chosenList, err)
		return
	}
	var names []string
	for _, s := range servers {
		if s.FromInit() && chosen(&s) {
			names = append(names, s.Name)
		}
	}
	done := len(names) > 0 && u.do("the proxy of "+strings.Join(names, ", ")+" from "+list.Path, func() error {
		change, err := list.PlanRemoval(chosen, receipts())
		if err != nil {
			return err
		}
		return change.Write(receipts())
	})
	for _, s := range servers {
		if s.Proxy == nil {
			continue
		}
		u.note(s.ExpandedProxy(), list.Project, done && s.FromInit() && chosen(&s))
		if chosen(&s) && !s.FromInit() {
			u.say("Kept the proxy of %s in %s, which init did not put there.", s.Name, list.Path)
		}
	}
}

func (u *Uninstall) removePolicy(path string) {
	_, err := os.Stat(path)
	switch {
	case err != nil:
	case u.unsure || slices.Contains(u.inUse, path):
		u.say("Kept %s, which other settings may still use.", path)
	case !receipts().HasPolicy(path):
		u.say("Kept %s, which may hold rules of yours; delete it if it does not.", path)
	default:
		u.do(path, func() error {
			receipts().NotePolicy(path, false)
			return settings.Remove(path)
		})
	}
}
