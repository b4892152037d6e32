package policy

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/jsonc"
)

var (
	// fileSourceFields say where a tool's files are.
	fileSourceFields = []string{"reads", "writes", "deletes", "cwd"}
	// fileRuleFields say which files may be used.
	fileRuleFields = []string{"deny_read", "deny_write", "require_approval_read", "require_approval_write", "approvers", "description"}
	fileMistakes   = map[string]string{
		"read": "reads", "write": "writes", "delete": "deletes", "deny_delete": "deny_write", "ask_read": "require_approval_read",
		"ask_write": "require_approval_write", "require_approval_delete": "require_approval_write", "comment": "description",
	}

	toolFilesShape = jsonc.Shape{
		Noun:     "a files block",
		Fields:   slices.Concat(fileSourceFields, fileRuleFields),
		Mistakes: fileMistakes,
		Misplaced: map[string]string{
			"path":    `say what the tool does with the file: "reads", "writes" or "deletes"`,
			"deny":    `write "deny_read", "deny_write" or both`,
			"presets": `it belongs inside "shell", and judges the files too`,
		},
	}
	sharedFilesShape = jsonc.Shape{
		Noun:      `a files block under "all_tools"`,
		Fields:    fileRuleFields,
		Mistakes:  fileMistakes,
		Misplaced: advise(`"all_tools" only says which files may be used; say where they are in each tool's own "files"`, fileSourceFields...),
	}
	sqlShape = jsonc.Shape{
		Noun:      "an sql block",
		Fields:    []string{"path", "description"},
		Required:  map[string]string{"path": `"args.query"`},
		Mistakes:  map[string]string{"query": "path", "comment": "description"},
		Misplaced: advise(`it belongs inside "shell", and judges the SQL too`, "presets"),
	}
)

// files reads a files block. A shared one is under "all_tools".
func (l *loader) files(n *jsonc.Node, shared bool) *Files {
	shape := &toolFilesShape
	if shared {
		shape = &sharedFilesShape
	}
	if n.Kind != jsonc.Object {
		l.Mismatch(n, "an object", `write one such as {"deny_read": ["**/secrets/**"]}`)
		return nil
	}
	if len(n.Children) == 0 {
		l.Errorf(n, `this files block is empty; give it "reads", "writes", "deletes" or rules, or remove it`)
	}
	block := &Files{Origin: origin(n)}
	fields := l.fields(n, shape)
	read(fields, "reads", &block.Reads, l.usePaths)
	read(fields, "writes", &block.Writes, l.usePaths)
	read(fields, "deletes", &block.Deletes, l.usePaths)
	read(fields, "cwd", &block.Cwd, l.cwd)
	for _, field := range fields {
		if at := strings.LastIndexByte(field.Name, '_'); at > 0 {
			for _, glob := range l.patterns(func(text string) error { _, err := ParseGlob(text); return err })(field.Value) {
				block.Rules = append(block.Rules, FileRule{glob, Action(field.Name[:at]), field.Name[at+1:] == "write"})
			}
		}
	}
	switch cwd := fields.Get("cwd"); {
	case block.Cwd == nil:
	case !block.HasPaths():
		l.Problems.Errorf(cwd.KeyPosition(), `"cwd" needs "reads", "writes" or "deletes" in the same block to say where the files are`)
	case len(block.Cwd.throughLastEvery()) > 0:
		l.Errorf(cwd, `"cwd" must lead to one folder, so it cannot have a [*]`)
	}
	return block
}

func (l *loader) sql(n *jsonc.Node) *SQL {
	if n.Kind != jsonc.Object {
		l.Mismatch(n, "an object", `write {"path": "args.query"}`)
		return nil
	}
	block := &SQL{Origin: origin(n)}
	read(l.fields(n, &sqlShape), "path", &block.Paths, l.usePaths)
	return block
}

func (l *loader) usePaths(n *jsonc.Node) []Path {
	if paths := each(jsonc.OneOrList(n), l.argumentPath); paths != nil {
		return paths
	}
	l.Errorf(n, `%s must list at least one path, such as "args.path"`, n.Name())
	return []Path{{}}
}

// feedsPresets reports whether the entry has a path whose values presets judge.
func (e *Entry) feedsPresets() bool { return e.hasShellPath() || e.Files.HasPaths() || e.SQL != nil }

// hasOnlyPresets reports whether the entry's shell rules make sense without a command.
func (e *Entry) hasOnlyPresets() bool {
	return !slices.ContainsFunc(e.Shell, func(block *Shell) bool {
		return len(block.Deny)+len(block.RequireApproval) > 0 || block.HasAllow || len(block.Presets)+len(block.Except) == 0
	})
}

// checkFilesAreFed warns of file rules, and of SQL, that the policy does not connect
// to anything. It is no error, since a hook supplies files and custom Rego reads them.
func (l *loader) checkFilesAreFed(doc *Document) {
	fed := doc.fedBy(func(e *Entry) bool { return e.hasShellPath() || e.Files.HasPaths() })
	judged := doc.fedBy(func(e *Entry) bool { return len(e.Shell) > 0 })
	for _, entry := range doc.Entries() {
		if entry.Files != nil && len(entry.Files.Rules) > 0 && !fed(entry) {
			l.Problems.Warnf(entry.Files.Position, `no path feeds these file rules, so they judge only calls that come through a hook; `+
				`give each tool that uses files a block such as "files": {"reads": "args.path"}`)
		}
		if entry.SQL != nil && !judged(entry) {
			l.Problems.Warnf(entry.SQL.Position, `no preset judges this SQL; add "shell": {"presets": ["recommended", "careful"]}`)
		}
	}
}
