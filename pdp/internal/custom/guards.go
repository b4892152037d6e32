package custom

import (
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// A guard is an expression of a rule that looks at no argument or claim, such as
// input.tool == "pay". A key is checked only in calls that pass the guards around its
// read, so a rule for one tool does not refuse another's spelling. Leaving a guard
// out only makes the check stricter.

// guard returns an expression as Rego that can stand in any rule, if it can.
func (s scope) guard(expr *ast.Expr) []string {
	if len(expr.With) > 0 || ast.ContainsClosures(expr) {
		return nil
	}
	plain := s.inline(expr.Copy()).(*ast.Expr)
	if hasVariables(plain) || plain.String() == "true" {
		return nil
	}
	text := plain.String()
	if infix := map[string]string{ast.Equality.Name: "==", ast.Member.Name: "in"}[plain.Operator().String()]; infix != "" && len(plain.Operands()) == 2 {
		if text = fmt.Sprint(plain.Operand(0), " ", infix, " ", plain.Operand(1)); plain.Negated {
			text = "not " + text
		}
	}
	// OPA prints some strings in a way that it cannot read.
	if _, err := ast.ParseBody(text); err != nil {
		return nil
	}
	return []string{text}
}

// definition returns the variable that an expression binds and what it binds it to,
// if that can stand in a guard. The compiler makes one of each reference and nested call.
func (s scope) definition(expr *ast.Expr, compiler *ast.Compiler) (ast.Var, ast.Value) {
	terms, isCall := expr.Terms.([]*ast.Term)
	if !isCall || expr.Negated || len(expr.With) > 0 || ast.ContainsClosures(expr) {
		return "", nil
	}
	last := len(terms) - 1
	target, definition := terms[last], ast.CallTerm(slices.Clone(terms[:last])...)
	if expr.IsEquality() {
		target, definition = terms[1], terms[2]
	} else if last <= compiler.GetArity(expr.Operator()) {
		return "", nil
	}
	variable, isVariable := target.Value.(ast.Var)
	if _, isBound := s.values[variable]; isBound || !isVariable {
		return "", nil
	}
	if plain := s.inline(definition.Copy().Value).(ast.Value); !hasVariables(plain) {
		return variable, plain
	}
	return "", nil
}

// inline replaces variables by their definitions.
func (s scope) inline(syntax any) any {
	inlined, _ := ast.TransformVars(syntax, func(variable ast.Var) (ast.Value, error) { // It fails only if this does.
		if definition, isPlain := s.plain[variable]; isPlain {
			return definition, nil
		}
		return variable, nil
	})
	return inlined
}

func hasVariables(syntax any) bool {
	visitor := ast.NewVarVisitor().WithParams(ast.VarVisitorParams{SkipRefCallHead: true})
	visitor.Walk(syntax)
	return len(visitor.Vars().Diff(ast.ReservedVars)) > 0
}
