package bash

import (
	"path"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/table"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// savedScript is a file that a shell is about to read.
type savedScript struct {
	File
	paths []string
	exact bool
}

func (w *walker) scriptAt(name word.Word) *savedScript {
	paths, exact := w.pathsOf(name)
	return &savedScript{w.contentAt(name, paths, exact), paths, exact}
}

// runProgramFile follows a program that is given by its path.
func (w *walker) runProgramFile(c call) {
	script := w.scriptAt(c.words[0])
	w.noteRuns(script)
	for _, text := range script.Texts {
		if d, isScript := dialectOf(text); isScript {
			w.child(c, c.words, func() { w.walkSaved(script.paths, text, d) })
		}
	}
}

// runSaved follows a shell, or source, that reads a file.
func (w *walker) runSaved(script *savedScript, d dialect) {
	w.noteRuns(script)
	for _, text := range script.Texts {
		w.walkSaved(script.paths, text, d)
	}
}

func (w *walker) noteRuns(script *savedScript) {
	for _, at := range script.Earlier {
		if w.spend(len(w.out.Runs)) && !slices.Contains(w.out.Runs, at) {
			w.out.Runs = append(w.out.Runs, at)
		}
	}
}

// IsScript reports whether a shell would read a text that is run as a program.
func IsScript(text word.Word) bool {
	_, isScript := dialectOf(text)
	return isScript
}

var scriptEndings = table.Set(".sh .bash .zsh .ksh .command")

// HasScriptEnding reports whether a file's name says that it is a shell script.
func HasScriptEnding(name string) bool { return scriptEndings[path.Ext(name)] }

// dialectOf returns the shell that a program's first line names.
func dialectOf(text word.Word) (d dialect, isScript bool) {
	line, _, _ := strings.Cut(text.Head(), "\n")
	interpreter, named := strings.CutPrefix(line, "#!")
	for field := range strings.FieldsSeq(interpreter) {
		if name := programs.Name(field); named && isShell(name) {
			return dialects[programs.Dialect(name)], true
		}
	}
	return bash, !named
}

// runningScript is a saved script that is being walked.
type runningScript struct {
	paths []string
	text  word.Word
}

// walkSaved reports the commands that can be read in a script which the agent wrote.
// Any other script passes unread, so what is unknown in this one is not refused.
func (w *walker) walkSaved(paths []string, text word.Word, d dialect) {
	if slices.ContainsFunc(w.running, func(s runningScript) bool { return sameWord(s.text, text) }) || !w.spend(stepCost+cost(text)/4) {
		return
	}
	w.running = append(w.running, runningScript{paths, text})
	defer func() { w.running = w.running[:len(w.running)-1] }()

	// A walker of its own keeps the script's aliases, traps and functions from the caller.
	inner := walker{report: w.report, state: w.state}
	inner.depth, inner.stdin, inner.process = w.depth+1, w.stdin, process{output: w.output, site: w.site, forks: w.forks, frame: &frame{sourced: true}}
	inner.script(inner.sourceOf(text, d))
	end := *inner.merge(inner.state, inner.frame.returned)
	inner.finish()

	// A script that is sourced leaves its variables and its directory.
	end.bindings = slices.DeleteFunc(slices.Clone(end.bindings), func(b *binding) bool { return b.bodies != nil })
	end.dead = w.state.dead
	w.state = w.merge(w.state, &end)
}

// Saved adds a script that the agent wrote at a path, as if it were run from a folder
// with arguments that are not known.
func (a *Analyser) Saved(at string, text word.Word, dir string) {
	a.add(len(text.String()), dir, func(w *walker) {
		d, _ := dialectOf(text)
		w.argumentsToCome = true
		w.walkSaved([]string{at}, text, d)
	})
}
