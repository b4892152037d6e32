package facts

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/terminal"
)

// lifeOf returns how a tool opens and closes terminals, by the policy or as a tool that Regent knows.
func (f *Facts) lifeOf(entries []*policy.Entry) (opens *policy.OpensTerminal, closes *policy.Path) {
	for _, entry := range entries {
		if entry.Opens != nil || entry.Closes != nil {
			return entry.Opens, entry.Closes
		}
	}
	if f.Workspace == nil || rulesPointer(entries) == "" {
		return nil, nil
	}
	life := toolspec.LifeOf(f.Tool)
	if life.Opens != "" {
		opens = &policy.OpensTerminal{ID: optionalPath(life.Opens), Cwd: parsePaths(life.Cwd...), Env: optionalPath(life.Env)}
	}
	return opens, optionalPath(life.Closes)
}

func optionalPath(text string) *policy.Path {
	if text == "" {
		return nil
	}
	return &parsePaths(text)[0]
}

// OpensOrCloses reports whether a call's tool does so to terminals.
func (f *Facts) OpensOrCloses(needs compiler.Needs) (opens, closes bool) {
	opening, closing := f.lifeOf(needs.Entries)
	return opening != nil, closing != nil
}

// valuesAt is [Facts.reach] for paths that the Rego does not read.
func (f *Facts) valuesAt(needs compiler.Needs, at policy.Path) []*ast.Term {
	switch {
	case at.Root != policy.ResultRoot:
		return f.reach(needs, at)
	case f.Result == nil:
		return nil
	}
	return descend(f.data(), at.Steps[1:])
}

func (f *Facts) idsAt(needs compiler.Needs, at *policy.Path) (ids []string) {
	if at == nil {
		return nil
	}
	if at.Root == "server" {
		return []string{""}
	}
	for _, value := range f.valuesAt(needs, *at) {
		if id, isID := idOf(value.Value); isID {
			ids = append(ids, id)
		}
	}
	return ids
}

// Closed returns the terminals that a call closes, if it succeeds.
func (f *Facts) Closed(needs compiler.Needs) []string {
	_, closes := f.lifeOf(needs.Entries)
	return f.idsAt(needs, closes)
}

// Opened returns how the terminals start that a call opens, and their ids as far as
// its arguments and its result tell.
func (f *Facts) Opened(needs compiler.Needs) (state terminal.State, ids []string) {
	opens, _ := f.lifeOf(needs.Entries)
	if opens == nil {
		return terminal.Open(terminal.Opening{}), nil
	}
	var o terminal.Opening
	for _, at := range opens.Cwd {
		for _, value := range f.valuesAt(needs, at) {
			if folder, _ := value.Value.(ast.String); folder != "" && len(folder) <= call.MaxPathBytes && !slices.Contains(o.Folders, string(folder)) {
				// The result says where a relative path has led.
				if at.Root == policy.ResultRoot && path.IsAbs(string(folder)) {
					o.Folders = slices.DeleteFunc(o.Folders, func(named string) bool { return !path.IsAbs(named) && !strings.HasPrefix(named, "~") })
				}
				o.Folders = append(o.Folders, string(folder))
			}
		}
	}
	for _, b := range f.locate(needs.Entries) {
		sources, _ := findSources(f.Call, b.Shell) // A problem has denied the call.
		for _, s := range sources {
			o.Script += scriptOf(b.Form, s.texts) + "\n"
		}
	}
	o.OnlyBash = slices.Contains([]string{"bash", "posix"}, programs.Dialect(programs.Name(strings.TrimSpace(o.Script)))) && len(strings.Fields(o.Script)) == 1
	o.Variables, _, _ = f.environment(opens.Env)
	return terminal.Open(o), f.idsAt(needs, opens.ID)
}

// environment returns a script that sets the variables which a call gives a terminal,
// and the name of one that could run code unseen.
func (f *Facts) environment(at *policy.Path) (script, loads string, err error) {
	if at == nil {
		return "", "", nil
	}
	found, err := f.Find(*at)
	for _, env := range found {
		object, isObject := env.Value.(ast.Object)
		if !isObject {
			return "", "", call.CannotCheck(at, "it must be an object of strings")
		}
		for _, key := range object.Keys() {
			name := string(key.Value.(ast.String))
			value, isText := object.Get(key).Value.(ast.String)
			switch {
			case !isText:
				return "", "", call.CannotCheck(at, "it must be an object of strings")
			case !syntax.ValidName(name) || programs.LoadsCode(name, string(value)):
				loads = name
			case name != "HOME": // It is a home, which says more than its text.
				script += "export " + name + "=" + singleQuoted(string(value)) + "\n"
			}
		}
	}
	return script, loads, err
}

// environmentBlock judges the variables of a new terminal as if a block's script set them.
func (f *Facts) environmentBlock(entries []*policy.Entry, like block) (b block, found bool) {
	opens, _ := f.lifeOf(entries)
	if opens == nil {
		return b, false
	}
	script, loads, err := f.environment(opens.Env)
	if b = (block{Shell: like.Shell, problem: err}); err != nil || script+loads == "" {
		return b, err != nil
	}
	analyser := bash.NewAnalyser(f.maxShellBytes)
	if analyser.Script(bash.Text{Source: script}); loads != "" {
		analyser.Refuse(bash.Dynamic, fmt.Sprintf("The variable %s can make the terminal run code that is not checked. Open the terminal without it.", clip(loads)))
	}
	b.analysis = newAnalysis(shellText{sources: []source{{}}}, analyser)
	return b, true
}
