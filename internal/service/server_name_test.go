package service

import (
	"net/url"
	"regexp"
	"strings"
	"testing"
)

func nameOf(t *testing.T, target string) string {
	if !strings.HasPrefix(target, "https:") {
		return serverName(strings.Fields(target), nil)
	}
	u, err := url.Parse(target)
	if err != nil {
		t.Fatal(err)
	}
	return serverName(nil, u)
}

func TestServerNames(t *testing.T) {
	seen := map[string]string{}
	for target, readable := range map[string]string{
		"npx -y @modelcontextprotocol/server-filesystem@1.2.3 /a": "server-filesystem",
		"npx -y @modelcontextprotocol/server-filesystem@1.2.3 /b": "server-filesystem",
		"python3 -m Mcp_Server hunter2":                           "mcp-server",
		"node index.js":                                           "index",
		"uvx --token hunter2 tool":                                "uvx",
		"npx https://example.com/hunter2":                         "npx",
		"env KEY=hunter2 tool":                                    "env",
		"/opt/é":                                                  "server",
		"https://me:hunter2@MCP.example.com:8443/hunter2":         "mcp.example.com",
		"https://mcp.example.com/?key=hunter2":                    "mcp.example.com",
	} {
		name := nameOf(t, target)
		if !regexp.MustCompile(`^`+readable+`-[0-9a-f]{8}$`).MatchString(name) || seen[name] != "" {
			t.Errorf("%s is named %s; also so named: %q", target, name, seen[name])
		}
		seen[name] = target
	}
}

// Counts are kept under the name, so it must not change between releases, nor
// with the folder that a client happens to start the proxy in.
func TestServerNamesAreStable(t *testing.T) {
	script := nameOf(t, "node index.js")
	t.Chdir(t.TempDir())
	if nameOf(t, "node index.js") == script {
		t.Error("scripts in two folders share a name")
	}
	for target, want := range map[string]string{"npx -y notes": "notes-e5c34a0a", "https://me:pw@example.com/mcp": "example.com-c3d80a4e"} {
		if got := nameOf(t, target); got != want {
			t.Errorf("%s is named %s, want %s", target, got, want)
		}
	}
}
