package rego

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Rules returns the names of a preset's rules, such as "preset/database/drop". It
// parses the preset, which takes a millisecond or so.
func (p *Package) Rules() (names []string) {
	for _, module := range p.modules {
		ast.WalkTerms(must(ast.ParseModule(module.Path, module.Source)), func(term *ast.Term) bool {
			if text, isText := term.Value.(ast.String); isText && strings.HasPrefix(string(text), "preset/"+p.Preset+"/") {
				names = append(names, string(text))
			}
			return false
		})
	}
	slices.Sort(names)
	return slices.Compact(names)
}
