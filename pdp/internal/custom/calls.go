package custom

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

var argsRef, internalRef = ast.MustParseRef("input.args"), ast.MustParseRef("input.shell.internal")

// checkCalls finds calls that could never match, or that a missing argument
// would skip, since either makes a rule silently not fire.
func (l *loader) checkCalls(module Module) {
	check := func(call []*ast.Term) {
		if len(call) < 2 {
			return
		}
		first, at := call[1], l.Position(cmp.Or(call[1].Location, module.Syntax.Package.Location))
		text, isText := first.Value.(ast.String)
		switch name := functionName(module.Syntax, call[0]); name {
		case "lib.under", "lib.host", "lib.host_in", "lib.yaml_documents":
			if ref, isRef := first.Value.(ast.Ref); isRef && ref.HasPrefix(argsRef) {
				l.problems.Warnf(at, `if this argument is missing or miscased, %s is not called and the rule does not fire; read it with lib.arg(PATH, "string")`, name)
			}
		case "lib.commands":
			if fix := commandFix(string(text)); isText && fix != "" {
				l.problems.Errorf(at, "%s cannot match every such command; %s", source.Quote(string(text)), fix)
			}
		case "yaml.unmarshal":
			if !isText {
				l.problems.Warnf(at, "yaml.unmarshal reads only the first document, so a second would get past this rule; use lib.yaml_documents")
			}
		case "object.get":
			// The type checker does not follow a path that is given this way.
			if len(call) > 2 && pathOfGet(first, call[2]).HasPrefix(internalRef) {
				l.problems.Errorf(at, internalIsPrivate)
			}
		case "regex.match":
			if _, err := regexp.Compile(string(text)); err != nil {
				l.problems.Errorf(at, "%s", source.Tame(err.Error()))
			}
		}
	}
	ast.NewGenericVisitor(func(node any) bool {
		if expr, isExpr := node.(*ast.Expr); isExpr && expr.IsCall() {
			check(expr.Terms.([]*ast.Term))
		} else if call, isCall := node.(ast.Call); isCall {
			check(call)
		}
		return false
	}).Walk(module.Syntax)
}

// pathOfGet returns the reference that a call of object.get stands for.
func pathOfGet(object, key *ast.Term) ast.Ref {
	ref, _ := object.Value.(ast.Ref)
	if keys, isPath := key.Value.(*ast.Array); isPath {
		keys.Foreach(func(key *ast.Term) { ref = ref.Append(key) })
		return ref
	}
	return ref.Append(key)
}

// functionName names a function of the library lib.NAME, however it was imported.
func functionName(module *ast.Module, operator *ast.Term) string {
	ref, _ := operator.Value.(ast.Ref)
	for _, imported := range module.Imports {
		if path, isRef := imported.Path.Value.(ast.Ref); isRef && len(ref) > 0 && ref[0].Value == imported.Name() {
			ref = path.Concat(ref[1:])
			break
		}
	}
	return strings.TrimPrefix(ref.String(), "data.regent.")
}

// commandFix says what is wrong with an argument of lib.commands, if anything is.
func commandFix(name string) string {
	words := strings.Fields(name)
	switch {
	case len(words) == 0, strings.Contains(words[0], "/"), strings.ContainsAny(name, "*|"):
		return "name one program, with no folder or wildcard"
	case slices.ContainsFunc(words, func(w string) bool { return strings.HasPrefix(w, "-") }):
		return "leave flags out, and test them with lib.has_flag"
	case len(words) == 1:
		return ""
	}
	usual := programs.Read(programs.Name(words[0]), []word.Word{word.Of(words[1])})[0].Subcommand
	if usual == "" || usual == words[1] {
		return ""
	}
	return "use the subcommand's usual name, " + source.Quote(usual)
}
