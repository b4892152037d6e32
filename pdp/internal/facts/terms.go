package facts

import (
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/rego"
)

var yes = ast.InternedTerm(true)

// text makes a string that survives a trip through JSON, which $'\xff' would not.
func text(s string) *ast.Term { return ast.InternedTerm(strings.ToValidUTF8(s, "\ufffd")) }

func texts(list []string) *ast.Term {
	terms := make([]*ast.Term, len(list))
	for i, s := range list {
		terms[i] = text(s)
	}
	return array(terms)
}

func array(terms []*ast.Term) *ast.Term {
	if len(terms) == 0 {
		return ast.InternedEmptyArray
	}
	return ast.ArrayTerm(terms...)
}

// field is a member of an object. It is left out if its value is nil.
type field struct {
	key   string
	value *ast.Term
}

type fields []field

func (f fields) term() *ast.Term {
	members := make([][2]*ast.Term, 0, 12)
	for _, member := range f {
		if member.value != nil {
			members = append(members, ast.Item(rego.Word(member.key), member.value))
		}
	}
	return ast.ObjectTerm(members...)
}

// when returns value if condition holds, and else nil.
func when(condition bool, value *ast.Term) *ast.Term {
	if condition {
		return value
	}
	return nil
}

// optional returns nil for an empty text.
func optional(s string) *ast.Term {
	if s == "" {
		return nil
	}
	return text(s)
}
