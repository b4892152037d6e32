package convert

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/internal/starter/draft"
)

// scope is the values of one argument for which a tool is allowed.
type scope struct {
	path string
	// inside and outside are the operators that test for the values.
	inside, outside string
	values          []string
}

// specifiers says how to read a specifier that names one value of an argument.
var specifiers = map[string]struct {
	syntax func() *regexp.Regexp
	scope  scope
}{
	"WebFetch": {lazy.Regexp(`^domain:((?:\*\.)?[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*)\.?$`), scope{path: "args.url", inside: "host_in", outside: "host_not_in"}},
	"Agent":    {plainName, scope{path: "args.subagent_type", inside: "in", outside: "not_in"}},
	"Task":     {plainName, scope{path: "args.subagent_type", inside: "in", outside: "not_in"}},
	"Skill":    {plainName, scope{path: "args.skill", inside: "in", outside: "not_in"}},
}

var (
	plainName      = lazy.Regexp(`^([\w-]+)$`)
	absoluteFolder = lazy.Regexp(`^/((?:/\.?[\w@+-][\w.@+ -]*)+)/\*\*$`)
	pathArguments  = map[string]string{"Grep": "args.path", "Glob": "args.path", "NotebookEdit": "args.notebook_path"}
)

func pathArgument(tool string) string { return cmp.Or(pathArguments[tool], "args.file_path") }

func (s *claudeSettings) addSpecified(rule claudeRule) {
	kind, known := specifiers[rule.tool]
	switch {
	case slices.Contains(readTools, rule.tool), slices.Contains(editTools, rule.tool):
		s.addPath(rule)
	case rule.tool == "WebFetch" && rule.specifier == "domain:*":
		s.addWholeTool(rule)
	case known && kind.syntax().MatchString(rule.specifier):
		for _, name := range rule.tools() {
			s.addValue(rule, name, kind.scope, kind.syntax().FindStringSubmatch(rule.specifier)[1])
		}
	case rule.action == allow:
		s.notes.allowsLess(rule.String(), "left out, as the specifier has no equivalent")
	default:
		s.notes.allowsLess(rule.String(), "the specifier has no equivalent, so it applies to every call of "+rule.tool)
		s.addWholeTool(rule)
	}
}

func (s *claudeSettings) addValue(rule claudeRule, tool string, kind scope, value string) {
	t := s.tool(tool)
	if rule.action != allow {
		rule.restrict(&t.entry, draft.Condition(kind.path, kind.inside, draft.Strings(value)))
		return
	}
	kind.values = appendNew(t.scope.values, value)
	t.scope = kind
}

func (s *claudeSettings) addPath(rule claudeRule) {
	if rule.action == allow {
		s.allowPath(rule)
		return
	}
	expression := pathExpression(rule.specifier)
	if _, err := regexp.Compile(expression); err != nil || strings.HasPrefix(rule.specifier, "!") {
		s.notes.leftOut(rule.String(), "the path pattern is an exception, or is malformed")
		return
	}
	for _, name := range rule.tools() {
		t, path := s.tool(name), pathArgument(name)
		rule.restrict(&t.entry, draft.Condition(path, "regex", draft.String(expression)))
		if !t.checksPaths {
			t.checksPaths = true
			t.denyIf = append(t.denyIf, draft.Rule(`Write the path with single forward slashes and no "..".`,
				draft.Condition(path, "regex", draft.String(`(^|/)\.\.(/|$)|/\./|//|\\`))))
		}
	}
	if !strings.HasPrefix(rule.specifier, "//") {
		s.notes.allowsLess(rule.String(), "it matches under any folder, as a policy knows neither the project's nor the home folder")
	}
	s.notes.allowsMore(rule.String(), "it does not cover symbolic links, shell commands such as cat, or a search of a folder above")
	s.notes.allowsLess("tools with path rules", `a path with "..", "/./", "//" or a backslash is denied`)
}

func (s *claudeSettings) allowPath(rule claudeRule) {
	if slices.Contains(readTools, rule.tool) {
		return // These are allowed everywhere, which has its own note.
	}
	folder := absoluteFolder().FindStringSubmatch(rule.specifier)
	if folder == nil || rule.tool != "Edit" {
		s.notes.allowsLess(rule.String(), "left out, as edits can be allowed only in a whole folder from the root, as in Edit(//srv/app/**)")
		return
	}
	for _, name := range rule.tools() {
		s.addValue(rule, name, scope{path: pathArgument(name), outside: "not_under"}, folder[1])
	}
	s.notes.allowsMore(rule.String(), "a symbolic link that leads out of the folder is not noticed")
}

var (
	pathAnchor = lazy.Regexp(`^(~/|\./|\.\./|/)*`)
	pathToken  = lazy.Regexp(`(?s)\*\*/|\*\*|\\.|\[[^\]]+\]|.`)
	wildcards  = map[string]string{"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
)

// pathExpression converts a gitignore pattern. A match also covers whatever lies
// in the folder that it names.
func pathExpression(pattern string) string {
	var b strings.Builder
	rest := strings.TrimSuffix(strings.TrimSuffix(pathAnchor().ReplaceAllString(pattern, ""), "/**"), "/")
	if rest == "" || rest == "." || rest == "~" {
		return "^"
	}
	if strings.HasPrefix(pattern, "//") {
		b.WriteString("(?s)^/")
	} else {
		b.WriteString("(?s)(^|/)")
	}
	for _, token := range pathToken().FindAllString(rest, -1) {
		switch {
		case wildcards[token] != "":
			b.WriteString(wildcards[token])
		case len(token) > 1 && token[0] == '[':
			b.WriteString(strings.Replace(token, "[!", "[^", 1))
		default:
			b.WriteString(regexp.QuoteMeta(strings.TrimPrefix(token, `\`)))
		}
	}
	return b.String() + "(/|$)"
}
