package terminal

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/table"
)

// maxReadings bounds the unfinished commands that the shell may be in.
const maxReadings = 32

const (
	reasonBlind = "A key has recalled, completed or edited this line, so what Enter would run is not known. " +
		"Press Ctrl-C, then type the whole command as plain text."
	reasonUnclear = "It is not clear where bash would end this input, or whether it would run some of it. " +
		"Send the whole command in one call, or put the code in a file. Ctrl-C drops what is unfinished."
	reasonReadings = "The shell may be in the middle of too many unfinished commands. Press Ctrl-C, then go on."
)

func (t *typist) hasClosed() bool { return slices.ContainsFunc(t.Readings, reading.closed) }

// enter plays Enter: the line goes to each program, and to the shell in each reading.
func (t *typist) enter() {
	var known, all []string
	guess := ""
	for _, at := range t.starts() {
		line := t.Line[at.At:]
		if !slices.Contains(all, line) {
			all = append(all, line)
		}
		switch {
		case !at.Blind:
			known = append(known, line)
		case !at.Waived:
			t.a.Refuse(bash.Editing, reasonBlind)
			fallthrough
		case guess != line:
			guess = line
			t.a.Glance(t.shell(), line)
		}
	}
	t.Line, t.Starts = "", nil
	waived, ended := t.waives(), t.feed(all)
	if slices.ContainsFunc(known, isOrdinary) {
		t.commanded, waived = true, false
		t.countCommand()
	}
	t.coverSwallowed()
	t.startAfresh(known)
	if len(known) > 0 {
		t.read(known, waived)
	}
	t.quit(ended)
	t.entered = true
}

// startAfresh adds the reading in which a program has swallowed all of an unfinished command.
func (t *typist) startAfresh(lines []string) {
	switch {
	case !t.busy() || t.hasClosed():
	case !t.entered || slices.ContainsFunc(t.Programs, program.active):
		t.Readings = append(t.Readings, reading{Shell: t.shell(), Unlikely: true})
	case slices.ContainsFunc(t.Readings, func(r reading) bool { return r.Open.InQuote() }):
		t.a.Glance(t.shell(), strings.Join(lines, "\n"))
	default:
		// A heredoc or a loop that one write holds whole is taken to reach the shell whole.
		t.inner = append(t.inner, lines...)
	}
}

// step is what one line makes of one reading.
type step struct {
	reading
	from     *bash.Shell
	rejected bool
}

func (s step) changes() bool { return s.closed() && !s.Shell.Equal(s.from) }

// read gives each of the ways that the line may be to each reading.
func (t *typist) read(lines []string, waived bool) {
	var steps []step
	for _, r := range t.Readings {
		for i, line := range lines {
			next := r
			if next.Unlikely = r.Unlikely || i > 0; len(lines) > 1 {
				next.Open.Text = slices.Clip(r.Open.Text)
			}
			steps = append(steps, t.step(next, line, waived))
		}
	}
	t.Readings = nil
	for _, s := range steps {
		// A command that changes the shell is trusted to have reached it.
		outdone := s.closed() && s.Unlikely && t.busy() && !s.changes() &&
			slices.ContainsFunc(steps, func(other step) bool { return other.changes() && other.from.Equal(s.from) })
		if !outdone {
			t.add(s.reading)
		} else if s.rejected {
			t.Earlier = t.Earlier.Or(s.Shell)
		}
	}
	if len(t.Readings) == 1 {
		t.Readings[0].Unlikely = false
	}
	if len(t.Readings) > maxReadings {
		t.a.Exceed(reasonReadings)
	}
}

func (t *typist) step(r reading, line string, waived bool) step {
	s := step{reading: r, from: r.Shell}
	if r.Open.Recalls(line) {
		if !waived && !t.isCode(line) {
			t.a.Refuse(bash.Editing, bash.ReasonHistory)
		}
		t.a.Glance(r.Shell, line)
		return s
	}
	lines, status := t.a.Enter(r.Shell, r.Open, line, len(t.Programs) > 0)
	if !t.OnlyBash && (status != bash.Unfinished || r.closed()) {
		t.a.Glance(r.Shell, bash.AsZsh(string(lines.Text)))
	}
	switch s.Open = (bash.Lines{}); status {
	case bash.Unfinished:
		s.Open = lines
	case bash.Complete:
		s.Shell, t.inner = t.run(r.Shell, string(lines.Text)), nil
	case bash.Rejected:
		// Other shells take a simple command for a function's body.
		if _, body, found := strings.Cut(string(lines.Text), "()"); found && !strings.ContainsAny(body, "()") {
			t.a.Glance(r.Shell, body)
		}
		s.rejected = true
	case bash.Unclear:
		s.Shell = t.unclear(r.Shell, lines)
	}
	return s
}

// unclear refuses some lines, and judges what can be read in them.
func (t *typist) unclear(shell *bash.Shell, lines bash.Lines) *bash.Shell {
	cause := bash.Syntax
	if lines.Doubtful {
		cause = bash.Partial
	}
	t.a.Refuse(cause, reasonUnclear)
	return shell.Or(t.run(shell, string(lines.Text)))
}

// run judges a whole command, and notes the programs and shells that it starts or ends.
func (t *typist) run(shell *bash.Shell, text string) *bash.Shell {
	if strings.TrimSpace(text) == "" {
		return shell
	}
	wasBusy := t.busy()
	ran := t.a.Run(shell.OrStill(t.Earlier).OrBackIn(t.Outer), text, len(t.Programs) > 0 || t.Busy && strings.Count(text, "\n") > 1)
	shell = ran.Shell
	for i := range ran.Commands {
		switch c := &ran.Commands[i]; {
		case t.Outer != nil && (c.Program.Is("exit") || c.Program.Is("logout")):
			shell = t.leave(shell, !wasBusy && slices.Contains([]string{"exit", "logout", "exit 0"}, strings.TrimSpace(text)))
		case t.noteProgram(c, ran.Shell) && shell.Defines():
			t.Earlier = t.Earlier.Or(shell.Settled())
		}
	}
	if ran.Nested != nil {
		t.Outer, t.Depth, t.OnlyBash = t.Outer.Or(shell.Settled()), t.Depth+1, t.OnlyBash && !ran.OtherShell
		shell = shell.Nested(ran.Nested)
	}
	return shell
}

// leave returns the shell after a nested one may have ended.
func (t *typist) leave(shell *bash.Shell, surely bool) *bash.Shell {
	if !surely || t.Depth > 1 {
		return shell.Or(t.Outer)
	}
	shell, t.Outer, t.Depth = t.Outer, nil, 0
	return shell
}

// endInput plays Ctrl-D.
func (t *typist) endInput() {
	if t.mayStart(); t.Line != "" && !t.busy() {
		return
	}
	surely := !t.busy() && len(t.Starts) == 0 && len(t.Readings) == 1 && t.hasClosed()
	for _, r := range t.Readings {
		// A heredoc ends there, and its command runs.
		if r.Open.Delimiter != "" || r.Open.EndsAtBlank() {
			t.add(reading{Shell: t.run(r.Shell, string(r.Open.Text)+r.Open.Delimiter+"\n")})
		} else if !r.closed() {
			t.add(reading{Shell: r.Shell})
		}
	}
	if t.Line == "" {
		t.Readings = slices.DeleteFunc(t.Readings, func(r reading) bool { return !r.closed() })
		t.endPrograms()
	}
	for i := 0; i < len(t.Readings) && t.Outer != nil; i++ {
		t.Readings[i].Shell = t.leave(t.Readings[i].Shell, surely)
	}
}

// perhapsEnter plays an Enter that the server may not press.
func (t *typist) perhapsEnter() {
	before := t.clone()
	t.send("\r")
	if before.Line == "" && len(before.Starts) == 0 && !slices.ContainsFunc(before.Readings, func(r reading) bool { return r.Open.EndsAtBlank() }) {
		return
	}
	for _, r := range before.Readings {
		t.add(r)
	}
	t.Line, t.Starts = before.Line, before.Starts
	t.startHere()
}

// perhapsBlankLine is perhapsEnter on an empty line, which seldom matters.
func (t *typist) perhapsBlankLine() {
	for _, r := range t.clone().Readings {
		if r.Open.EndsAtBlank() {
			t.add(t.step(r, "", false).reading)
		}
	}
}

// answers are the names of programs that more often answer a question.
var answers = table.Set("yes true false test node next default app")

// isOrdinary reports whether a line looks more like a command than like a program's input.
func isOrdinary(line string) bool {
	words := strings.Fields(line)
	if len(words) == 0 || len(words[0]) < 2 || len(words) == 1 && answers[words[0]] || len(words) > 1 && words[1] == "=" {
		return false
	}
	name := words[0]
	if strings.HasPrefix(name, "./") && len(name) > 2 || bash.Knows(name) || programs.Familiar(name) {
		return true
	}
	return strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") == "" && len(words) > 1 && len(words[1]) > 1 && words[1][0] == '-'
}
