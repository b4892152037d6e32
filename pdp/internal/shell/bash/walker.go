package bash

import (
	"mvdan.cc/sh/v3/syntax"

	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// walker follows one source through all its branches, as bash would run it.
type walker struct {
	*report
	src     source
	state   *state
	stdin   stream
	depth   int
	keyword keyword
	// chained counts the && and || that the current command comes after.
	chained int
	process

	// The rest only ever grows, and holds for every branch and subshell from
	// the moment that one of them sets it.

	interactive bool
	// prompts is set when some shell may show a prompt and edit lines, and
	// atPrompt has what is unresolved only then.
	prompts  bool
	atPrompt []Unresolved
	// moved has every directory that a cd led to.
	moved []Dir
	// trapDirs has the directories that a trap may change to at any time.
	trapDirs   []Dir
	attributes map[string]attribute
	arrays     map[string]bool
	aliases    map[string][]word.Word
	functions  map[*syntax.FuncDecl]*function
	// setups says, by a substitution's text, whether it prints set-up code.
	setups map[string]bool
	// later has the code that may still run when the script ends.
	later []func()
	// jumps counts each break and continue.
	jumps int
	// handled counts the traps and their like that were walked again at the end.
	handled int
	// variablesVolatile is set when any variable may change at any time.
	variablesVolatile bool
	// unsetsFunctions is set when a function may have been removed.
	unsetsFunctions bool
	// lastPipe is set when a pipeline's last command may run in this shell.
	lastPipe bool
	// echoDecodes is set when echo may read backslashes without -e.
	echoDecodes bool
	// posixMode is set when bash may be in POSIX mode.
	posixMode bool
	// fed is set while the shell reads its script from standard input.
	fed bool
	// reopened is what exec made of standard input, and descriptors has the
	// commands that feed any other descriptor.
	reopened    stream
	descriptors []int
	// hiddenCode is set when some text looks like a[$(command)], and
	// unknownArithmetic when text that the script chose is evaluated unseen.
	hiddenCode, unknownArithmetic bool
	// expanding has the aliases, and handling the variables, being followed.
	expanding, handling []string
	// sinks has the >(...) of the statement being walked.
	sinks []func(stream)

	// The rest is for a terminal's shell. With trustsCd every cd works, and with
	// amidInput the text may be meant for another program.
	trustsCd, amidInput bool
	handlers            []keptHandler
	// nested has the folders of the shells that read the terminal, and nestsOther is
	// set when one of them may not be bash.
	nested     []Dir
	nestsOther bool
}

// made returns a map, which it makes on first use: most scripts need none of the walker's.
func made[K comparable, V any](m *map[K]V) map[K]V {
	if *m == nil {
		*m = map[K]V{}
	}
	return *m
}

// process is the part of a walker that a subshell starts anew.
type process struct {
	loop  *loop
	frame *frame
	// aborted covers the points at which an error may abandon the current line.
	aborted *state
	// captured is set when standard output goes to a pipe or substitution.
	captured bool
	output   Output
	site     *Site
	// forks counts the & that the current command is inside of.
	forks int
	// anchored is set after a cd to an absolute path.
	anchored bool
}

// outcome is the states after a command succeeds and after it fails.
type outcome struct {
	ok, failed *state
	// output is all that it prints, and paths the files that it lists, if known.
	output *word.Word
	paths  *programs.Listing
}

// done is the outcome of a command whose status says nothing about the state.
func (w *walker) done() outcome { return outcome{ok: w.state, failed: w.state} }

// settle makes the current state cover both ends of a command.
func (w *walker) settle(ok, failed *state) outcome {
	w.state = w.merge(ok, failed)
	return outcome{ok: ok, failed: failed}
}

// enter goes one level deeper, if the limits allow. Leave undoes it.
func (w *walker) enter() bool {
	if w.depth > MaxDepth {
		w.exceed(reasonDepth)
	}
	if w.stopped {
		return false
	}
	w.depth++
	return true
}

func (w *walker) leave(src source) {
	w.depth--
	w.src = src
}

// subshell walks code whose changes to the shell do not last.
func (w *walker) subshell(walk func() outcome) outcome {
	before, outer := w.state, w.process
	w.process = process{captured: outer.captured, output: outer.output, site: outer.site, forks: outer.forks}
	if outer.frame != nil {
		w.frame = &frame{sourced: outer.frame.sourced}
	}
	result := walk()
	w.state, w.process = before, outer
	result.ok, result.failed = before, before
	return result
}

// mayAbort notes that an expansion may fail, on which bash drops the rest of
// the line and goes on with the next.
func (w *walker) mayAbort() { w.aborted = w.merge(w.aborted, w.state) }

// finish walks what is left when the source ends.
func (w *walker) finish() {
	end := w.state
	for i := 0; i < len(w.later) && !w.stopped; i++ {
		w.later[i]()
		w.state = end
	}
	if w.prompts {
		for _, u := range w.atPrompt {
			w.unresolved(u)
		}
	}
	if w.hiddenCode && w.unknownArithmetic {
		w.refuse(Dynamic, "Text with a command inside [...] may reach arithmetic or a variable name, where bash would run it. Use plain numbers and names there.")
	}
}

// lines walks the top level of a script.
func (w *walker) lines(stmts []*syntax.Stmt) outcome {
	outer := w.aborted
	w.aborted = nil
	result := w.sequence(stmts, true)
	if w.aborted != nil {
		result.failed = w.merge(result.failed, w.aborted)
		w.state = w.merge(w.state, w.aborted)
	}
	w.aborted = w.merge(outer, w.aborted)
	return result
}

// list walks the statements inside a compound command.
func (w *walker) list(stmts []*syntax.Stmt) outcome {
	if !w.enter() {
		return w.done()
	}
	defer w.leave(w.src)
	return w.sequence(stmts, false)
}

func (w *walker) sequence(stmts []*syntax.Stmt, top bool) outcome {
	result := w.done()
	var printed []word.Word
	w.stdin.shared = w.stdin.shared || len(stmts) > 1
	for i, stmt := range stmts {
		if w.stopped {
			break
		}
		if top && (i == 0 || onNewLine(stmts[i-1], stmt)) {
			w.startLine(i == 0)
		}
		result = w.statement(stmt)
		if len(stmts) > 1 && result.output != nil {
			printed = append(printed, *result.output)
		}
	}
	if len(stmts) > 1 {
		result.output, result.paths = nil, nil
		if len(printed) == len(stmts) && w.spend(cost(printed...)) {
			result.output = new(word.Concat(printed...))
		}
	}
	return result
}

// startLine begins a line, which is as much as bash parses before it runs any.
func (w *walker) startLine(first bool) {
	w.state, w.aborted = w.merge(w.state, w.aborted), nil
	if w.src.typed && !first {
		// The terminal goes on even if it rejected the line that defined one.
		w.makeFunctionsUncertain()
	}
	if w.src.extendedGlobs {
		// Without extglob, the whole line is a syntax error.
		w.mayAbort()
	}
}

// onNewLine errs towards yes: the parser gives up counting lines at some point.
func onNewLine(previous, stmt *syntax.Stmt) bool {
	return stmt.Pos().Line() == 0 || stmt.Pos().Line() != previous.Pos().Line()
}

func (w *walker) statement(stmt *syntax.Stmt) outcome {
	if stmt == nil || !w.spend(stepCost) {
		return w.done()
	}
	if stmt.Background {
		w.subshell(func() outcome {
			w.forks++
			return w.foreground(stmt)
		})
		return w.done()
	}
	return w.foreground(stmt)
}

func (w *walker) foreground(stmt *syntax.Stmt) outcome {
	start, stdin, sinks := len(w.out.Commands), w.stdin, w.sinks
	w.sinks = nil
	result := w.afterTest(stmt.Cmd, w.redirected(stmt))
	if len(w.sinks) > 0 {
		fed := stream{kind: piped, from: w.union(w.stdin.from, w.outputOf(start))}
		for _, sink := range w.sinks {
			sink(fed)
		}
		result.output, result.paths = nil, nil
	}
	w.stdin, w.sinks = stdin, sinks
	if stmt.Negated {
		result.ok, result.failed = result.failed, result.ok
	}
	return result
}

// redirected walks a command and its redirections.
func (w *walker) redirected(stmt *syntax.Stmt) outcome {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		return w.simple(cmd, stmt.Redirs)
	case *syntax.DeclClause:
		return w.declaration(cmd, stmt.Redirs)
	}
	opened := w.redirect(stmt.Redirs)
	// The commands inside share the input, so none knows where it starts reading.
	w.stdin.shared = true
	return w.close(opened, -1, w.compound(stmt.Cmd))
}
