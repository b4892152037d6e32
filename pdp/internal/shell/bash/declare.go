package bash

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/pdp/internal/shell/table"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// declarers are the builtins whose arguments are assignments.
var declarers = table.Set("declare typeset local export readonly")

// declaration walks export and its like where they are written plainly, so that
// their values are neither split nor globbed.
func (w *walker) declaration(clause *syntax.DeclClause, redirects []*syntax.Redirect) outcome {
	words := value{w.literal(clause.Variant.Value)}
	// written has the assignments that the parser saw as such, by their word.
	written := map[int]assignment{}
	for _, node := range clause.Args {
		switch {
		case !w.spend(stepCost):
		case node.Name == nil && node.Value != nil:
			more, guesses := w.expandWords([]*syntax.Word{node.Value})
			words = append(append(words, more...), slices.Concat(guesses...)...)
		case node.Naked:
			w.arithmetic(node.Index)
			words = append(words, w.literal(node.Name.Value))
		default:
			a := w.assignment(node)
			a.perhaps = w.hasBraces(node.Value) || a.perhaps
			written[len(words)] = a
			shown := word.Concat(word.Of(a.name+"="), word.Join(a.value, " "))
			words = append(words, word.Word{Parts: shown.Parts})
		}
	}
	w.checkRedirects(nil, redirects)
	o := w.redirect(redirects)
	c := call{words: words, reach: functionsToo, stdin: w.input(), prefixes: w.prefixes(clause.Assigns), written: written}
	index := len(w.out.Commands)
	result := w.run(c)
	if w.stopped {
		index = -1
	}
	return w.close(o, index, result)
}

// hasBraces reports whether brace expansion may apply to a value, as it does to
// the arguments of a builtin but not to an assignment.
func (w *walker) hasBraces(v *syntax.Word) bool {
	found := v != nil && slices.ContainsFunc(v.Parts, func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return ok && strings.Contains(lit.Value, "{")
	})
	if found && (strings.Contains(w.src.slice(v), ",") || strings.Contains(w.src.slice(v), "..")) {
		w.unfamiliar("unquoted braces in a declared value")
	}
	return found
}

// declareWords follows export, declare, local, readonly and typeset.
func (w *walker) declareWords(c call) {
	name := c.words[0].String()
	flags, i := "", 1
	for ; i < len(c.words); i++ {
		text, known := c.words[i].Value()
		if !known || !strings.HasPrefix(text, "-") && !strings.HasPrefix(text, "+") {
			break
		}
		flags += text
		if !w.spend(len(flags)) {
			return
		}
	}
	if strings.ContainsAny(flags, "fF") {
		// A function that is read-only outlives its next definition.
		if name == "export" || name == "readonly" || strings.ContainsAny(flags, "xr") {
			w.exposeFunctions()
		}
		return
	}
	for ; i < len(c.words) && w.spend(stepCost); i++ {
		a, assigns := c.written[i]
		if !assigns {
			var known bool
			if a, assigns, known = w.readDeclared(c.words[i], name); !known {
				continue
			}
		}
		w.declare(name, flags, a, assigns)
	}
}

// readDeclared reads an argument that was not written as an assignment.
func (w *walker) readDeclared(arg word.Word, builtin string) (a assignment, assigns, known bool) {
	target, v, assigns := arg.Cut("=")
	_, literal := arg.Value()
	if !assigns && !literal || arg.Splits {
		if builtin != "export" {
			w.variableName(arg)
			w.variablesVolatile = w.variablesVolatile || mayBeOptions(arg)
		}
		w.assignAny(arg)
		if !assigns {
			return a, false, false
		}
	}
	if strings.Contains(target, "[") {
		// The subscript may itself hold an equals sign.
		w.evaluate(arg.From(strings.IndexByte(target, '[')))
		target, a.element = target[:strings.IndexByte(target, '[')], true
	}
	a.name, a.appends = strings.CutSuffix(target, "+")
	a.value, a.perhaps = value{word.Word{Parts: v.Parts}}, !isSingle(arg)
	return a, assigns, isIdentifier(a.name)
}

// declare follows one argument of the builtin, which has the flags.
func (w *walker) declare(builtin, flags string, a assignment, assigns bool) {
	has := func(letters string) bool { return strings.ContainsAny(flags, letters) }
	scoped := builtin != "export" && builtin != "readonly"
	if scoped && w.frame != nil {
		w.frame.locals = append(w.frame.locals, a.name)
	}
	if scoped && has("i") {
		made(&w.attributes)[a.name] |= integer
	}
	if scoped && has("luc") || has("A") {
		made(&w.attributes)[a.name] |= transformed
	}
	if has("aA") {
		made(&w.arrays)[a.name] = true
	}
	if scoped && has("n") {
		w.reference(a, assigns)
	}
	switch {
	case assigns:
		if !a.list && (has("aA") || scoped && w.mayBeArray(a.name)) {
			w.compoundValue(a)
		}
		// With other flags, or in the wrong place, the builtin may refuse or
		// set a variable that a local one hides.
		a.perhaps = a.perhaps || strings.Trim(flags, "-xrai") != "" || !scoped && has("xri") || builtin == "local" && (w.frame == nil || w.frame.sourced)
		if scoped && w.frame != nil && (a.appends || w.mayBeArray(a.name)) {
			a.element = a.element || !a.list || a.appends
		}
		w.assign(a)
	case builtin == "export" && !has("n") || has("x") && !has("+"):
		w.addVariable(Variable{Name: a.name, Value: w.text(w.read(a.name, "$"+a.name, quoted)), Command: -1})
	}
	if !assigns && scoped && w.frame != nil {
		w.forget(a.name)
	}
	if builtin == "readonly" || has("r") {
		made(&w.attributes)[a.name] |= readOnly
	}
}

func (w *walker) mayBeArray(name string) bool {
	return w.arrays[name] || special[name] != 0
}

// compoundValue follows a string such as '($(a))', which declare parses as a
// list if the variable is an array.
func (w *walker) compoundValue(a assignment) {
	if text := a.value[0]; strings.HasPrefix(text.Head(), "(") || text.Head() == "" && w.originOf(text).chosen {
		w.runText("declare", call{index: -1}, word.Concat(word.Of(a.name+"="), text), bash)
		made(&w.attributes)[a.name] |= transformed
	}
}

// reference follows declare -n, after which any assignment may set its target.
func (w *walker) reference(a assignment, assigns bool) {
	w.variablesVolatile = true
	if assigns && len(a.value) == 1 {
		w.assignUnknown(a.value[0], origin{chosen: true})
	}
	// A loop or a later assignment can point it elsewhere.
	w.evaluateUnknown(word.Of(a.name))
}

// forget notes that a variable may have lost its value.
func (w *walker) forget(name string) {
	w.bind(either(w.state.lookup(name), &binding{name: name, certain: true}).uncertain())
}

func (w *walker) unset(c call) {
	flags := ""
	for _, arg := range c.words[1:] {
		if text, known := arg.Value(); known && isOption(arg) {
			flags = text
			continue
		}
		name, known := w.variableName(arg)
		if !known {
			w.assignAny(arg)
			w.unsetsFunctions = true
			continue
		}
		if f := w.state.lookup(functionKey(name)); f != nil {
			w.bind(f.uncertain())
			w.unsetsFunctions = true
		}
		if flags == "-f" {
			continue
		}
		if name == "PATH" {
			// Without it, programs are looked for in the working directory.
			w.addVariable(Variable{Name: name, Command: -1})
		}
		// In a function, unset may bring back a value that a local one hid.
		if w.frame == nil && flags == "" && arg.Is(name) && w.attributesOf(name) == 0 && c.words[1].Is(name) {
			w.bind(&binding{name: name, certain: true})
		} else {
			w.forget(name)
		}
	}
}
