package rego

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
)

// factsRead returns the facts that a rule reads. The kind is "?" for a reference
// that could reach any. A loop over a whole kind counts as reading only the keys
// that the rule goes on to list, as in `name in {"su", "sudo"}`.
func factsRead(rule *ast.Rule) (facts []Fact) {
	keysOf := map[*ast.Term][]string{}
	assigned := map[string]*ast.Term{}
	for _, expr := range rule.Body {
		if expr.IsAssignment() {
			assigned[expr.Operand(0).String()] = expr.Operand(1)
		}
		if some, isSome := expr.Terms.(*ast.SomeDecl); isSome {
			if call, _ := some.Symbols[0].Value.(ast.Call); len(call) == 4 {
				keysOf[cmp.Or(assigned[call[3].String()], call[3])] = listedValues(rule.Body, call[1])
			}
		}
	}
	ast.WalkTerms(rule, func(term *ast.Term) bool {
		ref, isRef := term.Value.(ast.Ref)
		if call, _ := term.Value.(ast.Call); len(call) == 4 && call[0].String() == "object.get" && call[1].String() == "input" {
			if keys, isPath := call[2].Value.(*ast.Array); isPath {
				ref, isRef = ast.InputRootRef.Append(keys.Elem(0)), true
			}
		}
		if !isRef || !ref.HasPrefix(ast.InputRootRef) {
			return false
		}
		var path []string
		for _, key := range ref.StringPrefix()[1:] {
			path = append(path, string(key.Value.(ast.String)))
		}
		switch {
		case len(path) > 0 && slices.Contains([]string{"tool", "args", "claims", "session", "result", "history", "seen", "hosts", "secrets"}, path[0]):
		case len(path) > 1 && path[0] == "shell" && path[1] == "commands":
			facts = append(facts, Fact{Kind: "commands"})
		case len(path) < 3 || path[0] != "shell" || path[1] != "internal":
			facts = append(facts, Fact{Kind: "?"})
		case len(path) > 3:
			facts = append(facts, Fact{path[2], path[3]})
		case keysOf[term] == nil:
			facts = append(facts, Fact{Kind: path[2]})
		default:
			for _, key := range keysOf[term] {
				facts = append(facts, Fact{path[2], key})
			}
		}
		_, isCall := term.Value.(ast.Call)
		return isCall
	})
	return facts
}

// listedValues returns the strings to which a body confines a variable.
func listedValues(body ast.Body, variable *ast.Term) (values []string) {
	for _, expr := range body {
		if expr.Negated || !expr.IsCall() || !expr.Operator().Equal(ast.Member.Ref()) || !expr.Operand(0).Equal(variable) {
			continue
		}
		if set, isSet := expr.Operand(1).Value.(ast.Set); isSet && set.IsGround() {
			set.Foreach(func(term *ast.Term) { values = append(values, strings.Trim(term.String(), `"`)) })
		}
	}
	return values
}

func packages() map[string]*Package {
	all := map[string]*Package{}
	for _, read := range folders {
		maps.Copy(all, read())
	}
	return all
}

func undeclared(module *ast.Module, declared []Fact) (facts []Fact) {
	for _, imported := range module.Imports {
		if imported.Path.Value.(ast.Ref).HasPrefix(ast.InputRootRef) {
			facts = append(facts, Fact{Kind: "?"})
		}
	}
	for _, rule := range module.Rules {
		facts = append(facts, factsRead(rule)...)
	}
	return slices.DeleteFunc(facts, func(f Fact) bool {
		return slices.Contains(declared, f) || slices.Contains(declared, Fact{Kind: f.Kind})
	})
}

// A fact that is not declared is not built, so the rule that reads it never fires.
func TestModulesDeclareWhatTheyRead(t *testing.T) {
	for name, p := range packages() {
		for _, module := range p.modules {
			syntax := ast.MustParseModule(module.Source)
			if facts := undeclared(syntax, Needs(name)); len(facts) > 0 {
				t.Errorf("%s reads %v, which the needs in its METADATA lack", module.Path, facts)
			}
			if ReadsClock(syntax) {
				t.Errorf("%s reads the clock, which only the compiler can declare; take the time as an argument", module.Path)
			}
			for _, imported := range syntax.Imports {
				if !slices.Contains(p.Imports, nameOf(imported.Path.Value)) {
					t.Errorf("%s must have all of its imports in the paragraph after its package", module.Path)
				}
			}
		}
	}
}

func TestUndeclaredReadsAreFound(t *testing.T) {
	declared := []Fact{{"programs", "rm"}, {Kind: "runs"}}
	for source, want := range map[string][]Fact{
		`x if { input.shell.internal.programs.rm; input.shell.internal.runs[0]; input.tool }`: nil,
		`x if input.shell.internal.programs["git push"]`:                                      {{"programs", "git push"}},
		`x if { false } else := [f | some f in input.shell.internal.files.read]`:              {{"files", "read"}},
		`x if { some k, _ in input.shell.internal.programs; k in {"rm", "su"} }`:              {{"programs", "su"}},
		`x if { some k, _ in input.shell.internal.programs; not k in {"rm"} }`:                {{Kind: "programs"}},
		`x if input.shell.commands`:                    {{Kind: "commands"}},
		`x := object.get(input.shell, "internal", {})`: {{Kind: "?"}},
		`import input.shell.internal`:                  {{Kind: "?"}},
	} {
		if got := undeclared(ast.MustParseModule("package p\n"+source), declared); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", source, got, want)
		}
	}
}

// The compiler asks a preset for its matches only when one of its facts is there.
func TestEveryMatchOfAPresetBeginsWithAFact(t *testing.T) {
	for _, p := range packages() {
		for _, module := range p.modules {
			for _, rule := range ast.MustParseModule(module.Source).Rules {
				if p.Preset != "" && rule.Head.Name == "matches" && factsRead(&ast.Rule{Head: &ast.Head{}, Body: rule.Body[:1]}) == nil {
					t.Errorf("%s:%d reads no fact first", module.Path, rule.Location.Row)
				}
			}
		}
	}
}
