package bash

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/inline"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// interpreter follows Python, Node and their like, and reports whether c is one.
func (w *walker) interpreter(name string, c call) bool {
	invocation, ok := programs.Interprets(name, c.words[1:])
	if !ok {
		return false
	}
	code, language := invocation.Code, inline.Language(invocation.Language)
	in := stream{}
	if invocation.File != nil {
		in = w.fileStream(*invocation.File, c.stdin)
	}
	if invocation.Stdin && in.kind != piped {
		w.out.Commands[c.index].CodeFile = in.file
		in = c.stdin
	}
	w.out.Commands[c.index].RunsInput = invocation.Stdin && c.stdin.kind == untouched
	from := w.originOf(code...).from
	switch {
	case in.kind == fromFile:
		w.out.Commands[c.index].CodeFile = in.file
	case in.kind == piped && !language.Reads():
		from = w.union(from, in.from)
	case in.kind == piped && in.text != nil:
		code, from = append(code, *in.text), w.union(from, w.originOf(*in.text).from)
	case in.kind == piped:
		w.unknownCode(c, "The code that "+name+" reads from a pipe or substitution is not known before it runs. "+
			"Save it to a file and look at it first.", in.from)
	}
	w.runsOutputOf(c, from)
	if !language.Reads() {
		if w.spend(cost(code...)) {
			w.out.Commands[c.index].CodeUses = inline.PlainReads(code...)
		}
		return true
	}
	if slices.ContainsFunc(code, isWhollyUnknown) {
		w.unknownCode(c, "The code given to "+name+" is not known before it runs. Write it out.", from)
	}
	if len(code) > 0 && w.spend(4*cost(code...)) {
		calls, uses := inline.Read(language, code...)
		if invocation.Prints && w.spend(4*cost(code...)) {
			uses = append(uses, inline.Printed(code...)...)
		}
		w.out.Commands[c.index].CodeUses = uses
		w.inlineCalls(name, c, calls)
	}
	return true
}

func isWhollyUnknown(code word.Word) bool {
	return code.Has(word.Unknown) && !slices.ContainsFunc(code.Parts, func(part word.Part) bool {
		return part.Kind == word.Literal && strings.TrimSpace(part.Text) != ""
	})
}

// inlineCalls reports the commands that an interpreter's code spells out. Only
// its literals are judged, so what is unknown in them is not refused.
func (w *walker) inlineCalls(name string, c call, calls []inline.Call) {
	if len(calls) == 0 || !w.enter() {
		return
	}
	defer w.leave(w.src)
	c.stdin = stream{}
	for _, found := range calls {
		w.child(c, nil, func() {
			if found.Dir != nil {
				w.moveTo(w.descend(w.state.dirs, *found.Dir))
			}
			switch {
			case len(found.Argv) > 0:
				if _, named := programName(found.Argv[0]); named {
					w.run(call{words: found.Argv})
				}
			case isSafeCode(found.Script):
				w.runText(name, c, found.Script, posix)
			case !isWhollyUnknown(found.Script):
				start := len(w.out.Unresolved)
				w.script(w.sourceOf(found.Script, posix))
				w.drop(start, Syntax, Dynamic)
			}
		})
	}
}
