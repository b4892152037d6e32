package bash

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) compound(cmd syntax.Command) outcome {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			return w.pipeline(cmd)
		}
		return w.chain(cmd)
	case *syntax.Block:
		return w.list(cmd.Stmts)
	case *syntax.Subshell:
		return w.subshell(func() outcome { return w.list(cmd.Stmts) })
	case *syntax.IfClause:
		w.conditional(cmd)
	case *syntax.CaseClause:
		w.cases(cmd)
	case *syntax.WhileClause:
		w.whileLoop(cmd)
	case *syntax.ForClause:
		w.forLoop(cmd)
	case *syntax.FuncDecl:
		w.define(cmd)
	case *syntax.ArithmCmd:
		w.arithmetic(cmd.X)
		w.asPosix(w.src.between(cmd.Left, cmd.Right), "((", "")
	case *syntax.TestClause:
		w.test(cmd.X)
		w.asPosix(w.src.between(cmd.Left, cmd.Right), "[[", ":")
	case *syntax.LetClause:
		w.checkEnd(cmd)
		// To bash, let is an ordinary command, with ordinary quoting and operators.
		w.script(w.src.with(`\` + w.src.slice(cmd)))
	case *syntax.TimeClause:
		return w.timed(cmd)
	case *syntax.CoprocClause:
		w.coprocess(cmd)
	default:
		w.unfamiliar("a construct of another shell")
	}
	return w.done()
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// links unrolls a chain or pipeline, which the parser nests to the left, so
// that its length does not count as depth.
func links(cmd *syntax.BinaryCmd, all []*syntax.BinaryCmd) []*syntax.BinaryCmd {
	all = append(all, cmd)
	for {
		left, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left) != isPipe(cmd) || cmd.X.Negated || len(cmd.X.Redirs) > 0 {
			slices.Reverse(all)
			return all
		}
		all, cmd = append(all, left), left
	}
}

func (w *walker) chain(cmd *syntax.BinaryCmd) outcome {
	all := links(cmd, make([]*syntax.BinaryCmd, 0, 8))
	result := w.statement(all[0].X)
	w.chained++
	defer func() { w.chained-- }()
	for _, link := range all {
		if link.Op == syntax.AndStmt {
			w.state = result.ok
			next := w.statement(link.Y)
			result = outcome{ok: next.ok, failed: w.merge(next.failed, result.failed)}
		} else {
			w.state = result.failed
			next := w.statement(link.Y)
			result = outcome{ok: w.merge(result.ok, next.ok), failed: next.failed}
		}
	}
	return w.settle(result.ok, result.failed)
}

func (w *walker) pipeline(cmd *syntax.BinaryCmd) outcome {
	all := links(cmd, make([]*syntax.BinaryCmd, 0, 8))
	stage := all[0].X
	for _, link := range all {
		start := len(w.out.Commands)
		result := w.subshell(func() outcome {
			w.captured, w.output = true, Piped
			return w.statement(stage)
		})
		if link.Op == syntax.PipeAll {
			result.output, result.paths = nil, nil
		}
		w.stdin = stream{kind: piped, text: result.output, paths: result.paths, from: w.union(w.stdin.from, w.outputOf(start))}
		stage = link.Y
	}
	if w.lastPipe || w.src.dialect == foreign {
		w.perhaps(func() { w.statement(stage) })
		return w.done()
	}
	return w.subshell(func() outcome { return w.statement(stage) })
}

func (w *walker) conditional(clause *syntax.IfClause) {
	var end *state
	for ; clause != nil; clause = clause.Else {
		test := w.list(clause.Cond)
		w.state = test.ok
		w.list(clause.Then)
		end = w.merge(end, w.state)
		if w.state = test.failed; len(clause.Cond) == 0 {
			w.state = end
		}
	}
	w.state = w.merge(end, w.state)
}

func (w *walker) cases(clause *syntax.CaseClause) {
	w.expandText(clause.Word)
	var end, fallen *state
	for _, item := range clause.Items {
		for _, pattern := range item.Patterns {
			w.perhaps(func() { w.expandText(pattern) })
		}
		skipped := w.state
		w.state = w.merge(skipped, fallen)
		w.list(item.Stmts)
		end = w.merge(end, w.state)
		if item.Op != syntax.Break {
			fallen = w.state
		}
		w.state = w.merge(skipped, fallen)
	}
	w.state = w.merge(end, w.state)
}

// perhaps walks code that may not run.
func (w *walker) perhaps(walk func()) {
	before := w.state
	walk()
	w.state = w.merge(before, w.state)
}
