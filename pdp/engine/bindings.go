package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/policy"
)

// Policies is what an engine decides by: one [*Policy] for every caller, or
// [Bindings].
type Policies interface {
	layersFor(c *call.Call) layers
	// enforced returns those that some caller is held to.
	enforced() []*Policy
	ownFiles() []string
}

// layers are the policies that apply to one caller.
type layers struct {
	enforced, shadow []*Policy
	// lacks names the required claim for want of which there are none.
	lacks string
}

func (l layers) empty() bool { return len(l.enforced)+len(l.shadow) == 0 }

// unbound says why no policy applies.
func (l layers) unbound() string {
	if l.lacks == "" {
		return reasonUnbound
	}
	return fmt.Sprintf("The caller's claim %q has no value that this server requires.", l.lacks)
}

func (l layers) all() []*Policy { return append(slices.Clip(l.enforced), l.shadow...) }

func (p *Policy) layersFor(*call.Call) layers { return p.alone }

// Bindings choose policies by caller. Every binding that matches applies: each
// policy is evaluated by itself, the strictest verdict wins, and all their limits
// are spent together. So one policy can only tighten another. A caller that
// gets no enforced policy is denied, unless every policy of every binding is a shadow.
type Bindings []Binding

// Binding gives policies to the callers that match all of its fields. An empty
// field matches anything.
type Binding struct {
	Server string
	Grant  string
	// Claims each match a claim that has this text, or is an array that holds it.
	// Dots in a name descend into objects, unless a claim has that very name. The
	// claims "scope" and "scp" are lists of words.
	Claims map[string]string

	// RequireClaims denies a matching caller, whatever other bindings give it, unless
	// each claim matches one of its values or the grant is in Exempt.
	RequireClaims map[string][]string
	Exempt        []string

	Policies []*Policy
	// Shadow policies are evaluated and logged, and keep counts of their own, but
	// refuse nothing. One that a matching binding enforces is no shadow.
	Shadow []*Policy
}

func (bindings Bindings) layersFor(c *call.Call) layers {
	var l layers
	for _, b := range bindings {
		if !b.matches(c) {
			continue
		}
		if name := b.lacking(c); name != "" {
			return layers{lacks: name}
		}
		l.enforced, l.shadow = appendNew(l.enforced, b.Policies), appendNew(l.shadow, b.Shadow)
	}
	// Trying a policy out must not let in a caller who was denied.
	if len(l.enforced) == 0 && slices.ContainsFunc(bindings, func(b Binding) bool { return len(b.Policies) > 0 }) {
		return layers{}
	}
	l.shadow = slices.DeleteFunc(l.shadow, func(p *Policy) bool { return slices.Contains(l.enforced, p) })
	return l
}

// Admit says why a caller is denied whatever it asks for, if it is.
func (bindings Bindings) Admit(caller pdp.Caller) error {
	caller.Grant, caller.Server = cmp.Or(caller.Grant, pdp.DefaultName), cmp.Or(caller.Server, pdp.DefaultName)
	who, err := call.ReadCaller(caller, call.Limits{MaxBytes: pdp.DefaultMaxRequestBytes, Deadline: time.Now().Add(pdp.DefaultDeadline)})
	if err != nil {
		return fmt.Errorf("the caller cannot be read: %w", err)
	}
	switch l := bindings.layersFor(who); {
	case l.lacks != "":
		return fmt.Errorf("the caller's claim %q has no value that this server requires", l.lacks)
	case l.empty():
		return errors.New("the caller has no policy on this server")
	}
	return nil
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
		if !hasClaim(c, name, want) {
			return false
		}
	}
	return true
}

// lacking returns the first required claim that the caller does not have, or "".
func (b Binding) lacking(c *call.Call) string {
	if len(b.RequireClaims) == 0 || slices.Contains(b.Exempt, c.Grant) {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(b.RequireClaims)) {
		if !slices.ContainsFunc(b.RequireClaims[name], func(want string) bool { return hasClaim(c, name, want) }) {
			return name
		}
	}
	return ""
}

func hasClaim(c *call.Call, name, want string) bool {
	value := claim(c.Claims.Value, name)
	if !policy.IsScopeClaim(name) {
		return holds(value, want)
	}
	text, _ := value.(ast.String)
	granted := strings.Split(string(text), " ")
	for scope := range strings.SplitSeq(want, " ") {
		if scope != "" && !slices.Contains(granted, scope) && !holds(value, scope) {
			return false
		}
	}
	return value != nil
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

func (p *Policy) enforced() []*Policy { return p.alone.enforced }

func (bindings Bindings) enforced() (all []*Policy) {
	for _, binding := range bindings {
		all = append(all, binding.Policies...)
	}
	return all
}
