// Package word represents a shell word after expansion, keeping apart what is
// known before the command runs and what is not.
package word

import "strings"

// Kind says what a [Part] stands for.
type Kind uint8

// The kinds of part.
const (
	// Literal is exactly Text.
	Literal Kind = iota
	// Glob is unquoted pattern syntax in Text: *, ?, [a-z] or @(a|b).
	Glob
	// Home is a home folder: ~ or $HOME, or ~NAME with the name in Text.
	Home
	// Here is the working directory: $PWD, ~+ or $(pwd).
	Here
	// Below is some path at or under the folder that the parts before it name,
	// as find's {} is. It is never a flag. Text is "*" if find takes every such
	// path, and empty if a test narrows them.
	Below
	// Unknown is any text, or none. Text is how the expansion was written.
	Unknown
	// NonEmpty is Unknown but for being known not to be empty, and not to start
	// with a dash unless it is a negative number: a process id, $((...)),
	// $(mktemp) or the /dev/fd/N of <(...).
	NonEmpty
)

// Part is a piece of a [Word].
type Part struct {
	Kind Kind `json:"kind,omitempty"`
	// Plain is set on an Unknown part of which no word begins with a dash, such as
	// a branch's name.
	Plain bool `json:"plain,omitempty"`
	// Empty says when an Unknown part may be empty.
	Empty Emptiness `json:"empty,omitempty"`
	Text  string    `json:"text,omitempty"`
}

// Emptiness is when an unknown text may be empty.
type Emptiness uint8

// The kinds of emptiness.
const (
	// Anytime is so of a variable that nothing is known about.
	Anytime Emptiness = iota
	// OnFailure is so of the output of a command that names a folder.
	OnFailure
	// Never is so of ${x:-text}.
	Never
)

// Word is one word of a command. Neighbouring literal parts are merged.
type Word struct {
	Parts []Part `json:"parts,omitempty"`
	// Splits is set when the word may become any number of words, because it
	// holds an unquoted unknown expansion, "$@" or the input of xargs.
	Splits bool `json:"splits,omitempty"`
}

// Of returns the word that is exactly text.
func Of(text string) Word { return Word{Parts: []Part{{Text: text}}} }

// Path is [Of] for a path that a program or server reads, in which a leading ~ is a home.
func Path(text string) Word {
	if text == "~" || strings.HasPrefix(text, "~/") {
		return Concat(Word{Parts: []Part{{Kind: Home}}}, Of(text[1:]))
	}
	return Of(text)
}

// Value returns the word's text, if all of it is literal.
func (w Word) Value() (text string, known bool) {
	switch {
	case len(w.Parts) == 0:
		return "", true
	case len(w.Parts) == 1 && w.Parts[0].Kind == Literal:
		return w.Parts[0].Text, true
	}
	return "", false
}

// String shows the word much as it was written, less its quotes.
func (w Word) String() string {
	if text, known := w.Value(); known {
		return text
	}
	var b strings.Builder
	for _, part := range w.Parts {
		switch part.Kind {
		case Home:
			b.WriteString("~" + part.Text)
		case Here:
			b.WriteString("$PWD")
		case Below:
			b.WriteString("/**")
		default:
			b.WriteString(part.Text)
		}
	}
	return b.String()
}

// Pattern is [Path] for a path in which * and ? are wildcards.
func Pattern(text string) Word {
	var b Builder
	for _, part := range Path(text).Parts {
		for part.Kind == Literal {
			at := strings.IndexAny(part.Text, "*?")
			if at < 0 {
				break
			}
			b.AddText(part.Text[:at])
			b.Add(Part{Kind: Glob, Text: part.Text[at : at+1]})
			part.Text = part.Text[at+1:]
		}
		b.Add(part)
	}
	return b.Word()
}
