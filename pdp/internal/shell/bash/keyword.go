package bash

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// keyword is a reported time or coproc whose command is still to be expanded.
type keyword struct {
	before *syntax.CallExpr
	index  int
}

// reportKeyword reports a keyword as a wrapper of cmd, so that patterns match it.
func (w *walker) reportKeyword(name string, cmd syntax.Command) {
	index, ok := w.addCommand(Command{Program: word.Of(name), Dirs: w.dirs(), Role: Transparent})
	if simple, isSimple := cmd.(*syntax.CallExpr); ok && isSimple {
		w.keyword = keyword{simple, index}
	}
}

// wrapInKeyword makes the words of cmd the arguments of k, if that stands before it.
func (w *walker) wrapInKeyword(k keyword, cmd *syntax.CallExpr, words []word.Word) {
	if k.before != cmd {
		return
	}
	w.keyword = keyword{}
	if w.spend(cost(words...)) {
		command := &w.out.Commands[k.index]
		command.Args, command.Wrapped = words, []Range{{End: len(words)}}
	}
}

// timed walks the time keyword. After a pipe, or in dash, time is a program
// with options of its own.
func (w *walker) timed(clause *syntax.TimeClause) outcome {
	if clause.Stmt == nil {
		w.reportKeyword("time", nil)
		return w.done()
	}
	if !w.enter() {
		return w.done()
	}
	defer w.leave(w.src)
	first := leftmost(clause.Stmt)
	if cmd, ok := first.(*syntax.CallExpr); ok && len(cmd.Assigns) == 0 && len(cmd.Args) > 0 && w.mayBeOption(cmd.Args[0]) {
		name := &syntax.Lit{Value: "time"}
		cmd.Args = slices.Insert(cmd.Args, 0, &syntax.Word{Parts: []syntax.WordPart{name}})
		if cmd.Args[1].Lit() == "--" {
			w.unfamiliar("-- after the keyword time")
		}
	} else {
		w.reportKeyword("time", first)
	}
	if w.src.dialect == posix || w.stdin.kind == piped || w.posixMode {
		w.makeFunctionsUncertain()
		w.perhaps(func() { w.statement(clause.Stmt) })
		return w.done()
	}
	return w.statement(clause.Stmt)
}

// mayBeOption reports whether a word starts with a dash, whatever its quoting.
func (w *walker) mayBeOption(arg *syntax.Word) bool {
	return strings.HasPrefix(strings.TrimLeft(w.src.slice(arg), `"'\$`), "-")
}

func (w *walker) coprocess(clause *syntax.CoprocClause) {
	if clause.Stmt == nil || !w.enter() {
		return
	}
	defer w.leave(w.src)
	misread := false
	switch cmd := clause.Stmt.Cmd.(type) {
	case *syntax.CallExpr:
		misread = len(cmd.Assigns) > 0 || len(cmd.Args) > 0 && looksAssigned(w.src.slice(cmd.Args[0]))
	case *syntax.Block, *syntax.Subshell, *syntax.WhileClause, *syntax.ForClause, *syntax.IfClause, *syntax.CaseClause:
	default:
		misread = true
	}
	if misread {
		w.unfamiliar("a coproc without braces")
	}
	if clause.Name != nil {
		w.assignUnknown(w.expandText(clause.Name), origin{})
	}
	w.reportKeyword("coproc", clause.Stmt.Cmd)
	w.subshell(func() outcome {
		w.stdin = stream{kind: piped}
		return w.statement(clause.Stmt)
	})
}
