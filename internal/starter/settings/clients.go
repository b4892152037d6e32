package settings

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

// client says where an MCP client lists its servers.
type client struct {
	name, title string
	// project is the file's path from the project's folder.
	project string
	// user returns the file for all of the user's projects, given their home and settings folder.
	user func(home, config string) string
	// literal is set if the client replaces no ${NAME} in an entry, and bare if it also replaces $NAME.
	literal, bare bool
	// workspace starts a path in the project, if a server may be started elsewhere.
	workspace string
	// urlKey is the key of a Streamable HTTP server's URL in an entry with no type, if not "url".
	urlKey string
	// httpType is such a server's type, if not "http".
	httpType string
}

func inHome(path string) func(home, config string) string {
	return func(home, _ string) string { return filepath.Join(home, path) }
}

func inConfig(path string) func(home, config string) string {
	return func(_, config string) string { return filepath.Join(config, path) }
}

var clients = []client{
	{name: "claude", title: "Claude Code", project: ".mcp.json", user: func(home, _ string) string {
		return filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json")
	}},
	{name: "claude-desktop", title: "Claude Desktop", user: inConfig("Claude/claude_desktop_config.json"), literal: true},
	{
		name: "cline", title: "Cline", httpType: "streamableHttp",
		user: inConfig("Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"),
	},
	{name: "codex", title: "Codex", project: ".codex/config.toml", literal: true, user: func(home, _ string) string {
		return filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "config.toml")
	}},
	{name: "cursor", title: "Cursor", project: ".cursor/mcp.json", user: inHome(".cursor/mcp.json"), workspace: "${workspaceFolder}/"},
	{name: "gemini", title: "Gemini CLI", project: ".gemini/settings.json", bare: true, urlKey: "httpUrl", user: func(home, _ string) string {
		return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini/settings.json")
	}},
	{name: "vscode", title: "VS Code", project: ".vscode/mcp.json", user: inConfig("Code/User/mcp.json"), workspace: "${workspaceFolder}/"},
	{name: "windsurf", title: "Windsurf", user: inHome(".codeium/windsurf/mcp_config.json"), urlKey: "serverUrl"},
}

// ServerList is a file in which an MCP client lists its servers.
type ServerList struct {
	client
	Path string
	// InProject is set for a file of the project, and not of the user.
	InProject bool
	// Project and Home are the folders that the file's variables stand for.
	Project, Home string
}

// Client returns the client's name as people write it.
func (l ServerList) Client() string { return l.title }

// ServerLists returns the given files or, if there are none, those that the common
// clients have for the project in a folder and for the user.
func ServerLists(project string, given []string) (lists []ServerList, err error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return nil, err
	}
	add := func(c client, path string, inProject bool) {
		info, err := os.Stat(path)
		if err == nil && !slices.ContainsFunc(lists, func(l ServerList) bool { other, _ := os.Stat(l.Path); return os.SameFile(info, other) }) {
			lists = append(lists, ServerList{c, path, inProject, project, home})
		}
	}
	for _, c := range clients {
		if add(c, c.user(home, config), false); c.project != "" {
			add(c, filepath.Join(project, c.project), true)
		}
	}
	if len(given) == 0 {
		return lists, nil
	}
	known := lists
	lists = nil
	for _, path := range given {
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(known, func(l ServerList) bool { return l.Path == path }); i >= 0 {
			add(known[i].client, path, known[i].InProject)
		} else {
			add(client{name: fileName(path), title: "Another client"}, path, false)
		}
	}
	return lists, nil
}
