package bash

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/table"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// Everyday ways to use a command's output that would otherwise be unresolved.

// soleCommand returns the program that a substitution runs, if it is nothing but
// that one command, which was reported after start.
func (w *walker) soleCommand(stmts []*syntax.Stmt, start int) *Command {
	if len(stmts) != 1 || len(w.out.Commands) == start || len(w.aliases) > 0 {
		return nil
	}
	cmd, ok := stmts[0].Cmd.(*syntax.CallExpr)
	last := len(w.out.Commands) - 1
	for last > start && w.out.Commands[last].Guess {
		last--
	}
	c := &w.out.Commands[last]
	if !ok || len(cmd.Args) != len(c.Args)+1 || w.functionNamed(c.Program) != nil {
		return nil
	}
	// The last command is another if this one wraps it, or has no known name.
	name, _ := programName(c.Program)
	if written := strings.TrimRight(w.src.slice(cmd.Args[0]), `"'`); written != name && !strings.HasSuffix(written, "/"+name) {
		return nil
	}
	return c
}

// plainArgument matches what cannot become shell syntax if a program prints it back.
var plainArgument = lazy.Regexp(`^[\w./=:@+,~-]*$`)

// noteSetup records whether a substitution, written as text, prints the code by
// which a well-known tool sets up a shell. Once it may not, it never counts.
func (w *walker) noteSetup(text string, stmts []*syntax.Stmt, start int) {
	c := w.soleCommand(stmts, start)
	isSetup := c != nil && !slices.ContainsFunc(stmts[0].Redirs, divertsOutput) &&
		!slices.ContainsFunc(c.Args, func(arg word.Word) bool {
			return w.originOf(arg).chosen || !arg.Has(word.Unknown) && !plainArgument().MatchString(arg.String())
		}) && programs.PrintsSetup(programs.Name(c.Program.String()), c.Args)
	was, seen := w.setups[text]
	made(&w.setups)[text] = isSetup && (was || !seen)
}

// isSetup reports whether a word is only such a substitution.
func (w *walker) isSetup(code word.Word) bool {
	return len(code.Parts) == 1 && code.Parts[0].Kind != word.Literal && w.setups[code.Parts[0].Text]
}

// quotedText follows $(cat <<EOF ...), which is only a way to write text. It
// returns that text if it is all known.
func (w *walker) quotedText(stmts []*syntax.Stmt, start int, printed *word.Word) (text string, known bool) {
	c := w.soleCommand(stmts, start)
	if c == nil || !c.Program.Is("cat") || len(c.Args) > 0 || printed == nil || len(stmts[0].Redirs) != 1 || stmts[0].Background ||
		!slices.Contains([]syntax.RedirOperator{syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc}, stmts[0].Redirs[0].Op) {
		return "", false
	}
	c.Role = Transparent
	return printed.Value()
}

// namesFolder matches the commands that print a folder, unless they fail.
var namesFolder = lazy.Regexp(`^(pwd|realpath|readlink -[fem]|git rev-parse --show-toplevel|go env GO(PATH|ROOT)|(brew|npm) (--)?prefix)( |$)`)

// emptinessOf says when a substitution, whose commands were reported after start, prints nothing.
func (w *walker) emptinessOf(stmts []*syntax.Stmt, start int) word.Emptiness {
	if len(w.out.Commands) == start {
		return word.Anytime
	}
	if c := w.soleCommand(stmts, start); c != nil && c.Program.Is("dirname") && len(stmts[0].Redirs) == 0 &&
		len(c.Args) > 0 && !c.Args[len(c.Args)-1].Splits {
		return word.Never
	}
	last := &w.out.Commands[len(w.out.Commands)-1]
	if namesFolder().MatchString(last.Program.String() + " " + word.Join(last.Args[:min(len(last.Args), 2)], " ").String()) {
		return word.OnFailure
	}
	return word.Anytime
}

// makesText has programs whose output is whatever the script wants it to be.
var makesText = table.Set("echo printf cat base64 base32 xxd rev tr")

// inPlainFolder reports whether the unknown part of a program's path is most likely
// just a folder, as a variable or a tool's answer is.
func (w *walker) inPlainFolder(program word.Word) bool {
	return !slices.ContainsFunc(w.originOf(program).from, func(i int) bool {
		name := programs.Name(w.out.Commands[i].Program.String())
		return makesText[name] || programs.Downloads(name)
	})
}
