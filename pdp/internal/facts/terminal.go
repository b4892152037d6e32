package facts

import (
	"math/big"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/terminal"
)

// AnyTerminal is the id under which the writes are kept that name no terminal by a path.
const AnyTerminal = "*"

// Terminals is what a call does to the terminals that it names, for one policy.
type Terminals struct {
	// Before has the states that each may be in, and After those of each that is typed into.
	Before, After map[string][]terminal.State
	// Unconfirmed is as in [terminal.Write].
	Unconfirmed bool
	// Interrupts says that the call only sends Ctrl-C or Ctrl-Z.
	Interrupts bool

	keys   bool
	blocks []block
}

func (b block) usesTerminal() bool { return b.IsTyped() || b.TerminalID != nil }

// TerminalIDs returns the terminals that a call types into, or starts a command in.
func (f *Facts) TerminalIDs(needs compiler.Needs) (ids []string) {
	if f.Workspace == nil && (needs.Document == nil || !needs.Document.HasTerminals) {
		return nil
	}
	for _, b := range f.locate(needs.Entries) {
		if !b.usesTerminal() {
			continue
		}
		sources, _ := findSources(f.Call, b.Shell) // The problem becomes a fact.
		for _, s := range sources {
			ids = append(ids, s.terminal)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// AssumeTerminals has a policy's rules judge the call in some states, and fills in what comes of it.
func (f *Facts) AssumeTerminals(needs compiler.Needs, t *Terminals) {
	if f.terminals == nil {
		f.terminals = map[*policy.Entry]*Terminals{}
	}
	if old := f.terminals[needs.Entries[0]]; old != nil && len(f.logged) > 0 && &f.logged[0] == &old.blocks[0] {
		f.logged = nil
	}
	t.After, t.Interrupts, t.keys = map[string][]terminal.State{}, true, true
	t.blocks = f.findBlocks(needs.Entries, t)
	t.Interrupts = t.Interrupts && !slices.ContainsFunc(t.blocks, func(b block) bool { return b.analysis == nil || len(b.Commands)+len(b.Unresolved) > 0 })
	f.terminals[needs.Entries[0]] = t
}

func (f *Facts) terminalsOf(entries []*policy.Entry) *Terminals {
	if len(entries) == 0 {
		return nil
	}
	return f.terminals[entries[0]]
}

// TerminalStates returns the states that a policy's rules were told of, by terminal.
func (f *Facts) TerminalStates(needs compiler.Needs) map[string][]terminal.State {
	if t := f.terminalsOf(needs.Entries); t != nil {
		return t.Before
	}
	return nil
}

// terminalFacts is input.terminal.
func terminalFacts(f *Facts, needs compiler.Needs) *ast.Term {
	if t := f.terminalsOf(needs.Entries); t != nil && t.keys {
		return fields{{"keys", yes}}.term()
	}
	return nil
}

// follow analyses a block's text in each state of its terminals.
func (f *Facts) follow(b *block, text shellText, t *Terminals) *analysis {
	analyser := bash.NewAnalyser(f.maxShellBytes)
	analyser.Unwrap(text.wrappers)
	var projects, folders []string
	holdsText := false
	for _, s := range text.sources {
		states, typed := t.After[s.terminal]
		if !typed {
			states = t.Before[s.terminal]
		}
		write := terminal.Write{
			Values: s.texts, Keys: text.form == toolspec.Keys, Unfollowed: b.TerminalID == nil, Unconfirmed: t.Unconfirmed,
			Settings: terminal.Settings{Enter: s.enter, Replies: text.replies, Dir: s.dir},
		}
		t.Interrupts = t.Interrupts && b.IsTyped() && write.Interrupts()
		var after []terminal.State
		for _, state := range states {
			state = state.Visit(s.dir)
			projects, folders, holdsText = append(projects, state.Projects...), append(folders, state.Folders()...), holdsText || state.HoldsText()
			if !b.IsTyped() {
				terminal.Start(analyser, state, scriptOf(text.form, s.texts))
				t.keys = false
				continue
			}
			result := terminal.Type(analyser, state, write)
			after, t.keys = append(after, result.State), t.keys && result.Keys
		}
		if b.IsTyped() {
			t.After[s.terminal] = terminal.Union(after...)
		}
	}
	// The terminal's project is that of its commands.
	text.sources = nil
	for _, project := range projects {
		text.sources = append(text.sources, source{dir: project})
	}
	a := newAnalysis(text, analyser)
	slices.Sort(folders)
	a.folders, a.holdsEarlierText = slices.DeleteFunc(slices.Compact(folders), func(folder string) bool { return folder == "." }), holdsText
	return a
}

// scriptOf writes a value of some form as a script.
func scriptOf(form toolspec.Form, texts []string) string {
	if form == toolspec.Argv {
		texts = slices.Clone(texts)
		for i, text := range texts {
			texts[i] = singleQuoted(text)
		}
	}
	return strings.Join(texts, " ")
}

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// terminalID returns the id of the terminal that a command is for. One that is left
// out names the server's own.
func (c companions) terminalID(command call.Found, block *policy.Shell) (string, error) {
	if block.TerminalID == nil {
		return AnyTerminal, nil
	}
	value, given := c.byIndexes[c.key(command)]
	if !given {
		return "", nil
	}
	id, isID := idOf(value.Value)
	if !isID {
		return "", call.CannotCheck(value.Path, "it must be a string or a number")
	}
	return id, nil
}

// idOf makes one id of 7, 7.0 and "7", and none of [AnyTerminal].
func idOf(value ast.Value) (id string, isID bool) {
	switch value := value.(type) {
	case ast.String:
		return strings.ReplaceAll(string(value), AnyTerminal, AnyTerminal+AnyTerminal), true
	case ast.Number:
		if exact, ok := new(big.Rat).SetString(string(value)); ok {
			return exact.RatString(), true
		}
	}
	return "", false
}
