package bash

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/table"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// reach says what a program's name can refer to.
type reach uint8

const (
	programsOnly reach = iota
	builtinsToo
	functionsToo
)

// call is a command whose words are expanded.
type call struct {
	words []word.Word
	reach reach
	stdin stream
	// prefixes are the variables that are set for it alone.
	prefixes []assignment
	// written has the words of a declaration that were written as assignments.
	written map[int]assignment
	// index is its place among the commands, once it is reported.
	index int
	// onlyParses is set for a shell that is given -n.
	onlyParses bool
}

// simple walks a simple command.
func (w *walker) simple(cmd *syntax.CallExpr, redirects []*syntax.Redirect) outcome {
	w.checkRedirects(cmd.Args, redirects)
	if len(cmd.Args) > 0 {
		w.negatedSubshell(cmd.Args[0])
	}
	before, keyword := w.state, w.keyword
	words, guesses := w.expandWords(cmd.Args)
	w.wrapInKeyword(keyword, cmd, words)
	if len(words) == 0 {
		for _, a := range cmd.Assigns {
			w.assign(w.assignment(a))
		}
		o := w.redirect(redirects)
		return w.close(o, -1, w.done())
	}
	o := w.redirect(redirects)
	c := call{words: words, reach: functionsToo, stdin: w.input(), prefixes: w.prefixes(cmd.Assigns)}
	index := len(w.out.Commands)
	result := w.runGuessing(c, guesses)
	if len(w.aliases) > 0 {
		result = w.expandAliases(cmd, before, result)
	}
	if o.input && len(words) == 1 && words[0].Is("exec") {
		w.reopen()
	}
	if _, named := programName(words[0]); !named || w.stopped {
		index = -1
	}
	return w.close(o, w.innermostCommand(index), result)
}

// negatedSubshell walks a first word such as !(a), which is a pattern only if
// the shell has extglob on.
func (w *walker) negatedSubshell(first *syntax.Word) {
	if len(first.Parts) != 1 {
		return
	}
	if glob, ok := first.Parts[0].(*syntax.ExtGlob); ok && glob.Op == syntax.GlobExcept && glob.Pattern != nil {
		w.subshell(func() outcome { return w.script(w.src.with(glob.Pattern.Value)) })
	}
}

// innermostCommand returns the command that a transparent wrapper stands for.
func (w *walker) innermostCommand(index int) int {
	for index >= 0 && index+1 < len(w.out.Commands) {
		c := &w.out.Commands[index]
		if name, _ := programName(c.Program); c.Role != Transparent || len(c.Wrapped) == 0 || isShell(name) {
			break
		}
		index++
	}
	return index
}

// prefixes expands the assignments before a command. Each sees those before it.
func (w *walker) prefixes(assigns []*syntax.Assign) (all []assignment) {
	if len(assigns) == 0 {
		return nil
	}
	before := w.state
	for _, a := range assigns {
		prefix := w.assignment(a)
		all = append(all, prefix)
		w.store(prefix)
	}
	for _, prefix := range all {
		w.rebind(prefix.name, before.lookup(prefix.name))
	}
	return all
}

// withPrefixes walks code that sees a command's prefixes. If lasts is set, they
// may stay afterwards.
func (w *walker) withPrefixes(prefixes []assignment, lasts bool, walk func()) {
	before := w.state
	w.storeAll(prefixes)
	during := w.state
	walk()
	for _, prefix := range prefixes {
		old, now := before.lookup(prefix.name), w.state.lookup(prefix.name)
		if lasts || now != during.lookup(prefix.name) {
			old = either(old, now)
		}
		w.rebind(prefix.name, old)
	}
}

// runGuessing runs a call, and then each guess at its words.
func (w *walker) runGuessing(c call, guesses []value) outcome {
	before, written := w.state, c.words
	result := w.run(c)
	for i, words := range guesses {
		if len(words) == 0 || sameWords(words, written) || slices.ContainsFunc(guesses[:i], func(old value) bool { return sameWords(old, words) }) {
			continue
		}
		w.state, c.words = before, words
		first := len(w.out.Commands)
		other := w.run(c)
		for i := range w.out.Commands[first:] {
			w.out.Commands[first+i].Guess = true
		}
		if result.output != nil && !result.output.Has(word.Unknown) {
			// It may print either, and what the first prints does not say so.
			result.output = nil
		}
		result.ok, result.failed = w.merge(result.ok, other.ok), w.merge(result.failed, other.failed)
	}
	w.state = w.merge(result.ok, result.failed)
	return result
}

// programName returns the last component of a program's path, if it is literal.
func programName(program word.Word) (name string, known bool) {
	if len(program.Parts) == 0 {
		return "", true
	}
	last := program.Parts[len(program.Parts)-1]
	slash := strings.LastIndexByte(last.Text, '/')
	return last.Text[slash+1:], last.Kind == word.Literal && (slash >= 0 || len(program.Parts) == 1)
}

// run reports a command and all that it runs in turn.
func (w *walker) run(c call) outcome {
	if len(c.words) == 0 {
		return w.done()
	}
	if w.amidInput {
		if name, harmless := w.harmlessName(c.words[0]); harmless {
			c.words = append(value{name}, c.words[1:]...)
		}
	}
	program := c.words[0]
	name, named := programName(program)
	if !named || !isSingle(program) && !w.inPlainFolder(program) {
		w.unknownProgram(c, named)
	}
	if !named {
		return w.done()
	}
	w.spend(w.dirsCost())
	var ok bool
	c.index, ok = w.addCommand(Command{Program: program, Args: c.words[1:], Dirs: w.dirs(), Input: c.stdin.text, Feeders: c.stdin.from,
		OpenInput: c.stdin.kind == untouched, Output: w.output, Site: w.site})
	if !ok {
		return w.done()
	}
	result := w.dispatch(name, c)
	w.recordAll(c.prefixes, w.innermostCommand(c.index))
	if len(c.prefixes) > 0 {
		result.ok, result.failed = w.merge(result.ok, w.state), w.merge(result.failed, w.state)
	}
	return result
}

// shellVariables hold the name of a shell, which runs what it is fed.
var shellVariables = table.Set("SHELL BASH 0")

func (w *walker) unknownProgram(c call, named bool) {
	reason := "A program's name comes from a variable, substitution or pattern, so it is not known before it runs. Write the name out."
	if named {
		reason = "A program's folder is an unquoted variable, substitution or pattern, which could turn into another command. Put the path in double quotes."
	}
	from := w.originOf(c.words[0]).from
	if shellVariables[strings.Trim(c.words[0].String(), "${}")] {
		from = w.union(from, c.stdin.from)
	}
	w.unresolved(Unresolved{Cause: Dynamic, Reason: reason, CodeFrom: from})
	if !named {
		w.recordAll(c.prefixes, -1)
	}
	if c.reach != programsOnly {
		w.makeUncertain()
	}
}

// dispatch follows a command that has been reported.
func (w *walker) dispatch(name string, c call) outcome {
	f := w.functionNamed(c.words[0])
	if f == nil || c.reach != functionsToo {
		return w.execute(name, c)
	}
	before := w.state
	w.callFunction(f, c)
	// In POSIX mode the special builtins come before functions.
	if w.trusts(f) && !specialBuiltins[name] {
		w.out.Commands[c.index].Role = Function
		return w.done()
	}
	called := w.state
	w.state = before
	w.execute(name, c)
	w.state = w.merge(called, w.state)
	return w.done()
}

// execute follows a builtin or program.
func (w *walker) execute(name string, c call) outcome {
	if follow := builtins[name]; follow != nil && c.reach != programsOnly && c.words[0].Is(name) {
		return w.builtin(name, c, follow)
	}
	// Only the system's own program is trusted to do what its name says.
	path, known := c.words[0].Value()
	name = strings.ToLower(name)
	installedAs, installed := programs.Installed(path)
	trusted := known && installed && installedAs == name
	result := w.done()
	w.changeFiles(name, c)
	if strings.Contains(c.words[0].String(), "/") {
		w.runProgramFile(c)
	}
	switch {
	case isShell(name):
		if w.shell(name, c, trusted); w.isWrapper(name) {
			w.unwrap(name, c, trusted)
		}
	case programs.Wraps(name) || w.isWrapper(name):
		w.interpreter(name, c)
		result = w.unwrap(name, c, trusted)
	case w.interpreter(name, c):
	case c.stdin.kind == ownScript && readsFewBytes(name, c.words[1:]):
		w.readInput(name)
	case trusted && w.captured:
		result.output = w.printed(name, c)
	}
	if trusted && w.output == Piped && result.paths == nil {
		result.paths = likelyPaths(name, c)
	}
	return result
}

// Knows reports whether a name is that of a shell, or of a builtin that is followed.
func Knows(name string) bool { return isShell(name) || builtins[name] != nil }
