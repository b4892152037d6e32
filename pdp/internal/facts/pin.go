package facts

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/policy"
)

// AssumeChanged sets whether the tool has been listed otherwise than a policy pins it.
func (f *Facts) AssumeChanged(needs compiler.Needs, changed bool) {
	if f.changed == nil {
		f.changed = map[*policy.Document]*ast.Term{}
	}
	f.changed[needs.Document] = ast.InternedTerm(changed)
}

// changedFact is input.changed.
func changedFact(f *Facts, needs compiler.Needs) *ast.Term { return f.changed[needs.Document] }

// annotationFacts is input.annotations, which is empty for a tool that was pinned with none.
func annotationFacts(f *Facts, needs compiler.Needs) *ast.Term {
	if needs.Document == nil || needs.Document.Pin == nil {
		return nil
	}
	annotations, _ := needs.Document.Pin.Lock.Tools[f.Tool]["annotations"].(map[string]any)
	return ast.NewTerm(ast.MustInterfaceToValue(annotations)) // It was read from JSON.
}
