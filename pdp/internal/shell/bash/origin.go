package bash

import (
	"slices"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// origin is what is known about where an unknown part came from. Parts that
// are written alike share one, so it errs towards more.
type origin struct {
	// from has the commands whose output the part may hold.
	from []int
	// chosen is set when the script can choose the text, as it can a command's
	// output but not a variable that it inherits.
	chosen bool
	// content is the text in the file of a process substitution, if known.
	content *word.Word
}

// unknown returns an unknown part, and remembers its origin.
func (r *report) unknown(text string, o origin) word.Part {
	r.remember(text, o)
	return word.Part{Kind: word.Unknown, Text: text}
}

func (r *report) remember(text string, o origin) {
	if !o.chosen && o.from == nil {
		return
	}
	r.spend(partCost + len(text)/32)
	r.origins[text] = r.join(o, r.origins[text])
}

func (r *report) join(a, b origin) origin {
	return origin{from: r.union(a.from, b.from), chosen: a.chosen || b.chosen, content: a.content}
}

// originOf returns the joint origin of all the parts of words.
func (r *report) originOf(words ...word.Word) origin {
	var o origin
	for _, w := range words {
		for _, part := range w.Parts {
			switch part.Kind {
			case word.Unknown, word.NonEmpty:
				r.spend(1 + len(part.Text)/32)
				o = r.join(o, r.origins[part.Text])
			case word.Glob, word.Below:
				o.chosen = true
			case word.Literal, word.Home, word.Here:
			}
		}
	}
	return o
}

// derived returns the origin of text that the script makes out of words.
func (r *report) derived(words ...word.Word) origin {
	return origin{from: r.originOf(words...).from, chosen: true}
}

// outputOf returns the commands from start on, and those whose output they
// were handed as arguments or input.
func (r *report) outputOf(start int) []int {
	from := span(start, len(r.out.Commands))
	if len(r.origins) == 0 || !r.spend(len(from)) {
		return from
	}
	for i := start; i < len(r.out.Commands); i++ {
		c := &r.out.Commands[i]
		r.spend(len(c.Args))
		from = r.union(from, r.originOf(c.Args...).from)
		from = r.union(from, c.Feeders)
	}
	return from
}

// indexes backs every unbroken run of indexes, so that the feeders of a long
// pipeline take no memory.
var indexes = func() (all [MaxCommands]int) {
	for i := range all {
		all[i] = i
	}
	return all
}()

func span(start, end int) []int {
	if start >= end {
		return nil
	}
	return indexes[start:end:end]
}

// union merges two sorted sets of indexes, and changes neither.
func (r *report) union(a, b []int) []int {
	switch {
	case len(a) == 0:
		return b
	case len(b) == 0:
		return a
	case a[0] > b[0]:
		a, b = b, a
	}
	lastA, lastB := a[len(a)-1], b[len(b)-1]
	if lastA-a[0] < len(a) && (lastB <= lastA || lastB-b[0] < len(b) && b[0] <= lastA+1) {
		return span(a[0], max(lastA, lastB)+1)
	}
	if !r.spend((len(a) + len(b)) / 2) {
		return a
	}
	all := make([]int, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		if a[0] > b[0] {
			a, b = b, a
		}
		if a[0] < b[0] {
			all = append(all, a[0])
		}
		a = a[1:]
	}
	return append(append(all, a...), b...)
}

// below returns the indexes that are less than end.
func below(set []int, end int) []int {
	n, _ := slices.BinarySearch(set, end)
	return set[:n:n]
}
