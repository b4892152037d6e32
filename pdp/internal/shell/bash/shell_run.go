package bash

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/pdp/internal/shell/inline"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// readingsPaidFor is how many times over the budget lets a write be read.
const readingsPaidFor = 4

// Admit pays for a write to a terminal, which the methods of this file then read in
// several ways. Kept is the size of the earlier text that is read again.
func (a *Analyser) Admit(size, kept int) {
	a.admit(size)
	a.report.work += readingsPaidFor * workPerByte * (size + kept)
}

// Stopped reports whether a limit has been passed.
func (a *Analyser) Stopped() bool { return a.report.stopped }

// Exceed ends the analysis, as a limit has been passed.
func (a *Analyser) Exceed(reason string) { a.report.exceed(reason) }

// Ran is what came of a command at a prompt.
type Ran struct {
	Shell    *Shell
	Commands []Command
	// Nested has the folders of the shells that it starts on the terminal. OtherShell says
	// that one of them may not be bash.
	Nested     []Dir
	OtherShell bool
}

// Run adds whole lines that were entered into a shell. With amidInput they may be
// meant for another program.
func (a *Analyser) Run(s *Shell, text string, amidInput bool) Ran {
	text = strings.TrimSuffix(text, "\n") + "\n"
	s = s.undefined(text)
	w, first := a.resume(s), len(a.report.out.Commands)
	w.amidInput = amidInput
	start := w.state
	w.typed(text)
	if w.state != start {
		for _, h := range s.Handlers {
			w.handler(h.Name, call{index: -1}, h.Code, false)
		}
	}
	w.finish()
	a.markFallback(s, first)
	ran := Ran{Shell: w.keep(w.state), Commands: w.out.Commands[first:], Nested: w.nested, OtherShell: w.nestsOther}
	next := ran.Shell
	next.Dirs, next.Previous, next.Pushed, next.Fallback, next.unsure = s.Dirs, s.Previous, s.Pushed, s.Fallback, s.unsure
	if w.moved == nil && sameDirs(start.dirs, w.state.dirs) || w.stopped {
		return ran
	}

	// A second walk, in which every cd works, finds where the next write starts.
	trusting := scratchWalker()
	trusting.work, trusting.wrappers, trusting.trustsCd = w.work, w.wrappers, true
	trusting.state = trusting.restore(s)
	end := trusting.typed(text).ok
	if end == nil || end.dead || trusting.stopped {
		end = trusting.state
	}
	w.spend(w.work - trusting.work)
	next.Dirs, next.Previous, next.Pushed = tidyDirs(end.dirs), tidyDirs(end.previous), tidyDirs(end.pushed)
	// What stands for the working directory in a value was meant for the folder that is left.
	for i, b := range w.state.bindings {
		if trusted := end.lookup(b.name); trusted != nil && slices.ContainsFunc(b.candidates(), mentionsHere) {
			next.Bindings[i] = trusted.kept()
		}
	}
	next.unsure = without(tidyDirs(w.state.dirs), next.Dirs)
	if ran.Nested = trusting.nested; !sameDirs(next.Dirs, s.Dirs) {
		if trusting.anchored {
			next.Fallback = nil
		}
		next.Fallback = without(unionDirs(unionDirs(s.Dirs, next.unsure), next.Fallback), next.Dirs)
	}
	return ran
}

// resume returns a walker for a new source, which starts as a shell is.
func (a *Analyser) resume(s *Shell) *walker {
	a.report.source++
	w := &walker{report: &a.report}
	w.state = w.restore(s)
	w.state.dirs = unionDirs(s.Dirs, s.unsure)
	return w
}

// markFallback gives a shell's fallback to the commands that start in its very folder,
// and not in one that a cd of their own has reached.
func (a *Analyser) markFallback(s *Shell, first int) {
	isStart := func(dir Dir) bool {
		return slices.ContainsFunc(s.Dirs, func(own Dir) bool { return len(own) == len(dir) && (len(dir) == 0 || &own[0] == &dir[0]) })
	}
	for i := first; i < len(a.report.out.Commands) && s.Fallback != nil; i++ {
		if c := &a.report.out.Commands[i]; c.Site == nil && slices.ContainsFunc(c.Dirs, isStart) {
			c.Fallback = s.Fallback
		}
	}
}

// undefined returns the shell without the aliases and functions that a text surely
// replaces or removes. In a script they are only ever added to.
func (s *Shell) undefined(text string) *Shell {
	if !s.Defines() || !strings.HasPrefix(text, "alias ") && !strings.HasPrefix(text, "unalias ") && !strings.HasPrefix(text, "unset -f ") {
		return s
	}
	stmts, _, err := parseScript(text, false)
	if err != nil || len(stmts) != 1 || stmts[0].Background || len(stmts[0].Redirs) > 0 {
		return s
	}
	cmd, isSimple := stmts[0].Cmd.(*syntax.CallExpr)
	if !isSimple || s.Aliases[cmd.Args[0].Lit()] != nil {
		return s
	}
	next, builtin := *s, cmd.Args[0].Lit()
	if slices.ContainsFunc(s.Bindings, func(b keptBinding) bool { return b.Name == functionKey(builtin) }) {
		return s
	}
	next.Aliases = maps.Clone(s.Aliases)
	for i, arg := range cmd.Args[1:] {
		name, _, assigns := strings.Cut(text[arg.Pos().Offset():arg.End().Offset()], "=")
		switch {
		case builtin == "unset" && i == 0:
		case builtin == "unalias" && name == "-a" && len(cmd.Args) == 2:
			next.Aliases = nil
		case strings.HasPrefix(name, "-"):
			return s
		case builtin == "unset":
			next.Bindings = slices.DeleteFunc(slices.Clone(next.Bindings), func(b keptBinding) bool { return b.Name == functionKey(name) })
		case assigns == (builtin == "alias"):
			delete(next.Aliases, name)
		}
	}
	return &next
}

// Glance adds what can be read in a text that a shell is unlikely to run as it stands.
// What is unknown in it does not count, and an allow list has no say.
func (a *Analyser) Glance(s *Shell, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	w, before := a.resume(s), a.report.mark()
	w.interactive, w.amidInput = true, true
	w.script(source{text: text + "\n"})
	w.drop(before.unresolved, Syntax, Dynamic, Partial, Editing)
	w.out.Variables = w.out.Variables[:before.variables]
	for i := before.commands; i < len(w.out.Commands); i++ {
		c := &w.out.Commands[i]
		c.Role, c.Saved, c.Guess = Unlikely, true, true
	}
	a.markFallback(s, before.commands)
}

// Spawn adds a script that a new shell runs in the folders of s. If it is lenient, the
// text may be no script at all.
func (a *Analyser) Spawn(s *Shell, script string, lenient bool) {
	w, before := a.resume(s.In()), a.report.mark()
	w.script(source{text: script})
	if w.finish(); lenient {
		w.drop(before.unresolved, Syntax)
	}
	a.markFallback(s, before.commands)
}

// Feed adds input for a program that is running in the folders of s: code in a
// language, or with none a query.
func (a *Analyser) Feed(s *Shell, program string, args []word.Word, language inline.Language, input string) {
	w, text := a.resume(s.In()), word.Of(input)
	command := Command{Program: word.Of(program), Args: args, Dirs: w.state.dirs, Role: Fed, Input: &text}
	var calls []inline.Call
	if language != "" {
		if !w.spend(len(input)) {
			return
		}
		calls, command.CodeUses = inline.Read(language, text)
		if command.Input = nil; len(calls)+len(command.CodeUses) == 0 {
			return
		}
	}
	if index, ok := w.addCommand(command); ok {
		w.inlineCalls(program, call{index: index}, calls)
		w.finish()
	}
}

// harmlessName returns the text of a first word that is a pattern or spans lines, if a
// shell would find no program by it. Much input for other programs begins so, as x[0] does.
func (w *walker) harmlessName(program word.Word) (name word.Word, harmless bool) {
	if first, _, spans := strings.Cut(program.Head(), "\n"); spans && !strings.Contains(first, "/") {
		return word.Of(first + "\n"), true
	}
	pattern := strings.ReplaceAll(program.String(), "[!", "[^")
	isPlain := func(part word.Part) bool { return part.Kind == word.Literal || part.Kind == word.Glob }
	if !program.Has(word.Glob) || slices.ContainsFunc(program.Parts, func(part word.Part) bool { return !isPlain(part) }) ||
		strings.ContainsAny(pattern, `(\`) || strings.Contains(pattern, "[:") && strings.Contains(pattern, ":]]") || !w.spend(8*parseCost) {
		return name, false
	}
	pattern = strings.ToLower(path.Base(pattern))
	return word.Of(program.String()), !programs.AnyKnown(func(known string) bool {
		matched, _ := path.Match(pattern, known) // Bash leaves a bad pattern as it is.
		return matched && len(known) > 1
	})
}
