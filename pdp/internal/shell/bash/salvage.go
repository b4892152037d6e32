package bash

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/internal/lazy"
)

func errorOffset(err error) int {
	if parseErr, ok := errors.AsType[syntax.ParseError](err); ok {
		return int(parseErr.Pos.Offset())
	}
	langErr, _ := errors.AsType[syntax.LangError](err)
	return int(langErr.Pos.Offset())
}

// salvage reports the commands around an error, which came after stmts. It
// reads the lines of the broken construct one by one and the rest anew, for as
// long as the budget lasts.
func (w *walker) salvage(stmts []*syntax.Stmt, err error) {
	for err != nil && !w.stopped {
		text := w.src.text
		start := endOf(stmts, text)
		end := lineEnd(text, max(start, errorOffset(err)))
		w.makeUncertain()
		for start < end && !w.stopped {
			next := logicalLineEnd(text, start)
			w.salvageLine(text[start:next])
			w.salvageSubshells(text[start:next])
			start = next
		}
		w.makeUncertain()
		w.src.text = text[end:]
		stmts, err = w.parse(w.src.text, false)
		w.lines(stmts)
		if err != nil {
			w.refuseParse(err)
		}
	}
	if w.src.typed && endsInBackslash(w.src.text) {
		w.refuse(Partial, reasonPartial)
	}
}

// continuation matches the words that carry on a compound command of earlier lines.
var continuation = lazy.Regexp(`^(\s*((then|do|else|elif|fi|done|esac)\b|[;&|)}]))+`)

// salvageLine reports the commands of one line of a construct that does not parse.
func (w *walker) salvageLine(line string) {
	if !w.spend(stepCost) || strings.TrimSpace(line) == "" {
		return
	}
	line = line[len(continuation().FindString(line[:min(len(line), 64)])):]
	w.src.text = line
	stmts, _ := w.parse(line, true)
	w.perhaps(func() { w.list(stmts) })
}

// salvageSubshells reads a line again with (( as two subshells. Bash does so
// when it is not arithmetic, and the parser does not.
func (w *walker) salvageSubshells(line string) {
	if !strings.Contains(line, "((") {
		return
	}
	if _, err := w.parse(line, false); err != nil {
		// One pass would leave the last two of ((( together.
		w.salvageLine(strings.ReplaceAll(strings.ReplaceAll(line, "((", "( ("), "((", "( ("))
	}
}

// endOf returns the offset after the statements and their heredocs.
func endOf(stmts []*syntax.Stmt, text string) int {
	if len(stmts) == 0 {
		return 0
	}
	end := int(stmts[len(stmts)-1].End().Offset())
	for _, stmt := range stmts {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			if r, ok := node.(*syntax.Redirect); ok && r.ClosePos.IsValid() {
				end = max(end, lineEnd(text, int(r.ClosePos.Offset())))
			}
			return true
		})
	}
	return min(end, len(text))
}
