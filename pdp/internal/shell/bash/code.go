package bash

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// firstHole is the first of the private-use characters that stand for the parts
// of a script string which are not literal.
const (
	firstHole = '\U000F0000'
	maxHoles  = 4096
)

// child walks code in a new shell, whose $0, $1 and so on are params. It may or
// may not inherit each variable and function.
func (w *walker) child(c call, params value, walk func()) {
	stdin, reopened, interactive := w.stdin, w.reopened, w.interactive
	w.subshell(func() outcome {
		w.storeAll(c.prefixes)
		w.makeUncertain()
		for _, name := range [...]string{"IFS", "PWD", "0", positional} {
			w.rebind(name, nil)
		}
		if len(params) > 0 {
			rest, exact := shifted(params, 1)
			if !exact {
				rest = params
			}
			w.bind(&binding{name: "0", certain: true, value: value{w.oneOf(params[0], "0")}})
			w.bind(&binding{name: positional, certain: true, value: rest})
		}
		w.stdin, w.reopened, w.interactive, w.frame = c.stdin, stream{}, false, nil
		walk()
		return w.done()
	})
	w.stdin, w.reopened, w.interactive = stdin, reopened, interactive
}

// isSafeCode reports whether the parts of a script that are not literal cannot
// change how it parses.
func isSafeCode(code word.Word) bool {
	return !code.Has(word.Unknown) && !code.Has(word.Glob) && !code.Has(word.Below) && !code.Splits
}

// runText walks a script that the command c, called name, is given as a word.
func (w *walker) runText(name string, c call, code word.Word, d dialect) {
	if w.isSetup(code) {
		w.runsOutputOf(c, w.originOf(code).from)
		w.makeUncertain()
		return
	}
	if !isSafeCode(code) {
		reason := "The script given to " + name + " holds a variable, substitution or file name that is not known before it runs. " +
			"Write the values out, or put the script in single quotes and pass them as arguments. " +
			"If a command prints the script, save that to a file and look at it first."
		w.unknownCode(c, reason, w.originOf(code).from)
		defer w.makeUncertain()
		if len(code.Parts) == 1 {
			return
		}
		// What the holes stand for may well be what makes the rest parse.
		defer w.drop(len(w.out.Unresolved), Syntax)
	}
	w.script(w.sourceOf(code, d))
}

// drop forgets what was unresolved for one of the causes from start on.
func (w *walker) drop(start int, causes ...Cause) {
	kept := slices.DeleteFunc(w.out.Unresolved[start:], func(u Unresolved) bool { return slices.Contains(causes, u.Cause) })
	w.out.Unresolved = w.out.Unresolved[:start+len(kept)]
}

// unknownCode notes that c runs code which cannot be seen, from the commands in from.
func (w *walker) unknownCode(c call, reason string, from []int) {
	w.runsOutputOf(c, from)
	w.unresolved(Unresolved{Cause: Dynamic, Reason: reason, CodeFrom: from})
}

func (w *walker) runsOutputOf(c call, from []int) {
	if c.index >= 0 {
		command := &w.out.Commands[c.index]
		command.CodeFrom = w.union(command.CodeFrom, from)
	}
}

// sourceOf turns a word into text that can be parsed.
func (w *walker) sourceOf(code word.Word, d dialect) source {
	src := source{dialect: d, dirs: w.state.dirs}
	if text, known := code.Value(); known {
		src.text = text
		return src
	}
	var text []byte
	for _, part := range code.Parts {
		switch {
		case !w.spend(partCost + len(part.Text)/4):
		case part.Kind == word.Literal || part.Kind == word.Glob:
			if strings.ContainsFunc(part.Text, func(r rune) bool { return r >= firstHole }) {
				w.unfamiliar("a private-use character in a script string")
			}
			text = append(text, part.Text...)
		case len(src.holes) == maxHoles:
			w.exceed(reasonRecords)
		default:
			text = utf8.AppendRune(text, firstHole+rune(len(src.holes)))
			src.holes = append(src.holes, part)
		}
	}
	src.text = string(text)
	return src
}

// runFile follows a shell or source that is given a file.
func (w *walker) runFile(name string, c call, file word.Word, d dialect) {
	in := w.fileStream(file, c.stdin)
	if !sameStream(in, c.stdin) && in.kind == piped && in.text != nil && isSafeCode(*in.text) {
		w.runText(name, c, *in.text, d)
		return
	}
	w.runStream(name, c, in, d)
}

func sameStream(a, b stream) bool { return a.kind == b.kind && a.text == b.text }

// runStream follows a shell that reads its script from in.
func (w *walker) runStream(name string, c call, in stream, d dialect) {
	w.prompts = w.prompts || in.kind != fromFile
	switch in.kind {
	case untouched:
		w.nested, w.nestsOther = unionDirs(w.nested, w.state.dirs), w.nestsOther || d != bash
		if c.index >= 0 {
			w.out.Commands[c.index].RunsInput = w.out.Commands[c.index].OpenInput
		}
	case ownScript:
	case fromFile:
		if c.index >= 0 {
			w.out.Commands[c.index].CodeFile = in.file
		}
		if !c.onlyParses {
			w.runSaved(in.script, d)
		}
		w.makeUncertain()
	case piped:
		if in.setup && !in.shared {
			w.runsOutputOf(c, in.from)
			w.makeUncertain()
			return
		}
		if in.text == nil || in.shared || !isSafeCode(*in.text) {
			w.unknownCode(c, "The script that "+name+" reads from a pipe or substitution is not known before it runs. "+
				"Save it to a file and look at it first, or write the commands out.", in.from)
			defer w.makeUncertain()
		}
		if in.text != nil {
			stdin, fed := w.stdin, w.fed
			w.stdin, w.fed = stream{kind: ownScript}, true
			w.runText(name, c, *in.text, d)
			w.stdin, w.fed = stdin, fed
		}
	}
}

// reopen follows an exec that redirects the shell's own standard input.
func (w *walker) reopen() {
	in := w.stdin
	in.shared, in.from = true, w.union(in.from, w.reopened.from)
	if w.interactive || w.fed {
		w.runStream("the shell", call{index: -1}, in, w.src.dialect)
	}
	if in.kind == piped || w.reopened.kind != piped {
		w.reopened = in
	}
}

// readsFewBytes reports whether a program may take just a few bytes of standard input.
func readsFewBytes(name string, args []word.Word) bool {
	return (name == "head" || name == "dd") && !slices.ContainsFunc(args, func(arg word.Word) bool {
		return strings.HasPrefix(arg.Head(), "if=") || name == "head" && !isOption(arg) && !isDigits(arg.Head())
	})
}

// readInput notes that a command takes some of standard input.
func (w *walker) readInput(name string) {
	if w.input().kind == ownScript {
		w.refuse(Dynamic, "In a script that a shell reads from standard input, "+name+" would swallow part of the script. Pass the script with -c.")
	}
}
