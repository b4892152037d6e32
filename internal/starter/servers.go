// Package starter writes a first policy, and installs and uninstalls coding agents'
// hooks and MCP clients' proxies.
package starter

import (
	"slices"
	"strings"

	"github.com/regent/regent/internal/toolspec"
)

// Server is an MCP server that has a ready-made policy.
type Server struct {
	// Name is that of the ready-made policy.
	Name    string
	Summary string
	aliases []string
}

// Servers are in the order in which they are listed.
var Servers = []Server{
	{"ai-mcp-terminal", "Ai Mcp Terminal (kanniganfan/ai-mcp-terminal)", []string{"ai-terminal"}},
	{"desktop-commander", "Desktop Commander (wonderwhy-er/DesktopCommanderMCP)", []string{"desktop-commander-mcp"}},
	{"headless-terminal", "HT (memextech/headless-terminal-mcp)", []string{"ht", "ht-mcp", "headless-terminal-mcp"}},
	{"persistent-terminal", "Persistent Terminal (masx200/persistent-terminal-mcp)", []string{"persistent-terminal-mcp"}},
	{"vnc", "VNC MCP Server (volkan-m/vnc-mcp-server)", []string{"vnc-mcp", "vnc-mcp-server"}},
}

// PolicyName resolves an alias, in any spelling and with or without the owner
// of its repository or package.
func PolicyName(given string) string {
	name := strings.Join(toolspec.Words(given[strings.LastIndex(given, "/")+1:]), "-")
	for _, s := range Servers {
		if slices.Contains(s.aliases, name) {
			return s.Name
		}
	}
	return name
}
