package policy

import (
	"slices"
	"strings"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/jsonc"
)

var (
	ruleFields    = []string{"require", "deny_if", "require_approval_if", "limits", "shell", "files", "remember", "forget", "results", "log_values", "approvers", "description"}
	entryMistakes = map[string]string{
		"allow_if": "require", "deny_when": "deny_if", "block_if": "deny_if",
		"approve_if": "require_approval_if", "approval_if": "require_approval_if",
		"quota": "limits", "quotas": "limits", "comment": "description",
	}

	toolShape = jsonc.Shape{
		Noun:     "a tool",
		Fields:   slices.Concat(ruleFields, []string{"sql", "calls", "opens_terminal", "closes_terminal", "action", "reason", "rate_limit", "id"}),
		Mistakes: entryMistakes,
		Misplaced: map[string]string{
			"allow":            `write "action": "allow", or put command patterns inside "shell"`,
			"deny":             `write "action": "deny", use "deny_if", or put command patterns inside "shell"`,
			"require_approval": `write "action": "require_approval", use "require_approval_if", or put command patterns inside "shell"`,
			"presets":          `it belongs inside "shell"`,
			"terminal_id":      `it belongs inside "shell"`,
			"conditions":       `it belongs in an element of "require", "deny_if" or "require_approval_if"`,
			"on_deny":          `it belongs on a rule or a limit; the message for "action" is "reason"`,
			"redact":           `it belongs inside "results"`,
			"withhold_if":      `it belongs inside "results"`,
			"hide":             `name the tool in "hide" at the top of the policy`,
			"rules":            `a tool's rules stand directly on it, as "require", "deny_if", "limits" or "action"`,
		},
	}

	allToolsShape = jsonc.Shape{
		Noun:     `"all_tools"`,
		Fields:   ruleFields,
		Mistakes: entryMistakes,
		Misplaced: map[string]string{
			"action":      `"all_tools" has no action; "default" decides for tools that are not listed`,
			"reason":      `"all_tools" has no action to give a reason for; a rule's message is "on_deny"`,
			"rate_limit":  `under "all_tools", write "limits": [{"counter": "calls", "window": "minute", "max": 10}]`,
			"sql":         `say where the SQL is in each tool's own "sql"; the presets in "shell" then judge it`,
			"redact":      `it belongs inside "results"`,
			"withhold_if": `it belongs inside "results"`,
			"allow":       `command patterns belong inside "shell"`,
			"deny":        `use "deny_if", or put command patterns inside "shell"`,
			"presets":     `it belongs inside "shell"`,
		},
	}
)

func (l *loader) tools(n *jsonc.Node) []*Entry {
	if n.Kind != jsonc.Object {
		l.Mismatch(n, "an object", `write {"read_file": {}} to allow a tool`)
		return nil
	}
	// A repeated key has been reported, and is only read for further errors.
	seen := make(map[string]bool, len(n.Children))
	return slices.DeleteFunc(each(n.Children, l.tool), func(entry *Entry) bool {
		repeated := seen[entry.Name]
		seen[entry.Name] = true
		return repeated
	})
}

// maxNameBytes bounds a key of "tools", which each of its rules' pointers repeats.
const maxNameBytes = 512

func (l *loader) tool(n *jsonc.Node) *Entry {
	switch at := n.KeyPosition(); {
	case n.Key == "":
		l.Problems.Errorf(at, "a tool's name must not be empty")
	case len(n.Key) > maxNameBytes:
		l.Problems.Errorf(at, "a tool's name must be at most %d bytes long", maxNameBytes)
		return &Entry{}
	case strings.Trim(n.Key, "*") == "":
		l.Problems.Errorf(at, `%s cannot be a key of "tools"; put rules for every call under "all_tools", and let "default" decide for tools that are not listed`, source.Quote(n.Key))
	case n.Key == "all_tools":
		l.Problems.Warnf(at, `here "all_tools" is the name of one tool; for rules on every call, move it out of "tools"`)
	default:
		l.checkName(at, n.Key)
	}
	if n.Kind != jsonc.Object {
		l.Mismatch(n, "an object", `write {} to allow the tool, or {"action": "deny"}`)
		return &Entry{Name: n.Key}
	}
	entry := l.entry(n, &toolShape)
	entry.Name = n.Key
	return entry
}

func (l *loader) entry(n *jsonc.Node, shape *jsonc.Shape) *Entry {
	entry := &Entry{Origin: origin(n)}
	fields := l.fields(n, shape)
	read(fields, "require", &entry.Require, listOf(l, l.requirement))
	read(fields, "deny_if", &entry.DenyIf, listOf(l, l.predicate))
	read(fields, "require_approval_if", &entry.RequireApprovalIf, listOf(l, l.predicate))
	read(fields, "shell", &entry.Shell, func(n *jsonc.Node) []*Shell { return l.shells(n, shape == &allToolsShape) })
	read(fields, "files", &entry.Files, func(n *jsonc.Node) *Files { return l.files(n, shape == &allToolsShape) })
	read(fields, "sql", &entry.SQL, l.sql)
	read(fields, "log_values", &entry.LogValues, listOf(l, l.path))
	read(fields, "remember", &entry.Remember, listOf(l, l.remember))
	read(fields, "forget", &entry.Forget, func(n *jsonc.Node) []Located[string] { return each(jsonc.OneOrList(n), l.usedName) })
	read(fields, "results", &entry.Results, l.results)
	read(fields, "calls", &entry.Calls, l.calls)
	read(fields, "opens_terminal", &entry.Opens, l.opensTerminal)
	read(fields, "closes_terminal", &entry.Closes, l.terminalID)
	l.checkTerminal(entry)
	read(fields, "action", &entry.Action, l.action)
	read(fields, "reason", &entry.Reason, l.Text)
	rateLimit := -1
	for _, field := range fields { // Limits apply in file order.
		switch field.Name {
		case "limits":
			entry.Limits = append(entry.Limits, each(l.List(field.Value), l.limit)...)
		case "rate_limit":
			rateLimit, entry.Limits = len(entry.Limits), append(entry.Limits, l.rateLimit(field.Value))
		}
	}
	switch {
	case entry.Reason == "" || entry.Action.Value == Deny || entry.Action.Value == RequireApproval:
	case rateLimit >= 0:
		// The rate limit is the only refusal that the reason can be for.
		entry.Limits[rateLimit].OnDeny = entry.Reason
	case fields.Get("action") == nil:
		l.Warnf(fields.Get("reason"), `"reason" is never shown, as the tool has no "action"; add "action": "deny", or give a rule an "on_deny"`)
	}
	return entry
}

// withResult runs read, in which paths may lead into the result.
func (l *loader) withResult(read func()) {
	l.hasResult = true
	read()
	l.hasResult = false
}

// path reads a path. Its Root is empty after an error.
func (l *loader) path(n *jsonc.Node) Path {
	if !l.Is(n, jsonc.String) {
		return Path{}
	}
	path, err := ParsePath(n.Text)
	if err != nil {
		l.Errorf(n, "%v", err)
	}
	if path.Root == ResultRoot && !l.hasResult {
		l.Errorf(n, `path %s reads the result, which has not come yet; only "remember" and "results" can read it`, source.Quote(n.Text))
		return Path{}
	}
	if path.Root == HistoryRoot {
		l.usedNames = append(l.usedNames, Located[string]{Origin{n.Pointer(), n.Position()}, path.Steps[0].Key})
	}
	if path.Root == AnnotationsRoot && !l.hasPin {
		l.Errorf(n, `path %s reads a tool's pinned annotations, so the policy needs "pin": "tools.lock.json"`, source.Quote(n.Text))
	}
	for _, step := range path.Steps {
		if step.Key != "" && strings.Trim(step.Key, "0123456789") == "" && strings.Contains(n.Text, "."+step.Key) {
			l.Warnf(n, "path %s reads a key named %s; an element of a list is written in brackets, as in [0]", source.Quote(n.Text), source.Quote(step.Key))
			break
		}
	}
	path.Position = n.Position()
	return path
}
