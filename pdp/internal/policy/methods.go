package policy

import (
	"slices"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/jsonc"
)

var methodShape = jsonc.Shape{
	Noun:     "a method",
	Fields:   []string{"require", "deny_if", "require_approval_if", "limits", "remember", "forget", "results", "log_values", "approvers", "description", "action", "reason", "rate_limit", "id"},
	Mistakes: entryMistakes,
	Misplaced: map[string]string{
		"shell":      `only a tool runs commands`,
		"conditions": toolShape.Misplaced["conditions"],
		"on_deny":    toolShape.Misplaced["on_deny"],
	},
}

// MatchingMethod returns the entries of "methods" whose key matches, in file order.
func (d *Document) MatchingMethod(method string) (entries []*Entry) {
	for _, entry := range d.Methods {
		if Match(entry.Name, method) {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (l *loader) methods(n *jsonc.Node) []*Entry {
	if n.Kind != jsonc.Object {
		l.Mismatch(n, "an object", `write {"resources/read": {}} to allow a method`)
		return nil
	}
	return each(n.Children, l.method)
}

func (l *loader) method(n *jsonc.Node) *Entry {
	switch at := n.KeyPosition(); {
	case n.Key == "" || len(n.Key) > maxNameBytes:
		l.Problems.Errorf(at, "a method's name must be 1 to %d bytes long", maxNameBytes)
		return &Entry{}
	case n.Key == pdp.MethodCallTool:
		l.Problems.Errorf(at, `"methods" never judges "tools/call"; put the rules under "tools" or "all_tools"`)
	default:
		l.checkName(at, n.Key)
	}
	if n.Kind != jsonc.Object {
		l.Mismatch(n, "an object", `write {} to allow the method, or {"action": "deny"}`)
		return &Entry{}
	}
	entry := l.entry(n, &methodShape)
	entry.Name, entry.IsMethod = n.Key, true
	for _, path := range entry.paths() {
		if path.Root == "tool" || path.Root == AnnotationsRoot {
			l.Problems.Errorf(path.Position, `a method has no tool; its params are read as "args", as in "args.uri"`)
		}
	}
	return entry
}

// paths returns those that an entry's predicates, limits and log_values name.
func (e *Entry) paths() []Path {
	paths := slices.Clone(e.LogValues)
	for _, predicate := range slices.Concat(e.Predicates(), e.Results.WithholdIf) {
		for _, condition := range predicate.Conditions {
			if paths = append(paths, condition.Path); condition.ValueFrom != nil {
				paths = append(paths, *condition.ValueFrom)
			}
		}
	}
	for _, limit := range e.Limits {
		if paths = append(paths, limit.Per...); limit.IncrementFrom != nil {
			paths = append(paths, *limit.IncrementFrom)
		}
	}
	return paths
}

var (
	// startMethods are those that a client sends as it connects.
	startMethods = []string{"initialize", "server/discover", "tools/list", "resources/list", "prompts/list"}
	// oftenRuled are the methods that a key is most likely to be meant for.
	oftenRuled = []string{"resources/read", "prompts/get"}
)

// liveMethods warns of keys that match more or less than was meant, and returns
// the entries whose rules can fire.
func (r *reviewer) liveMethods() (live []*Entry) {
	for _, entry := range r.doc.Methods {
		caught := slices.IndexFunc(startMethods, func(method string) bool { return Match(entry.Name, method) })
		refuses := len(entry.Require) > 0 || entry.Action.Value == Deny || entry.Action.Value == RequireApproval
		denied := slices.IndexFunc(r.doc.DenyMethods, func(name Located[string]) bool { return Match(name.Value, entry.Name) })
		switch meant, near := source.Closest(entry.Name, oftenRuled); {
		case denied >= 0:
			r.Warnf(entry.Position, `the rules of %s can never fire, as "deny_methods" denies it at line %d`,
				source.Quote(entry.Name), r.doc.DenyMethods[denied].Position.Line)
			continue
		case IsGlob(entry.Name) && caught >= 0 && refuses:
			r.Warnf(entry.Position, `%s also matches %q, which clients send as they connect; name the method, such as "resources/read"`,
				source.Quote(entry.Name), startMethods[caught])
		case !IsGlob(entry.Name) && caught < 0 && near && meant != entry.Name:
			r.Warnf(entry.Position, "MCP has no method %s; did you mean %q?", source.Quote(entry.Name), meant)
		}
		live = append(live, entry)
	}
	return live
}
