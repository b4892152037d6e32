package policy

import (
	"slices"
	"strings"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp/internal/jsonc"
	"github.com/regent/regent/rego"
)

var (
	// sourceFields say where a tool's commands are.
	sourceFields = []string{"path", "form", "enter", "terminal_id", "cwd", "optional"}
	// judgingFields say which commands may run.
	judgingFields = []string{
		"deny", "require_approval", "allow", "presets", "default",
		"unresolved", "allow_writes", "replies", "except", "wrappers", "approvers", "description",
	}
	shellMistakes = map[string]string{
		"block": "deny", "denylist": "deny", "allowlist": "allow",
		"ask": "require_approval", "approve": "require_approval", "comment": "description",
		"exceptions": "except", "exclude": "except", "launchers": "wrappers",
	}

	toolShellShape = jsonc.Shape{
		Noun:      "a shell block",
		Fields:    slices.Concat(sourceFields, judgingFields),
		Mistakes:  shellMistakes,
		Misplaced: advise(`it belongs on a pattern: {"pattern": …, "on_deny": …}`, "on_deny"),
	}
	sharedShellShape = jsonc.Shape{
		Noun:      `a shell block under "all_tools"`,
		Fields:    judgingFields,
		Mistakes:  shellMistakes,
		Misplaced: advise(`"all_tools" only says which commands may run; say where they are in each tool's own "shell"`, sourceFields...),
	}
	patternShape = jsonc.Shape{
		Noun:     "a pattern",
		Fields:   []string{"pattern", "on_deny", "approvers", "id", "description"},
		Required: map[string]string{"pattern": `"git push"`},
		Mistakes: map[string]string{"command": "pattern", "reason": "on_deny", "message": "on_deny", "comment": "description"},
	}
	unresolvedShape = jsonc.Shape{
		Noun:      `"unresolved"`,
		Fields:    []string{"syntax", "dynamic", "partial", "editing"},
		Misplaced: advise("input past a stated limit is always denied", "limit"),
	}

	forms = jsonc.Keywords[toolspec.Form]{
		Noun:     "form",
		Words:    []toolspec.Form{toolspec.Script, toolspec.Argv, toolspec.Joined, toolspec.Terminal, toolspec.Keys},
		Mistakes: map[string]toolspec.Form{"bash": toolspec.Script, "sh": toolspec.Script, "shell": toolspec.Script, "string": toolspec.Script, "array": toolspec.Argv, "exec": toolspec.Argv, "pty": toolspec.Terminal, "tty": toolspec.Terminal},
	}
	presetMistakes = map[string]string{"default": "recommended", "safe": "recommended", "sudo": "privilege"}
)

// shells reads one block or a list of them. Shared ones are under "all_tools".
func (l *loader) shells(n *jsonc.Node, shared bool) []*Shell {
	shape := &toolShellShape
	if shared {
		shape = &sharedShellShape
	}
	var blocks []*Shell
	for _, block := range jsonc.OneOrList(n) {
		switch {
		case block.Kind != jsonc.Object:
			l.Mismatch(block, "an object", `write one such as {"path": "args.command", "presets": ["recommended"]}`)
		case len(block.Children) == 0:
			l.Errorf(block, `this shell block is empty; give it a "path" or rules, or remove it`)
		default:
			blocks = append(blocks, l.shell(block, shape))
		}
	}
	return blocks
}

func (l *loader) shell(n *jsonc.Node, shape *jsonc.Shape) *Shell {
	block := &Shell{Origin: origin(n), Form: toolspec.Script, Enter: true}
	fields := l.fields(n, shape)
	read(fields, "path", &block.Paths, l.commandPaths)
	read(fields, "form", &block.Form, func(n *jsonc.Node) toolspec.Form { return forms.Read(&l.Checker, n) })
	fields.Each("enter", func(n *jsonc.Node) {
		if n.Kind == jsonc.Array && len(n.Children) > 0 || n.Kind == jsonc.String && !strings.EqualFold(n.Text, "true") && !strings.EqualFold(n.Text, "false") {
			block.EnterFrom = each(jsonc.OneOrList(n), l.argumentPath)
		} else {
			block.Enter = l.Bool(n)
		}
	})
	read(fields, "terminal_id", &block.TerminalID, l.terminalID)
	read(fields, "cwd", &block.Cwd, l.cwd)
	read(fields, "optional", &block.Optional, l.Bool)
	read(fields, "deny", &block.Deny, l.patterns(l.checkDeny))
	read(fields, "require_approval", &block.RequireApproval, l.patterns(l.checkDeny))
	read(fields, "allow", &block.Allow, l.patterns(l.checkAllow))
	read(fields, "presets", &block.Presets, listOf(l, l.preset))
	read(fields, "default", &block.Default, l.action)
	read(fields, "unresolved", &block.Unresolved, l.unresolved)
	read(fields, "allow_writes", &block.AllowWrites, listOf(l, l.located))
	read(fields, "replies", &block.Replies, listOf(l, l.NonEmpty))
	read(fields, "except", &block.Except, listOf(l, l.exception))
	read(fields, "wrappers", &block.Wrappers, listOf(l, l.wrapper))
	block.HasAllow = fields.Get("allow") != nil
	l.checkShellSource(block, fields)
	return block
}

func (l *loader) commandPaths(n *jsonc.Node) []Path {
	if paths := each(jsonc.OneOrList(n), l.argumentPath); paths != nil {
		return paths
	}
	l.Errorf(n, `"path" must list at least one path, such as "args.command"`)
	return []Path{{}}
}

func (l *loader) cwd(n *jsonc.Node) *Path {
	if n.Kind == jsonc.String && strings.HasPrefix(n.Text, "/") {
		l.Errorf(n, `"cwd" is not a folder but the path of the argument that holds one, such as "args.cwd"`)
		return nil
	}
	return new(l.argumentPath(n))
}

// argumentPath reads a path that must lead to an argument.
func (l *loader) argumentPath(n *jsonc.Node) Path {
	path := l.path(n)
	if path.Root != "" && (path.Root != argsRoot || len(path.Steps) == 0) {
		l.Errorf(n, `%s must lead to an argument, as "args.command" does, and %s does not`, n.Name(), source.Quote(n.Text))
		return Path{}
	}
	return path
}

// checkOnce returns parse's error for a text, and remembers it: a large policy
// has the same few patterns on many tools.
func checkOnce[T any](parse func(string) (T, error)) func(string) error {
	known := map[string]error{}
	return func(text string) error {
		err, ok := known[text]
		if !ok {
			_, err = parse(text)
			known[text] = err
		}
		return err
	}
}

// patterns returns a reader of one pattern or a list of them.
func (l *loader) patterns(check func(string) error) func(*jsonc.Node) []Pattern {
	text := func(n *jsonc.Node) string {
		if l.NonEmpty(n) == "" {
			return ""
		}
		if err := check(n.Text); err != nil {
			l.Errorf(n, "pattern %s: %s", source.Quote(n.Text), source.Tame(err.Error()))
		}
		return n.Text
	}
	pattern := func(n *jsonc.Node) Pattern {
		if n.Kind != jsonc.Object {
			return Pattern{Origin: origin(n), Text: text(n)}
		}
		result, fields := Pattern{Origin: origin(n)}, l.fields(n, &patternShape)
		read(fields, "pattern", &result.Text, text)
		read(fields, "on_deny", &result.OnDeny, l.Text)
		return result
	}
	return func(n *jsonc.Node) []Pattern { return each(jsonc.OneOrList(n), pattern) }
}

func (l *loader) preset(n *jsonc.Node) Located[string] {
	presets := jsonc.Keywords[string]{Noun: "preset", Words: rego.PresetNames(), Mistakes: presetMistakes}
	return Located[string]{origin(n), presets.Read(&l.Checker, n)}
}

func (l *loader) unresolved(n *jsonc.Node) map[string]Located[Action] {
	byCause := map[string]Located[Action]{}
	if n.Kind == jsonc.Object {
		for _, field := range l.Fields(n, &unresolvedShape) {
			byCause[field.Name] = l.action(field.Value)
		}
		return byCause
	}
	action := l.action(n)
	for _, cause := range unresolvedShape.Fields {
		byCause[cause] = action
	}
	return byCause
}

// checkShellSource refuses fields that mean nothing with the block's path and form.
func (l *loader) checkShellSource(block *Shell, fields jsonc.Fields) {
	if len(block.Paths) == 0 {
		for _, name := range sourceFields {
			if n := fields.Get(name); n != nil {
				l.Problems.Errorf(n.KeyPosition(), `%q needs a "path" in the same block to say where the commands are`, name)
			}
		}
		return
	}
	if block.Form == "" {
		return
	}
	if n := fields.Get("enter"); n != nil && block.Form != toolspec.Terminal {
		l.Problems.Errorf(n.KeyPosition(), `"enter" is only for "form": "terminal", and this block's form is %q`, block.Form)
	}
	if n := fields.Get("replies"); n != nil && block.Form != toolspec.Terminal && block.Form != toolspec.Keys {
		l.Problems.Errorf(n.KeyPosition(), `"replies" is only for the forms "terminal" and "keys", and this block's form is %q`, block.Form)
	}
	for i := range block.EnterFrom {
		l.checkCompanion("enter", &block.EnterFrom[i], block.Paths)
	}
	l.checkCompanion("terminal_id", block.TerminalID, block.Paths)
	l.checkCompanion("cwd", block.Cwd, block.Paths)
	for _, path := range block.Paths {
		if (block.Form == toolspec.Argv || block.Form == toolspec.Joined) && len(path.Steps) > 0 && path.Steps[len(path.Steps)-1].Kind == EveryStep {
			l.Problems.Warnf(path.Position, "the form %q reads a whole list of words; unless each element is such a list, remove the final [*]", block.Form)
		}
	}
}

// checkCompanion makes sure that each command has only one value at a path that
// goes with it.
func (l *loader) checkCompanion(name string, companion *Path, paths []Path) {
	if companion == nil {
		return
	}
	shared := companion.throughLastEvery()
	for _, path := range paths {
		if path.Root != "" && (len(path.Steps) < len(shared) || !slices.Equal(path.Steps[:len(shared)], shared)) {
			l.Problems.Errorf(companion.Position, "%q has a [*] that the path %s does not share, so nothing says which element goes with a command",
				name, source.Quote(path.String()))
			return
		}
	}
}

func (e *Entry) hasShellPath() bool {
	return slices.ContainsFunc(e.Shell, func(block *Shell) bool { return len(block.Paths) > 0 })
}

// checkShellsAreFed refuses shell rules that would never see a command: their
// author believes in a protection that is not there.
func (l *loader) checkShellsAreFed(doc *Document) {
	hasCommands, hasUses := doc.fedBy((*Entry).hasShellPath), doc.fedBy((*Entry).feedsPresets)
	for _, entry := range doc.Entries() {
		switch {
		case len(entry.Shell) == 0 || hasCommands(entry) || entry.hasOnlyPresets() && hasUses(entry):
		case entry == doc.AllTools:
			l.Problems.Errorf(entry.Shell[0].Position, `no tool's "shell.path" feeds these shell rules; give each tool that runs commands "shell": {"path": "args.command"}`)
		default:
			l.Problems.Errorf(entry.Shell[0].Position, `no "path" feeds these shell rules; say which argument holds the command, as in "path": "args.command"`)
		}
	}
}

// fedBy returns a test of whether an entry shares some tool with a source.
func (d *Document) fedBy(isSource func(*Entry) bool) func(*Entry) bool {
	fed := map[*Entry]bool{}
	var sourceGlobs []globEnds
	for _, entry := range d.Tools {
		if !isSource(entry) {
			continue
		}
		for _, other := range d.Matching(entry.Name) {
			fed[other] = true
		}
		if IsGlob(entry.Name) {
			sourceGlobs = append(sourceGlobs, endsOf(entry.Name))
		}
	}
	return func(entry *Entry) bool {
		return fed[entry] || entry != d.AllTools && (slices.ContainsFunc(d.Matching(entry.Name), isSource) ||
			IsGlob(entry.Name) && slices.ContainsFunc(sourceGlobs, endsOf(entry.Name).overlaps))
	}
}
