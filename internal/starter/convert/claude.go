package convert

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/starter/draft"
	"github.com/regent/regent/pdp"
)

var (
	readTools = []string{"Read", "Grep", "Glob"}
	editTools = []string{"Edit", "Write", "MultiEdit", "NotebookEdit"}
	// quietTools are those that Claude Code runs without asking.
	quietTools = slices.Concat(readTools, []string{"Agent", "Task", "TodoWrite", "AskUserQuestion", "ToolSearch"})
	// covered lists the tools that a rule is for, where they are more than it names.
	covered = map[string][]string{"Read": readTools, "Edit": editTools, "Agent": {"Agent", "Task"}, "Task": {"Agent", "Task"}}

	// unmatched is what each permission mode does with a call that no rule matches.
	unmatched = map[string]string{"": ask, "default": ask, "acceptEdits": ask, "dontAsk": deny, "bypassPermissions": allow}

	claudeRuleSyntax = lazy.Regexp(`(?s)^([\w.*-]+)(?:\((.*)\))?$`)
)

// claudeRule is "Tool" or "Tool(specifier)", from the list of an action.
type claudeRule struct{ action, text, tool, specifier string }

func (r claudeRule) String() string {
	return strings.Replace(r.action, ask, "ask", 1) + " " + r.text
}

func (r claudeRule) tools() []string {
	if tools, ok := covered[r.tool]; ok {
		return tools
	}
	return []string{r.tool}
}

// restrict adds a deny or ask rule to an entry.
func (r claudeRule) restrict(e *entry, conditions ...draft.Item) {
	if r.action == deny {
		e.denyIf = append(e.denyIf, draft.Rule("The rule "+r.text+" denies this.", conditions...))
	} else {
		e.askIf = append(e.askIf, draft.Rule("The rule "+r.text+" asks for approval.", conditions...))
	}
}

// claudeTool is what the rules say of one key of "tools".
type claudeTool struct {
	entry
	// allowed is set if every call is allowed that no deny or ask rule matches.
	allowed bool
	// Otherwise a call is allowed if it is for one of servers, or within scope.
	servers []string
	scope   scope
	// checksPaths is set once the tool has a rule that matches paths as text.
	checksPaths bool
}

type claudeSettings struct {
	notes    *notes
	fallback string
	hide     []string
	allTools entry
	names    []string
	tools    map[string]*claudeTool
	// patterns are Bash's, by action.
	patterns map[string][]string
	// wholeServers are the MCP servers all of whose tools are allowed.
	wholeServers []string
}

func fromClaude(text []byte, notes *notes) (draft.Object, error) {
	permissions, err := readPermissions(text, notes)
	if err != nil {
		return nil, err
	}
	s := claudeSettings{notes: notes, tools: map[string]*claudeTool{}, patterns: map[string][]string{}}
	asked := ask
	if unmatched[permissions.DefaultMode] == deny {
		asked = deny // Nobody is asked in that mode.
	}
	for _, list := range []struct {
		action string
		texts  []string
	}{{allow, permissions.Allow}, {deny, permissions.Deny}, {asked, permissions.Ask}} {
		for _, text := range appendNew(nil, list.texts...) {
			s.add(claudeRule{action: list.action, text: strings.TrimSpace(text)})
		}
	}
	s.setMode(permissions.DefaultMode)
	return s.document(), nil
}

type claudePermissions struct {
	Allow       []string `json:"allow"`
	Deny        []string `json:"deny"`
	Ask         []string `json:"ask"`
	DefaultMode string   `json:"defaultMode"`
}

// readPermissions reads a settings file, or just its "permissions".
func readPermissions(text []byte, notes *notes) (permissions claudePermissions, err error) {
	value, problems := source.ParseJSON("", text, pdp.MaxJSONDepth)
	if problems != nil {
		return permissions, problems
	}
	value.Standardize()
	text = value.Pack()
	var fields map[string]jsontext.Value
	if err := json.Unmarshal(text, &fields); err != nil {
		return permissions, fmt.Errorf("read the settings: %w", err)
	}
	if inner, ok := fields["permissions"]; ok {
		for _, name := range []string{"hooks", "sandbox", "allowedTools", "disallowedTools", "ignorePatterns"} {
			if fields[name] != nil {
				notes.leftOut(name, `only "permissions" is converted`)
			}
		}
		text, fields = inner, nil
	} else if fields["allow"] == nil && fields["deny"] == nil && fields["ask"] == nil {
		return permissions, errors.New(`found no "permissions", so these are not Claude Code's rules`)
	}
	if err := cmp.Or(json.Unmarshal(text, &fields), json.Unmarshal(text, &permissions)); err != nil {
		place := "permissions"
		if fault, ok := errors.AsType[*json.SemanticError](err); ok {
			place += string(fault.JSONPointer)
		}
		return permissions, fmt.Errorf(`%s has the wrong type: "allow", "ask" and "deny" are lists of strings, and "defaultMode" is a string`, place)
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains([]string{"allow", "deny", "ask", "defaultMode"}, name) {
			notes.leftOut("permissions."+name, "a policy has no such setting")
		}
	}
	return permissions, nil
}

func (s *claudeSettings) setMode(mode string) {
	var known bool
	if s.fallback, known = unmatched[mode]; !known {
		s.fallback = ask
		s.notes.leftOut("defaultMode "+mode, "a call that no rule matches waits for a person")
	}
	if s.fallback == allow {
		return
	}
	free := quietTools
	if mode == "acceptEdits" {
		free = slices.Concat(quietTools, editTools)
	}
	for _, name := range free {
		s.tool(name).allowed = true
	}
	s.notes.allowsMore(strings.Join(free, ", "), "allowed in any folder, as they need no rule; "+
		"behind the hook, Claude Code still asks about files outside the project")
	s.notes.allowsMore("built-in tools", "an MCP tool with the name of one gets its rules")
	if bash := s.tools["Bash"]; bash == nil || !bash.allowed {
		s.notes.allowsLess("Bash", `commands that only look, such as ls, now need a rule; "presets": ["read-only"] in its shell block allows them`)
	}
}

func (s *claudeSettings) tool(name string) *claudeTool {
	if s.tools[name] == nil {
		s.names = append(s.names, name)
		s.tools[name] = &claudeTool{}
	}
	return s.tools[name]
}

func (s *claudeSettings) add(rule claudeRule) {
	match := claudeRuleSyntax().FindStringSubmatch(rule.text)
	if match == nil {
		s.notes.leftOut(rule.String(), "it is neither Tool nor Tool(specifier)")
		return
	}
	rule.tool, rule.specifier = match[1], strings.TrimSpace(match[2])
	isBare := rule.specifier == "" || rule.specifier == "*"
	isMCP := strings.HasPrefix(rule.tool, mcpPrefix)
	switch {
	case rule.action == allow && (strings.HasSuffix(rule.text, "()") || !isMCP && strings.Contains(rule.tool, "*")):
		s.notes.leftOut(rule.String(), "it does not say what it allows")
	case isMCP:
		s.addMCP(rule, isBare)
	case isBare:
		s.addWholeTool(rule)
	case rule.tool == "Bash":
		s.addCommand(rule)
	default:
		s.addSpecified(rule)
	}
}

func (s *claudeSettings) addWholeTool(rule claudeRule) {
	for _, name := range rule.tools() {
		switch {
		case rule.action == deny:
			s.hide = appendNew(s.hide, name)
		case rule.action == allow:
			s.tool(name).allowed = true
		case strings.Contains(name, "*"):
			rule.restrict(&s.allTools, nameCondition("tool", name))
		default:
			s.tool(name).action = ask
		}
	}
}

// unlessAllowed gives calls that meet the conditions what an unmatched call gets.
func (s *claudeSettings) unlessAllowed(e *entry, conditions ...draft.Item) {
	rule := draft.Rule("No rule allows this call.", conditions...)
	if s.fallback == deny {
		e.denyIf = append(e.denyIf, rule)
	} else {
		e.askIf = append(e.askIf, rule)
	}
}

func (s *claudeSettings) document() draft.Object {
	fallback := s.fallback
	if len(s.wholeServers) > 0 && fallback != allow {
		fallback = allow
		s.admitWholeServers()
	}
	tools := draft.Object{}
	for _, name := range s.names {
		if !slices.ContainsFunc(s.hide, func(glob string) bool { return matches(glob, name) }) {
			tools = append(tools, draft.Item{Key: name, Value: s.finish(name).object()})
		}
	}
	return assemble("", fallback, s.hide, &s.allTools, tools)
}

// finish takes back from a tool the calls that no rule allows, since listing it
// lets all of them in.
func (s *claudeSettings) finish(name string) *entry {
	t := s.tools[name]
	allowed := t.allowed || s.fallback == allow
	switch {
	case name == "Bash":
		t.shell = s.shellBlock(allowed || t.action == ask)
	case allowed || t.action == ask && len(t.servers) == 0:
	case len(t.servers) > 0:
		s.unlessAllowed(&t.entry, s.otherServers(name)...)
	case len(t.scope.values) > 0:
		t.require = append(t.require, draft.Rule("", draft.Condition(t.scope.path, "exists", draft.Bool(true))))
		s.unlessAllowed(&t.entry, draft.Condition(t.scope.path, t.scope.outside, draft.Strings(t.scope.values...)))
	default:
		t.action = s.fallback
	}
	return &t.entry
}
