package facts

import (
	"cmp"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/secret"
)

// secretFacts is input.secrets: those of the values that has_secret is asked about which
// hold a credential.
func secretFacts(f *Facts, needs compiler.Needs) *ast.Term {
	paths := needs.Secrets()
	if len(paths) == 0 {
		return nil
	}
	if f.secrets == nil {
		f.secrets = map[*ast.Term]bool{}
	}
	var found []*ast.Term
	for _, path := range paths {
		name := ""
		for _, step := range path.Steps {
			name = cmp.Or(step.Key, name)
		}
		for _, value := range f.reach(needs, path) {
			holds, known := f.secrets[value]
			if !known {
				holds = holdsSecret(name, value)
				f.secrets[value] = holds
			}
			if holds {
				found = append(found, value)
			}
		}
	}
	return array(found)
}

// holdsSecret looks at every text in a value, keys included. Name is the value's own key.
func holdsSecret(name string, term *ast.Term) bool {
	switch value := term.Value.(type) {
	case ast.String:
		return len(secret.Find(name, string(value))) > 0
	case *ast.Array:
		return value.Until(func(element *ast.Term) bool { return holdsSecret(name, element) })
	case ast.Object:
		return value.Until(func(key, member *ast.Term) bool {
			name, _ := key.Value.(ast.String)
			return holdsSecret("", key) || holdsSecret(string(name), member)
		})
	}
	return false
}
