package engine

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/call"
)

// Policies is what an engine decides by: one [*Policy] for every caller, or
// [Bindings].
type Policies interface {
	layersFor(c *call.Call) layers
}

// layers are the policies that apply to one caller.
type layers struct{ enforced, shadow []*Policy }

func (l layers) empty() bool { return len(l.enforced)+len(l.shadow) == 0 }

func (l layers) all() []*Policy { return append(slices.Clip(l.enforced), l.shadow...) }

func (p *Policy) layersFor(*call.Call) layers { return p.alone }

// Bindings choose policies by caller. Every binding that matches applies: each
// policy is evaluated by itself, the strictest verdict wins, and all their limits
// are spent together. So one policy can only tighten another. A caller that
// matches no binding is denied.
type Bindings []Binding

// Binding gives policies to the callers that match all of its fields. An empty
// field matches anything.
type Binding struct {
	Server string
	Grant  string
	// Claims each match a claim that has this text, or is an array that holds it.
	// Dots in a name descend into objects, unless a claim has that very name.
	Claims map[string]string

	Policies []*Policy
	// Shadow policies are evaluated and logged, and keep counts of their own, but
	// refuse nothing. One that a matching binding enforces is no shadow.
	Shadow []*Policy
}

func (bindings Bindings) layersFor(c *call.Call) layers {
	var l layers
	for _, b := range bindings {
		if b.matches(c) {
			l.enforced, l.shadow = appendNew(l.enforced, b.Policies), appendNew(l.shadow, b.Shadow)
		}
	}
	l.shadow = slices.DeleteFunc(l.shadow, func(p *Policy) bool { return slices.Contains(l.enforced, p) })
	return l
}

func appendNew(to, policies []*Policy) []*Policy {
	for _, p := range policies {
		if !slices.Contains(to, p) {
			to = append(to, p)
		}
	}
	return to
}

func (b Binding) matches(c *call.Call) bool {
	if b.Server != "" && b.Server != c.Server || b.Grant != "" && b.Grant != c.Grant {
		return false
	}
	for name, want := range b.Claims {
		if !holds(claim(c.Claims.Value, name), want) {
			return false
		}
	}
	return true
}

// claim returns nil if there is no such claim.
func claim(claims ast.Value, name string) ast.Value {
	if value, err := claims.Find(ast.Ref{ast.StringTerm(name)}); err == nil {
		return value
	}
	var path ast.Ref
	for key := range strings.SplitSeq(name, ".") {
		path = append(path, ast.StringTerm(key))
	}
	value, _ := claims.Find(path)
	return value
}

func holds(value ast.Value, want string) bool {
	switch value := value.(type) {
	case ast.String:
		return string(value) == want
	case ast.Number, ast.Boolean:
		return value.String() == want
	case *ast.Array:
		return value.Until(func(element *ast.Term) bool { return holds(element.Value, want) })
	}
	return false
}
