package terminal

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/regent/regent/pdp/internal/shell/bash"
)

// Write is what one call types.
type Write struct {
	Values []string
	// Keys says that the values are of the form "keys".
	Keys bool
	Settings
	// Unfollowed says that the line and the programs are not kept, as the writes may go
	// to several terminals.
	Unfollowed bool
	// Unconfirmed says that nothing will show whether the write arrives, so that it
	// must leave nothing unfinished.
	Unconfirmed bool
}

// Typed is what comes of a write.
type Typed struct {
	State State
	// Keys says that it is probably for an editor, a pager or a menu.
	Keys bool
}

// Type adds to a all that a write may run in a terminal.
func Type(a *bash.Analyser, s State, w Write) Typed {
	size := 0
	for _, value := range w.Values {
		size += len(value)
	}
	t := newTypist(a, s, size)
	if t.unfollowed = w.Unfollowed; w.Unfollowed {
		if w.typist = t; w.Keys {
			Keys(a, w.Values, w.Settings)
		} else {
			Texts(a, w.Values, w.Settings)
		}
		return Typed{State: t.end()}
	}
	keys := t.waives()
	spellings := w.spellings(a)
	for _, other := range spellings[1:] {
		// The policy is to deny the names that its server lacks, so these are only judged.
		newTypist(a, t.State, 0).send(other)
	}
	if sent := spellings[0]; sent == "" && w.Enter == DefaultEnter && !w.Keys {
		t.perhapsEnter() // Servers differ on an empty text.
	} else {
		t.send(sent)
		if w.Enter != NoEnter && !w.Keys && endsInEnter(w.Values[0]) {
			t.perhapsBlankLine() // Some add no Enter to one that is there.
		}
	}
	typed := Typed{Keys: keys && !t.commanded, State: t.end()}
	if w.Unconfirmed && !t.busy() && (t.Line != "" || len(t.Starts) > 0 || !t.hasClosed()) {
		a.Refuse(bash.Partial, reasonPartial)
	}
	return typed
}

// Interrupts reports whether a write is nothing but Ctrl-C or Ctrl-Z.
func (w Write) Interrupts() bool {
	sent := w.spellings(bash.NewAnalyser(0))[0]
	if keys := withoutEnter(sent); strings.HasSuffix(keys, "\x03") || w.Unfollowed {
		sent = keys // The line is empty by then.
	}
	return sent != "" && strings.Trim(sent, "\x03\x1a") == ""
}

func endsInEnter(text string) bool {
	return strings.HasSuffix(text, "\n") || strings.HasSuffix(text, "\r")
}

// spellings returns what the server sends, and then what one that knows other names of keys would.
func (w Write) spellings(a *bash.Analyser) []string {
	if w.Keys {
		pieces, ambiguous := readPieces(w.Values)
		sent, _ := spell(pieces, nil)
		if len(ambiguous) > maxAmbiguous {
			a.Refuse(bash.Editing, reasonSpellings)
		}
		return append([]string{sent}, otherSpellings(pieces, ambiguous)...)
	}
	text := w.Values[0]
	if !w.pressesEnter(text) || endsInEnter(text) || text == "" && w.Enter == DefaultEnter {
		return []string{text}
	}
	// ht looks for a key name even in what it is told is a command.
	if key, ok := keyNamed(text); ok && isCertain(text) {
		return []string{text + "\r", key + "\r"}
	}
	return []string{text + "\r"}
}

// Start adds to a a script that a new shell runs in a terminal's folder.
func Start(a *bash.Analyser, s State, script string) {
	a.Admit(len(script), 0)
	a.Spawn(s.shell(), script, false)
}

// typist plays one write on a state.
type typist struct {
	State
	a          *bash.Analyser
	unfollowed bool
	// first is the shell at the start of the write.
	first *bash.Shell
	// recent has the write's keys since its last Enter or Escape, up to maxRecent.
	recent string
	// entered is set after the write's first Enter, and commanded once it has run what
	// is more likely a command than keys.
	entered, commanded bool
	// inner has the lines of this write's unfinished command but for the first.
	inner []string
}

func newTypist(a *bash.Analyser, s State, size int) *typist {
	a.Admit(size, s.typed())
	return &typist{State: s.clone(), a: a, first: s.shell()}
}

const (
	// maxRecent is more keys than it takes to quit any program.
	maxRecent = 16
	// maxStarts bounds the pieces that one line is judged from.
	maxStarts = 128
)

const (
	ctrlD = 0x04 // ends the input
	ctrlE = 0x05 // after Ctrl-X or Escape, runs or expands the line
	ctrlL = 0x0c // draws the screen again
	ctrlQ = 0x11 // as Ctrl-V
	ctrlS = 0x13
	ctrlV = 0x16 // takes the next key as text
	ctrlX = 0x18
	ctrlZ = 0x1a // suspends a program
)

func (t *typist) send(sent string) {
	t.mayStart()
	for sent != "" && !t.a.Stopped() {
		key, size := utf8.DecodeRuneInString(sent)
		isText := func(r rune) bool { return !unicode.IsControl(r) && r != utf8.RuneError }
		switch {
		case isText(key) || key == utf8.RuneError && size > 1:
			if len(t.recent) >= maxRecent {
				size = max(size, len(sent)-len(strings.TrimLeftFunc(sent, isText)))
			}
			t.Line += sent[:size]
		case key == '\r' || key == '\n':
			if t.enter(); strings.HasPrefix(sent, "\r\n") {
				size++
				t.perhapsBlankLine() // Some servers send that as two.
			}
		default:
			size = t.control(key, sent)
		}
		if t.Last = 0; strings.ContainsRune("\t\x11\x16\x18\x1b", key) && size == 1 {
			t.Last = key
		}
		if key == '\r' || key == '\n' || key == escape {
			t.recent = ""
		} else if len(t.recent) < maxRecent || !isText(key) {
			t.recent = t.recent[max(0, len(t.recent)-maxRecent):] + sent[:size]
			t.quitByKeys()
		}
		sent = sent[size:]
	}
	t.finish()
}

// control plays the control key that sent begins with, and returns its length.
func (t *typist) control(key rune, sent string) (size int) {
	_, size = utf8.DecodeRuneInString(sent)
	last, lastSize := utf8.DecodeLastRuneInString(t.Line)
	switch {
	case t.Last == ctrlV || t.Last == ctrlQ:
		t.blind()
	case key == ctrlC:
		t.interrupt()
	case key == ctrlD:
		t.endInput()
	case key == ctrlL:
	case key == ctrlZ:
		t.mayStart()
	case key == ctrlU:
		t.erase(0)
	case (key == del || key == ctrlH) && !unicode.In(last, unicode.Mark, unicode.Cf):
		t.erase(len(t.Line) - lastSize)
	case key == ctrlW:
		at := strings.LastIndexByte(strings.TrimRight(t.Line, " "), ' ') + 1
		// While a command runs, the kernel edits the line, and its words end at punctuation.
		if (t.busy() || t.entered) && strings.ContainsFunc(strings.TrimRight(t.Line[at:], " "), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			t.blind()
		}
		t.erase(at)
	case key == '\t' && t.Last != '\t' && strings.TrimSpace(t.Line) == "" && !slices.ContainsFunc(t.Readings, func(r reading) bool { return r.Open.Continued() }):
		// There is nothing to complete, so it only indents.
	default:
		return t.unknownKey(key, sent)
	}
	return size
}

// unknownKey plays a key whose effect on the shell's line is not followed.
func (t *typist) unknownKey(key rune, sent string) (size int) {
	_, size = utf8.DecodeRuneInString(sent)
	alone := key == escape && (len(sent) == 1 || sent[1] == ':' || sent[1] == 'Z')
	if alone || key == ctrlX || key == ctrlO || key == ctrlS {
		t.resumeEditors()
	}
	if key == escape && !alone && (!t.waives() || sent[1] == '[' || sent[1] == 'O') {
		size = sequenceLength(sent)
	}
	runs := key == ctrlO || key == ctrlE && (t.Last == ctrlX || t.Last == escape) || strings.HasPrefix(sent, "\x1b#") ||
		key == '\t' && (strings.Contains(t.Line, "$(") || strings.Contains(t.Line, "`"))
	if key == '\t' {
		t.Line += " "
	}
	if t.blind(); runs {
		t.enter()
		t.blind()
	}
	return size
}

// starts is never empty. A state leaves out the one that a plain line has.
func (t *typist) starts() []start {
	if len(t.Starts) == 0 {
		return []start{{}}
	}
	return t.Starts
}

func (t *typist) setStarts(all []start) {
	t.Starts = nil
	for _, at := range all {
		// Blanks before a command change nothing, so a pager's many spaces make one start.
		if !slices.ContainsFunc(t.Starts, func(old start) bool {
			return old.Blind == at.Blind && old.Waived == at.Waived && old.At <= at.At && strings.TrimLeft(t.Line[old.At:at.At], " ") == ""
		}) {
			t.Starts = append(t.Starts, at)
		}
	}
	if len(t.Starts) > maxStarts {
		t.Starts = slices.Delete(t.Starts, 1, 2)
		t.Starts[0].Waived = t.waives() && (t.Starts[0].Waived || !t.Starts[0].Blind)
		t.Starts[0].Blind = true
	}
	if slices.Equal(t.Starts, []start{{}}) {
		t.Starts = nil
	}
}

// mayStart notes that a program may have swallowed the line so far.
func (t *typist) mayStart() {
	if t.busy() {
		t.startHere()
	}
}

func (t *typist) startHere() { t.setStarts(append(slices.Clone(t.starts()), start{At: len(t.Line)})) }

func (t *typist) erase(from int) {
	t.Line = t.Line[:from]
	all := slices.Clone(t.starts())
	for i := range all {
		all[i].At = min(all[i].At, from)
	}
	t.setStarts(all)
}

func (t *typist) blind() {
	all, waives := slices.Clone(t.starts()), t.waives()
	for i := range all {
		all[i].Blind, all[i].Waived = true, waives && (all[i].Waived || !all[i].Blind)
	}
	if t.setStarts(all); waives {
		t.startHere()
	}
}

// interrupt plays Ctrl-C, which drops the line and the command.
func (t *typist) interrupt() {
	shell := t.shell().OrStill(t.Earlier)
	if t.entered {
		shell = shell.Or(t.first) // It drops what the shell has yet to read, too.
	}
	t.Readings, t.Line, t.Starts, t.inner = []reading{{Shell: shell}}, "", nil, nil
	if t.interruptPrograms(); len(t.Programs) == 0 {
		t.Earlier = nil
	}
	t.Busy = false
}

// finish judges what the end of a write leaves open.
func (t *typist) finish() {
	for _, line := range t.inner {
		t.a.Glance(t.shell(), line)
	}
	for i, r := range t.Readings {
		if r.Open.Doubtful {
			t.Readings[i] = reading{Shell: t.unclear(r.Shell, r.Open)}
		}
	}
	t.judgePending()
}

// end returns the state for the next write.
func (t *typist) end() State {
	all := t.Readings
	t.Readings = nil
	for _, r := range all {
		r.Shell = r.Shell.Settled()
		t.add(r)
	}
	for i := range t.Programs {
		t.Programs[i].Shell = t.Programs[i].Shell.Settled()
	}
	return t.State
}
