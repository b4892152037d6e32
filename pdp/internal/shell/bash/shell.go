package bash

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// Shell is what an interactive bash keeps from one command to the next. It is stored
// as JSON, and never changed once made.
type Shell struct {
	// Dirs are where it is if every cd worked, and Fallback where a failed one leaves it.
	Dirs     []Dir `json:"dirs"`
	Fallback []Dir `json:"fallback,omitempty"`
	Previous []Dir `json:"previous,omitempty"`
	Pushed   []Dir `json:"pushed,omitempty"`
	TrapDirs []Dir `json:"trap_dirs,omitempty"`

	Bindings   []keptBinding          `json:"bindings,omitempty"`
	Aliases    map[string][]word.Word `json:"aliases,omitempty"`
	Attributes map[string]attribute   `json:"attributes,omitempty"`
	Arrays     map[string]bool        `json:"arrays,omitempty"`
	Handlers   []keptHandler          `json:"handlers,omitempty"`
	// Modes has a bit for each of [walker.modes].
	Modes uint `json:"modes,omitempty"`

	// unsure are where it is if a cd of the current write failed.
	unsure []Dir
}

type keptBinding struct {
	Name     string         `json:"name"`
	Certain  bool           `json:"certain,omitempty"`
	Value    value          `json:"value,omitempty"`
	Guesses  []value        `json:"guesses,omitempty"`
	External bool           `json:"external,omitempty"`
	Lost     bool           `json:"lost,omitempty"`
	Bodies   []keptFunction `json:"bodies,omitempty"`
}

// keptFunction is the text that defined a function, and the offsets of its body.
type keptFunction struct {
	Text  string      `json:"text"`
	Holes []word.Part `json:"holes,omitempty"`
	Start uint        `json:"start"`
	End   uint        `json:"end"`
}

// keptHandler is code that the shell may run at any time, such as a trap's.
type keptHandler struct {
	Name string    `json:"name"`
	Code word.Word `json:"code"`
}

// NewShell returns a shell that starts in any of some folders, where "" is a project.
func NewShell(folders ...string) *Shell {
	s := &Shell{}
	for _, folder := range folders {
		if folder == "" {
			s.Dirs = unionDirs(s.Dirs, projectDirs)
		} else {
			s.Dirs = unionDirs(s.Dirs, []Dir{{word.Path(folder)}})
		}
	}
	return s
}

// Equal reports whether two shells are known alike.
func (s *Shell) Equal(other *Shell) bool { return s == other || reflect.DeepEqual(s, other) }

// Defines reports whether the shell has variables, functions or aliases.
func (s *Shell) Defines() bool { return len(s.Bindings)+len(s.Aliases) > 0 }

// Settled returns the shell at the end of a write, from when each cd is trusted.
func (s *Shell) Settled() *Shell {
	next := *s
	next.unsure = nil
	return &next
}

// In returns the shell in its own folders, with none of its definitions.
func (s *Shell) In() *Shell { return &Shell{Dirs: s.Dirs, Fallback: s.Fallback, unsure: s.unsure} }

// Folders writes out the shell's working directories.
func (s *Shell) Folders() (folders []string) {
	for _, dir := range s.Dirs {
		if len(dir) == 0 || !isAbsolute(dir[0]) {
			dir = slices.Concat(Dir{word.Of(".")}, dir)
		}
		folders = append(folders, word.Join(dir, "/").String())
	}
	return folders
}

func (w *walker) modes() []*bool {
	return []*bool{&w.variablesVolatile, &w.unsetsFunctions, &w.lastPipe, &w.echoDecodes, &w.posixMode, &w.hiddenCode}
}

// restore adds what a shell keeps to the walker, and returns its state.
func (w *walker) restore(s *Shell) *state {
	for i, mode := range w.modes() {
		*mode = *mode || s.Modes&(1<<i) != 0
	}
	for name, texts := range s.Aliases {
		for _, text := range texts {
			if !slices.ContainsFunc(w.aliases[name], func(old word.Word) bool { return sameWord(old, text) }) {
				aliases := made(&w.aliases)
				aliases[name] = append(aliases[name], text)
			}
		}
	}
	for name, attributes := range s.Attributes {
		made(&w.attributes)[name] |= attributes
	}
	for name := range s.Arrays {
		made(&w.arrays)[name] = true
	}
	for _, h := range s.Handlers {
		w.keepHandler(h)
	}
	w.trapDirs = unionDirs(w.trapDirs, s.TrapDirs)
	restored := &state{dirs: s.Dirs, previous: s.Previous, pushed: s.Pushed}
	w.spend(partCost * (len(s.Bindings) + len(s.Aliases)) / 4)
	for _, kept := range s.Bindings {
		b := &binding{name: kept.Name, certain: kept.Certain, value: kept.Value, guesses: kept.Guesses, external: kept.External, lost: kept.Lost}
		// Where an unknown part came from is not kept, so it may be anything.
		for _, part := range word.Concat(slices.Concat(b.candidates()...)...).Parts {
			if part.Kind == word.Unknown {
				w.remember(part.Text, origin{chosen: true})
			}
		}
		for _, body := range kept.Bodies {
			if f := w.restoreFunction(body); f != nil {
				b.bodies = append(b.bodies, f)
			}
		}
		restored.bindings = append(restored.bindings, b)
	}
	return restored
}

func (f *function) kept() keptFunction {
	return keptFunction{Text: f.src.text, Holes: f.src.holes, Start: f.body.Pos().Offset(), End: f.body.End().Offset()}
}

func (w *walker) restoreFunction(kept keptFunction) (found *function) {
	for _, f := range w.functions {
		if reflect.DeepEqual(f.kept(), kept) {
			return f
		}
	}
	// A function may have been salvaged from a line that does not parse.
	stmts, _ := w.parse(kept.Text, true)
	for _, stmt := range stmts {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			if body, ok := node.(*syntax.Stmt); ok && body.Pos().Offset() == kept.Start && body.End().Offset() == kept.End {
				found = &function{body: body, src: source{text: kept.Text, holes: kept.Holes}}
			}
			return found == nil
		})
	}
	if found != nil {
		made(&w.functions)[&syntax.FuncDecl{}] = found
	}
	return found
}

func (w *walker) keepHandler(h keptHandler) {
	if !slices.ContainsFunc(w.handlers, func(old keptHandler) bool { return sameWord(old.Code, h.Code) }) {
		w.handlers = append(w.handlers, h)
	}
}

// keep returns the shell that the walker has in a state.
func (w *walker) keep(at *state) *Shell {
	s := &Shell{
		Dirs: at.dirs, Previous: at.previous, Pushed: at.pushed, TrapDirs: w.trapDirs, Handlers: w.handlers,
		Aliases: orNil(w.aliases), Attributes: orNil(w.attributes), Arrays: orNil(w.arrays),
	}
	for i, mode := range w.modes() {
		if *mode {
			s.Modes |= 1 << i
		}
	}
	for _, b := range at.bindings {
		s.Bindings = append(s.Bindings, b.kept())
	}
	return s
}

func (b *binding) kept() keptBinding {
	kept := keptBinding{Name: b.name, Certain: b.certain, Value: b.value, Guesses: b.guesses, External: b.external, Lost: b.lost}
	for _, f := range b.bodies {
		// Bash may have rejected the line that defined it.
		kept.Bodies, kept.Certain, kept.External = append(kept.Bodies, f.kept()), false, true
	}
	return kept
}

func orNil[V any](m map[string]V) map[string]V {
	if len(m) == 0 {
		return nil
	}
	return maps.Clone(m)
}

// scratchWalker reports to nobody. Its work is bounded by the size of what it is given.
func scratchWalker() *walker {
	return &walker{report: &report{work: 1 << 30, origins: map[string]origin{}}}
}

// Or returns a shell that covers both, of which the first may be nil.
func (s *Shell) Or(other *Shell) *Shell {
	if s == nil || s.Equal(other) {
		return other
	}
	w := scratchWalker()
	// $PWD in a value stands for the folder of its own shell, which is among those of both.
	both := w.keep(w.merge(w.restore(s), w.restore(other)))
	both.Fallback, both.unsure = unionDirs(s.Fallback, other.Fallback), unionDirs(s.unsure, other.unsure)
	return both
}

// OrStill returns a shell whose definitions may also still be as in an earlier one.
// Unlike with [Shell.Or], what is known of them stays known.
func (s *Shell) OrStill(earlier *Shell) *Shell {
	if earlier == nil || !earlier.Defines() {
		return s
	}
	w := scratchWalker()
	w.state = w.restore(s)
	for _, old := range w.restore(&Shell{Bindings: earlier.Bindings, Aliases: earlier.Aliases}).bindings {
		now := w.state.lookup(old.name)
		both := *either(now, old)
		if now != nil && now.certain {
			both.certain, both.value, both.external = true, now.value, now.external
			both.guesses = slices.DeleteFunc(slices.Clone(both.guesses), func(v value) bool { return sameWords(v, now.value) })
			if len(both.guesses) == 0 {
				both.guesses = nil
			}
		}
		w.bind(&both)
	}
	next := w.keep(w.state)
	next.Fallback, next.unsure = s.Fallback, s.unsure
	return next
}

// Nested returns the shell that s starts in some folders. It may not inherit a definition,
// and it may end at any time.
func (s *Shell) Nested(dirs []Dir) *Shell {
	w := scratchWalker()
	w.state = w.restore(s)
	w.makeUncertain()
	next := w.keep(w.state)
	next.Dirs, next.Fallback, next.unsure = unionDirs(s.Dirs, tidyDirs(dirs)), s.Fallback, s.unsure
	return next
}

// OrBackIn returns a shell that falls back to the folders of another too.
func (s *Shell) OrBackIn(other *Shell) *Shell {
	if other == nil {
		return s
	}
	next := *s
	next.Fallback = without(unionDirs(s.Fallback, other.Dirs), s.Dirs)
	return &next
}

func without(dirs, others []Dir) (rest []Dir) {
	for _, dir := range dirs {
		if !hasDir(others, dir) {
			rest = append(rest, dir)
		}
	}
	return rest
}

// tidyDirs joins the steps that are known, so that a long walk takes no more room than its end.
func tidyDirs(dirs []Dir) (tidy []Dir) {
	for _, dir := range dirs {
		whole := word.Join(dir, "/")
		var home word.Word
		if len(whole.Parts) > 0 && whole.Parts[0].Kind == word.Home {
			home, whole = word.Word{Parts: whole.Parts[:1:1]}, word.Concat(word.Of("."), word.Word{Parts: whole.Parts[1:]})
		}
		if text, known := whole.Value(); known {
			switch text = path.Clean(text); {
			case home.Parts != nil && text == ".":
				dir = Dir{home}
			case home.Parts != nil:
				dir = Dir{word.Concat(home, word.Of("/"+text))}
			case text == ".":
				dir = nil
			default:
				dir = Dir{word.Of(strings.Clone(text))}
			}
		}
		tidy = unionDirs(tidy, []Dir{dir})
	}
	return tidy
}
