package bash

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// Text is a piece of shell text and where it runs.
type Text struct {
	Source string
	// Dir is the working directory that the call names, or "".
	Dir string
}

// Analyser gathers the [Analysis] of one call. Each text given to it is one
// source, and the limits hold for all of them together. Once a limit is passed
// the rest is not read.
type Analyser struct {
	report   report
	maxBytes int
	bytes    int
	// moves has where earlier sources may have gone with cd, by the directory
	// that they started in.
	moves map[string][]Dir
	// latest is the entry of moves that was made last.
	latest []Dir
}

// NewAnalyser returns an analyser for at most maxBytes of text in all.
func NewAnalyser(maxBytes int) *Analyser {
	return &Analyser{maxBytes: maxBytes, moves: map[string][]Dir{}, report: report{source: -1, work: baseWork, origins: map[string]origin{}}}
}

// Unwrap names programs that run a command, besides those of the catalogue.
func (a *Analyser) Unwrap(wrappers []programs.Wrapper) {
	a.report.wrappers = slices.SortedStableFunc(slices.Values(wrappers), func(a, b programs.Wrapper) int {
		return strings.Count(string(b), " ") - strings.Count(string(a), " ")
	})
}

// Script adds a script. No variable carries over from earlier ones, but their
// changes of directory may have lasted.
func (a *Analyser) Script(text Text) {
	a.add(len(text.Source), text.Dir, func(w *walker) {
		w.script(source{text: text.Source})
	})
}

// Argv adds a command that is run without a shell.
func (a *Analyser) Argv(words []string, dir string) {
	size := 0
	for _, text := range words {
		size += len(text) + 1
	}
	a.add(size-1, dir, func(w *walker) {
		args := make([]word.Word, len(words))
		for i, text := range words {
			if strings.Contains(text, "\x00") {
				w.refuse(Syntax, reasonNUL)
			}
			args[i] = w.literal(text)
		}
		w.run(call{words: args})
	})
}

// Typed adds whole lines, separated by line feeds, that were entered into an
// interactive bash which stays open.
func (a *Analyser) Typed(text Text) {
	a.add(len(text.Source), text.Dir, func(w *walker) {
		w.typed(strings.TrimSuffix(text.Source, "\n") + "\n")
	})
}

// ReasonHistory is for a line in which bash would expand its history.
const ReasonHistory = "The terminal would replace the ! or ^ with text from its history. " +
	"Put it in single quotes, and send the whole command in one call."

func (w *walker) typed(lines string) outcome {
	w.interactive, w.prompts = true, true
	if expandsHistory(lines) {
		w.refuse(Editing, ReasonHistory)
	}
	return w.script(source{text: lines, typed: true})
}

// Refuse records, as a source of its own, something that cannot be known.
func (a *Analyser) Refuse(cause Cause, reason string) {
	a.report.source++
	a.report.refuse(cause, reason)
}

// Result returns what has been found. Its slices share memory with each other
// and must not be changed.
func (a *Analyser) Result() *Analysis {
	a.report.out.origins = a.report.origins
	return &a.report.out
}

// add analyses one source of the given size.
func (a *Analyser) add(size int, dir string, walk func(*walker)) {
	r := &a.report
	r.source++
	a.admit(size)
	r.work += workPerByte * size
	if !r.spend(stepCost) {
		return
	}
	start := a.startDirs(dir)
	w := walker{report: r, state: &state{dirs: start}}
	walk(&w)
	w.finish()
	if w.moved != nil {
		a.latest = unionDirs(w.state.dirs, w.moved)
		a.moves[dir] = a.latest
	}
}

// startDirs returns where a source that names dir may start. Servers often expand its ~.
func (a *Analyser) startDirs(dir string) []Dir {
	if dir == "" {
		return unionDirs(projectDirs, a.latest)
	}
	return unionDirs([]Dir{{word.Path(dir)}}, a.moves[dir])
}

func (a *Analyser) admit(size int) {
	if a.bytes += max(size, 0); a.bytes > a.maxBytes {
		a.report.exceed(fmt.Sprintf("The shell text is longer than the limit of %d bytes (--max-shell-bytes). Send less in one call.", a.maxBytes))
	}
}
