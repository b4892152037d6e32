package starter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/regent/regent/internal/printable"
	"github.com/regent/regent/internal/starter/scan"
	"github.com/regent/regent/internal/starter/settings"
	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp/engine"
)

// Proxies puts the proxy in front of the servers that MCP clients list.
type Proxies struct {
	// Files, unless empty, replaces the common clients' files, and Names picks servers.
	Files, Names []string
	// User keeps to the user's own files. Shared keeps to the project's, and writes no path of this machine.
	User, Shared bool
	// Version is Regent's, and Env the environment that servers start from.
	Version string
	Env     []string
	// Timeout bounds the scan of one server.
	Timeout time.Duration

	program string
	planned []settings.Server
	// Failures counts the files that could not be read and the servers that could not be guarded.
	Failures int
}

// Plan tells out what Apply would do, and reports whether that is anything. It
// starts no server and changes no file.
func (p *Proxies) Plan(ctx context.Context, out io.Writer) (bool, error) {
	lists, err := serverLists(p.Files)
	if err != nil {
		return false, err
	}
	if p.program = settings.OnPath; !p.Shared {
		if p.program, err = ownPath(); err != nil {
			return false, err
		}
	}
	var found []string
	for _, list := range lists {
		if p.User && list.InProject || p.Shared && !list.InProject {
			continue
		}
		servers, err := list.Servers()
		if err != nil {
			p.Failures++
			fmt.Fprintf(out, "Left alone: %s\n", printable.Line(err.Error()))
		}
		servers = slices.DeleteFunc(servers, func(s settings.Server) bool { return len(p.Names) > 0 && !slices.Contains(p.Names, s.Name) })
		if len(servers) > 0 {
			fmt.Fprintf(out, "%s, in %s\n", list.Client(), printable.Line(list.Path))
		}
		earlier := len(p.planned)
		for _, s := range servers {
			found = append(found, s.Name)
			for i, line := range p.plan(s) {
				fmt.Fprintln(out, strings.Repeat("  ", 1+min(i, 1))+printable.Line(line))
			}
		}
		if len(p.planned) > earlier && list.InProject && !p.Shared && isTracked(ctx, list.Path) {
			fmt.Fprintln(out, "  Warning: Git tracks this file, which would hold this machine's paths. --shared writes none.")
		}
	}
	for _, name := range p.Names {
		if !slices.Contains(found, name) {
			return false, fmt.Errorf("no client lists a server named %q", name)
		}
	}
	if len(found) == 0 && p.Failures == 0 {
		fmt.Fprintln(out, "Found no MCP servers. Name another client's file with --file.")
	}
	return len(p.planned) > 0, nil
}

func serverLists(files []string) ([]settings.ServerList, error) {
	project, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	return settings.ServerLists(project, files)
}

// plan returns the lines that say what becomes of a server.
func (p *Proxies) plan(s settings.Server) []string {
	words, err := s.ProxyCommand(p.program)
	if s.Proxy != nil {
		_, missing := exec.LookPath(s.Proxy.Program)
		_, noPolicy := os.Stat(s.Policy())
		switch {
		case !s.FromInit():
		case p.Shared && s.Proxy.Program != settings.OnPath:
			return []string{s.Name + ": behind the proxy already, with this machine's paths; run 'regent uninstall mcp' first to share it"}
		case missing != nil && s.Proxy.Program != settings.OnPath:
			p.planned = append(p.planned, s)
			return []string{s.Name + ":", "- " + s.Proxy.Program, "+ " + p.program}
		case noPolicy != nil && s.Proxy.Flag("-p") == s.Policy():
			return []string{s.Name + ": behind the proxy already, but its policy is missing; run 'regent uninstall mcp' and then this again"}
		}
		return []string{s.Name + ": behind the proxy already"}
	}
	if s.Obstacle != "" {
		err = errors.New(s.Obstacle)
	} else if err == nil {
		_, err = s.Start()
	}
	if _, noPolicy := os.Stat(s.Policy()); err != nil && (noPolicy != nil || s.Obstacle != "" || words == nil) {
		return []string{s.Name + ": left alone, as " + err.Error()}
	}
	p.planned = append(p.planned, s)
	return []string{s.Name + ":", "- " + s.String(), "+ " + strings.Join(words, " ") + " " + s.String()}
}

// Apply scans each planned server, writes its policy and changes its entry. A
// server that fails is left as it was, and the others go ahead.
func (p *Proxies) Apply(ctx context.Context, out io.Writer) error {
	var clients []string
	for _, s := range p.planned {
		outcome, err := p.guard(ctx, &s)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			p.Failures++
			outcome = "left alone: " + err.Error()
		} else if !slices.Contains(clients, s.List.Client()) {
			clients = append(clients, s.List.Client())
		}
		fmt.Fprintf(out, "%s in %s: %s\n", printable.Line(s.Name), s.List.Client(), outcome)
	}
	if len(clients) > 0 {
		fmt.Fprintf(out, "Read the policies, and then restart %s. 'regent uninstall mcp' undoes this.\n", strings.Join(clients, ", "))
	}
	return nil
}

func (p *Proxies) guard(ctx context.Context, s *settings.Server) (outcome string, err error) {
	if outcome = "the proxy is now " + p.program + "."; s.Proxy == nil {
		if outcome, err = p.providePolicy(ctx, s); err != nil {
			return "", err
		}
	}
	change, err := s.PlanProxy(p.program)
	if err != nil {
		return "", err
	}
	return outcome, change.Write(receipts())
}

// providePolicy writes the server's policy, or checks the one that is there.
func (p *Proxies) providePolicy(ctx context.Context, s *settings.Server) (outcome string, err error) {
	path := s.Policy()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		_, err := engine.LoadPolicy(path)
		return "kept " + path + ".", err
	}
	list, err := p.scan(ctx, s)
	if errors.Is(err, scan.ErrCredentials) {
		return "", errors.New("it wants a sign-in, which only the client can do")
	}
	if err != nil {
		return "", fmt.Errorf("%w\n  To guard it all the same, write its policy in %s and run this again", err, path)
	}
	name, text := scan.ReadyMade(list)
	notes := []string{"It is the ready-made policy " + name + "."}
	if text == nil {
		text, notes = scan.Policy(list)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", fmt.Errorf("write the policy: %w", err)
	}
	if err := (Output{Path: path}).Write(io.Discard, io.Discard, text, nil); err != nil {
		return "", err
	}
	receipts().NotePolicy(path, true)
	return "wrote " + path + ". " + strings.Join(notes, " "), nil
}

func (p *Proxies) scan(ctx context.Context, s *settings.Server) (list toolspec.List, err error) {
	start, err := s.Start()
	if err != nil {
		return list, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, p.Timeout, fmt.Errorf("no answer within %s; --timeout sets that", p.Timeout))
	defer cancel()
	if start.URL == nil {
		list, err = scan.FromCommand(ctx, p.Version, start.Argv, slices.Concat(p.Env, start.Env), start.Dir)
	} else {
		list, err = scan.FromURL(ctx, p.Version, start.URL, start.Header)
	}
	if err == nil && len(list.Tools) == 0 {
		err = errors.New("it lists no tools")
	}
	return list, err
}
