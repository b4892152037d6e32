package custom

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/policy"
)

// Rule is one rule that adds to one of the sets.
type Rule struct {
	Set compiler.CustomSet
	// Name is how a decision names the rule: its file and line.
	Name     string
	Position source.Position

	syntax *ast.Rule
}

// Text returns the rule as it is written.
func (r Rule) Text() string { return string(r.syntax.Location.Text) }

// examples shows how to add to each set.
var examples = map[compiler.CustomSet]string{
	compiler.CustomDeny:     `deny contains "Why not." if { ... }`,
	compiler.CustomApproval: `require_approval contains "Why." if { ... }`,
	compiler.CustomHide:     `hide contains input.tool if { ... }`,
	compiler.CustomLimits:   `limits contains {"counter": "calls", "window": "day", "max": 100} if { ... }`,
	compiler.CustomRemember: `remember contains {"as": "private"} if { ... }`,
	compiler.CustomForget:   `forget contains "tested" if { ... }`,
}

// checkRules collects the rules of a module in package regent.rules.
func (l *loader) checkRules(module Module) {
	definesSet := false
	for _, rule := range module.Syntax.Rules {
		name, at := rule.Head.Ref()[0].String(), l.Position(rule.Location)
		set := compiler.CustomSet(name)
		switch closest, isNear := source.Closest(name, compiler.CustomSets); {
		case strings.HasPrefix(name, compiler.TracedPrefix):
			l.problems.Errorf(at, "names that start with %s are reserved", compiler.TracedPrefix)
		case slices.Contains(compiler.CustomSets, set):
			definesSet = true
			l.checkRule(set, rule)
			l.Rules = append(l.Rules, Rule{set, fmt.Sprintf("%s:%d", module.Name, at.Line), at, rule})
			l.noteID(l.Rules[len(l.Rules)-1])
			l.noteApprovers(l.Rules[len(l.Rules)-1])
		case name == "allow" && !l.isUsed(name):
			l.problems.Warnf(at, "allow has no effect, as custom Rego can only tighten a policy; add `deny contains \"Why not.\" if not allow`")
		case isNear && !l.isUsed(name):
			l.problems.Warnf(at, "nothing uses %s; did you mean %s?", name, closest)
		case rule.Head.Key != nil && !l.isUsed(name):
			l.problems.Warnf(at, "nothing uses %s; the sets that take effect are deny, require_approval, limits, hide, remember and forget", name)
		}
	}
	if !definesSet {
		l.problems.Warnf(l.Position(module.Syntax.Package.Location),
			"this module defines none of deny, require_approval, limits, hide, remember and forget; if it only holds helpers, give it a package of its own")
	}
}

// noteID reads the id under "custom" in a rule's own METADATA.
func (l *loader) noteID(rule Rule) {
	for _, metadata := range rule.syntax.Annotations {
		if given, found := metadata.Custom["id"]; found && metadata.Scope == "rule" {
			// METADATA is shared with other tools, so a bad id does not stop the load.
			if id := fmt.Sprint(given); policy.CheckID(id) == nil {
				l.IDs[rule.Name] = id
			} else {
				l.problems.Warnf(rule.Position, "the log leaves out this rule's id: %v", policy.CheckID(id))
			}
		}
	}
}

// noteApprovers reads the approvers under "custom" in a rule's own METADATA.
func (l *loader) noteApprovers(rule Rule) {
	for _, metadata := range rule.syntax.Annotations {
		given, found := metadata.Custom["approvers"]
		if !found {
			continue
		}
		members, _ := given.(map[string]any)
		texts := map[string]string{}
		for _, name := range []string{"group", "count"} {
			if value := members[name]; value != nil && value != "" {
				texts[name] = fmt.Sprint(value)
			}
		}
		switch approvers, err := policy.ParseApprovers(texts["group"], texts["count"]); {
		case err != nil:
			l.problems.Errorf(rule.Position, "%v", err)
		case len(members) > len(texts):
			l.problems.Errorf(rule.Position, `"approvers" takes only a "group" and a "count", each with a value`)
		case metadata.Scope != "rule" || rule.Set != compiler.CustomApproval && rule.Set != compiler.CustomLimits:
			l.problems.Errorf(rule.Position, `"approvers" belongs in the METADATA of one rule of require_approval or limits, with the scope "rule"`)
		default:
			l.Approvers[rule.Name] = policy.Approvers{Origin: policy.Origin{Position: rule.Position}, Value: approvers}
		}
	}
}

// checkHelpers looks for rules that were meant for package regent.rules.
func (l *loader) checkHelpers(module Module) {
	last := module.Syntax.Package.Path[len(module.Syntax.Package.Path)-1].Value.(ast.String)
	for _, rule := range module.Syntax.Rules {
		if name := rule.Head.Ref()[0].String(); slices.Contains(compiler.CustomSets, compiler.CustomSet(name)) && !l.isUsed(string(last)) {
			l.problems.Warnf(l.Position(rule.Location), "%s takes effect only in package regent.rules, and nothing there uses this package", name)
		}
	}
}

// isUsed reports whether an import, or a rule but for its own name, mentions a name.
func (l *loader) isUsed(name string) bool {
	if l.mentioned == nil {
		l.mentioned = map[ast.Value]bool{}
		note := func(term *ast.Term) bool {
			switch value := term.Value.(type) {
			case ast.Var:
				l.mentioned[ast.String(value)] = true
			case ast.Ref:
				for _, part := range value {
					if key, isKey := part.Value.(ast.String); isKey {
						l.mentioned[key] = true
					}
				}
			}
			return false
		}
		for _, module := range l.Modules {
			for _, imported := range module.Syntax.Imports {
				ast.WalkTerms(imported.Path, note)
			}
			ast.WalkRules(module.Syntax, func(rule *ast.Rule) bool {
				ast.WalkTerms(rule.Body, note)
				if part := cmp.Or(rule.Head.Key, rule.Head.Value); part != nil {
					ast.WalkTerms(part, note)
				}
				return false
			})
		}
	}
	return l.mentioned[ast.String(name)]
}

func (l *loader) checkRule(set compiler.CustomSet, rule *ast.Rule) {
	head := rule.Head
	if len(head.Ref()) > 1 || len(head.Args) > 0 || rule.Default || rule.Else != nil || head.Value != nil && !isSetTerm(head.Value) {
		l.problems.Errorf(l.Position(rule.Location), "%s must be a set; write `%s`", set, examples[set])
		return
	}
	// What is wrong with a constant need not wait for a call to be found.
	if head.Value != nil || !ast.IsConstant(head.Key.Value) {
		return
	}
	_, isString := head.Key.Value.(ast.String)
	var err error
	switch {
	case set == compiler.CustomLimits:
		_, err = evaluator.ReadCustomLimit(head.Key.Value)
	case set == compiler.CustomRemember:
		_, err = evaluator.ReadCustomRemember(head.Key.Value)
	case !isString:
		err = fmt.Errorf("%s holds strings; write `%s`", set, examples[set])
	}
	if err != nil {
		l.problems.Errorf(l.Position(head.Key.Location), "%v", err)
	}
}

func isSetTerm(term *ast.Term) bool {
	switch term.Value.(type) {
	case ast.Set, *ast.SetComprehension:
		return true
	}
	return false
}

// Names returns those that the rules of the set "remember" or "forget" give. It has an
// empty one for each rule whose names only a call will show.
func (c *Code) Names(set compiler.CustomSet) (names []string) {
	for _, rule := range c.Rules {
		if rule.Set != set {
			continue
		}
		var name ast.String
		if key := rule.syntax.Head.Key; key != nil {
			name, _ = cmp.Or(key.Get(ast.StringTerm("as")), key).Value.(ast.String)
		}
		names = append(names, string(name))
	}
	return names
}

// ForCompiler returns what takes part in decisions.
func (c *Code) ForCompiler() compiler.Custom {
	if len(c.Rules) == 0 {
		return compiler.Custom{}
	}
	sets := slices.DeleteFunc(slices.Clone(compiler.CustomSets), func(set compiler.CustomSet) bool {
		return !slices.ContainsFunc(c.Rules, func(rule Rule) bool { return rule.Set == set })
	})
	return compiler.Custom{Modules: c.traced(), Data: c.Data, Sets: sets, Reads: c.Reads, Keys: c.keys}
}

// traced returns the modules as they are evaluated. A set does not know which
// rule put a value in it, so each rule of the sets is made to say:
//
//	deny contains "No." if { ... }
//	regent_deny contains {"order": 1, "rule": "rules.rego:3", "value": "No."} if { ... }
func (c *Code) traced() []*ast.Module {
	order := map[*ast.Rule]int{}
	for i, rule := range c.Rules {
		order[rule.syntax] = i
	}
	var modules []*ast.Module
	for _, module := range c.Modules {
		traced := module.Syntax.Copy()
		for i, rule := range module.Syntax.Rules {
			if n, isTraced := order[rule]; isTraced {
				trace(traced.Rules[i], n+1, c.Rules[n])
			}
		}
		modules = append(modules, traced)
	}
	return modules
}

func trace(syntax *ast.Rule, order int, rule Rule) {
	// Errors go by a term's place, and the formatter by its text.
	at := *syntax.Location
	term := func(value ast.Value) *ast.Term {
		return ast.NewTerm(value).SetLocation(ast.NewLocation([]byte(value.String()), at.File, at.Row, at.Col))
	}
	value := syntax.Head.Key
	if whole := syntax.Head.Value; whole != nil {
		value = term(ast.Var(compiler.TracedPrefix + "value"))
		member := term(ast.Member.Call(value, whole).Value)
		some := ast.NewExpr(&ast.SomeDecl{Location: member.Location, Symbols: []*ast.Term{member}})
		syntax.Body.Append(some.SetLocation(member.Location))
	}
	name := term(ast.Var(rule.Set.Traced()))
	syntax.Head = ast.NewHead(name.Value.(ast.Var), term(ast.NewObject(
		ast.Item(term(ast.String("order")), term(ast.IntNumberTerm(order).Value)),
		ast.Item(term(ast.String("rule")), term(ast.String(rule.Name))),
		ast.Item(term(ast.String("value")), value),
	)))
	syntax.Head.Location, syntax.Head.Reference = name.Location, ast.Ref{name}
}
