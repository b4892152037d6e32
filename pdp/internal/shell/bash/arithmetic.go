package bash

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// Arithmetic can run commands: bash evaluates the value of each variable in it
// as a further expression, and expands the subscripts that it finds there.

// arithmetic walks an expression of the script.
func (w *walker) arithmetic(expr syntax.ArithmExpr) {
	if expr == nil || !w.enter() {
		return
	}
	defer w.leave(w.src)
	pieces := w.appendExpression(nil, expr)
	w.evaluate(w.text(pieces))
	for n := range countGuesses(pieces) {
		w.evaluate(w.text(guess(pieces, n)))
	}
}

// appendExpression turns an expression back into text, making its substitutions.
func (w *walker) appendExpression(pieces []piece, expr syntax.ArithmExpr) []piece {
	if !w.spend(partCost) {
		return pieces
	}
	switch expr := expr.(type) {
	case nil:
	case *syntax.BinaryArithm:
		pieces = append(w.appendExpression(pieces, expr.X), textPiece(expr.Op.String(), quoted))
		return w.appendExpression(pieces, expr.Y)
	case *syntax.UnaryArithm:
		if expr.Post {
			return append(w.appendExpression(pieces, expr.X), textPiece(expr.Op.String(), quoted))
		}
		return w.appendExpression(append(pieces, textPiece(" "+expr.Op.String(), quoted)), expr.X)
	case *syntax.ParenArithm:
		return append(w.appendExpression(append(pieces, textPiece("(", quoted)), expr.X), textPiece(")", quoted))
	case *syntax.Word:
		for i, part := range expr.Parts {
			if p, ok := part.(*syntax.ParamExp); ok && !p.Dollar.IsValid() && p.Param != nil {
				pieces = append(pieces, textPiece(p.Param.Value+"[", quoted))
				pieces = append(w.appendExpression(pieces, p.Index), textPiece("]", quoted))
			} else {
				pieces = w.appendParts(pieces, expr.Parts[i:i+1], inQuotedOperand)
			}
		}
	default:
		w.unfamiliar("arithmetic of another shell")
	}
	return pieces
}

// evaluate follows text that bash evaluates as arithmetic.
func (w *walker) evaluate(expr word.Word) {
	if isNumeric(value{expr}) || !w.enter() {
		return
	}
	defer w.leave(w.src)
	w.mayAbort()
	for i, part := range expr.Parts {
		switch {
		case part.Kind != word.Literal:
			// Unknown text right after a name may make it any other name.
			if w.originOf(word.Word{Parts: expr.Parts[i : i+1]}).chosen || i > 0 && endsInName(expr.Parts[i-1]) {
				w.evaluateUnknown(expr)
			}
		case strings.ContainsAny(part.Text, "$`"):
			w.evaluateExpanded(part.Text)
		default:
			w.evaluateNames(part.Text)
		}
	}
}

func endsInName(part word.Part) bool {
	start := len(part.Text)
	for start > 0 && isNameByte(part.Text[start-1]) {
		start--
	}
	return part.Kind == word.Literal && isIdentifier(part.Text[start:])
}

// evaluateExpanded follows text whose subscripts bash expands once more.
func (w *walker) evaluateExpanded(text string) {
	var again word.Word
	w.perhaps(func() { again = w.text(w.document(text)) })
	if again.Is(text) {
		w.evaluateNames(text)
	} else {
		w.evaluate(again)
	}
}

// evaluateUnknown notes that bash evaluates text which the script chose and
// which is not known. That is mostly a number from a file, so it is not refused
// by itself, but it can set any variable.
func (w *walker) evaluateUnknown(expr word.Word) {
	w.unknownArithmetic = true
	w.addVariable(Variable{Name: AnyVariable, Value: expr, Command: -1})
}

// evaluateNames follows the variables that an expression reads and sets.
func (w *walker) evaluateNames(text string) {
	for i := 0; i < len(text) && w.spend(1); {
		size := nameSize(text[i:])
		name, before, after := text[i:i+size], text[:i], text[i+size:]
		if i += max(size, 1); !isIdentifier(name) || strings.HasSuffix(before, "#") {
			continue
		}
		indexed := strings.HasPrefix(after, "[")
		if indexed {
			after = w.afterSubscript(after)
		}
		before, after = strings.TrimRight(before, defaultIFS), strings.TrimLeft(after, defaultIFS)
		replaces := strings.HasPrefix(after, "=") && !strings.HasPrefix(after, "==")
		if !replaces {
			w.evaluateVariable(name)
		}
		if replaces || updates(before, after) {
			v := value{{Parts: []word.Part{number("$" + name)}}}
			// Only the first thing in an expression is certain to be evaluated.
			w.assign(assignment{name: name, value: v, element: indexed, perhaps: before != "" || !replaces || !isDigits(strings.TrimSpace(after[1:]))})
		}
	}
}

func (w *walker) afterSubscript(text string) string {
	level := 0
	for i := 0; i < len(text) && w.spend(1); i++ {
		switch text[i] {
		case '[':
			level++
		case ']':
			if level--; level == 0 {
				return text[i+1:]
			}
		}
	}
	return ""
}

var updateOperators = []string{"++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="}

// updates reports whether the name between before and after is changed.
func updates(before, after string) bool {
	return strings.HasSuffix(before, "++") || strings.HasSuffix(before, "--") ||
		slices.ContainsFunc(updateOperators, func(op string) bool { return strings.HasPrefix(after, op) })
}

func (w *walker) evaluateVariable(name string) {
	if !w.spend(partCost) || slices.Contains(w.handling, name) {
		return
	}
	b := w.state.lookup(name)
	if special[name]&scripted != 0 || w.variablesVolatile || b != nil && b.lost {
		w.evaluateUnknown(word.Word{Parts: []word.Part{{Kind: word.Unknown, Text: "$" + name}}})
	}
	if b == nil {
		return
	}
	w.handling = append(w.handling, name)
	for _, v := range b.candidates() {
		for _, element := range v {
			if w.spend(cost(element)) {
				w.perhaps(func() { w.evaluate(element) })
			}
		}
	}
	w.handling = w.handling[:len(w.handling)-1]
}

// test walks the inside of [[ ]].
func (w *walker) test(expr syntax.TestExpr) {
	if !w.spend(partCost) {
		return
	}
	switch expr := expr.(type) {
	case *syntax.Word:
		w.expandText(expr)
	case *syntax.ParenTest:
		if w.enter() {
			defer w.leave(w.src)
			w.test(expr.X)
		}
	case *syntax.UnaryTest:
		if operand, ok := expr.X.(*syntax.Word); ok && expr.Op == syntax.TsVarSet {
			w.eachReading(operand, func(name word.Word) { w.variableName(name) })
		} else {
			w.test(expr.X)
		}
	case *syntax.BinaryTest:
		switch expr.Op {
		case syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr:
			w.compared(expr.X)
			w.compared(expr.Y)
		default:
			w.test(expr.X)
			w.perhaps(func() { w.test(expr.Y) })
		}
	}
}

func (w *walker) compared(expr syntax.TestExpr) {
	if operand, ok := expr.(*syntax.Word); ok {
		w.eachReading(operand, w.evaluate)
	} else {
		w.test(expr)
	}
}

// eachReading hands use the expansion of a word and each guess at it.
func (w *walker) eachReading(arg *syntax.Word, use func(word.Word)) {
	text, guesses := w.expandValue(arg, false)
	use(text)
	for _, v := range guesses {
		use(v[0])
	}
}

// asPosix also walks (( )) or [[ ]] as dash reads it, to which it is commands.
// Opener is replaced by command.
func (w *walker) asPosix(text, opener, command string) {
	inside := strings.TrimPrefix(text, opener)
	if w.src.dialect != posix || command != "" && !strings.ContainsAny(inside, "|<>\n") {
		return
	}
	if _, err := w.parse(command+inside, false); err == nil {
		w.subshell(func() outcome { return w.script(w.src.with(command + inside)) })
	}
}
