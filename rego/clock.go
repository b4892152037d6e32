package rego

import "github.com/open-policy-agent/opa/v1/ast"

// ReadsClock reports whether a module calls a function whose result can change between calls.
func ReadsClock(module *ast.Module) (found bool) {
	ast.WalkRefs(module, func(ref ast.Ref) bool {
		builtin := ast.BuiltinMap[ref.String()]
		found = found || builtin != nil && builtin.Nondeterministic
		return found
	})
	return found
}
