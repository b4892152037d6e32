package inline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/table"
)

// named returns what a bare name stands for.
func (e *evaluator) named(written string) value {
	v, held := e.held(written)
	if !held {
		v = e.resolve(cmp.Or(e.aliases[written], written))
	}
	v.written = written
	return v
}

func (e *evaluator) resolve(full string) value {
	if len(full) > maxName {
		return value{kind: opaque}
	}
	full = cmp.Or(e.synonyms[full], full)
	if constant, ok := e.constants[full]; ok {
		constant.parts = slices.Clone(constant.parts)
		return constant
	}
	return value{kind: name, name: full}
}

func (e *evaluator) member(of value, member string) value {
	switch of.kind {
	case name:
		if e.bareCalls {
			e.noteWipe(of.name+"."+member, member)
		}
		return e.resolve(of.name + "." + member)
	case text, path, list:
		of.member, of.written = member, ""
		return of
	}
	return value{kind: opaque, chain: of.chain[max(0, len(of.chain)-maxName):] + "." + member}
}

// indexed reads os.environ["HOME"] and Perl's $ENV{HOME} as members.
func (e *evaluator) indexed(of value, args []argument) value {
	if of.kind != name || len(args) != 1 {
		return value{kind: opaque}
	}
	if e.language == Perl && args[0].kind == name {
		return e.member(of, args[0].name)
	}
	return e.member(of, e.charge(args[0].value).parts.known())
}

// module returns the module that an import names.
func (e *evaluator) module(specifier string) value {
	return e.resolve(strings.TrimPrefix(specifier, "node:"))
}

// assign follows `dir = "/etc"`, `cp = require("child_process")` and `{exec: run} = cp`.
func (e *evaluator) assign(target, v value) {
	for _, field := range target.fields {
		if v.kind == name && field.written != "" {
			e.alias(field.written, v.name+"."+cmp.Or(field.key, field.written))
		}
	}
	if target.written != "" {
		e.variables[target.written] = assignedOf(v)
	}
	// In Perl and Ruby a function's bare name is a call of it.
	if target.written != "" && !e.bareCalls && e.language != Awk {
		e.alias(target.written, v.name)
	}
}

func (e *evaluator) alias(local, full string) {
	if full == "" {
		delete(e.aliases, local)
	} else {
		e.aliases[local] = full
	}
}

// readImport reads an import statement that starts with this name, if it does.
func (e *evaluator) readImport(first string) bool {
	switch next := e.peek(); {
	case e.language == Python && first == "import":
		e.pythonImports("")
	case e.language == Python && first == "from" && next.kind == tokenName:
		if module := e.dotted(); e.accept("import") {
			e.pythonImports(module + ".")
		}
	case e.language == Node && first == "import" && next.text != "(" && next.text != ".":
		e.nodeImports()
	case e.language == Ruby && first == "include" && next.kind == tokenName:
		e.importAll(e.dotted() + ".")
	default:
		return false
	}
	return true
}

func (e *evaluator) accept(text string) bool {
	ok := e.peek().text == text
	if ok {
		e.take()
	}
	return ok
}

// dotted reads a name such as os.path, if one is next.
func (e *evaluator) dotted() string {
	var names []string
	for e.peek().kind == tokenName {
		names = append(names, e.take().text)
		if !e.accept(".") {
			break
		}
	}
	if full := strings.Join(names, "."); len(full) <= maxName {
		return full
	}
	return ""
}

// pythonImports reads `a, b as c`, `(a, b)` or `*`.
func (e *evaluator) pythonImports(prefix string) {
	if e.accept("*") {
		e.importAll(prefix)
		return
	}
	wrapped := e.accept("(")
	for more := true; more; more = e.accept(",") {
		for wrapped && e.peek().kind == tokenNewline {
			e.take()
		}
		imported := e.dotted()
		local := imported
		if e.accept("as") {
			local = e.dotted()
		}
		e.alias(local, prefix+imported)
	}
}

func (e *evaluator) importAll(prefix string) {
	for full := range e.functions {
		if local, ok := strings.CutPrefix(full, prefix); ok {
			e.alias(local, full)
		}
	}
}

var importPunctuation = table.Set("{ } , *")

// nodeImports reads `a, * as b, {c, d as e} from "module"`.
func (e *evaluator) nodeImports() {
	members := map[string]string{} // by local name; "" is the module itself
	inBraces := false
	for t := e.peek(); t.kind == tokenName || importPunctuation[t.text] || t.kind == tokenNewline; t = e.peek() {
		e.take()
		if t.text == "{" || t.text == "}" {
			inBraces = t.text == "{"
		}
		if t.kind != tokenName && t.text != "*" || t.text == "from" {
			continue
		}
		local := t.text
		if e.accept("as") {
			local = e.dotted()
		}
		members[local] = ""
		if inBraces && t.text != "default" {
			members[local] = "." + t.text
		}
	}
	if len(e.tokens) < 2 || e.tokens[1].kind != tokenPart {
		return
	}
	module := e.module(e.tokens[1].text).name
	for local, member := range members {
		e.alias(local, module+member)
	}
}
