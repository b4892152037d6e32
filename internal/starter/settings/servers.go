package settings

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// entry is what clients say of a server.
type entry struct {
	Type      string            `json:"type"`
	Command   string            `json:"command"`
	Args      []string          `json:"args"`
	Env       map[string]any    `json:"env"`
	Cwd       string            `json:"cwd"`
	Headers   map[string]string `json:"headers"`
	Disabled  bool              `json:"disabled"`
	Enabled   *bool             `json:"enabled"`
	Transport any               `json:"transport"`
}

// Server is an entry of a [ServerList].
type Server struct {
	List ServerList
	Name string
	// Proxy is nil unless the client reaches the server through "regent proxy".
	Proxy *Invocation
	// Obstacle says why the proxy cannot be put in front, if it cannot.
	Obstacle string

	entry
	// path leads to the entry, and urlKey from there to a remote server's url.
	path        []string
	urlKey, url string
}

// Servers returns those of the list, in the order of their names.
func (l ServerList) Servers() ([]Server, error) {
	file, err := read(l.Path)
	if err != nil {
		return nil, err
	}
	_, servers, err := l.parse(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.Path, err)
	}
	return servers, nil
}

func (l ServerList) parse(file []byte) (text *layout, servers []Server, err error) {
	if text, err = readLayout(file, filepath.Ext(l.Path) == ".toml"); err != nil {
		return nil, nil, err
	}
	// The last is where Claude Code keeps a user's own servers for one project.
	for _, path := range [][]string{{"mcpServers"}, {"servers"}, {"mcp_servers"}, {"projects", filepath.ToSlash(l.Project), "mcpServers"}} {
		entries := text.data
		for _, key := range path {
			entries, _ = entries[key].(map[string]any)
		}
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			s := Server{List: l, Name: name, path: append(slices.Clip(path), name)}
			s.Obstacle = s.read(entries[name], text.isTOML)
			servers = append(servers, s)
		}
	}
	return text, servers, nil
}

// read returns the obstacle, if there is one.
func (s *Server) read(value any, isTOML bool) (obstacle string) {
	fields, _ := value.(map[string]any)
	text, err := json.Marshal(fields)
	if args, has := fields["args"]; err != nil || fields == nil || has && args == nil || json.Unmarshal(text, &s.entry) != nil {
		return "its entry has a value of the wrong type"
	}
	for _, key := range []string{"url", "serverUrl", "httpUrl"} {
		if address, ok := fields[key].(string); ok {
			s.urlKey, s.url = key, address
		}
	}
	if len(s.Args) > 0 && s.Args[0] == "proxy" {
		proxy := Invocation{s.Command, s.Args[1 : cmp.Or(slices.Index(s.Args, "--")+1, len(s.Args)+1)-1]}
		if s.Proxy = &proxy; !s.FromInit() && !strings.Contains(strings.ToLower(filepath.Base(s.Command)), "regent") {
			s.Proxy = nil
		}
	}
	switch {
	case s.Disabled || s.Enabled != nil && !*s.Enabled:
		return "it is turned off"
	case s.Name == "":
		return "it has no name"
	case (s.Command == "") == (s.url == ""):
		return "its entry must have either a command or a URL"
	case s.Command != "":
		return ""
	case isTOML:
		return "Codex signs in to remote servers itself; its hook judges their calls"
	}
	return s.remoteObstacle(fields)
}

func (s *Server) remoteObstacle(fields map[string]any) string {
	for _, key := range []string{"oauth", "auth", "authProviderType", "headersHelper", "env", "args", "command"} {
		if _, has := fields[key]; has {
			return fmt.Sprintf("the proxy cannot stand in for a remote server's %q", key)
		}
	}
	switch {
	case s.Type == "sse" || s.Type == "ws" || s.Transport != nil:
		return "the proxy speaks only Streamable HTTP to a remote server"
	case strings.ContainsAny(s.url, "?@"):
		return "its URL may hold a secret, which the proxy's command line would show"
	}
	return ""
}

// FromInit reports whether it was init that put the proxy in front.
func (s *Server) FromInit() bool {
	return s.Proxy != nil && strings.Contains(strings.ReplaceAll(s.Proxy.Flag("-p"), `\`, "/"), ".regent/mcp/")
}

// InProject reports whether the server is only for this project.
func (s *Server) InProject() bool { return s.List.InProject || s.path[0] == "projects" }

// Policy returns where init puts the server's policy.
func (s *Server) Policy() string {
	base, folder := s.List.Home, s.List.name
	if s.List.InProject {
		base = s.List.Project
	} else if s.InProject() {
		folder += "-" + fileName(s.List.Project)
	}
	return filepath.Join(base, ".regent", "mcp", folder, fileName(s.Name)+".json")
}

// fileName gives different texts different names, even where letter case is ignored.
func fileName(text string) string {
	name := strings.Trim(regexp.MustCompile(`[^a-z0-9_-]+`).ReplaceAllString(strings.ToLower(filepath.Base(text)), "-"), "-")
	if name == text && len(name) <= 64 {
		return name
	}
	hash := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%.48s-%x", cmp.Or(name, "server"), hash[:4])
}

// String returns the server's command or URL, without a password in either.
func (s *Server) String() string {
	words := []string{s.url}
	if s.url == "" {
		words = append([]string{s.Command}, s.Args...)
	}
	return regexp.MustCompile(`://[^/\s]*@`).ReplaceAllString(strings.Join(words, " "), "://…@")
}

// Start says how the client starts or reaches a server.
type Start struct {
	Argv, Env []string
	Dir       string
	// URL is nil for a command.
	URL    *url.URL
	Header http.Header
}

// Start fills in the entry's variables as the client would.
func (s *Server) Start() (start Start, err error) {
	expand := func(text string) string {
		value, problem := s.List.expand(text)
		err = cmp.Or(err, problem)
		return value
	}
	if s.url != "" {
		start.Header = http.Header{}
		for name, value := range s.Headers {
			start.Header.Set(name, expand(value))
		}
		u, problem := url.Parse(expand(s.url))
		if start.URL = u; err == nil && (problem != nil || u.Scheme != "http" && u.Scheme != "https") {
			err = errors.New("its URL is not an http or https one")
		}
		return start, err
	}
	for _, word := range append([]string{s.Command}, s.Args...) {
		start.Argv = append(start.Argv, expand(word))
	}
	for name, value := range s.Env {
		if value != nil {
			start.Env = append(start.Env, name+"="+expand(fmt.Sprint(value)))
		}
	}
	start.Dir = expand(s.Cwd)
	return start, err
}

var variable = regexp.MustCompile(`\$\{(?:env:)?([^}]+?)(:-[^}]*)?\}|\$(\w+)`)

// expand fills in the variables in a value of the list. One that is not set stays.
func (l ServerList) expand(text string) (_ string, err error) {
	builtIn := map[string]string{"workspaceFolder": l.Project, "userHome": l.Home, "CLAUDE_PROJECT_DIR": l.Project}
	return variable.ReplaceAllStringFunc(text, func(whole string) string {
		parts := variable.FindStringSubmatch(whole)
		if l.literal || parts[3] != "" && !l.bare {
			return whole
		}
		name := parts[1] + parts[3]
		if strings.HasPrefix(name, "input:") {
			err = fmt.Errorf("only the client knows %s", whole)
		}
		if value := cmp.Or(builtIn[name], os.Getenv(name)); value != "" || parts[2] != "" {
			return cmp.Or(value, strings.TrimPrefix(parts[2], ":-"))
		}
		return whole
	}), err
}

// ExpandedProxy returns the proxy's command with the client's variables filled in.
func (s *Server) ExpandedProxy() Invocation {
	words := append([]string{s.Proxy.Program}, s.Proxy.Flags...)
	for i, word := range words {
		words[i], _ = s.List.expand(word) // what only the client knows stays as it is
	}
	return Invocation{words[0], words[1:]}
}
