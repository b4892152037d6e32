package bash

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// substitution walks $(...) or `...`.
func (w *walker) substitution(sub *syntax.CmdSubst, c context) piece {
	text, start := w.src.slice(sub), len(w.out.Commands)
	if sub.TempFile || sub.ReplyVar {
		w.unfamiliar("a ${ ...; } substitution")
	}
	result := w.capture(sub.Right, func() outcome {
		if sub.Backquotes {
			return w.backquoted(sub, c)
		}
		return w.list(sub.Stmts)
	})
	if w.stopped {
		return piece{mode: nothing}
	}
	if quoted, known := w.quotedText(sub.Stmts, start, result.output); known {
		return textPiece(strings.TrimRight(quoted, "\n"), c.result())
	}
	w.noteSetup(text, sub.Stmts, start)
	from := w.union(w.input().from, w.outputOf(start))
	printed := w.printedBy(sub.Stmts, start)
	switch printed {
	case printsFolder:
		return piece{Part: word.Part{Kind: word.Here}, mode: c.result()}
	case printsToken:
		return piece{Part: number(text), mode: c.result()}
	case printsNumber:
		return numberOrNothing(text, c.result())
	case printsNumbers:
		w.remember(text, origin{from: from})
		p := numberOrNothing(text, c.result())
		p.many = p.mode == expanded
		return p
	case printsAnything, printsNames:
	}
	p := piece{Part: w.unknown(text, origin{from: from, chosen: true}), mode: c.result()}
	p.Plain, p.Empty = printed == printsNames, w.emptinessOf(sub.Stmts, start)
	if result.output != nil {
		if lines := word.Split(*result.output, "\n"); len(lines) == 1 && !sameWord(lines[0], word.Word{Parts: []word.Part{p.Part}}) {
			p.guesses = [][]piece{appendElement(nil, word.Word{Parts: lines[0].Parts}, c.result())}
		}
	}
	return p
}

func numberOrNothing(text string, m mode) piece {
	return piece{Part: number(text), mode: m, guesses: [][]piece{{textPiece("", m)}}}
}

// capture walks code whose output is read by the shell.
func (w *walker) capture(closer syntax.Pos, walk func() outcome) outcome {
	stdin, outer := w.stdin, w.src.closer
	w.stdin.shared, w.src.closer = true, closer
	result := w.subshell(func() outcome {
		w.captured, w.output = true, Substituted
		return walk()
	})
	// What it read is gone for the command that it is part of.
	w.stdin, w.src.closer = stdin, outer
	w.stdin.shared = true
	return result
}

// backquoted walks `...` as bash does: it finds the end without regard to
// quotes, removes one level of backslashes, and only then parses.
func (w *walker) backquoted(sub *syntax.CmdSubst, c context) outcome {
	rest := w.src.text[min(int(sub.Left.Offset())+1, len(w.src.text)):]
	var inner strings.Builder
	i := 0
	for ; i < len(rest) && rest[i] != '`'; i++ {
		if rest[i] == '\\' && i+1 < len(rest) {
			if i++; rest[i] == '\n' {
				continue
			}
			if strings.IndexByte("$`\\", rest[i]) < 0 && (rest[i] != '"' || c != inDouble) {
				inner.WriteByte('\\')
			}
			if rest[i] == '"' && c > inDouble {
				w.unfamiliar(`a \" inside backquotes that shells read differently`)
			}
		}
		inner.WriteByte(rest[i])
	}
	if int(sub.Left.Offset())+1+i != int(sub.Right.Offset()) {
		w.unfamiliar("backquotes whose end is unclear; use $(...)")
	}
	return w.script(w.src.with(inner.String()))
}

// processSubstitution walks <(...). The inside of >(...) waits for the end of
// the statement, when it is known what feeds it.
func (w *walker) processSubstitution(sub *syntax.ProcSubst) piece {
	text := w.src.slice(sub)
	file := piece{Part: word.Part{Kind: word.NonEmpty, Text: text}, mode: quoted}
	if len(sub.Stmts) == 0 {
		w.unfamiliar("an empty process substitution")
	}
	if sub.Op == syntax.CmdOut {
		opened, src := w.state, w.src
		w.sinks = append(w.sinks, func(fed stream) {
			stdin, outer := w.stdin, w.src
			w.src = src
			w.capture(sub.Rparen, func() outcome {
				w.state, w.stdin = opened, fed
				return w.list(sub.Stmts)
			})
			w.stdin, w.src = stdin, outer
		})
		return file
	}
	start := len(w.out.Commands)
	result := w.capture(sub.Rparen, func() outcome { return w.list(sub.Stmts) })
	w.noteSetup(text, sub.Stmts, start)
	w.remember(text, origin{from: w.union(w.input().from, w.outputOf(start)), content: result.output})
	return file
}

// substitutedFile returns what is read from a word that names a <(...).
func (w *walker) substitutedFile(path word.Word) (stream, bool) {
	if !slices.ContainsFunc(path.Parts, func(part word.Part) bool {
		return part.Kind == word.NonEmpty && strings.HasPrefix(part.Text, "<(")
	}) {
		return stream{}, false
	}
	in := stream{kind: piped, from: w.originOf(path).from, setup: w.isSetup(path)}
	if len(path.Parts) == 1 {
		in.text = w.origins[path.Parts[0].Text].content
	}
	return in, true
}

// printedBy says what a substitution prints, if it is one pipeline whose last
// command, reported after start, is well known.
func (w *walker) printedBy(stmts []*syntax.Stmt, start int) printing {
	if len(stmts) != 1 || len(w.out.Commands) == start || len(w.aliases) > 0 {
		return printsAnything
	}
	last, alone := stmts[0], true
	if pipe, ok := last.Cmd.(*syntax.BinaryCmd); ok && isPipe(pipe) && len(last.Redirs) == 0 {
		last, alone = pipe.Y, false
	}
	cmd, ok := last.Cmd.(*syntax.CallExpr)
	c := &w.out.Commands[len(w.out.Commands)-1]
	if !ok || len(cmd.Assigns) > 0 || len(cmd.Args) != len(c.Args)+1 || !c.Program.Is(cmd.Args[0].Lit()) ||
		w.functionNamed(c.Program) != nil || slices.ContainsFunc(last.Redirs, divertsOutput) {
		return printsAnything
	}
	name := cmd.Args[0].Lit()
	kind := classifyOutput(name, c.Args)
	switch mayFail := len(last.Redirs) > 0; {
	case kind == printsFolder && (mayFail || !alone), name == "mktemp" && (mayFail || w.state.lookup("TMPDIR") != nil):
		return printsAnything
	case kind == printsToken && mayFail:
		return printsNumber
	}
	return kind
}

func divertsOutput(r *syntax.Redirect) bool {
	return r.Op != syntax.RdrIn && r.Op != syntax.WordHdoc && (r.Op != syntax.RdrOut || r.N == nil || r.N.Value != "2")
}
