package bash

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// parameter expands $x or ${...}.
func (w *walker) parameter(p *syntax.ParamExp, c context) []piece {
	if p.Param == nil || p.NestedParam != nil {
		w.unfamiliar("an expansion of another shell")
		return nil
	}
	text, m := w.src.slice(p), c.result()
	if p.Short && p.Index == nil {
		pieces := w.selected(p, text, m)
		if isIdentifier(p.Param.Value) && c == inWord {
			pieces = append(pieces, piece{mode: nothing, endsName: true})
		}
		return pieces
	}
	if !w.enter() {
		return nil
	}
	defer w.leave(w.src)
	pieces := w.selected(p, text, m)
	switch {
	case p.Length:
		return []piece{{Part: number(text), mode: m}}
	case p.Names != 0 || p.Excl && wholeArray(p) != "":
		return []piece{{Part: w.unknown(text, origin{chosen: true}), mode: m, many: true}}
	case p.Excl:
		pieces = w.indirect(pieces, text, m)
	}
	switch {
	case p.Slice != nil:
		w.arithmetic(p.Slice.Offset)
		w.arithmetic(p.Slice.Length)
		if p.Param.Value == positional && !p.Excl {
			if rest, ok := w.slicedArguments(p.Slice, m); ok {
				return rest
			}
		}
		return w.changed(p, text, m, pieces)
	case p.Repl != nil:
		return w.changed(p, text, m, pieces, w.operand(p.Repl.Orig, c), w.operand(p.Repl.With, c))
	case p.Exp != nil:
		return w.operation(p, text, c, pieces)
	}
	return pieces
}

// wholeArray returns "@" or "*" if p stands for all the elements of a list.
func wholeArray(p *syntax.ParamExp) string {
	which := p.Param.Value
	if index, ok := p.Index.(*syntax.Word); ok {
		which = index.Lit()
	}
	if which == "@" || which == "*" {
		return which
	}
	return ""
}

// selected reads the variable or elements that p names.
func (w *walker) selected(p *syntax.ParamExp, text string, m mode) []piece {
	name := p.Param.Value
	if which := wholeArray(p); which != "" {
		if p.Index == nil {
			name = positional
		}
		pieces := w.readAll(name, text, m)
		if which == "*" && m == quoted {
			return w.joined(pieces, text)
		}
		return pieces
	}
	if p.Index != nil {
		w.arithmetic(p.Index)
		return w.readElement(name, literalIndex(p.Index), text, m)
	}
	if isDigits(name) && strings.Trim(name, "0") != "" {
		n, _ := strconv.Atoi(name)
		pieces := w.readElement(positional, n-1, text, m)
		if w.argumentsToCome && len(pieces) == 1 && pieces[0].Kind == word.Unknown && pieces[0].Text == text {
			pieces[0].Empty = word.Never
		}
		return pieces
	}
	pieces := w.read(name, text, m)
	if len(pieces) == 1 && pieces[0].Kind == word.Unknown && w.knownFilled(name) {
		pieces[0].Empty = word.Never
	}
	return pieces
}

// joined makes "$*" out of "$@".
func (w *walker) joined(pieces []piece, text string) []piece {
	if ifs, _ := w.separators(); !strings.HasPrefix(ifs, " ") || slices.ContainsFunc(pieces, func(p piece) bool { return p.Kind == word.Glob || p.many }) {
		return []piece{{Part: w.unknown(text, w.derived(w.text(pieces))), mode: quoted}}
	}
	return appendElement(nil, w.text(pieces), quoted)
}

// slicedArguments expands ${@:n}.
func (w *walker) slicedArguments(slice *syntax.Slice, m mode) ([]piece, bool) {
	n, b := literalIndex(slice.Offset), w.state.lookup(positional)
	if n < 1 || slice.Length != nil || !w.trusts(b) {
		return nil, false
	}
	rest, ok := shifted(b.value, n-1)
	return w.elements(rest, m), ok
}

// operand expands the word of ${x:-word} and its like, which bash may skip.
func (w *walker) operand(operand *syntax.Word, c context) (pieces []piece) {
	if operand == nil {
		return nil
	}
	inner := inOperand
	if c >= inDouble {
		inner = inQuotedOperand
	}
	w.perhaps(func() { pieces = w.appendParts(nil, operand.Parts, inner) })
	if len(pieces) > 0 && inner == inOperand && strings.HasPrefix(w.src.slice(operand), "~") {
		pieces[0].mode = bare
		pieces = w.tildes(pieces, false)
		for i := range pieces {
			pieces[i].mode = max(pieces[i].mode, expanded)
		}
	}
	return pieces
}

// changed returns an unknown piece that is made out of others.
func (w *walker) changed(p *syntax.ParamExp, text string, m mode, inputs ...[]piece) []piece {
	o := w.derived(w.text(slices.Concat(inputs...)))
	return []piece{{Part: w.unknown(text, o), mode: m, many: wholeArray(p) == "@" || p.Excl}}
}

// operation expands ${x:-word}, ${x#word} and the rest.
func (w *walker) operation(p *syntax.ParamExp, text string, c context, pieces []piece) []piece {
	m := c.result()
	switch p.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull,
		syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return w.fallback(p, text, c, pieces)
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		w.operand(p.Exp.Word, c)
		// Only an interactive shell goes on after the error.
		if p.Exp.Op == syntax.ErrorUnsetOrNull && p.Index == nil && !p.Excl && !w.interactive && !w.src.typed {
			w.setFilled(p.Param.Value, true)
		}
		w.mayAbort()
		if p.Exp.Op == syntax.ErrorUnsetOrNull && len(pieces) == 1 && pieces[0].Kind == word.Unknown {
			// It may still start with a dash, but it is not empty.
			return append(pieces, piece{Part: word.Part{Kind: word.NonEmpty}, mode: quoted})
		}
		return pieces
	case syntax.OtherParamOps:
		if p.Exp.Word != nil && p.Exp.Word.Lit() == "P" {
			w.prompt(w.text(pieces), "${...@P}", true)
		}
	default:
		if c >= inDouble && p.Exp.Word != nil {
			// A pattern is expanded as if unquoted, even inside quotes.
			if source := w.src.slice(p.Exp.Word); strings.Contains(source, "<(") || strings.Contains(source, ">(") {
				w.unfamiliar("a substitution in an unusual place")
			}
		}
	}
	result := w.changed(p, text, m, pieces, w.operand(p.Exp.Word, c))
	if trimmed, ok := w.trimmed(p.Exp, pieces); ok {
		result[0].guesses = [][]piece{{textPiece(trimmed, m)}}
	}
	return result
}

// trimmed works out ${x%text} and ${x#text} where both are plain text.
func (w *walker) trimmed(exp *syntax.Expansion, pieces []piece) (string, bool) {
	text, known := w.text(pieces).Value()
	if !known || exp.Word == nil {
		return "", false
	}
	affix, plain := w.plainText(exp.Word)
	switch exp.Op {
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		return strings.TrimSuffix(text, affix), plain
	case syntax.RemSmallPrefix, syntax.RemLargePrefix:
		return strings.TrimPrefix(text, affix), plain
	default:
		return "", false
	}
}

func isFilled(text word.Word) bool {
	return slices.ContainsFunc(text.Parts, func(part word.Part) bool {
		return part.Kind != word.Unknown && (part.Kind != word.Literal || part.Text != "")
	})
}

// fallback expands the forms that choose between the variable and a word.
func (w *walker) fallback(p *syntax.ParamExp, text string, c context, pieces []piece) []piece {
	op, m := p.Exp.Op, c.result()
	other := w.operand(p.Exp.Word, c)
	if m == quoted {
		other = append(other, textPiece("", quoted))
	}
	current := w.text(pieces)
	filled := wholeArray(p) == "" && isFilled(current)
	empty := wholeArray(p) == "" && current.Is("") &&
		(op == syntax.DefaultUnsetOrNull || op == syntax.AlternateUnsetOrNull)
	alternate := op == syntax.AlternateUnset || op == syntax.AlternateUnsetOrNull
	switch {
	case filled && alternate, empty && !alternate:
		return other
	case filled, empty:
		return pieces
	}
	otherText := w.text(other)
	o := w.originOf(current, otherText)
	o.chosen = o.chosen || !isNumeric(value{otherText}) || !current.Has(word.Unknown) && !current.Is("")
	result := piece{Part: w.unknown(text, o), mode: m, guesses: [][]piece{other}}
	if (op == syntax.DefaultUnsetOrNull || op == syntax.AssignUnsetOrNull) && isFilled(otherText) {
		result.Empty = word.Never
	}
	result.many = slices.ContainsFunc(slices.Concat(pieces, other), func(p piece) bool { return p.many || p.mode >= boundary })
	for n := range countGuesses(other) {
		result.guesses = append(result.guesses, guess(other, n))
	}
	for n := range countGuesses(pieces) {
		if !alternate {
			result.guesses = append(result.guesses, guess(pieces, n))
		}
	}
	if op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull {
		w.mayAbort()
		if p.Excl {
			w.assignUnknown(word.Word{Parts: []word.Part{result.Part}}, o)
		} else {
			w.assign(assignment{name: p.Param.Value, value: value{otherText}, perhaps: true})
		}
		result.guesses[0] = appendElement(nil, otherText, m)
	}
	result.guesses = slices.DeleteFunc(result.guesses, saysNothing)
	return []piece{result}
}

// saysNothing reports whether a guess is as unknown as what it is a guess at.
func saysNothing(pieces []piece) bool {
	unknown := false
	for _, p := range pieces {
		if p.Kind != word.Unknown && (p.Kind != word.Literal || p.Text != "") {
			return false
		}
		unknown = unknown || p.Kind == word.Unknown
	}
	return unknown
}

// indirect expands ${!x}, given x.
func (w *walker) indirect(pieces []piece, text string, m mode) []piece {
	w.mayAbort()
	target := w.text(pieces)
	name, known := w.variableName(target)
	result := piece{Part: w.unknown(text, w.derived(target)), mode: m, many: true}
	if known {
		result.guesses = [][]piece{w.readAll(name, text, m)}
	}
	for n := range countGuesses(pieces) {
		w.variableName(w.text(guess(pieces, n)))
	}
	return []piece{result}
}

func isNameByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

func nameSize(text string) int {
	n := 0
	for n < len(text) && isNameByte(text[n]) {
		n++
	}
	return n
}

func isIdentifier(text string) bool {
	return text != "" && text[0] > '9' && nameSize(text) == len(text)
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// decimal returns the value of a small number that bash does not read as octal, or else -1.
func decimal(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 || len(text) > 8 || strconv.Itoa(n) != text {
		return -1
	}
	return n
}

// literalIndex is decimal for an expression.
func literalIndex(expr syntax.ArithmExpr) int {
	if index, ok := expr.(*syntax.Word); ok {
		return decimal(index.Lit())
	}
	return -1
}
