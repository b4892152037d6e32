// Package bash finds every command that a piece of bash would run. It executes
// nothing and never consults the file system, and it decides nothing: Rego
// judges what it reports.
package bash

import (
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// The stated limits, which hold for all the text of one call together.
const (
	MaxDepth    = 64
	MaxCommands = 2000
)

// Analysis is what the shell text of one call would do.
type Analysis struct {
	// Commands has every command that could run, on any branch. A wrapper comes
	// before what it runs. A command with an unknown word is followed by copies
	// in which that word has the values that the script suggests, as the / of
	// "${dir:-/}" is.
	Commands []Command
	// Redirects has every redirection to or from a file. Descriptor copies,
	// heredocs and process substitutions are not files.
	Redirects []Redirect
	// Variables has every variable that is set, in whatever way: as a prefix,
	// by env, export, read, for, printf -v, ${x:=...} or arithmetic.
	Variables  []Variable
	Unresolved []Unresolved
	// Files has what the files that the text changes may hold at its end, by path.
	// Replaced has the paths whose earlier content may be gone.
	Files    map[string]File
	Replaced map[string]bool
	// Runs has the paths of the files that are run with what they held before the call.
	Runs []string

	origins map[string]origin
}

// OutputIn returns the indexes of the commands whose output a part of a word may
// hold, in order.
func (a *Analysis) OutputIn(part word.Part) []int {
	if part.Kind != word.Unknown && part.Kind != word.NonEmpty {
		return nil
	}
	return a.origins[part.Text].from
}

// Command is one program and its arguments.
type Command struct {
	// Source is the number of the text that the command came from, counting the
	// texts given to the [Analyser] from 0.
	Source int
	// Program is the first word. Its last path component is literal: a command
	// whose name is unknown is reported as [Unresolved] instead.
	Program word.Word
	Args    []word.Word
	// Dirs has each working directory that the command may have.
	Dirs []Dir
	// Fallback has where it runs instead if the cd of an earlier write failed.
	Fallback []Dir
	// Role says how the command relates to others.
	Role Role
	// Guess is set on a copy that holds likely values in place of unknown words.
	Guess bool
	// Forwarded is set for text that a program types into a terminal or sends to
	// another machine. Something there may read it as a password.
	Forwarded bool
	// Saved is set in a script that the agent wrote to a file. What is unknown about
	// such a command does not count against it.
	Saved bool
	// Wrapped has the ranges of Args that hold a command or script which is
	// reported in its own right, such as all that follows sudo's options.
	Wrapped []Range
	// Launches is set when all that it wraps is the next command, with the words given.
	Launches bool
	// Input is the text on standard input where that is known, in part at least:
	// a heredoc, a here-string, or an echo, printf or cat of those piped in.
	Input *word.Word
	// Feeders are the indexes of the commands whose output may reach this one's
	// standard input, also through other commands.
	Feeders []int
	// CodeFrom are the indexes of the commands whose output this one may run as
	// code, as in `a | sh`, `sh <(a)`, `eval "$(a)"` or `x=$(a); python -c "$x"`.
	CodeFrom []int
	// OpenInput is set when its standard input is whatever the tool provides, and
	// RunsInput when a shell or interpreter takes its code from that.
	OpenInput, RunsInput bool
	// CodeFile is the named file that a shell, source or interpreter runs.
	CodeFile *word.Word
	// CodeUses are the files that an interpreter's inline code opens, and the
	// variables that it prints.
	CodeUses []programs.Use
	// Output says where its standard output goes.
	Output Output
	// Site is nil if it sees this machine's files.
	Site *Site
}

// Output says where a command's standard output goes.
type Output uint8

// The outputs.
const (
	// Shown reaches whoever made the call.
	Shown Output = iota
	// Piped goes to the next command of a pipeline.
	Piped
	// Substituted becomes a word, or a file that only another command reads.
	Substituted
	// Stored goes to a file.
	Stored
)

// Site is a container, another machine or another root folder.
type Site struct {
	// Container is nil unless the site is one that is kept apart from this machine.
	*programs.Container
	// Dirs are the working directories that the sources of its mounts start from,
	// and Outer is the site that they are on.
	Dirs  []Dir
	Outer *Site
}

// Role says how a [Command] relates to others.
type Role uint8

// The roles.
const (
	// Plain is an ordinary command, or a wrapper that needs an allow pattern.
	Plain Role = iota
	// Transparent is a wrapper that, as it is used here, does nothing but run
	// what is reported after it: timeout, nice, or a shell with a literal -c.
	Transparent
	// Function is a call of a function that the script certainly defined, whose
	// body is reported.
	Function
	// Unlikely is what a shell would run only if it read a terminal's input in an unusual way.
	Unlikely
	// Fed is a program that an earlier write started. Only its input is new.
	Fed
)

// Range is the indexes from Start up to, but not including, End.
type Range = programs.Range

// Dir is a working directory, as the steps that lead to it. With no steps it
// is the folder that the call starts in when it names none: some project.
type Dir []word.Word

// Redirect is a file that the shell opens for a command.
type Redirect struct {
	Source int
	Target word.Word
	Dirs   []Dir
	Site   *Site
	// Writes is set for >, >>, >|, &> and <>.
	Writes bool
	// Operator is as it is written, with its descriptor.
	Operator string
	// Command is the index of the command that it belongs to, or -1.
	Command int
}

// AnyVariable is the Name of a [Variable] whose name is not known, as after
// `export $(cat .env)` or arithmetic on a command's output. It could be any.
const AnyVariable = "*"

// Variable is one assignment.
type Variable struct {
	Source int
	Name   string
	Value  word.Word
	// Forwarded is as for a [Command].
	Forwarded bool
	// Command is the index of the only command that sees it, or -1 if it stays
	// set for those that follow.
	Command int
}

// Cause says why something cannot be known before it runs.
type Cause string

// The causes. A policy may let any of them through but Limit.
const (
	Syntax  Cause = "syntax"
	Dynamic Cause = "dynamic"
	Partial Cause = "partial"
	Editing Cause = "editing"
	Limit   Cause = "limit"
)

// Unresolved is something that may run and cannot be known.
type Unresolved struct {
	Source int
	Cause  Cause
	// Reason is one or two sentences for the agent: what is wrong and how to
	// rewrite it. It holds no argument values, only program names and flags.
	Reason string
	// CodeFrom are the indexes of the commands whose output would run, as in
	// `$(a)` where a program's name stands.
	CodeFrom []int
}
