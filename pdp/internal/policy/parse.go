package policy

import (
	"slices"
	"strings"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/jsonc"
	"github.com/regent/regent/pdp/internal/shell/pattern"
)

// MaxFileBytes bounds a policy file.
const MaxFileBytes = 16 << 20

// ReadFile returns the bytes of a policy file, for [Parse]. Its errors start with
// the path, and one for a missing file is an [io/fs.ErrNotExist].
func ReadFile(path string) ([]byte, error) { return source.Read(path, MaxFileBytes) }

// Parse reads and checks a policy. The list has every error and warning, in
// source order, and the document is nil if there is an error. The file's name is
// only used in positions.
func Parse(file string, data []byte) (*Document, source.List) {
	l := loader{checkDeny: checkOnce(pattern.ParseDeny), checkAllow: checkOnce(pattern.ParseAllow)}
	if err := source.CheckSize(data, MaxFileBytes); err != nil {
		l.Problems.Errorf(source.Position{File: file}, "%v", err)
		return nil, l.Problems
	}
	var root *jsonc.Node
	if root, l.Problems = jsonc.Parse(file, data); root == nil {
		return nil, l.Problems
	}
	doc := l.document(root)
	doc.buildIndex()
	l.checkShellsAreFed(doc)
	l.checkFilesAreFed(doc)
	l.checkApproversAreAsked(doc)
	if l.Problems.HasErrors() {
		// Half a policy would earn warnings that the whole does not deserve.
		doc = nil
	} else {
		l.Problems = append(l.Problems, review(doc)...)
	}
	l.Problems.Sort()
	return doc, l.Problems
}

// loader turns a tree into a document. Its methods report what is wrong and
// return what they can, so that one run finds every error.
type loader struct {
	jsonc.Checker
	checkDeny, checkAllow func(pattern string) error
	// hasResult is set inside the rules that may read a result.
	hasResult                      bool
	hasCalls, hasPin, hasTerminals bool
	history                        History
	usedNames                      []Located[string]
	// ids has each "id" so far.
	ids       map[string]Origin
	approvers map[string]Approvers
}

var documentShape = jsonc.Shape{
	Noun: "a policy",
	Fields: []string{
		"version", "default", "tools", "all_tools", "hide", "hide_denied",
		"methods", "deny_methods", "history", "pin", "rego", "approvers", "tests", "description", "$schema",
	},
	Required: map[string]string{"version": `"1"`, "default": `"deny"`},
	Mistakes: map[string]string{"hidden": "hide", "default_action": "default", "*": "all_tools", "comment": "description"},
	Misplaced: advise(`it belongs on a tool under "tools", or under "all_tools"`,
		"require", "deny_if", "require_approval_if", "limits", "rate_limit", "shell", "log_values", "remember", "forget", "results"),
}

var actions = jsonc.Keywords[Action]{
	Noun:  "action",
	Words: []Action{Allow, Deny, RequireApproval},
	Mistakes: map[string]Action{
		"allowed": Allow, "permit": Allow, "accept": Allow,
		"denied": Deny, "block": Deny, "reject": Deny, "forbid": Deny,
		"ask": RequireApproval, "approve": RequireApproval, "approval": RequireApproval, "approval_required": RequireApproval,
	},
}

// advise gives the same advice for each of some misplaced fields.
func advise(advice string, fields ...string) map[string]string {
	misplaced := make(map[string]string, len(fields))
	for _, field := range fields {
		misplaced[field] = advice
	}
	return misplaced
}

func (l *loader) document(root *jsonc.Node) *Document {
	doc := &Document{}
	if isFragment(root) {
		l.Errorf(root, `this is a fragment with only tools' rules; a policy wraps it: {"version": "1", "default": "deny", "tools": {%s: …}}`,
			source.Quote(root.Children[0].Key))
		return doc
	}
	fields := l.fields(root, &documentShape)
	fields.Each("version", l.version)
	fields.Each("$schema", func(n *jsonc.Node) { l.Text(n) })
	l.history = History{Scope: ScopeGrant, Keep: day}
	fields.Each("history", l.historyBlock)
	read(fields, "pin", &doc.Pin, l.pin)
	l.hasPin = doc.Pin != nil
	read(fields, "default", &doc.Default, l.action)
	read(fields, "tools", &doc.Tools, l.tools)
	read(fields, "all_tools", &doc.AllTools, func(n *jsonc.Node) *Entry { return l.entry(n, &allToolsShape) })
	read(fields, "hide", &doc.Hide, listOf(l, l.name))
	read(fields, "hide_denied", &doc.HideDenied, l.Bool)
	read(fields, "methods", &doc.Methods, l.methods)
	read(fields, "deny_methods", &doc.DenyMethods, listOf(l, l.name))
	fields.Each("rego", func(n *jsonc.Node) { l.rego(doc, n) })
	read(fields, "tests", &doc.Tests, listOf(l, l.test))
	doc.IDs, doc.Approvers = l.idsByPointer(), l.approvers
	doc.History, doc.usedNames, doc.HasCalls = l.history, l.usedNames, l.hasCalls
	doc.HasTerminals = l.hasTerminals
	return doc
}

// isFragment reports whether root is what belongs under "tools".
func isFragment(root *jsonc.Node) bool {
	return root.Kind == jsonc.Object && len(root.Children) > 0 &&
		!slices.ContainsFunc(root.Children, func(member *jsonc.Node) bool {
			if member.Kind != jsonc.Object || slices.Contains(documentShape.Fields, member.Key) {
				return true
			}
			// "tool" is a misspelt "tools" unless it holds a tool's rules.
			_, near := source.Closest(member.Key, documentShape.Fields)
			return near && len(member.Children) > 0 && !slices.Contains(toolShape.Fields, member.Children[0].Key)
		})
}

func (l *loader) version(n *jsonc.Node) {
	switch {
	case n.Kind != jsonc.String && n.Kind != jsonc.Number:
		l.Mismatch(n, `"1"`, "")
	case n.Text != "1" && (n.Kind != jsonc.Number || n.Text != "1.0"):
		l.Errorf(n, `unknown version %s; this Regent reads "1"`, source.Quote(n.Text))
	}
}

func (l *loader) action(n *jsonc.Node) Located[Action] {
	return Located[Action]{origin(n), actions.Read(&l.Checker, n)}
}

func (l *loader) located(n *jsonc.Node) Located[string] {
	return Located[string]{origin(n), l.NonEmpty(n)}
}

// name reads the name of a tool or a method, which may hold *.
func (l *loader) name(n *jsonc.Node) Located[string] {
	name := l.located(n)
	l.checkName(name.Position, name.Value)
	return name
}

// checkName warns of a name that was probably meant to match more than it does.
func (l *loader) checkName(at source.Position, name string) {
	switch {
	case strings.TrimSpace(name) != name:
		l.Problems.Warnf(at, "the name %s starts or ends with white space, which must match too", source.Quote(name))
	case strings.ContainsAny(name, "^$|?,"):
		l.Problems.Warnf(at, `the name %s is not a regular expression or a list; only "*" is special in it`, source.Quote(name))
	}
}

// origin places a member at its key and an element at its value.
func origin(n *jsonc.Node) Origin { return Origin{Pointer: n.Pointer(), Position: n.KeyPosition()} }

// fields returns an object's fields. Its description is only for people.
func (l *loader) fields(n *jsonc.Node, shape *jsonc.Shape) jsonc.Fields {
	fields := l.Fields(n, shape)
	fields.Each("description", func(n *jsonc.Node) { l.Text(n) })
	fields.Each("id", func(id *jsonc.Node) { l.id(n, id) })
	fields.Each("approvers", func(approvers *jsonc.Node) { l.noteApprovers(n, approvers) })
	return fields
}

// read sets into from a field, and leaves it as it is if there is none.
func read[T any](fields jsonc.Fields, name string, into *T, value func(*jsonc.Node) T) {
	fields.Each(name, func(n *jsonc.Node) { *into = value(n) })
}

// listOf turns a reader of one value into a reader of a list.
func listOf[T any](l *loader, element func(*jsonc.Node) T) func(*jsonc.Node) []T {
	return func(n *jsonc.Node) []T { return each(l.List(n), element) }
}

// each reads every node. It returns nil if there are none.
func each[T any](nodes []*jsonc.Node, read func(*jsonc.Node) T) (values []T) {
	for _, n := range nodes {
		values = append(values, read(n))
	}
	return values
}
