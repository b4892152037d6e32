package bash

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/table"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// builtins has the builtins that change the shell or run code.
var builtins map[string]func(*walker, call) outcome

// The table refers to the walker, which refers to it.
func init() {
	plain := func(follow func(*walker, call)) func(*walker, call) outcome {
		return func(w *walker, c call) outcome {
			follow(w, c)
			return w.done()
		}
	}
	builtins = map[string]func(*walker, call) outcome{
		"cd": (*walker).changeDir, "pushd": (*walker).changeDir, "popd": (*walker).popDir,
		"break": (*walker).jump, "continue": (*walker).jump, "return": (*walker).leaveFunction, "exit": (*walker).exit,
		"eval": (*walker).eval, "printf": (*walker).printf,
		"source": plain((*walker).sourceFile), ".": plain((*walker).sourceFile),
		"trap": plain((*walker).trap), "alias": plain((*walker).alias),
		"set": plain((*walker).set), "shopt": plain((*walker).shopt), "shift": plain((*walker).shift),
		"unset": plain((*walker).unset), "let": plain((*walker).let),
		"test": plain((*walker).testCommand), "[": plain((*walker).testCommand),
		"read": plain((*walker).readCommand), "mapfile": plain((*walker).mapfile), "readarray": plain((*walker).mapfile),
		"getopts": plain((*walker).getopts), "wait": plain((*walker).wait),
		"complete": plain((*walker).complete), "compgen": plain((*walker).complete),
		"hash": plain((*walker).redefine), "enable": plain((*walker).redefine),
		"bind": plain((*walker).redefine), "fc": plain((*walker).redefine),
		":": plain(func(*walker, call) {}),
	}
	for name := range declarers {
		builtins[name] = plain((*walker).declareWords)
	}
}

// specialBuiltins keep their prefixes in POSIX mode.
var specialBuiltins = table.Set(": . source break continue eval exec exit export readonly return set shift times trap unset")

// bashBuiltins change the shell for certain, but other shells may lack them.
var bashBuiltins = table.Set("declare typeset let pushd popd")

func (w *walker) builtin(name string, c call, follow func(*walker, call) outcome) outcome {
	lacking := w.src.dialect != bash && bashBuiltins[name]
	if len(c.prefixes) == 0 && !lacking {
		return follow(w, c)
	}
	before := w.state
	w.withPrefixes(c.prefixes, specialBuiltins[name] || declarers[name], func() { follow(w, c) })
	if lacking {
		w.state = w.merge(w.state, before)
	}
	return w.done()
}

// operandsOf returns a builtin's arguments, less a leading --.
func operandsOf(c call) []word.Word {
	if len(c.words) > 1 && c.words[1].Is("--") {
		return c.words[2:]
	}
	return c.words[1:]
}

// hasFlag reports whether a builtin is given the option with this letter.
func (c call) hasFlag(letter string) bool {
	return slices.ContainsFunc(c.words[1:], func(arg word.Word) bool { return isOption(arg) && strings.Contains(arg.Head(), letter) })
}

func (w *walker) markWrapped(c call, start, end int) {
	command := &w.out.Commands[c.index]
	command.Wrapped = append(command.Wrapped, Range{Start: start, End: end})
}

func (w *walker) eval(c call) outcome {
	args := operandsOf(c)
	if len(args) == 0 || !w.spend(cost(args...)) {
		return w.done()
	}
	w.markWrapped(c, 0, len(c.words)-1)
	w.stdin = c.stdin
	if isOption(args[0]) {
		w.perhaps(func() { w.runText("eval", c, word.Join(args, " "), w.src.dialect) })
	} else {
		w.runText("eval", c, word.Join(args, " "), w.src.dialect)
	}
	return w.done()
}

func (w *walker) sourceFile(c call) {
	args := operandsOf(c)
	if len(args) == 0 {
		return
	}
	w.perhaps(func() {
		if len(args) > 1 {
			w.bind(&binding{name: positional, certain: true, value: args[1:]})
		}
		outer := w.frame
		w.frame = &frame{sourced: true}
		w.runFile("source", c, args[0], w.src.dialect)
		w.state, w.frame = w.merge(w.state, w.frame.returned), outer
	})
	w.makeUncertain()
}

func (w *walker) trap(c call) {
	args := operandsOf(c)
	if len(args) == 0 || len(args) == 1 && !args[0].Splits || args[0].Is("-") || args[0].Is("-p") || args[0].Is("-l") {
		return
	}
	at := len(c.words) - 1 - len(args)
	w.markWrapped(c, at, at+1)
	anytime := slices.ContainsFunc(args[1:], func(signal word.Word) bool { return !signal.Is("EXIT") && !signal.Is("0") })
	w.handler("trap", c, args[0], anytime)
}

func (w *walker) let(c call) {
	for i, arg := range c.words[1:] {
		// A pattern such as a*2 stays as it is unless some file matches it.
		var b word.Builder
		for _, part := range arg.Parts {
			if part.Kind == word.Glob {
				part.Kind = word.Literal
				w.evaluateUnknown(arg)
			}
			b.Add(part)
		}
		if i == 0 {
			w.evaluate(b.Word())
		} else {
			w.perhaps(func() { w.evaluate(b.Word()) })
		}
	}
}

// testCommand follows test -v, which evaluates a subscript.
func (w *walker) testCommand(c call) {
	for i := 1; i < len(c.words); i++ {
		flag, name := c.words[i-1], c.words[i]
		chosen := w.originOf(name).chosen
		switch {
		case flag.Is("-v"):
			w.variableName(name)
		case chosen && (name.Splits || name.Parts[0].Kind == word.Glob && len(name.Parts) == 1),
			mayBeOptions(flag) && (chosen || strings.Contains(name.Head(), "[")):
			// What is unknown may be -v, its operand, or both.
			w.evaluateUnknown(name)
		}
	}
}

// redefine refuses the uses of hash, enable, bind and fc that make later input
// run something else, or that run earlier input.
func (w *walker) redefine(c call) {
	name, args := c.words[0].String(), c.words[1:]
	has := func(flag string) bool { return c.hasFlag(flag) || slices.ContainsFunc(args, mayBeOptions) }
	operands := slices.ContainsFunc(args, func(arg word.Word) bool { return !isOption(arg) })
	var changes bool
	switch name {
	case "hash":
		changes = has("p") && len(args) > 1 || slices.ContainsFunc(args, func(arg word.Word) bool { return arg.Splits && w.originOf(arg).chosen })
	case "enable":
		changes = operands
	case "bind":
		changes = has("f") || slices.ContainsFunc(args, func(arg word.Word) bool { return strings.Contains(arg.String(), ":") })
		for _, arg := range args {
			if _, code, found := arg.Cut(":"); found && has("x") {
				w.handler(name, c, code, false)
			}
		}
	case "fc":
		changes = !has("l") || has("e") || has("s")
	}
	if !changes {
		return
	}
	u := Unresolved{Cause: Dynamic,
		Reason: "As it is used here, " + name + " makes the shell run something other than what is written. Write the commands out instead."}
	if name == "bind" && !has("x") {
		w.atPrompt = append(w.atPrompt, u)
	} else {
		w.unresolved(u)
	}
}
