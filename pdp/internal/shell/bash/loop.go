package bash

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// loop is a loop that is being walked.
type loop struct {
	outer *loop
	frame *frame
	// escaped covers the points at which a round may end early.
	escaped *state
}

// round walks one round of a loop.
func (w *walker) round(body func()) {
	l := &loop{outer: w.loop, frame: w.frame}
	w.loop = l
	body()
	w.loop = l.outer
	w.state = w.merge(w.state, l.escaped)
}

// repeat walks a body that runs any number of times, until another round would
// start from nothing new. Rounds that find the same are reported once.
func (w *walker) repeat(body func()) {
	entry := w.state
	var previous mark
	for rounds := 0; w.spend(stepCost); rounds++ {
		start := w.mark()
		w.state = entry
		w.round(body)
		w.state = w.merge(entry, w.state)
		if rounds == 0 || !w.dropRepeated(previous, start) {
			previous = start
		}
		if rounds > 0 {
			w.widen(entry)
		}
		if w.state == entry {
			return
		}
		entry = w.state
	}
}

// dropRepeated forgets what was found since start if it repeats what was found
// since previous, and reports whether it did.
func (w *walker) dropRepeated(previous, start mark) bool {
	if !w.repeats(previous, start) {
		return false
	}
	w.rewind(start)
	w.descriptors = below(w.descriptors, start.commands)
	w.reopened.from = below(w.reopened.from, start.commands)
	return true
}

// widen gives up on what still changes from round to round.
func (w *walker) widen(entry *state) {
	if w.state == entry {
		return
	}
	next := *w.state
	next.bindings = slices.Clone(next.bindings)
	for i, b := range next.bindings {
		if old := entry.lookup(b.name); old != nil && old != b && !old.certain && b.bodies == nil && len(b.guesses) > len(old.guesses) && !b.numeric() {
			lost := *b
			lost.lost = true
			next.bindings[i] = &lost
		}
	}
	settled := func(old, now []Dir) []Dir {
		if hasDir(old, somewhere) {
			return old
		}
		if sameDirs(old, now) {
			return now
		}
		return unionDirs(now, []Dir{somewhere})
	}
	next.dirs = settled(entry.dirs, next.dirs)
	next.previous = settled(entry.previous, next.previous)
	next.pushed = settled(entry.pushed, next.pushed)
	if w.state = &next; slices.Equal(next.bindings, entry.bindings) && sameDirs(next.dirs, entry.dirs) && len(next.filled) == len(entry.filled) &&
		sameDirs(next.previous, entry.previous) && sameDirs(next.pushed, entry.pushed) {
		w.state = entry
	}
}

func (w *walker) whileLoop(clause *syntax.WhileClause) {
	w.repeat(func() {
		test := w.list(clause.Cond)
		if clause.Until {
			test.ok, test.failed = test.failed, test.ok
		}
		w.loop.escaped = w.merge(w.loop.escaped, test.failed)
		w.state = test.ok
		w.list(clause.Do)
	})
}

func (w *walker) forLoop(clause *syntax.ForClause) {
	switch head := clause.Loop.(type) {
	case *syntax.CStyleLoop:
		w.arithmetic(head.Init)
		w.repeat(func() {
			w.arithmetic(head.Cond)
			w.loop.escaped = w.state
			w.round(func() { w.list(clause.Do) })
			w.perhaps(func() { w.arithmetic(head.Post) })
		})
	case *syntax.WordIter:
		if head.Name != nil {
			w.forEach(clause, head)
		}
	}
}

// maxUnrolledNumbers is the longest list of numbers that is walked one by one.
const maxUnrolledNumbers = 8

var numberRange = lazy.Regexp(`^\{\d+\.\.\d{2,}(\.\.\d+)?\}$`)

func (w *walker) forEach(clause *syntax.ForClause, head *syntax.WordIter) {
	name := head.Name.Value
	body := func(item word.Word) func() {
		return func() {
			w.assign(assignment{name: name, value: value{item}})
			w.list(clause.Do)
		}
	}
	items, guesses := w.loopItems(head)
	if clause.Select {
		w.readInput("select")
		w.assignUnknown(word.Of("REPLY"), origin{from: w.input().from, chosen: true})
		w.repeat(body(word.Word{Parts: []word.Part{w.unknown("$"+name, w.derived(items...))}}))
		guesses, items = append(guesses, items), nil
	}
	if len(items) == 0 && !clause.Select {
		w.repeat(body(word.Word{Parts: []word.Part{{Kind: word.Unknown, Text: "$" + name}}}))
	}
	// broken covers the ends of the rounds that may have been the last.
	var broken *state
	for _, item := range items {
		jumps := w.jumps
		if isSingle(item) {
			w.round(body(item))
		} else {
			w.repeat(body(w.oneOf(item, name)))
		}
		if w.jumps != jumps {
			broken = w.merge(broken, w.state)
		}
	}
	w.state = w.merge(w.state, broken)
	for _, item := range slices.Concat(guesses...) {
		if !item.Splits && !slices.ContainsFunc(items, func(seen word.Word) bool { return !w.spend(1) || sameWord(seen, item) }) {
			w.repeat(body(item))
		}
	}
}

// loopItems expands the list of a for loop. A long list of numbers becomes one
// word that stands for them all.
func (w *walker) loopItems(head *syntax.WordIter) (items []word.Word, guesses []value) {
	numbers := value{{Parts: []word.Part{number("$" + head.Name.Value)}, Splits: true}}
	switch {
	case !head.InPos.IsValid():
		return w.fieldsOf(w.readAll(positional, "$@", quoted))
	case len(head.Items) == 1 && numberRange().MatchString(head.Items[0].Lit()):
		return numbers, nil
	}
	items, guesses = w.expandWords(head.Items)
	if len(items) > maxUnrolledNumbers && isNumeric(items) {
		return numbers, guesses
	}
	return items, guesses
}

// isSingle reports whether a word is certainly one word.
func isSingle(w word.Word) bool { return !w.Splits && !w.Has(word.Glob) }

// oneOf returns one of the words that item expands to.
func (w *walker) oneOf(item word.Word, name string) word.Word {
	if !item.Splits || len(item.Parts) == 1 && item.Parts[0].Kind != word.Glob {
		return word.Word{Parts: item.Parts}
	}
	return word.Word{Parts: []word.Part{w.unknown("$"+name, w.derived(item))}}
}

// jump follows break and continue.
func (w *walker) jump(c call) outcome {
	w.jumps++
	for l := w.loop; l != nil; l = l.outer {
		l.escaped = w.merge(l.escaped, w.state)
		if len(c.words) == 1 && l.frame == w.frame {
			w.endPath()
			break
		}
	}
	return w.done()
}
