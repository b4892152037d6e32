package custom

import (
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/policy"
)

// followRules finds the keys that each rule reads, and the files that rules reach.
func (l *loader) followRules(compiled *ast.Compiler, data ast.Value) *flow {
	f := &flow{
		compiler: compiled, data: value{{constant: data}},
		known: map[ruleCall]summary{}, files: map[string]bool{}, dataKeys: map[string]bool{},
	}
	for _, module := range l.Modules {
		for i, syntax := range module.Syntax.Rules {
			if n := slices.IndexFunc(l.Rules, func(rule Rule) bool { return rule.syntax == syntax }); n >= 0 {
				f.reads = nil
				f.rule(compiled.Modules[module.Name].Rules[i], nil)
				l.addKeys(n, f.reads)
			}
		}
	}
	return f
}

// addKeys gathers the reads of a rule by object.
func (l *loader) addKeys(rule int, reads []keyRead) {
	places := map[string]int{}
	for _, read := range reads {
		parent, isChecked := pathOf(read.parent)
		if !isChecked {
			continue
		}
		place := fmt.Sprint(parent, read.when)
		if _, seen := places[place]; !seen {
			places[place] = len(l.keys)
			l.keys = append(l.keys, compiler.CustomKeys{Rule: l.Rules[rule].Name, Order: rule + 1, Parent: parent, When: read.when})
		}
		l.keys[places[place]].Keys = append(l.keys[places[place]].Keys, read.keys...)
	}
}

// pathOf reports false for what is not in the arguments or the claims.
func pathOf(ref ast.Ref) (policy.Path, bool) {
	keys := keysOf(ref.StringPrefix())
	if len(keys) == 0 || keys[0] != "args" && keys[0] != "claims" {
		return policy.Path{}, false
	}
	found := policy.Path{Root: keys[0]}
	for _, term := range ref[2:] {
		step := policy.Step{Kind: policy.EveryStep}
		switch key := term.Value.(type) {
		case ast.String:
			step = policy.Step{Key: string(key)}
		case ast.Number:
			if index, isIndex := key.Int(); isIndex {
				step = policy.Step{Kind: policy.IndexStep, Index: index}
			}
		}
		found.Steps = append(found.Steps, step)
	}
	return found, true
}

// checkFolders refuses a folder that has no bearing on any decision. Its rules have
// probably been lost, and to go on without them would allow what they denied.
func (l *loader) checkFolders(f *flow) {
	for _, folder := range l.folders {
		matters := false
		for _, file := range l.Files {
			isInside := folder.Value == "." || strings.HasPrefix(file.Name, strings.TrimSuffix(folder.Value, "/")+"/")
			isUsed := f.files[file.Name] || slices.ContainsFunc(l.dataKeys[file.Name], func(key string) bool { return f.dataKeys[key] })
			matters = matters || isInside && isUsed
		}
		if !matters {
			l.problems.Errorf(folder.Position, `the %s %s has no rule in package regent.rules, and nothing that such a rule uses; restore its files, or take it out of "rego"`,
				folder.noun, source.Quote(folder.Value))
		}
	}
}
