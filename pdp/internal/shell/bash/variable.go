package bash

import (
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/shell/table"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// attribute is something that changes what an assignment does.
type attribute uint8

const (
	readOnly attribute = 1 << iota
	// integer variables evaluate what is assigned as arithmetic.
	integer
	// transformed variables hold something other than what is assigned.
	transformed
	// counter variables are kept by bash and hold a number.
	counter
	// scripted variables are kept by bash and hold text that the script can choose.
	scripted
)

// special has the variables that bash keeps.
var special = table.ByName(map[string]attribute{
	"RANDOM SRANDOM SECONDS OPTIND HISTCMD":                                             counter | integer,
	"$ ? # ! BASHPID PPID UID EUID LINENO EPOCHSECONDS BASH_SUBSHELL PIPESTATUS GROUPS": counter,
	"- EPOCHREALTIME SHELLOPTS BASHOPTS BASH_VERSINFO BASH_LINENO BASH_ARGC COPROC":     transformed,
	`_ 0 BASH_REMATCH BASH_COMMAND BASH_EXECUTION_STRING BASH_ARGV BASH_ARGV0 BASH_SOURCE FUNCNAME
		DIRSTACK OLDPWD BASH_ALIASES BASH_CMDS`: scripted,
})

func (w *walker) attributesOf(name string) attribute { return special[name] | w.attributes[name] }

// trusts reports whether the variable certainly holds b.value.
func (w *walker) trusts(b *binding) bool { return b != nil && b.certain && !w.variablesVolatile }

// isNumeric reports whether each word is certainly a number, or a name that the
// system chose.
func isNumeric(v value) bool {
	for _, element := range v {
		for _, part := range element.Parts {
			if part.Kind != word.NonEmpty && (part.Kind != word.Literal || !isDigits(part.Text)) {
				return false
			}
		}
	}
	return true
}

func (b *binding) numeric() bool {
	return !b.external && !b.lost && !slices.ContainsFunc(b.guesses, func(v value) bool { return len(v) != 1 || !isNumeric(v) })
}

// read expands $name, which is written as text.
func (w *walker) read(name, text string, m mode) []piece { return w.readElement(name, 0, text, m) }

// readElement expands one element of a variable. The index is -1 if unknown.
func (w *walker) readElement(name string, index int, text string, m mode) []piece {
	exact := true
	pieces := w.readWith(name, text, m, func(v value) []piece {
		rest, ok := shifted(v, index)
		switch {
		case ok && len(rest) == 0:
			return []piece{textPiece("", m)}
		case ok && !rest[0].Splits && (len(rest) == 1 || !rest[0].Has(word.Glob) || index == 0):
			w.spend(cost(rest[0]))
			return appendElement(nil, rest[0], m)
		}
		exact = false
		w.spend(len(v))
		o := w.originOf(v...)
		o.chosen = o.chosen || !isNumeric(v)
		unknown := piece{Part: w.unknown(text, o), mode: m}
		for _, element := range v[:min(len(v), maxGuesses)] {
			unknown.guesses = append(unknown.guesses, appendElement(nil, word.Word{Parts: element.Parts}, m))
		}
		return []piece{unknown}
	})
	if !exact || index == 0 || len(pieces) != 1 || pieces[0].Kind != word.Home && pieces[0].Kind != word.Here {
		return pieces
	}
	return []piece{{Part: word.Part{Kind: word.Unknown, Text: text}, mode: m, guesses: [][]piece{pieces}}}
}

// shifted returns v without its first n words, if it is known which those are.
func shifted(v value, n int) (value, bool) {
	if n < 0 {
		return nil, false
	}
	n = min(n, len(v))
	return v[n:], !slices.ContainsFunc(v[:n], func(element word.Word) bool { return !isSingle(element) })
}

// readAll expands all the elements of a variable.
func (w *walker) readAll(name, text string, m mode) []piece {
	pieces := w.readWith(name, text, m, func(v value) []piece { return w.elements(v, m) })
	if !w.trusts(w.state.lookup(name)) {
		pieces[0].many = true
	}
	return pieces
}

func (w *walker) elements(v value, m mode) []piece {
	pieces := []piece{{mode: nothing}}
	for i, element := range v {
		if !w.spend(cost(element)) {
			break
		}
		if i == 0 {
			pieces = pieces[:0]
		} else {
			pieces = append(pieces, piece{mode: boundary})
		}
		pieces = appendElement(pieces, element, m)
	}
	return pieces
}

func appendElement(pieces []piece, element word.Word, m mode) []piece {
	for _, part := range element.Parts {
		pieces = append(pieces, piece{Part: part, mode: m, many: element.Splits})
	}
	if len(element.Parts) == 0 {
		return append(pieces, textPiece("", m))
	}
	return pieces
}

// inherited has what the variables that hold a known folder stand for.
var inherited = map[string]word.Kind{"HOME": word.Home, "USERPROFILE": word.Home, "PWD": word.Here}

// readWith expands a variable, with pick choosing from each value that it may have.
func (w *walker) readWith(name, text string, m mode, pick func(value) []piece) []piece {
	b, attributes := w.state.lookup(name), special[name]
	kind, folder := inherited[name]
	switch {
	case name == "!":
		return []piece{numberOrNothing(text, m)}
	case attributes&counter != 0 && b == nil:
		return []piece{{Part: number(text), mode: m}}
	case b == nil && folder && w.variablesVolatile:
		return []piece{{Part: w.unknown(text, origin{chosen: true}), mode: m, guesses: [][]piece{{{Part: word.Part{Kind: kind}, mode: m}}}}}
	case b == nil && folder:
		return []piece{{Part: word.Part{Kind: kind}, mode: m}}
	case b == nil && name == "OLDPWD" && len(w.state.previous) > 0:
		previous := w.pin(value{{Parts: []word.Part{{Kind: word.Here}}}}, w.state.previous[:1])
		return []piece{{Part: w.unknown(text, origin{chosen: true}), mode: m, guesses: [][]piece{appendElement(nil, previous[0], m)}}}
	case b == nil:
		return []piece{{Part: w.unknown(text, origin{chosen: attributes&scripted != 0 || w.variablesVolatile}), mode: m}}
	case w.trusts(b) && len(b.guesses) == 0:
		return pick(b.value)
	}
	var result piece
	for _, v := range b.guesses {
		result.guesses = append(result.guesses, pick(v))
	}
	if w.trusts(b) {
		return withGuesses(pick(b.value), result.guesses)
	}
	if b.certain {
		result.guesses = append(result.guesses, pick(b.value))
	}
	if folder && b.external {
		result.guesses = append(result.guesses, []piece{{Part: word.Part{Kind: kind}, mode: m}})
	}
	o := origin{chosen: b.lost || w.variablesVolatile || attributes&scripted != 0}
	for _, v := range b.candidates() {
		w.spend(len(v))
		o = w.join(o, w.originOf(v...))
		o.chosen = o.chosen || slices.ContainsFunc(v, holdsText)
	}
	result.Part, result.mode = w.unknown(text, o), m
	if !b.certain && b.numeric() && !w.variablesVolatile {
		result.Kind, result.guesses = word.NonEmpty, nil
	}
	return []piece{result}
}

// holdsText reports whether a word has literal text that is not a number.
func holdsText(w word.Word) bool {
	return slices.ContainsFunc(w.Parts, func(part word.Part) bool {
		return part.Kind == word.Literal && strings.Trim(part.Text, "0123456789-") != ""
	})
}

// withGuesses returns pieces such that each guess replaces them all.
func withGuesses(pieces []piece, guesses [][]piece) []piece {
	none := make([][]piece, 1)
	for i := range pieces {
		pieces[i].guesses = none
	}
	pieces[0].guesses = guesses
	return pieces
}
