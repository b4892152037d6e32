// Package terminal reads what is typed into a terminal that stays open.
//
// [Type] follows a terminal from write to write, in a [State]. Where writes may go to
// several terminals, [Texts] and [Keys] take only whole commands: a write that leaves
// text on the line, or edits the line, is unresolved.
package terminal

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/bash"
)

// Enter says whether the server presses Enter after a text.
type Enter uint8

// The ways in which a server ends a text.
const (
	// NoEnter sends the text as it is.
	NoEnter Enter = iota
	// PressEnter presses Enter after it.
	PressEnter
	// DefaultEnter is for a call that leaves out the argument that would say.
	// The server presses Enter, but may not if the text holds a control key.
	DefaultEnter
)

// Settings is what a policy and a call say about the terminal.
type Settings struct {
	// Enter applies to [Texts] only.
	Enter Enter
	// Replies are texts or key names that pass unjudged as a whole write.
	Replies []string
	// Dir is the working directory that the call names, or "".
	Dir string

	// typist, unless nil, has the shell that the commands start from and change.
	typist *typist
}

const (
	reasonEditing = "The input holds a key that edits or recalls the line, such as Tab, Backspace, Escape or an arrow, " +
		"so what would run is not known. Send the whole command as plain text in one call, and Ctrl-C in a call of its own."
	reasonPartial = "The input leaves text on the line without pressing Enter. " +
		"Send the whole command, with its Enter, in one call."
	reasonJoins = "The start of the input would read differently after a reply that is still on the line. " +
		"Send the whole command in one call, starting with its program and not with a comment."
	reasonSpellings = "The input has too many pieces that one server reads as key names and another as text. " +
		"Send the whole command as one piece of text, then Enter, in one call."
)

// Texts adds values of the form "terminal" to a. Each is a write of its own.
func Texts(a *bash.Analyser, values []string, s Settings) {
	for _, text := range values {
		if s.passes(text) {
			continue
		}
		// ht looks for a key name even in what it is told is a command.
		if key, ok := keyNamed(text); ok && isCertain(text) && !s.passes(key) && edit(key).edited {
			a.Refuse(bash.Editing, reasonEditing)
		}
		// Some servers add no Enter to one that is there, so a final backslash
		// and line feed still leave the command open.
		if s.pressesEnter(text) && !endsInEnter(text) {
			text += "\r"
		}
		s.write(a, text)
	}
}

func (s Settings) pressesEnter(text string) bool {
	if s.Enter == DefaultEnter {
		return !strings.ContainsFunc(text, func(r rune) bool {
			return (r < ' ' || r == del) && r != '\t' && r != '\n' && r != '\r'
		})
	}
	return s.Enter == PressEnter
}

// maxAmbiguous bounds the spellings that are tried both as keys and as text.
const maxAmbiguous = 3

// Keys adds values of the form "keys" to a: pieces of text and key names that
// together are one write.
//
// Servers know different names and type the rest as text: ht types "Return" and
// "enter" letter by letter. The lines that such a server would enter are judged too.
func Keys(a *bash.Analyser, values []string, s Settings) {
	pieces, ambiguous := readPieces(values)
	text, _ := spell(pieces, nil)
	// A carriage return and a line feed from two pieces are two Enters.
	twoEnters := strings.HasSuffix(text, "\r\n") && !strings.HasSuffix(values[len(values)-1], "\r\n")
	if s.passes(text) && !twoEnters {
		return
	}
	s.write(a, text)
	if len(ambiguous) > maxAmbiguous {
		a.Refuse(bash.Editing, reasonSpellings)
	}
	for _, text := range otherSpellings(pieces, ambiguous) {
		if !s.passes(text) {
			s.write(a, text)
		}
	}
}

// otherSpellings returns the lines that are entered by a server which takes some names for text.
func otherSpellings(pieces []piece, ambiguous []string) (texts []string) {
	ambiguous = ambiguous[:min(len(ambiguous), maxAmbiguous)]
	for subset := 1; subset < 1<<len(ambiguous); subset++ {
		var asText []string
		for i, name := range ambiguous {
			if subset&(1<<i) != 0 {
				asText = append(asText, name)
			}
		}
		text, firstAsText := spell(pieces, asText)
		if end := strings.LastIndexAny(text, "\r\n"); end > firstAsText {
			texts = append(texts, text[:end+1])
		}
	}
	return texts
}

// piece is one value of the form "keys".
type piece struct {
	text string
	// key is what the piece sends if it is a key name, else "".
	key string
}

// readPieces also returns the distinct names that not every server knows, up
// to one more than maxAmbiguous.
func readPieces(values []string) (pieces []piece, ambiguous []string) {
	pieces = make([]piece, len(values))
	for i, text := range values {
		name := text
		if len(values) == 1 {
			name = strings.TrimSpace(text) // as servers that take a single key do
		}
		key, ok := keyNamed(name)
		pieces[i] = piece{text, key}
		if ok && !isCertain(text) && len(ambiguous) <= maxAmbiguous && !slices.Contains(ambiguous, text) {
			ambiguous = append(ambiguous, text)
		}
	}
	return pieces, ambiguous
}

// spell returns what pieces send to a server that takes the names in asText for
// text, and the offset of the first such name.
func spell(pieces []piece, asText []string) (text string, firstAsText int) {
	var b strings.Builder
	firstAsText = -1
	for _, p := range pieces {
		isText := slices.Contains(asText, p.text)
		if isText && firstAsText < 0 {
			firstAsText = b.Len()
		}
		if p.key == "" || isText {
			b.WriteString(p.text)
		} else {
			b.WriteString(p.key)
		}
	}
	return b.String(), firstAsText
}

// write judges all that one write sends, its Enter included.
func (s Settings) write(a *bash.Analyser, sent string) {
	typed := edit(strings.ReplaceAll(sent, "\r\n", "\r"))
	if typed.edited {
		a.Refuse(bash.Editing, reasonEditing)
	}
	if typed.unentered {
		a.Refuse(bash.Partial, reasonPartial)
	} else if len(typed.scripts) > 0 && s.joinsReply(typed.scripts[0]) {
		a.Refuse(bash.Partial, reasonJoins)
	}
	scripts := typed.scripts
	// Some servers send CRLF as one Enter and some as two. The empty line
	// matters after a backslash, and inside quotes and heredocs.
	if strings.Contains(strings.TrimRight(sent, "\r\n"), "\r\n") && strings.ContainsAny(sent, `\'"<`) {
		scripts = append(scripts, edit(sent).scripts...)
	}
	var shell *bash.Shell
	for _, script := range scripts {
		if s.typist == nil {
			a.Typed(bash.Text{Source: script, Dir: s.Dir})
		} else {
			shell = shell.Or(s.typist.run(s.typist.shell(), script))
		}
	}
	if shell != nil {
		s.typist.Readings = []reading{{Shell: shell}}
	}
}
