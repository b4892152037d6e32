package hook

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/pdp"
)

// tool is the call that a payload holds.
type tool struct {
	// server is empty for a tool of the host's own.
	server, name string
	arguments    jsontext.Value
}

// serverIn returns the server that policies see. A host's name stands for its
// built-in tools alone, even if an MCP server has been given that name.
func (t tool) serverIn(host string) string {
	if _, taken := hosts[t.server]; taken {
		return "mcp:" + t.server
	}
	return cmp.Or(t.server, host)
}

func plainTool(p *payload) tool {
	return tool{name: p.text("tool_name"), arguments: p.raw("tool_input")}
}

// split reads a name such as mcp__SERVER__TOOL. The first separator ends the
// server: a server names its own tools, and must not be able to rename itself.
func (t tool) split(p *payload, prefix, separator string) tool {
	if rest, isMCP := strings.CutPrefix(t.name, prefix); isMCP {
		if t.server, t.name, _ = strings.Cut(rest, separator); t.server == "" || t.name == "" {
			p.fail(errors.New("the MCP tool's name lacks its server or its tool"))
		}
	}
	return t
}

// readClaudeTool serves Codex too.
func readClaudeTool(p *payload) tool {
	t := plainTool(p)
	server := p.child("mcp_server", "name").text("name")
	if name, ok := strings.CutPrefix(t.name, "mcp__"+strings.Map(inToolName, server)+"__"); ok && server != "" {
		t.name = name
	} else {
		t = t.split(p, "mcp__", "__")
	}
	if p.has("mcp_server") {
		t.server = cmp.Or(server, t.server, pdp.DefaultName)
	}
	return t
}

// inToolName spells a character of a server's name as its tools' names do.
func inToolName(r rune) rune {
	if r == '-' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		return r
	}
	return '_'
}

func readGeminiTool(p *payload) tool {
	t := plainTool(p)
	switch {
	case p.has("mcp_context"):
		context := p.child("mcp_context", "server_name", "tool_name")
		t.server, t.name = cmp.Or(context.text("server_name"), pdp.DefaultName), context.text("tool_name")
		return t
	case strings.HasPrefix(t.name, "mcp__"):
		return t.split(p, "mcp__", "__")
	}
	return t.split(p, "mcp_", "_")
}

func guessCursorEvent(p *payload) string {
	if p.has("tool_name") {
		return "beforeMCPExecution"
	}
	return "beforeShellExecution"
}

// readCursorShell gives the call the name and shape that it has in preToolUse.
func readCursorShell(p *payload) tool {
	if p.text("command"); !p.has("command") {
		p.fail(errors.New(`the request has no "command"`))
		return tool{}
	}
	return tool{name: "Shell", arguments: fmt.Appendf(nil, `{"command":%s,"cwd":%s}`, p.fields["command"], mcp.Quote(p.cwd()))}
}

func readCursorMCPTool(p *payload) tool {
	t := tool{server: cursorServer(p), name: p.text("tool_name")}
	if p.fields["tool_input"].Kind() != '"' {
		t.arguments = p.raw("tool_input")
		return t
	}
	text := strings.TrimSpace(p.text("tool_input"))
	if text == "" || text == "null" {
		text = "{}"
	}
	t.arguments = jsontext.Value(text)
	return t
}

// cursorServer names a server without the secrets that a URL or a command line
// may hold, since the name is logged.
func cursorServer(p *payload) string {
	if name := p.text("mcp_server_name"); name != "" {
		return name
	}
	if address, err := url.Parse(p.text("url")); err == nil && address.Host != "" {
		return address.Host
	}
	command := p.text("command")
	if strings.ContainsFunc(command, unicode.IsSpace) {
		return fmt.Sprintf("mcp-%.4x", sha256.Sum256([]byte(command)))
	}
	return cmp.Or(command, pdp.DefaultName)
}

func readCursorTool(p *payload) tool {
	t := plainTool(p)
	if name, isMCP := strings.CutPrefix(t.name, "MCP:"); isMCP {
		t.server, t.name = cursorServer(p), name
	}
	return t
}

func readCursorToolAsClaude(p *payload) tool {
	t := readCursorTool(p)
	if t.server == "" && t.name == "Shell" {
		t.name = "Bash"
	}
	return t
}
