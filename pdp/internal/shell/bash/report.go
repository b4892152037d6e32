package bash

import (
	"fmt"
	"slices"

	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// Loops, functions, braces and variables can make much out of little text, so
// all work is paid for from a budget that grows with the text. A unit is about
// what it costs to handle one byte.
const (
	baseWork      = 1 << 20
	workPerByte   = 10
	partCost      = 8
	stepCost      = 24
	parseByteCost = 4
	parseCost     = 160
)

// maxRecords bounds the assignments, the redirections and the unresolved.
const maxRecords = 2 * MaxCommands

var (
	reasonCommands = fmt.Sprintf("The call has more than the limit of %d commands, counting each round of a loop. Split it up.", MaxCommands)
	reasonDepth    = fmt.Sprintf("The command nests deeper than the limit of %d levels. Write it more simply.", MaxDepth)
	reasonRecords  = fmt.Sprintf("The call has more than the limit of %d assignments, redirections or unknown parts. Split it up.", maxRecords)
)

const reasonWork = "Expanding the command's words, variables, loops and functions passes the limit on work. Write it more simply."

// report collects the analysis and enforces the limits.
type report struct {
	// written has the keys of out.Files in order, for finding those under a folder.
	written []string
	out     Analysis
	source  int
	work    int
	// forwarded is set while text is walked that a program forwards.
	forwarded bool
	// running has the saved scripts being walked, and wrappers the policy's own.
	running []runningScript
	// argumentsToCome is set for a script that a later call will run, most likely with the arguments that it needs.
	argumentsToCome bool
	wrappers        []programs.Wrapper
	// stopped is set once a limit is passed.
	stopped bool
	// origins says where unknown parts came from, by their text.
	origins map[string]origin
	// spare is memory for the parts of literal words.
	spare []word.Part
}

// exceed ends the analysis.
func (r *report) exceed(reason string) {
	if !r.stopped {
		r.out.Unresolved = append(r.out.Unresolved, Unresolved{Source: r.source, Cause: Limit, Reason: reason})
		r.stopped = true
	}
}

// spend pays for work, and reports whether the analysis goes on.
func (r *report) spend(units int) bool {
	if r.work -= units; r.work < 0 {
		r.exceed(reasonWork)
	}
	return !r.stopped
}

func (r *report) refuse(cause Cause, reason string) {
	r.unresolved(Unresolved{Cause: cause, Reason: reason})
}

// unresolved records u, unless it has just been said or is in a saved script.
func (r *report) unresolved(u Unresolved) {
	if len(r.running) > 0 {
		return
	}
	u.Source = r.source
	for _, old := range r.out.Unresolved[max(0, len(r.out.Unresolved)-8):] {
		if old.Source == u.Source && old.Reason == u.Reason && slices.Equal(old.CodeFrom, u.CodeFrom) {
			return
		}
	}
	if r.hasCapacity(len(r.out.Unresolved)) {
		r.out.Unresolved = append(r.out.Unresolved, u)
	}
}

func (r *report) hasCapacity(records int) bool {
	if records >= maxRecords {
		r.exceed(reasonRecords)
	}
	return !r.stopped
}

// addCommand records c and returns its index, unless that passes a limit.
func (r *report) addCommand(c Command) (index int, ok bool) {
	if len(r.out.Commands) >= MaxCommands {
		r.exceed(reasonCommands)
	}
	// Commands share their words and input, but each is judged by itself.
	size := cost(c.Args...)
	if c.Input != nil {
		size += cost(*c.Input)
	}
	if !r.spend(stepCost + size/2) {
		return 0, false
	}
	if r.out.Commands == nil {
		r.out.Commands = make([]Command, 0, 4)
	}
	c.Source, c.Forwarded, c.Saved = r.source, r.forwarded, len(r.running) > 0
	r.out.Commands = append(r.out.Commands, c)
	return len(r.out.Commands) - 1, true
}

func (r *report) addVariable(v Variable) {
	if r.hasCapacity(len(r.out.Variables)) {
		v.Source, v.Forwarded = r.source, r.forwarded
		r.out.Variables = append(r.out.Variables, v)
	}
}

func (r *report) addRedirect(redirect Redirect) {
	if r.hasCapacity(len(r.out.Redirects)) && r.spend(cost(redirect.Target)) {
		redirect.Source = r.source
		r.out.Redirects = append(r.out.Redirects, redirect)
	}
}

// literal is [word.Of] with fewer allocations.
func (r *report) literal(text string) word.Word {
	if len(r.spare) == 0 {
		r.spare = make([]word.Part, 16)
	}
	parts := r.spare[:1:1]
	r.spare = r.spare[1:]
	parts[0].Text = text
	return word.Word{Parts: parts}
}

// mark is how much had been reported at some moment.
type mark struct{ commands, redirects, variables, unresolved int }

func (r *report) mark() mark {
	return mark{len(r.out.Commands), len(r.out.Redirects), len(r.out.Variables), len(r.out.Unresolved)}
}

// repeats reports whether all that was found after now had been found, in the
// same order, from before on.
func (r *report) repeats(before, now mark) bool {
	out := &r.out
	return len(out.Unresolved) == now.unresolved &&
		startsWith(out.Commands[before.commands:now.commands], out.Commands[now.commands:], sameCommand) &&
		startsWith(out.Redirects[before.redirects:now.redirects], out.Redirects[now.redirects:], sameRedirect) &&
		startsWith(out.Variables[before.variables:now.variables], out.Variables[now.variables:], sameVariable)
}

// rewind forgets what was found after m.
func (r *report) rewind(m mark) {
	r.out.Commands = r.out.Commands[:m.commands]
	r.out.Redirects = r.out.Redirects[:m.redirects]
	r.out.Variables = r.out.Variables[:m.variables]
	r.spend(len(r.origins))
	for text, o := range r.origins {
		if kept := below(o.from, m.commands); len(kept) < len(o.from) {
			o.from = kept
			r.origins[text] = o
		}
	}
}

func startsWith[T any](all, start []T, same func(a, b T) bool) bool {
	return len(start) <= len(all) && slices.EqualFunc(all[:len(start)], start, same)
}

func sameCommand(a, b Command) bool {
	return a.Role == b.Role && (a.Site == nil) == (b.Site == nil) && sameWord(a.Program, b.Program) && sameWords(a.Args, b.Args) && sameDirs(a.Dirs, b.Dirs) &&
		len(a.Feeders) == len(b.Feeders) && len(a.CodeFrom) == len(b.CodeFrom) &&
		(a.Input == b.Input || a.Input != nil && b.Input != nil && sameWord(*a.Input, *b.Input))
}

func sameRedirect(a, b Redirect) bool {
	return a.Writes == b.Writes && sameWord(a.Target, b.Target) && sameDirs(a.Dirs, b.Dirs)
}

func sameVariable(a, b Variable) bool { return a.Name == b.Name && sameWord(a.Value, b.Value) }

func sameWord(a, b word.Word) bool { return a.Splits == b.Splits && slices.Equal(a.Parts, b.Parts) }

func sameWords(a, b []word.Word) bool { return slices.EqualFunc(a, b, sameWord) }

// within returns m, or end where m is past it.
func (m mark) within(end mark) mark {
	return mark{min(m.commands, end.commands), min(m.redirects, end.redirects), min(m.variables, end.variables), min(m.unresolved, end.unresolved)}
}
