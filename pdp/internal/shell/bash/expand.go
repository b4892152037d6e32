package bash

import (
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// A word is expanded in two steps. The first walks its substitutions, once, and
// leaves pieces. The second, in fields.go, has no effects and is repeated for
// each guess at what an uncertain piece holds.

// mode says which further expansions apply to a piece.
type mode uint8

const (
	// bare is unquoted text of the script: braces, tildes and globs apply.
	bare mode = iota
	// expanded is the result of an unquoted expansion: splitting and globs apply.
	expanded
	quoted
	// boundary lies between the elements of "$@".
	boundary
	// nothing is "$@" with no elements.
	nothing
)

// piece is part of a word whose substitutions have been made.
type piece struct {
	word.Part
	mode mode
	// many is set when it may be any number of words even if quoted.
	many bool
	// endsName is set on the end of a $name, which text put right after it would rename.
	endsName bool
	// guesses are what it may well be, if it is unknown.
	guesses [][]piece
}

// context is where in a word a part stands.
type context uint8

const (
	inWord context = iota
	// inOperand is the word of an unquoted ${x:-word}.
	inOperand
	inDouble
	inHeredoc
	// inQuotedOperand is the word of "${x:-word}", or arithmetic. Single quotes
	// do not protect anything there.
	inQuotedOperand
)

// result is the mode of an expansion that stands in c.
func (c context) result() mode {
	if c >= inDouble {
		return quoted
	}
	return expanded
}

func textPiece(text string, m mode) piece {
	return piece{Part: word.Part{Text: text}, mode: m}
}

// number is a part that holds digits, as $$ does.
func number(text string) word.Part { return word.Part{Kind: word.NonEmpty, Text: text} }

// cost is the work of copying words.
func cost(words ...word.Word) int {
	n := 0
	for _, w := range words {
		for _, part := range w.Parts {
			n += partCost + len(part.Text)/4
		}
	}
	return n
}

// expandWords returns what words expand to, and whole other lists that they
// may well expand to where the first is unknown.
func (w *walker) expandWords(words []*syntax.Word) (fields []word.Word, guesses []value) {
	fields = make([]word.Word, 0, len(words))
	for _, arg := range words {
		if !w.spend(partCost * (1 + len(guesses))) {
			break
		}
		if text, ok := w.plainText(arg); ok {
			fields = append(fields, w.literal(text))
			for i := range guesses {
				guesses[i] = append(guesses[i], fields[len(fields)-1])
			}
			continue
		}
		pieces := w.appendParts(nil, arg.Parts, inWord)
		if hasBare(pieces, "{") && slices.ContainsFunc(arg.Parts, w.opensBrace) {
			w.unfamiliar("a { inside ${...} among other braces")
		}
		more, moreGuesses := w.fieldsOf(pieces)
		fields, guesses = appendFields(fields, guesses, more, moreGuesses)
	}
	return fields, guesses
}

// opensBrace reports whether part is like ${x:-{}, whose inner brace bash pairs
// with a later one when it expands braces.
func (w *walker) opensBrace(part syntax.WordPart) bool {
	p, ok := part.(*syntax.ParamExp)
	return ok && strings.Count(w.src.slice(p), "{") > strings.Count(w.src.slice(p), "${")
}

// appendFields extends a list and its guesses. The nth guess takes the nth of
// each word, so they do not multiply.
func appendFields(fields value, guesses []value, more value, moreGuesses []value) (value, []value) {
	for len(guesses) < len(moreGuesses) {
		if len(guesses) == 0 {
			guesses = append(guesses, slices.Clone(fields))
		} else {
			guesses = append(guesses, slices.Clone(guesses[len(guesses)-1]))
		}
	}
	for i := range guesses {
		if len(moreGuesses) == 0 {
			guesses[i] = append(guesses[i], more...)
		} else {
			guesses[i] = append(guesses[i], moreGuesses[min(i, len(moreGuesses)-1)]...)
		}
	}
	return append(fields, more...), guesses
}

// plainText returns the text of a word that no expansion touches.
func (w *walker) plainText(arg *syntax.Word) (string, bool) {
	if len(arg.Parts) != 1 || w.src.holes != nil {
		return "", false
	}
	switch part := arg.Parts[0].(type) {
	case *syntax.Lit:
		return part.Value, !strings.ContainsAny(part.Value, "\\*?[{~$`(")
	case *syntax.SglQuoted:
		w.noteHiddenCode(part.Value)
		return part.Value, !part.Dollar && w.spend(len(part.Value)/16)
	}
	return "", false
}

// expandText expands a word that is neither split nor globbed.
func (w *walker) expandText(arg *syntax.Word) word.Word {
	text, _ := w.expandValue(arg, false)
	return text
}

// expandValue is expandText with guesses. In an assignment a tilde also
// expands after a colon.
func (w *walker) expandValue(arg *syntax.Word, assigned bool) (word.Word, []value) {
	if arg == nil {
		return word.Of(""), nil
	}
	if text, ok := w.plainText(arg); ok {
		return w.literal(text), nil
	}
	pieces := w.tildes(w.appendParts(nil, arg.Parts, inWord), assigned)
	var guesses []value
	for n := range countGuesses(pieces) {
		guesses = append(guesses, value{w.text(guess(pieces, n))})
	}
	return w.text(pieces), guesses
}

func (w *walker) appendParts(pieces []piece, parts []syntax.WordPart, c context) []piece {
	for _, part := range parts {
		if !w.spend(partCost) {
			break
		}
		switch part := part.(type) {
		case *syntax.Lit:
			pieces = w.appendEscaped(pieces, part.Value, c)
		case *syntax.SglQuoted:
			pieces = w.appendSingleQuoted(pieces, part, c)
		case *syntax.DblQuoted:
			pieces = w.appendDoubleQuoted(pieces, part)
		case *syntax.ParamExp:
			pieces = append(pieces, w.parameter(part, c)...)
		case *syntax.CmdSubst:
			pieces = append(pieces, w.substitution(part, c))
		case *syntax.ProcSubst:
			pieces = append(pieces, w.processSubstitution(part))
		case *syntax.ArithmExp:
			w.arithmetic(part.X)
			if part.Bracket && w.src.dialect == posix {
				w.unfamiliar("$[...] in a script for sh")
			}
			pieces = append(pieces, piece{Part: number(w.src.slice(part)), mode: c.result()})
		case *syntax.ExtGlob:
			pieces = append(pieces, w.extendedGlob(part))
		default:
			w.unfamiliar("an expansion of another shell")
		}
	}
	return pieces
}

// escapable has the characters that a backslash quotes, where it is not all.
var escapable = [...]string{inDouble: "$`\"\\\n", inHeredoc: "$`\\\n", inQuotedOperand: "$`\"\\\n}"}

// appendEscaped adds literal text of the script, less its backslashes.
func (w *walker) appendEscaped(pieces []piece, text string, c context) []piece {
	m := c.result()
	if c == inWord {
		m = bare
	}
	for w.spend(1) {
		before, after, found := strings.Cut(text, `\`)
		w.checkMissed(before, c)
		if pieces = w.appendLiteral(pieces, before, m); !found {
			break
		}
		if after == "" {
			// Bash keeps a backslash at the very end of a script only sometimes.
			return append(pieces, piece{Part: word.Part{Text: `\`}, mode: quoted, guesses: [][]piece{nil}})
		}
		_, size := utf8.DecodeRuneInString(after)
		switch {
		case after[0] == '\n':
		case c < inDouble || strings.IndexByte(escapable[c], after[0]) >= 0:
			pieces = w.appendLiteral(pieces, after[:size], quoted)
		default:
			pieces = w.appendLiteral(pieces, text[len(before):len(before)+1+size], quoted)
		}
		text = after[size:]
	}
	return pieces
}

// checkMissed refuses a substitution that the parser took for plain text.
func (w *walker) checkMissed(text string, c context) {
	if !strings.ContainsAny(text, "(`") {
		return
	}
	if strings.Contains(text, "$(") || strings.Contains(text, "`") ||
		c < inDouble && (strings.Contains(text, "<(") || strings.Contains(text, ">(")) {
		w.unfamiliar("a substitution in an unusual place")
	}
}

// appendLiteral adds text, in which holes may stand for other parts.
func (w *walker) appendLiteral(pieces []piece, text string, m mode) []piece {
	w.spend(partCost + len(text)/4)
	if w.src.holes != nil {
		start := 0
		for i, r := range text {
			if n := int(r - firstHole); n >= 0 && n < len(w.src.holes) {
				if i > start {
					pieces = append(pieces, textPiece(text[start:i], m))
				}
				hole := value{{Parts: w.src.holes[n : n+1]}}
				if !sameDirs(w.src.dirs, w.state.dirs) {
					hole = w.pin(hole, w.src.dirs)
				}
				pieces = appendElement(pieces, hole[0], max(m, expanded))
				start = i + utf8.RuneLen(r)
			}
		}
		text = text[start:]
	}
	if text == "" {
		return pieces
	}
	return append(pieces, textPiece(text, m))
}

func (w *walker) appendSingleQuoted(pieces []piece, part *syntax.SglQuoted, c context) []piece {
	text := part.Value
	if part.Dollar {
		text, _ = unescape(text, ansiEscapes)
		text, _, _ = strings.Cut(text, "\x00")
	}
	if w.src.dialect != bash && strings.Contains(part.Value+"'", `\'`) && (part.Dollar || w.src.dialect == foreign) {
		w.unfamiliar(`a \' that shells read differently`)
	}
	switch {
	case c == inQuotedOperand:
		if (w.src.dialect != bash || w.posixMode) && strings.ContainsAny(text, `}"`) {
			w.unfamiliar("quotes inside ${...} that shells read differently")
		}
		inner := w.document(text)
		return append(pieces, piece{Part: w.unknown(w.src.slice(part), w.derived(w.text(inner))), mode: quoted, guesses: [][]piece{inner}})
	case part.Dollar && w.src.dialect == posix:
		// Dash keeps the dollar sign and the backslashes.
		inner := w.appendLiteral([]piece{textPiece("", quoted)}, text, quoted)
		return append(pieces, withGuesses(inner, [][]piece{w.appendLiteral(nil, "$"+part.Value, quoted)})...)
	}
	return w.appendLiteral(append(pieces, textPiece("", quoted)), text, quoted)
}

func (w *walker) appendDoubleQuoted(pieces []piece, part *syntax.DblQuoted) []piece {
	if part.Dollar && w.src.dialect == posix {
		pieces = append(pieces, piece{mode: quoted, guesses: [][]piece{{textPiece("$", quoted)}}})
	}
	start := len(pieces)
	pieces = w.appendParts(pieces, part.Parts, inDouble)
	inner := pieces[start:]
	switch {
	case len(inner) == 0:
		return append(pieces, textPiece("", quoted))
	case slices.ContainsFunc(inner, func(p piece) bool { return p.mode == nothing }) &&
		!slices.ContainsFunc(inner, func(p piece) bool { return p.Kind != word.Literal || p.Text != "" || p.mode == boundary }):
		// An empty "$@" takes the empty text around it along.
		return append(pieces[:start], piece{mode: nothing})
	}
	pieces[len(pieces)-1].endsName = false
	return pieces
}

// extendedGlob handles @(a|b) and its like, whose inside the parser leaves unread.
func (w *walker) extendedGlob(glob *syntax.ExtGlob) piece {
	if glob.Pattern == nil {
		return piece{mode: nothing}
	}
	inside := glob.Pattern.Value
	text := glob.Op.String() + inside + ")"
	if w.src.dialect == foreign || strings.ContainsAny(inside, "'\"\\\n") || strings.Contains(inside, "<(") || strings.Contains(inside, ">(") {
		w.unfamiliar("quotes or a substitution inside an extended glob")
	}
	if strings.ContainsAny(inside, "$`{") {
		return piece{Part: w.unknown(text, w.derived(w.text(w.document(inside)))), mode: expanded}
	}
	return piece{Part: word.Part{Kind: word.Glob, Text: text}, mode: quoted}
}

// noteHiddenCode looks for text that runs a command if it is used as a number.
func (w *walker) noteHiddenCode(text string) {
	for !w.hiddenCode {
		_, after, found := strings.Cut(text, "[")
		if !found {
			return
		}
		var inside string
		inside, text, _ = strings.Cut(after, "]")
		w.hiddenCode = strings.Contains(inside, "$(") || strings.Contains(inside, "`")
	}
}
