package service

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/regent/regent/adapters/identity"
)

// launchVariables differ from one shell, terminal, login or editor window to the next,
// and say nothing of what a server acts on.
var launchVariables = strings.Fields(`
	_ SHLVL PWD OLDPWD COLUMNS LINES RANDOM SECONDS PPID
	TERM_SESSION_ID ITERM_SESSION_ID SHELL_SESSION_ID WINDOWID WINDOW STY TMUX TMUX_PANE ZELLIJ_* GPG_TTY WT_SESSION
	KITTY_PID KITTY_WINDOW_ID KITTY_PUBLIC_KEY KITTY_LISTEN_ON WEZTERM_PANE WEZTERM_UNIX_SOCKET ALACRITTY_*
	KONSOLE_DBUS_* GNOME_TERMINAL_* STARSHIP_SESSION_KEY ATUIN_SESSION ATUIN_HISTORY_ID
	SSH_CLIENT SSH_CONNECTION SSH_TTY SSH_AUTH_SOCK SSH_AGENT_PID SECURITYSESSIONID LaunchInstanceID XPC_SERVICE_NAME
	XDG_SESSION_ID XDG_ACTIVATION_TOKEN DESKTOP_STARTUP_ID GIO_LAUNCHED_DESKTOP_FILE_PID WSL_INTEROP
	INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID MANAGERPID
	VSCODE_PID VSCODE_IPC_HOOK* VSCODE_GIT_IPC_HANDLE VSCODE_NONCE CURSOR_TRACE_ID
	CLAUDE_CODE_SSE_PORT CLAUDE_CODE_SESSION_ID CODEX_THREAD_ID TRACEPARENT TRACESTATE`)

// instance is the [pdp.Caller.Instance] of the proxy's server: a digest of its command,
// folder and environment, or of its URL and the headers that the proxy adds.
func (p *Proxy) instance() string {
	if len(p.Command) == 0 {
		return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", p.Upstream.URL, p.Upstream.Header)))
	}
	environment := slices.DeleteFunc(ChildEnvironment(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.ContainsFunc(launchVariables, func(pattern string) bool {
			matches, _ := path.Match(pattern, name)
			return matches
		})
	})
	slices.Sort(environment)
	folder, _ := os.Getwd() // One that has been removed has no name.
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", p.Command, folder, environment)))
}

// instanceResolver gives every caller of an HTTP proxy the same instance.
type instanceResolver struct {
	identity.Resolver
	instance string
}

func (r instanceResolver) Resolve(ctx context.Context, req identity.Request) (identity.Identity, error) {
	who, err := r.Resolver.Resolve(ctx, req)
	who.Caller.Instance = r.instance
	return who, err
}
