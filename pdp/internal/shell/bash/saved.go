package bash

import (
	"path"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/place"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// File is what a file may hold after the commands so far. It is never changed once made.
type File struct {
	// Texts are the contents that the call may have given it, as far as they are known.
	Texts []word.Word
	// Earlier has the paths of the files whose content from before the call it may hold.
	Earlier []string
}

// maxTexts bounds the contents that are kept apart for one file.
const maxTexts = 8

// maxFollowedWords keeps a command on very many files from using up the budget.
const maxFollowedWords = 64

// elsewhere begins the path of a file that is in a container or on another machine.
const elsewhere = "elsewhere:"

// file returns what is at a path.
func (r *report) file(at string) File {
	if f, changed := r.out.Files[at]; changed {
		return f
	}
	if strings.Contains(path.Base(at), "*") { // Nothing is remembered under a glob.
		return File{}
	}
	return File{Earlier: []string{at}}
}

// or returns a file that may hold what either does.
func (f File) or(other File) File {
	f.Texts, f.Earlier = slices.Clip(f.Texts), slices.Clip(f.Earlier)
	for _, text := range other.Texts {
		switch {
		case slices.ContainsFunc(f.Texts, func(old word.Word) bool { return sameWord(old, text) }):
		case len(f.Texts) < maxTexts:
			f.Texts = append(f.Texts, text)
		default:
			f.Texts = append(slices.Clone(f.Texts[1:]), word.Concat(f.Texts[0], word.Of("\n"), text))
		}
	}
	for _, at := range other.Earlier {
		if !slices.Contains(f.Earlier, at) {
			f.Earlier = append(f.Earlier, at)
		}
	}
	return f
}

// then returns a file that holds f and then more.
func (f File) then(more File) File {
	if len(f.Texts) == 0 || len(more.Texts) == 0 {
		return f.or(more)
	}
	joined := File{Earlier: f.or(more).Earlier}
	for _, start := range f.Texts {
		for _, rest := range more.Texts {
			joined = joined.or(File{Texts: []word.Word{word.Concat(start, rest)}})
		}
	}
	return joined
}

// pathsOf returns the path that a word names in each working directory, and whether
// that is one known file. What is unknown in two paths is taken to be the same.
func (w *walker) pathsOf(name word.Word) (paths []string, exact bool) {
	exact = true
	for _, dir := range w.dirs() {
		if !w.spend(partCost + cost(dir...) + cost(name)) {
			break
		}
		p := place.Project
		for _, step := range dir {
			p = p.Resolve(step)
		}
		p = p.Resolve(name)
		at := p.String()
		if w.site != nil {
			at = elsewhere + at
		}
		if exact = exact && p.Exact(); !slices.Contains(paths, at) {
			paths = append(paths, at)
		}
	}
	return paths, exact && len(paths) == 1 && w.site == nil
}

// content returns what the file that a word names may hold.
func (w *walker) content(name word.Word) File { return w.scriptAt(name).File }

// contentAt is content for a word whose paths are at hand. A glob may be any
// file that it matches, and a script's unknown folder is most likely its own.
func (w *walker) contentAt(name word.Word, paths []string, exact bool) (all File) {
	for _, at := range paths {
		all = all.or(w.file(at))
		if n := len(w.running); !exact && n > 0 && strings.ContainsAny(path.Dir(at), "?") {
			for _, script := range w.running[n-1].paths {
				all = all.or(w.file(script[:max(0, strings.LastIndexByte(script, '/'))] + at[strings.LastIndexAny(at, "?}")+1:]))
			}
		}
		if name.Has(word.Glob) {
			for _, other := range w.writtenLike(at) {
				if matched, _ := path.Match(at, other); matched {
					all = all.or(w.file(other))
				}
			}
		}
	}
	return all
}

// writtenLike returns the paths that the call has written and that start as a pattern does.
func (w *walker) writtenLike(pattern string) []string {
	start := pattern[:strings.IndexAny(pattern+"*", `*?[\`)]
	from, _ := slices.BinarySearch(w.written, start)
	to, _ := slices.BinarySearch(w.written, start+"\xff")
	if !w.spend(partCost * (to - from)) {
		return nil
	}
	return slices.Clone(w.written[from:to])
}

// certain reports whether the current command runs whenever the text does.
func (w *walker) certain() bool {
	return w.depth <= 1 && w.chained == 0 && w.forks == 0 && !w.state.dead
}

// save notes that something is written to a file. What it held stays possible, unless
// it is certainly replaced.
func (w *walker) save(paths []string, f File, appends, certain bool) {
	for _, at := range paths {
		next := f
		switch old := w.file(at); {
		case !w.spend(partCost*(1+len(old.Earlier)+len(f.Earlier)) + cost(old.Texts...)/16 + cost(f.Texts...)/16):
			return
		case appends:
			next = old.then(f)
		case !certain:
			next = old.or(f)
		}
		if w.out.Files == nil {
			w.out.Files, w.out.Replaced = map[string]File{}, map[string]bool{}
		}
		if i, found := slices.BinarySearch(w.written, at); !found {
			w.written = slices.Insert(w.written, i, at)
		}
		if w.out.Files[at] = next; !appends {
			w.out.Replaced[at] = true
		}
	}
}

// target is a file that a redirection writes.
type target struct {
	paths          []string
	appends, exact bool
}

// saveOutput notes what the commands with some indexes put in a file.
func (w *walker) saveOutput(to target, commands []int) {
	var output File
	for _, i := range commands {
		output = output.then(w.outputFile(i))
	}
	w.save(to.paths, output, to.appends, to.exact && w.certain())
}

// outputFile returns what a command prints, if it only passes on text or files.
func (w *walker) outputFile(index int) (output File) {
	c := &w.out.Commands[index]
	name, _ := programName(c.Program)
	if text := w.printed(name, call{words: append([]word.Word{c.Program}, c.Args...), stdin: stream{text: c.Input}}); text != nil {
		return File{Texts: []word.Word{*text}}
	}
	if name == "cat" {
		for _, arg := range c.Args {
			if arg.Is("-") && c.Input != nil {
				output = output.then(File{Texts: []word.Word{*c.Input}})
			} else if !isOption(arg) {
				output = output.then(w.content(arg))
			}
		}
	}
	return output
}

// changeFiles follows the programs that write their input to files, or edit, copy, move
// or delete them.
func (w *walker) changeFiles(name string, c call) {
	if name == "git" && len(c.words) > 1 && c.words[1].Is("mv") {
		name, c.words = "mv", c.words[1:]
	}
	switch name {
	case "tee", "sponge", "cp", "mv", "install", "ln":
	case "rm", "sed":
		// These bring in no text, and most often touch no script.
		if len(w.out.Files) == 0 && !slices.ContainsFunc(c.words, func(name word.Word) bool { return HasScriptEnding(name.String()) }) {
			return
		}
	default:
		return
	}
	if len(c.words) > maxFollowedWords || !w.spend(cost(c.words...)) {
		return
	}
	reading := &programs.Read(name, c.words[1:])[0]
	operands := make([]word.Word, len(reading.Operands))
	for i, at := range reading.Operands {
		operands[i] = c.words[1+at]
	}
	switch name {
	case "tee", "sponge":
		w.overwrite(operands, w.inputFile(c.stdin), reading.Has("-a"), true)
	case "rm":
		w.overwrite(operands, File{}, false, !reading.Has("-i"))
	case "sed":
		if reading.Has("-i") {
			w.overwrite(operands, File{}, false, false)
		}
	default:
		w.copyFiles(reading, operands, name == "mv")
	}
}

func (w *walker) overwrite(names []word.Word, f File, appends, certain bool) {
	for _, name := range names {
		paths, exact := w.pathsOf(name)
		w.save(paths, f, appends, certain && exact && w.certain())
	}
}

// inputFile returns what a command reads on standard input.
func (w *walker) inputFile(in stream) File {
	switch {
	case in.text != nil:
		return File{Texts: []word.Word{*in.text}}
	case in.kind == fromFile:
		return in.script.File
	case len(in.from) > 0 && in.from[len(in.from)-1] < len(w.out.Commands):
		return w.outputFile(in.from[len(in.from)-1])
	}
	return File{}
}

// copyFiles follows cp and its like. Nothing says whether the target is a folder, so
// it is taken both ways.
func (w *walker) copyFiles(reading *programs.Reading, sources []word.Word, moves bool) {
	to, isFolder := reading.Last("-t")
	if n := len(sources); !isFolder && n > 0 {
		to, sources = sources[n-1], sources[:n-1]
		isFolder = n > 2 || strings.HasSuffix(to.String(), "/") || to.Is(".")
	}
	certain := !reading.Has("-n -i -u --update")
	for _, source := range sources {
		targets := []word.Word{word.Concat(to, word.Of("/"+path.Base(source.String())))}
		if !isFolder {
			targets = append(targets, to)
		}
		w.overwrite(targets, w.content(source), false, certain)
		w.copyTree(source, targets)
	}
	if moves {
		w.overwrite(sources, File{}, false, false)
	}
}

// copyTree copies the files that the call has written under a folder, or that a glob matches.
func (w *walker) copyTree(source word.Word, targets []word.Word) {
	folders, _ := w.pathsOf(source)
	for _, folder := range folders {
		for _, at := range w.writtenLike(folder + "/") {
			rest, inside := strings.CutPrefix(at, folder+"/")
			if matched, _ := path.Match(folder, at); matched && source.Has(word.Glob) {
				rest, inside = "../"+path.Base(at), true
			}
			for i := 0; inside && i < len(targets); i++ {
				w.overwrite([]word.Word{word.Concat(targets[i], word.Of("/"+rest))}, w.file(at), false, false)
			}
		}
	}
}
