package terminal

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/bash"
)

// State is what may be so in a terminal between two writes. It is stored as JSON.
//
// Nothing shows when a program stops reading and the shell takes over. So a state has
// each reading that the shell may be in, each place where its line may start, and each
// program that may be running. A line is judged in all of them.
type State struct {
	// Projects are the folders that it may have been opened in, where "" is an unnamed one.
	Projects []string `json:"projects"`
	// OnlyBash says that the shell is surely not zsh.
	OnlyBash bool      `json:"only_bash,omitempty"`
	Readings []reading `json:"readings"`

	// Line has been typed since the last Enter, and Last is the last key of it.
	Line   string  `json:"line,omitempty"`
	Starts []start `json:"starts,omitempty"`
	Last   rune    `json:"last,omitempty"`

	Programs []program `json:"programs,omitempty"`
	// Busy says that some other program may be reading. Earlier has the definitions as
	// they stay if it swallows the lines that change them.
	Busy    bool        `json:"busy,omitempty"`
	Earlier *bash.Shell `json:"earlier,omitempty"`
	// Outer covers the shells that have started another, and Depth counts those.
	Outer *bash.Shell `json:"outer,omitempty"`
	Depth int         `json:"depth,omitempty"`
}

// reading is a shell, and the unfinished command that it has read.
type reading struct {
	Shell *bash.Shell `json:"shell"`
	Open  bash.Lines  `json:"open,omitzero"`
	// Unlikely marks the less likely of the readings, as one in which a program swallowed lines.
	Unlikely bool `json:"unlikely,omitempty"`
}

func (r reading) closed() bool { return len(r.Open.Text) == 0 }

// start is an offset in the line from which the shell may have read it.
type start struct {
	At int `json:"at,omitempty"`
	// Blind says that a key has changed the line in an unknown way since, and Waived
	// that each such key was probably for an editor, a pager or a menu.
	Blind  bool `json:"blind,omitempty"`
	Waived bool `json:"waived,omitempty"`
}

// Opening is what the call that opens a terminal says of it.
type Opening struct {
	Folders []string
	// Script is what the terminal starts with, if anything but a shell.
	Script string
	// Variables is a script that sets its environment.
	Variables string
	OnlyBash  bool
}

// maxProjects bounds the folders that count as a terminal's project.
const maxProjects = 16

// Open returns the state of a new terminal.
func Open(o Opening) State {
	if len(o.Folders) == 0 {
		o.Folders = []string{""}
	}
	s := State{Projects: o.Folders, OnlyBash: o.OnlyBash, Readings: []reading{{Shell: bash.NewShell(o.Folders...)}}}
	// The opening call has been judged, so only the state matters.
	size := len(o.Script) + len(o.Variables)
	t := newTypist(bash.NewAnalyser(size), s, size)
	t.Readings[0].Shell = t.run(t.run(t.shell(), o.Script), o.Variables)
	t.Projects, t.OnlyBash, t.Outer, t.Depth = o.Folders[:min(len(o.Folders), maxProjects)], o.OnlyBash, nil, 0
	return t.end()
}

// shell covers that of every reading.
func (s State) shell() (all *bash.Shell) {
	for _, r := range s.Readings {
		all = all.Or(r.Shell)
	}
	return all
}

func (s State) busy() bool { return s.Busy || len(s.Programs) > 0 }

// clone shares nothing that typing changes.
func (s State) clone() State {
	s.Readings, s.Starts, s.Programs = slices.Clone(s.Readings), slices.Clone(s.Starts), slices.Clone(s.Programs)
	for i := range s.Readings {
		s.Readings[i].Open.Text = slices.Clip(s.Readings[i].Open.Text)
	}
	return s
}

// add puts in a reading, or covers it by the one that has the same unfinished command.
func (s *State) add(r reading) {
	for i := range s.Readings {
		if old := &s.Readings[i]; string(old.Open.Text) == string(r.Open.Text) {
			old.Shell, old.Unlikely = old.Shell.Or(r.Shell), old.Unlikely && r.Unlikely
			return
		}
	}
	s.Readings = append(s.Readings, r)
}

// cover makes every reading's shell cover another.
func (s *State) cover(other *bash.Shell) {
	for i := range s.Readings {
		s.Readings[i].Shell = s.Readings[i].Shell.Or(other)
	}
}

// Visit returns the state of a terminal that may also be in a folder which a call names.
func (s State) Visit(folder string) State {
	if folder == "" || slices.Contains(s.Projects, folder) {
		return s
	}
	if reflect.DeepEqual(s, Open(Opening{})) {
		return Open(Opening{Folders: []string{folder}})
	}
	s = s.clone()
	s.Projects = append(slices.Clone(s.Projects[max(0, len(s.Projects)-maxProjects+1):]), folder)
	s.cover(bash.NewShell(folder))
	return s
}

// Union returns the states that cover all of some, which is one for each line.
func Union(states ...State) (few []State) {
	for _, s := range states {
		i := slices.IndexFunc(few, func(old State) bool {
			return old.Line == s.Line && old.Last == s.Last && slices.Equal(old.Starts, s.Starts)
		})
		if i < 0 {
			few = append(few, s.clone())
			continue
		}
		for _, r := range s.clone().Readings {
			few[i].add(r)
		}
		few[i].absorb(s)
	}
	return few
}

// absorb covers all of another state but its text and its shells.
func (s *State) absorb(other State) {
	for _, folder := range other.Projects {
		if !slices.Contains(s.Projects, folder) && len(s.Projects) < maxProjects {
			s.Projects = append(slices.Clip(s.Projects), folder)
		}
	}
	for _, p := range other.Programs {
		if !slices.ContainsFunc(s.Programs, func(old program) bool { return reflect.DeepEqual(old, p) }) {
			s.Programs = append(s.Programs, p)
		}
	}
	if s.Depth != other.Depth {
		s.Depth = max(s.Depth, other.Depth) + 1 // No exit is sure to reach the first shell.
	}
	s.OnlyBash, s.Busy = s.OnlyBash && other.OnlyBash, s.Busy || other.Busy
	if other.Earlier != nil {
		s.Earlier = s.Earlier.Or(other.Earlier)
	}
	if other.Outer != nil {
		s.Outer = s.Outer.Or(other.Outer)
	}
}

// Untyped returns the states before a write, with all that may have come of it but its text.
func Untyped(before, after []State) (states []State) {
	for _, s := range before {
		s = s.clone()
		for _, later := range after {
			s.cover(later.shell())
			s.absorb(later)
		}
		states = append(states, s)
	}
	return states
}

// Doubted returns the current states, once an earlier write turns out not to have arrived.
// They lack whatever it would have joined to the later ones.
func Doubted(before, current []State) []State {
	states := Untyped(current, before)
	for i := range states {
		if s := &states[i]; s.typed() > 0 || slices.ContainsFunc(before, func(old State) bool { return old.typed() > 0 }) {
			s.Starts = []start{{Blind: true}}
		}
	}
	return Union(states...)
}

// Damaged reports whether a state that was decoded cannot be one that was stored.
func (s State) Damaged() bool {
	return len(s.Readings) == 0 || len(s.Projects) == 0 ||
		slices.ContainsFunc(s.Readings, func(r reading) bool { return r.Shell == nil || len(r.Shell.Dirs) == 0 }) ||
		slices.ContainsFunc(s.Programs, func(p program) bool { return p.Shell == nil }) ||
		slices.ContainsFunc(s.Starts, func(at start) bool { return at.At < 0 || at.At > len(s.Line) })
}

// Folders returns where the terminal may be.
func (s State) Folders() []string { return s.shell().Folders() }

// typed is the size of the text that waits for more.
func (s State) typed() int {
	size := len(s.Line)
	for _, r := range s.Readings {
		size += len(r.Open.Text)
	}
	for _, p := range s.Programs {
		size += len(p.Pending) + len(p.Context)
	}
	return size
}

// HoldsText reports whether the state has any text of earlier writes but folders.
func (s State) HoldsText() bool { return s.typed() > 0 || s.shell().Defines() }

// Describe says what some states hold. It shows no text that was typed but folders.
func Describe(states []State) string {
	var all State
	var line, blind, open bool
	for _, s := range states {
		all.add(reading{Shell: s.shell()})
		all.absorb(s)
		line, open = line || s.Line != "", open || slices.ContainsFunc(s.Readings, func(r reading) bool { return !r.closed() })
		blind = blind || slices.ContainsFunc(s.Starts, func(at start) bool { return at.Blind && !at.Waived })
	}
	parts := []string{"in " + strings.Join(all.Folders(), " or ")}
	note := func(applies bool, text string) {
		if applies && !slices.Contains(parts, text) {
			parts = append(parts, text)
		}
	}
	definitions := len(all.shell().Bindings) + len(all.shell().Aliases)
	note(definitions > 0, fmt.Sprintf("definitions: %d", definitions))
	for _, p := range all.Programs {
		note(!p.Quit, p.Name+" may be reading")
	}
	note(all.Busy && len(all.Programs) == 0, "a program may be reading")
	note(all.Outer != nil, "in a nested shell")
	note(open, "an unfinished command")
	note(line, "text on the line")
	note(blind, "a line that is not known")
	return strings.Join(parts, "; ")
}
