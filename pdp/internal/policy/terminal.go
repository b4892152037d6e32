package policy

import (
	"slices"
	"strings"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp/internal/jsonc"
)

// OpensTerminal says where a tool that opens a terminal has what is known of it. Each
// part may be missing.
type OpensTerminal struct {
	// ID and Cwd are in the arguments or the result, and Env in the arguments.
	ID  *Path
	Cwd []Path
	Env *Path
}

// Counts says which of a terminal's writes a limit counts. It is empty for all.
type Counts string

// The kinds of write.
const (
	CountsKeys     Counts = "keys"
	CountsCommands Counts = "commands"
)

var (
	countsKinds = jsonc.Keywords[Counts]{Noun: "kind of write", Words: []Counts{CountsCommands, CountsKeys}}
	opensShape  = jsonc.Shape{
		Noun:     `"opens_terminal"`,
		Fields:   []string{"id", "cwd", "env", "description"},
		Mistakes: map[string]string{"terminal_id": "id", "folder": "cwd", "dir": "cwd"},
	}
)

// IsTyped reports whether the block's text goes to a terminal that stays open.
func (s *Shell) IsTyped() bool { return s.Form == toolspec.Terminal || s.Form == toolspec.Keys }

func (e *Entry) usesTerminal() bool {
	return e.Opens != nil || e.Closes != nil || slices.ContainsFunc(e.Shell, func(s *Shell) bool { return s.IsTyped() || s.TerminalID != nil })
}

// TerminalPaths returns the arguments that say which terminal a call is about, and how it starts.
func (e *Entry) TerminalPaths() (paths []Path) {
	all := []*Path{e.Closes}
	for _, block := range e.Shell {
		all = append(all, block.TerminalID)
	}
	if e.Opens != nil {
		all, paths = append(all, e.Opens.ID, e.Opens.Env), slices.Clone(e.Opens.Cwd)
	}
	for _, path := range all {
		if path != nil {
			paths = append(paths, *path)
		}
	}
	return slices.DeleteFunc(paths, func(p Path) bool { return p.Root != argsRoot })
}

// terminalID reads the path of an argument, or "server" for a server with one terminal.
func (l *loader) terminalID(n *jsonc.Node) *Path {
	if n.Kind == jsonc.String && n.Text == "server" {
		return new(l.path(n))
	}
	return new(l.argumentPath(n))
}

func (l *loader) opensTerminal(n *jsonc.Node) *OpensTerminal {
	// Its "id" is the terminal's, and not that of a rule.
	opens, fields := &OpensTerminal{}, l.Fields(n, &opensShape)
	fields.Each("description", func(n *jsonc.Node) { l.Text(n) })
	orInResult := func(other func(*jsonc.Node) *Path) func(*jsonc.Node) *Path {
		return func(n *jsonc.Node) (path *Path) {
			if n.Kind != jsonc.String || !strings.HasPrefix(n.Text, ResultRoot) {
				return other(n)
			}
			l.withResult(func() { path = new(l.path(n)) })
			if path.Root != "" && (len(path.Steps) < 2 || path.Steps[0].Key != "data") {
				l.Errorf(n, `path %s must lead into the result's data, as "result.data.id" does`, source.Quote(n.Text))
			}
			return path
		}
	}
	read(fields, "id", &opens.ID, orInResult(l.terminalID))
	read(fields, "env", &opens.Env, func(n *jsonc.Node) *Path { return new(l.argumentPath(n)) })
	fields.Each("cwd", func(n *jsonc.Node) {
		for _, path := range each(jsonc.OneOrList(n), orInResult(l.cwd)) {
			if path != nil {
				opens.Cwd = append(opens.Cwd, *path)
			}
		}
	})
	return opens
}

// checkTerminal refuses fields that would have no effect in an entry.
func (l *loader) checkTerminal(entry *Entry) {
	l.hasTerminals = l.hasTerminals || entry.usesTerminal()
	if entry.Opens != nil && entry.Opens.Env != nil && !entry.hasShellPath() {
		l.Problems.Errorf(entry.Opens.Env.Position, `"env" is judged with the tool's commands; give the tool a "shell" with a "path" too`)
	}
}
