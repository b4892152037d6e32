package bash

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// maxDirs bounds the directories of one command. Each cd that may fail doubles them.
const maxDirs = 16

var (
	projectDirs = []Dir{nil}
	// somewhere is a directory that is not known. It is not an Unknown part,
	// which deny rules would also try as empty.
	somewhere = Dir{{Parts: []word.Part{{Kind: word.NonEmpty, Text: "$OLDPWD"}}}}
)

// sameDir starts at the end, where directories of one script tend to differ.
func sameDir(a, b Dir) bool {
	if len(a) != len(b) {
		return false
	}
	for i, step := range slices.Backward(a) {
		if !sameWord(step, b[i]) {
			return false
		}
	}
	return true
}

func sameDirs(a, b []Dir) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.EqualFunc(a, b, sameDir))
}

func hasDir(dirs []Dir, dir Dir) bool {
	return slices.ContainsFunc(dirs, func(d Dir) bool { return sameDir(d, dir) })
}

// unionDirs returns a and then the rest of b. Past maxDirs it keeps the first,
// where every cd worked, and those with the fewest steps, which are the ones
// nearest to a root or a home; somewhere stands for the others.
func unionDirs(a, b []Dir) []Dir {
	if sameDirs(a, b) {
		return a
	}
	all := slices.Clip(a)
	for _, dir := range b {
		if !hasDir(all, dir) {
			all = append(all, dir)
		}
	}
	if len(all) <= maxDirs {
		return all
	}
	all = slices.DeleteFunc(slices.Clone(all), func(d Dir) bool { return sameDir(d, somewhere) })
	slices.SortStableFunc(all[1:], func(x, y Dir) int { return distance(x) - distance(y) })
	return append(all[:maxDirs-1], somewhere)
}

// distance orders directories by how little they matter.
func distance(d Dir) int {
	if len(d) > 0 && isAbsolute(d[0]) {
		return len(d) - 1
	}
	return len(d) + 1
}

func (w *walker) mergeDirs(a, b []Dir) []Dir {
	if sameDirs(a, b) {
		return a
	}
	w.spend(len(a) * len(b))
	return unionDirs(a, b)
}

// dirs returns where a command that starts now may run.
func (w *walker) dirs() []Dir {
	if w.trapDirs == nil {
		return w.state.dirs
	}
	return w.mergeDirs(w.state.dirs, w.trapDirs)
}

// dirsCost is the work that the directories add to judging a command.
func (w *walker) dirsCost() int {
	n := 0
	for _, dir := range w.state.dirs {
		n += cost(dir...)
	}
	return n / partCost
}

func isAbsolute(path word.Word) bool {
	return strings.HasPrefix(path.Head(), "/") || len(path.Parts) > 0 && path.Parts[0].Kind == word.Home
}

// descend returns where a change to target leads from each of dirs.
func (w *walker) descend(dirs []Dir, target word.Word) []Dir {
	if isAbsolute(target) {
		return []Dir{{target}}
	}
	if len(target.Parts) > 0 && target.Parts[0].Kind == word.Here {
		target = word.Concat(word.Of("."), word.Word{Parts: target.Parts[1:], Splits: target.Splits})
	}
	text, _ := target.Value()
	var all []Dir
	for _, dir := range dirs {
		w.spend(partCost + len(dir) + len(all))
		switch {
		case text == "." || sameDir(dir, somewhere):
		case (text == ".." || text == "../") && len(dir) > 0 && isName(dir[len(dir)-1]):
			dir = dir[:len(dir)-1]
		case len(dir) >= MaxDepth:
			w.exceed(reasonDepth)
		default:
			dir = append(slices.Clip(dir), target)
		}
		if !hasDir(all, dir) {
			all = append(all, dir)
		}
	}
	return all
}

// isName reports whether a step goes down exactly one folder.
func isName(step word.Word) bool {
	text, _ := step.Value()
	text = strings.TrimSuffix(text, "/")
	return text != "" && text != "." && text != ".." && !strings.Contains(text, "/")
}

// moveTo changes the working directory.
func (w *walker) moveTo(dirs []Dir) {
	left := w.state.dirs
	w.mapBindings(func(b *binding) *binding { return w.pinned(b, left) })
	next := *w.state
	next.dirs, next.previous = dirs, left
	w.state = &next
}

// pinned returns b without the parts that stood for the directory being left.
func (w *walker) pinned(b *binding, left []Dir) *binding {
	w.spend(b.size())
	if !slices.ContainsFunc(b.candidates(), mentionsHere) {
		return b
	}
	next := *b
	next.value, next.guesses = w.pin(b.value, left), nil
	for _, v := range b.guesses {
		next.guesses = append(next.guesses, w.pin(v, left))
	}
	if b.certain && len(left) > 1 && len(next.guesses) < maxGuesses {
		next.guesses = append(next.guesses, w.pin(b.value, left[:1]))
	}
	return &next
}

// pin returns words with what stands for the working directory replaced by the
// one that it was, which is one of left.
func (w *walker) pin(words value, left []Dir) value {
	if !mentionsHere(words) {
		return words
	}
	here := somewhere[0]
	if dir := left[0]; len(left) == 1 && len(dir) > 0 && isAbsolute(dir[0]) {
		here = word.Join(dir, "/")
	}
	pinned := make(value, len(words))
	for i, element := range words {
		var b word.Builder
		for _, part := range element.Parts {
			if part.Kind != word.Here {
				b.Add(part)
			} else if w.spend(cost(here)) {
				b.Add(here.Parts...)
			}
		}
		pinned[i] = word.Word{Parts: b.Word().Parts, Splits: element.Splits}
	}
	return pinned
}

func mentionsHere(v value) bool {
	return slices.ContainsFunc(v, func(element word.Word) bool { return element.Has(word.Here) })
}

// changeDir follows cd and pushd.
func (w *walker) changeDir(c call) outcome {
	before := w.state
	args := c.words[1:]
	for len(args) > 0 && isOption(args[0]) {
		last := args[0].Is("--")
		if args[0].Is("-n") {
			return w.popDir(c)
		}
		if args = args[1:]; last {
			break
		}
	}
	pushes := c.words[0].Is("pushd")
	if pushes && (len(args) == 0 || strings.HasPrefix(args[0].String(), "+")) {
		return w.popDir(c)
	}
	w.moveTo(w.destinations(args))
	if assigned := w.state.lookup("PWD"); assigned != nil {
		w.bind(assigned.uncertain())
	}
	if pushes {
		w.state.pushed = unionDirs(before.dirs, before.pushed)
	}
	w.moved = unionDirs(w.state.dirs, w.moved)
	w.anchored = w.anchored || len(args) == 0 || isAbsolute(args[0])
	return w.settleMove(before)
}

// settleMove returns the outcome of a change of directory, which the current state has made.
func (w *walker) settleMove(before *state) outcome {
	if !w.trustsCd {
		return w.settle(w.state, before)
	}
	// A cd that follows the failure of another is there because that one may fail.
	moved, failed := *w.state, *before
	moved.dead, failed.dead = false, true
	return w.settle(&moved, &failed)
}

// destinations returns where cd goes, given its operands.
func (w *walker) destinations(operands []word.Word) []Dir {
	dirs := w.state.dirs
	switch {
	case len(operands) == 0:
		home := w.read("HOME", "$HOME", quoted)
		reached := w.descend(dirs, w.text(home))
		for n := range countGuesses(home) {
			reached = unionDirs(reached, w.descend(dirs, w.text(guess(home, n))))
		}
		return reached
	case operands[0].Is("-"):
		return w.withVariable(orSomewhere(w.state.previous), "OLDPWD", word.Of(""))
	case operands[0].Is(""):
		return dirs
	}
	target := operands[0]
	reached := w.descend(dirs, target)
	if isAbsolute(target) {
		return reached
	}
	return w.withVariable(reached, "CDPATH", word.Concat(word.Of("/"), target))
}

// withVariable adds to dirs each folder that a variable lists, followed by rest.
func (w *walker) withVariable(dirs []Dir, name string, rest word.Word) []Dir {
	b := w.state.lookup(name)
	if b == nil {
		return dirs
	}
	for _, v := range b.candidates() {
		for _, folder := range word.Split(word.Join(v, ":"), ":") {
			dirs = w.mergeDirs(dirs, w.descend(w.state.dirs, word.Concat(folder, rest)))
		}
	}
	return dirs
}

func orSomewhere(dirs []Dir) []Dir {
	if len(dirs) == 0 {
		return []Dir{somewhere}
	}
	return dirs
}

// popDir follows popd, and the forms of pushd that work on the stack.
func (w *walker) popDir(c call) outcome {
	before := w.state
	dirs := orSomewhere(before.pushed)
	if len(c.words) > 1 {
		dirs = unionDirs(before.dirs, dirs)
		if last := c.words[len(c.words)-1]; !isOption(last) && c.words[0].Is("pushd") {
			dirs = unionDirs(dirs, w.descend(before.dirs, last))
		}
	}
	w.moveTo(dirs)
	if len(c.words) > 1 || c.words[0].Is("pushd") {
		w.state.pushed = unionDirs(dirs, before.dirs)
	} else if w.trustsCd && len(dirs) == 1 {
		w.state.pushed = nil
	}
	return w.settleMove(before)
}

// isOption reports whether a word certainly starts with a dash and is more than that.
func isOption(w word.Word) bool {
	return strings.HasPrefix(w.Head(), "-") && !w.Is("-")
}
