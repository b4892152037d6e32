package bash

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/pdp/internal/shell/word"
)

// function is a shell function that the script defines.
type function struct {
	body *syntax.Stmt
	src  source
	// called is set once the body was walked, and exposed when code that cannot
	// be seen may call it with any arguments.
	called, exposed bool
	// active counts the calls being walked, and forks is how many & the first
	// of them was inside of.
	active, forks int
}

// frame is a call of a function that is being walked.
type frame struct {
	// returned covers the points at which the function may return.
	returned *state
	locals   []string
	// sourced is set for a sourced script, which can return but may have no locals.
	sourced bool
}

func functionKey(name string) string { return name + "()" }

// define records a function. Its body is walked at each call, and at the end
// of the source if there was none.
func (w *walker) define(decl *syntax.FuncDecl) {
	if decl.Name == nil || decl.Body == nil || !isCompound(decl.Body) {
		w.refuse(Syntax, "The text has a function header without a body in braces, so it is not valid bash.")
		w.perhaps(func() { w.list([]*syntax.Stmt{decl.Body}) })
		return
	}
	body := decl.Body
	if cmd, ok := body.Cmd.(*syntax.BinaryCmd); ok {
		// The parser takes all of `f() { a; } && b` for the body.
		w.statement(hoist(decl, cmd))
		return
	}
	f := w.functions[decl]
	if f == nil {
		f = &function{body: body, src: w.src, exposed: w.interactive || decl.Name.Value == "command_not_found_handle"}
		made(&w.functions)[decl] = f
		defined := w.state
		w.later = append(w.later, func() { w.walkUncalled(f, defined) })
	}
	name := decl.Name.Value
	// Outside bash's own mode some names are refused, and to dash the lines
	// after the word function are commands.
	portable := isIdentifier(name) && !decl.RsrvWord
	if w.src.dialect == posix && decl.RsrvWord && !decl.Parens {
		w.perhaps(func() { w.statement(body) })
	}
	b := &binding{name: functionKey(name), certain: true, bodies: []*function{f}}
	if !portable && (w.src.dialect != bash || w.posixMode) || strings.ContainsAny(name, `$\`) {
		b = either(w.state.lookup(b.name), b)
	}
	w.bind(b)
}

// hoist returns the chain or pipeline cmd with its first command as the body
// of decl. It leaves the tree as it was.
func hoist(decl *syntax.FuncDecl, cmd *syntax.BinaryCmd) *syntax.Stmt {
	root := &syntax.Stmt{}
	for at := root; ; {
		link := *cmd
		at.Cmd = &link
		first := *link.X
		link.X = &first
		next, ok := first.Cmd.(*syntax.BinaryCmd)
		if !ok {
			inner := *decl
			inner.Body = cmd.X
			first = syntax.Stmt{Cmd: &inner}
			return root
		}
		at, cmd = &first, next
	}
}

// leftmost returns the command that a chain or pipeline begins with.
func leftmost(stmt *syntax.Stmt) syntax.Command {
	for link, ok := stmt.Cmd.(*syntax.BinaryCmd); ok; link, ok = stmt.Cmd.(*syntax.BinaryCmd) {
		stmt = link.X
	}
	return stmt.Cmd
}

func isCompound(stmt *syntax.Stmt) bool {
	switch leftmost(stmt).(type) {
	case *syntax.Block, *syntax.Subshell, *syntax.IfClause, *syntax.CaseClause, *syntax.WhileClause,
		*syntax.ForClause, *syntax.ArithmCmd, *syntax.TestClause:
		return true
	}
	return false
}

func (w *walker) walkUncalled(f *function, defined *state) {
	if f.called && !f.exposed {
		return
	}
	w.state = w.merge(w.state, defined)
	w.makeUncertainForLater()
	w.invoke(f, nil)
}

// makeUncertainForLater leaves only what holds at any later time: the functions, if the
// script unsets none.
func (w *walker) makeUncertainForLater() {
	w.makeUncertainIf(func(b *binding) bool { return b.bodies == nil || w.unsetsFunctions })
}

// makeFunctionsUncertain notes that any name may reach a program after all.
func (w *walker) makeFunctionsUncertain() {
	if len(w.functions) > 0 {
		w.makeUncertainIf(func(b *binding) bool { return b.bodies != nil })
	}
}

func (w *walker) makeUncertainIf(affected func(*binding) bool) {
	w.mapBindings(func(b *binding) *binding {
		if affected(b) {
			return b.uncertain()
		}
		return b
	})
}

// functionNamed returns the binding of a function that the script may have defined.
func (w *walker) functionNamed(program word.Word) *binding {
	if name, known := program.Value(); known && len(w.functions) > 0 {
		return w.state.lookup(functionKey(name))
	}
	return nil
}

// callFunction walks each body that a name may have.
func (w *walker) callFunction(b *binding, c call) {
	before := w.state
	var end *state
	for _, f := range b.bodies {
		w.state = before
		w.stdin = c.stdin
		w.withPrefixes(c.prefixes, true, func() { w.invoke(f, &binding{name: positional, certain: true, value: c.words[1:]}) })
		end = w.merge(end, w.state)
	}
	w.state = end
}

// invoke walks a function's body with the arguments, which are nil if unknown.
func (w *walker) invoke(f *function, arguments *binding) {
	switch {
	case f.active == 0:
		f.forks = w.forks
	case w.forks > f.forks:
		w.exceed("A function starts copies of itself in the background, which passes any limit on commands. Use a loop.")
	case f.active == 1:
		// One more walk that assumes nothing covers every deeper call.
		w.makeUncertain()
		w.moveTo(unionDirs(w.state.dirs, []Dir{somewhere}))
		if arguments != nil {
			arguments = arguments.uncertain()
			arguments.lost = true
		}
	default:
		w.makeUncertain()
		return
	}
	if !w.enter() {
		return
	}
	defer w.leave(w.src)
	before, outer := w.state, w.frame
	w.src, w.frame, f.called = f.src, &frame{}, true
	w.rebind(positional, arguments)
	f.active++
	w.statement(f.body)
	f.active--
	w.state = w.merge(w.state, w.frame.returned)
	// A variable may have been made local on only some paths.
	for _, name := range w.frame.locals {
		w.rebind(name, either(before.lookup(name), w.state.lookup(name)))
	}
	w.rebind(positional, before.lookup(positional))
	w.frame = outer
}

// exposeFunctions notes that code which cannot be seen may call any function.
func (w *walker) exposeFunctions() {
	w.spend(len(w.functions))
	for _, f := range w.functions {
		f.exposed = true
	}
}

// leaveFunction follows return.
func (w *walker) leaveFunction(c call) outcome {
	if w.frame != nil {
		w.frame.returned = w.merge(w.frame.returned, w.state)
		if len(c.words) <= 2 && isNumeric(c.words[1:]) {
			w.endPath()
		}
	}
	// Outside a function it ends a sourced script, and too many arguments end the line.
	w.mayAbort()
	return w.done()
}

// exit follows exit, which an interactive shell with stopped jobs refuses.
func (w *walker) exit(c call) outcome {
	if !w.interactive && len(c.words) <= 2 && isNumeric(c.words[1:]) {
		w.endPath()
	} else {
		w.mayAbort()
	}
	return w.done()
}
