package convert

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/regent/regent/internal/starter/draft"
)

// mcpPrefix starts mcp__SERVER__TOOL, which the hook splits into a call's server
// and tool.
const mcpPrefix = "mcp__"

// builtInServer is the server that the hook gives to Claude Code's own tools.
const builtInServer = "claude"

// hostNames are the names before which the hook puts "mcp:" if a server has one.
var hostNames = []string{builtInServer, "codex", "gemini", "cursor"}

func (s *claudeSettings) addMCP(rule claudeRule, isBare bool) {
	server, tool, _ := strings.Cut(strings.TrimPrefix(rule.tool, mcpPrefix), "__")
	everyTool := strings.Trim(tool, "*") == ""
	if slices.Contains(hostNames, server) {
		server = "mcp:" + server
	}
	if rule.action == allow && strings.Contains(server, "_") {
		s.notes.allowsLess(rule.String(), "if _ stands for another character in the server's name, write that name in the policy")
	}
	switch {
	case rule.action != allow:
		s.restrictMCP(rule, cmp.Or(server, "*"), tool, everyTool)
		if !isBare {
			s.notes.allowsLess(rule.String(), "it applies whatever the arguments are")
		}
	case !isBare || server == "" || strings.Contains(server, "*"):
		s.notes.allowsLess(rule.String(), "left out, as only a named server or its tools can be allowed")
	case everyTool:
		s.wholeServers = appendNew(s.wholeServers, server)
	default:
		t := s.tool(tool)
		t.servers = appendNew(t.servers, server)
		if isGlob(tool) {
			s.notes.allowsLess(rule.String(), "a tool that another server's wildcard matches too is not allowed")
		}
	}
}

func (s *claudeSettings) restrictMCP(rule claudeRule, server, tool string, everyTool bool) {
	conditions := []draft.Item{serverCondition(server)}
	if isGlob(server) {
		conditions = append(conditions, draft.Condition("server", "neq", draft.String(builtInServer)))
	}
	if !everyTool {
		conditions = append(conditions, nameCondition("tool", tool))
	}
	rule.restrict(&s.allTools, conditions...)
}

// admitWholeServers stands in for the default, which has to allow: no key of
// "tools" can say "any tool of this server".
func (s *claudeSettings) admitWholeServers() {
	for _, name := range s.names {
		if isGlob(name) {
			s.notes.allowsLess("the tools "+name, "left out, as a wildcard cannot be combined with allowing a whole server")
		}
	}
	s.names = slices.DeleteFunc(s.names, isGlob)
	s.unlessAllowed(&s.allTools,
		draft.Condition("server", "not_in", draft.Strings(s.wholeServers...)),
		draft.Condition("tool", "not_in", draft.Strings(s.names...)))
	list := s.allTools.askIf
	if s.fallback == deny {
		list = s.allTools.denyIf
	}
	list[len(list)-1].Comments = []string{`This takes the place of "default". To allow another tool, add its name here.`}
}

// otherServers returns the conditions under which a call that matches a key is
// for a server on which no rule allows it.
func (s *claudeSettings) otherServers(key string) []draft.Item {
	servers := slices.Clone(s.wholeServers)
	var ownKeys []string
	for _, name := range s.names {
		if name == key || !isGlob(key) && matches(name, key) {
			servers = appendNew(servers, s.tools[name].servers...)
		} else if !isGlob(name) && matches(key, name) {
			ownKeys = append(ownKeys, name)
		}
	}
	conditions := []draft.Item{draft.Condition("server", "not_in", draft.Strings(servers...))}
	if len(ownKeys) > 0 {
		conditions = append(conditions, draft.Condition("tool", "not_in", draft.Strings(ownKeys...)))
	}
	return conditions
}

// serverCondition also matches the name that a server was configured with, such as
// "claude.ai Gmail", which rules spell with _ for what is no letter, digit or dash.
func serverCondition(glob string) draft.Item {
	if !strings.ContainsAny(glob, "_*") {
		return nameCondition("server", glob)
	}
	expression := strings.ReplaceAll(globExpression(glob), "_", "[^A-Za-z0-9-]")
	return draft.Condition("server", "regex", draft.String("(?s)^(mcp:)?"+expression+"$"))
}

func nameCondition(path, glob string) draft.Item {
	if isGlob(glob) {
		return draft.Condition(path, "regex", draft.String("(?s)^"+globExpression(glob)+"$"))
	}
	return draft.Condition(path, "eq", draft.String(glob))
}

func globExpression(glob string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*")
}

func isGlob(name string) bool { return strings.Contains(name, "*") }

// matches is for the names in rules, in which only * is special.
func matches(glob, name string) bool {
	matched, _ := path.Match(glob, name)
	return matched
}
