package bash

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/programs"
)

func (w *walker) isWrapper(name string) bool {
	return slices.ContainsFunc(w.wrappers, func(wrapper programs.Wrapper) bool { return wrapper.Is(name) })
}

// unwrap follows a program that runs other commands.
func (w *walker) unwrap(name string, c call, trusted bool) outcome {
	input := programs.Input{Listing: c.stdin.paths}
	if !c.stdin.shared {
		input.Text = c.stdin.text
	}
	found := programs.Unwrap(name, c.words[1:], input, w.spend)
	for _, wrapper := range w.wrappers {
		// The catalogue knows better, and of the policy's own the longest does.
		if len(found.Runs) == 0 && wrapper.Is(name) {
			if own := wrapper.Unwrap(c.words[1:], w.spend); len(own.Runs) > 0 {
				found = own
			}
		}
	}
	if found.Unclear != "" {
		w.unresolved(Unresolved{Cause: Dynamic, Reason: found.Unclear})
	}
	if found.UsesInput {
		w.remember(programs.InputText, origin{from: c.stdin.from, chosen: true})
	}
	command := &w.out.Commands[c.index]
	if found.Transparent && trusted && found.Unclear == "" {
		command.Role = Transparent
	}
	command.Wrapped = append(command.Wrapped, found.Wrapped...)
	if len(found.Runs) == 1 && len(found.Runs[0].Argv) > 0 && len(found.Wrapped) == 1 && !found.UsesInput && len(w.out.Commands) == c.index+1 {
		program, known := found.Runs[0].Argv[0].Value()
		command.Launches = known && !strings.Contains(program, "/")
	}
	result := w.done()
	var sets []assignment
	for _, v := range found.Sets {
		sets = append(sets, assignment{name: v.Name, value: value{v.Value}})
	}
	if len(found.Runs) == 0 {
		w.recordAll(sets, c.index)
	}
	if len(found.Runs) > 0 && w.enter() {
		for _, run := range found.Runs {
			result = w.wrapped(name, c, run, sets)
		}
		w.leave(w.src)
	}
	if !found.Transparent || !trusted {
		result.output, result.paths = nil, nil
	}
	if trusted && found.Lists != nil {
		result.paths = found.Lists
	}
	return result
}

// wrapped follows one thing that the wrapper c runs.
func (w *walker) wrapped(name string, c call, run programs.Run, sets []assignment) outcome {
	inner := call{words: run.Argv, stdin: c.stdin, index: c.index, prefixes: sets}
	if run.NoInput {
		inner.stdin = stream{}
	}
	inner.stdin.shared = inner.stdin.shared || run.Repeats
	if run.InShell && c.reach != programsOnly && c.words[0].Is(name) {
		inner.reach = builtinsToo
		var result outcome
		before := w.state
		w.withPrefixes(c.prefixes, false, func() { result = w.run(inner) })
		// Only bash has all of these wrappers.
		if name != "command" && (name != "builtin" || w.src.dialect != bash) {
			w.state = w.merge(w.state, before)
		} else if len(c.prefixes) == 0 {
			return result
		}
		result.ok, result.failed = w.state, w.state
		return result
	}
	return w.subshell(func() outcome {
		w.storeAll(c.prefixes)
		left := w.state.dirs
		if w.relocate(run); !sameDirs(left, w.state.dirs) {
			inner.words, run.Params = w.pin(inner.words, left), w.pin(run.Params, left)
			if run.Script != nil {
				run.Script = &w.pin(value{*run.Script}, left)[0]
			}
		}
		if len(run.Argv) > 0 {
			return w.run(inner)
		}
		w.recordAll(sets, c.index)
		defer func(outer bool) { w.forwarded = outer }(w.forwarded)
		w.forwarded = w.forwarded || run.Away || run.Typed || run.Script == nil
		if run.Script == nil {
			w.child(inner, nil, func() { w.runStream(name, inner, inner.stdin, posix) })
		} else {
			w.child(inner, run.Params, func() { w.runText(name, inner, *run.Script, posix) })
		}
		return w.done()
	})
}

// relocate moves to where a wrapper runs its command.
func (w *walker) relocate(run programs.Run) {
	before := w.state.dirs
	if run.Away {
		w.site = &Site{Container: run.Container, Dirs: before, Outer: w.site}
	}
	if run.Elsewhere {
		w.moveTo([]Dir{somewhere})
	}
	for _, dir := range run.Dirs {
		w.moveTo(w.descend(w.state.dirs, dir))
	}
	if run.MayStay {
		w.moveTo(unionDirs(before, w.state.dirs))
	}
}
