package custom

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// flow follows the parts of a call through compiled rules, by way of variables, helpers
// and built-ins, to find the keys that they read. OPA's compiler has by then resolved
// names, given each call an expression of its own, and put each binding before its uses.
type flow struct {
	compiler *ast.Compiler
	data     value

	reads []keyRead
	// looks counts the references to any part of the input but the caller and the tool.
	looks int
	known map[ruleCall]summary
	// files has the modules that rules reach, and dataKeys the top-level keys of data.
	files, dataKeys map[string]bool
}

// keyRead is some keys that are looked for in an object of the input.
type keyRead struct {
	parent ast.Ref
	keys   []string
	// when has expressions that hold whenever the read matters.
	when []string
}

type ruleCall struct {
	rule      *ast.Rule
	arguments string
}

// summary is what following a rule gave.
type summary struct {
	value value
	reads []keyRead
	looks int
}

// scope has the variables that are bound so far.
type scope struct {
	values map[ast.Var]value
	// plain has the definitions of those that can stand in a guard.
	plain map[ast.Var]ast.Value
}

func (s scope) inner() scope { return scope{maps.Clone(s.values), maps.Clone(s.plain)} }

// rule returns the value of a rule, or of a function for some arguments.
func (f *flow) rule(rule *ast.Rule, arguments []value) (result value) {
	call, reads, looks := ruleCall{rule, fmt.Sprint(arguments)}, len(f.reads), f.looks
	if known, isKnown := f.known[call]; isKnown {
		f.reads, f.looks = append(f.reads, known.reads...), f.looks+known.looks
		return known.value
	}
	f.files[rule.Location.File] = true
	for branch := rule; branch != nil; branch = branch.Else {
		s, head := scope{map[ast.Var]value{}, map[ast.Var]ast.Value{}}, branch.Head
		for i, argument := range arguments[:min(len(arguments), len(head.Args))] {
			f.unify(s, head.Args[i], argument)
		}
		if head.Value == nil {
			result = append(result, f.body(s, branch.Body, head.Key).wrapped(1)...)
		} else {
			result = append(result, f.body(s, branch.Body, head.Value)...)
		}
	}
	result, f.reads = distinct(result), append(f.reads[:reads], distinct(f.reads[reads:])...)
	f.known[call] = summary{result, slices.Clone(f.reads[reads:]), min(f.looks-looks, 1)}
	return result
}

// body follows some expressions, and returns the value of a term after them.
func (f *flow) body(s scope, body ast.Body, head *ast.Term) (result value) {
	var guards []string
	start := len(f.reads)
	for _, expr := range body {
		looks := f.looks
		variable, definition := s.definition(expr, f.compiler)
		switch f.expr(s, expr); {
		case f.looks > looks:
		case definition != nil:
			s.plain[variable] = definition
		default:
			guards = append(guards, s.guard(expr)...)
		}
	}
	if head != nil {
		result = f.term(s, head)
	}
	for i := start; i < len(f.reads); i++ {
		f.reads[i].when = distinct(slices.Concat(guards, f.reads[i].when))
	}
	return result
}

func (f *flow) expr(s scope, expr *ast.Expr) {
	start := len(f.reads)
	switch terms := expr.Terms.(type) {
	case *ast.Term:
		f.term(s, terms)
	case []*ast.Term:
		f.call(s, expr.Operator(), terms[1:])
	case *ast.Every:
		domain, inner := f.term(s, terms.Domain), s.inner()
		if terms.Key != nil {
			f.unify(inner, terms.Key, domain.keys())
		}
		f.unify(inner, terms.Value, domain.at(nil))
		f.body(inner, terms.Body, nil)
	default:
		ast.WalkBodies(expr, func(body ast.Body) bool {
			f.body(s.inner(), body, nil)
			return true
		})
	}
	// What was tested under a "with" says nothing of the real input.
	for i := start; len(expr.With) > 0 && i < len(f.reads); i++ {
		f.reads[i].when = nil
	}
}

// unify binds the free variables of a pattern to a value.
func (f *flow) unify(s scope, pattern *ast.Term, v value) {
	switch inside := pattern.Value.(type) {
	case ast.Var:
		if _, isBound := s.values[inside]; !isBound {
			s.values[inside] = v
		}
		f.compare(s.values[inside], v)
	case ast.String:
		f.compare(value{{constant: inside}}, v)
	case *ast.Array:
		eachMember(inside, func(i, element *ast.Term) { f.unify(s, element, v.at(value{{constant: i.Value}})) })
	case ast.Object:
		inside.Foreach(func(key, member *ast.Term) { f.unify(s, member, f.index(v, f.term(s, key))) })
	}
}

func (f *flow) term(s scope, term *ast.Term) (result value) {
	if ast.IsConstant(term.Value) {
		return value{{constant: term.Value}}
	}
	switch inside := term.Value.(type) {
	case ast.Var:
		return s.values[inside]
	case ast.Ref:
		return f.ref(s, inside)
	case *ast.ArrayComprehension:
		result = f.body(s.inner(), inside.Body, inside.Term)
	case *ast.SetComprehension:
		result = f.body(s.inner(), inside.Body, inside.Term)
	case *ast.ObjectComprehension:
		result = f.body(s.inner(), inside.Body, inside.Value)
	default:
		eachMember(inside, func(_, member *ast.Term) { result = append(result, f.term(s, member)...) })
	}
	return result.wrapped(1)
}

// callerFields are the parts of the input that a guard may test.
var callerFields = []string{"tool", "server", "grant", "session"}

func (f *flow) ref(s scope, ref ast.Ref) (result value) {
	keys := keysOf(ref.StringPrefix())
	switch {
	case ref.HasPrefix(ast.InputRootRef):
		if len(keys) == 0 || !slices.Contains(callerFields, keys[0]) {
			f.looks++
		}
		return f.descend(s, value{{path: ast.InputRootRef}}, ref[1:])
	case !ref.HasPrefix(ast.DefaultRootRef) || len(keys) == 0:
		return f.descend(s, f.term(s, ref[0]), ref[1:])
	}
	f.dataKeys[keys[0]] = true
	// All rules are followed first, as descending binds the reference's variables.
	byLength := make([]value, len(keys)+2)
	byLength[1] = f.data
	for _, rule := range f.compiler.GetRules(ref.StringPrefix()) {
		name := rule.Module.Package.Path.Extend(rule.Head.Ref())
		shared := min(len(keys)+1, len(name.StringPrefix()))
		byLength[shared] = append(byLength[shared], f.rule(rule, nil).wrapped(len(name)-shared)...)
	}
	for length, v := range byLength {
		if len(v) > 0 {
			for _, key := range ref[length : len(keys)+1] {
				v = f.index(v, value{{constant: key.Value}})
			}
			result = append(result, v...)
		}
	}
	return f.descend(s, result, ref[len(keys)+1:])
}

func (f *flow) descend(s scope, v value, keys []*ast.Term) value {
	for _, term := range keys {
		key := f.term(s, term)
		if !term.IsGround() {
			f.unify(s, term, v.keys())
		}
		v = f.index(v, key)
	}
	return v
}

// index returns the members of v under a key, and notes the read.
func (f *flow) index(v, key value) value {
	f.compare(slices.DeleteFunc(slices.Clone(v), func(o origin) bool { return o.constant != nil && o.depth == 0 }).keys(), key)
	return v.at(key)
}

// compare notes a read where the keys of an object of the input meet constants.
func (f *flow) compare(a, b value) {
	for _, pair := range [][2]value{{a, b}, {b, a}} {
		for _, o := range pair[0] {
			if !o.isKey || o.depth > 0 {
				continue
			}
			read := keyRead{parent: o.path}
			constants, _ := pair[1].constants()
			for _, constant := range constants {
				if key, isKey := constant.(ast.String); isKey {
					read.keys = append(read.keys, string(key))
				}
			}
			if read.keys != nil {
				f.reads = append(f.reads, read)
			}
		}
	}
}

func (f *flow) call(s scope, operator ast.Ref, operands []*ast.Term) {
	var arguments []value
	for _, operand := range operands {
		arguments = append(arguments, f.term(s, operand))
	}
	var result value
	switch name := strings.TrimPrefix(operator.String(), "data.regent."); {
	case name == ast.Equality.Name:
		f.unify(s, operands[0], arguments[1])
		f.unify(s, operands[1], arguments[0])
		return
	case ast.BuiltinMap[name] != nil, operator.HasPrefix(libPackage):
		result = f.builtin(s, name, operands, arguments)
	default:
		for _, rule := range f.compiler.GetRulesExact(operator) {
			result = append(result, f.rule(rule, arguments[:len(rule.Head.Args)])...)
		}
	}
	if len(operands) > f.compiler.GetArity(operator) {
		f.unify(s, operands[len(operands)-1], result)
	}
}

// builtin knows the functions that read keys, or hand on parts of their arguments.
func (f *flow) builtin(s scope, name string, operands []*ast.Term, arguments []value) value {
	switch name {
	case "lib.commands":
		f.looks++
	case "lib.arg", "lib.optional_arg":
		f.looks++
		// They check their own keys.
		return f.get(s, value{{path: argsRef}}, operands[0], true, value.at)
	case "object.get":
		return slices.Concat(f.get(s, arguments[0], operands[1], false, f.index), arguments[2])
	case "object.keys":
		return arguments[0].keys().wrapped(1)
	case "equal", "neq":
		f.compare(arguments[0], arguments[1])
	case "internal.member_2":
		f.compare(arguments[0], arguments[1].at(nil))
	case "internal.member_3":
		f.index(arguments[2], arguments[0])
	case "and", "minus", "object.filter", "json.filter", "object.subset":
		f.compare(arguments[0].keys(), slices.Concat(arguments[1].keys(), arguments[1].at(nil)))
		return arguments[0]
	case "object.union", "array.concat", "or":
		return slices.Concat(arguments[0], arguments[1])
	case "object.remove", "json.remove", "json.patch", "array.slice":
		return arguments[0]
	case "array.reverse", "sort":
		return arguments[0].at(nil).wrapped(1)
	case "object.union_n", "union", "max", "min":
		return arguments[0].at(nil)
	}
	return nil
}

// get follows a path, which is a key or an array of them, or with dotted a string of them.
func (f *flow) get(s scope, from value, path *ast.Term, dotted bool, step func(v, key value) value) (result value) {
	if steps, isArray := path.Value.(*ast.Array); isArray {
		steps.Foreach(func(key *ast.Term) { from = step(from, f.term(s, key)) })
		return from
	}
	var keys value
	all := f.term(s, path)
	for _, o := range all {
		steps, isArray := o.constant.(*ast.Array)
		if text, isText := o.constant.(ast.String); isText && dotted {
			steps, isArray = ast.NewArray(), true
			for key := range strings.SplitSeq(string(text), ".") {
				steps = steps.Append(ast.StringTerm(key))
			}
		}
		if isArray && o.depth == 0 {
			result = append(result, f.get(s, from, ast.NewTerm(steps), false, step)...)
		} else {
			keys = append(keys, o)
		}
	}
	if len(keys) > 0 || len(all) == 0 {
		result = append(result, step(from, keys)...)
	}
	return result
}
