// Package facts turns the shell text in a call's arguments into input.shell.
// It states what is so and decides nothing: even an argument that cannot be read
// is a fact, which Rego turns into a denial.
//
// input.shell.commands is for the authors of custom Rego, and [Schema] describes
// it. input.shell.internal is for Regent's own Rego and may change with it; its
// members are listed in rego/shell/README.md.
package facts

import (
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/place"
)

// Request is a call to find the facts of.
type Request struct {
	// Entries are those that match the tool.
	Entries []*policy.Entry
	// Arguments is a JSON object that has been validated, or empty.
	Arguments []byte
	// MaxBytes bounds the shell text.
	MaxBytes int
	Wants    *Wants
	// Names, unless nil, gets the program and subcommand of each command.
	Names *[]string
}

// Shell returns input.shell, or nil for a tool whose commands no block locates.
func Shell(request Request) *ast.Term {
	var b *builder
	for _, entry := range request.Entries {
		for _, block := range entry.Shell {
			if len(block.Paths) == 0 {
				continue
			}
			if b == nil {
				b = &builder{Request: request}
			}
			b.addBlock(block)
		}
	}
	if b == nil {
		return nil
	}
	return b.result()
}

// builder gathers the facts of one call.
type builder struct {
	Request
	resolver
	lines []*ast.Term
	// block is the pointer of the block whose commands are being added.
	block *ast.Term
	// start is the call's first working directory, once that is known.
	start    place.Place
	hasStart bool
	// These count over all blocks.
	textBytes, commandCount, ids int

	commands                            []*ast.Term
	problems, unresolved, queries, runs []*ast.Term
	subjects                            []*ast.Term
	programs, open, written, files      index
}

func (b *builder) addBlock(block *policy.Shell) {
	b.block = ast.StringTerm(block.Pointer)
	analysis, err := b.analyse(block)
	if err != nil {
		b.problems = append(b.problems, object(keyBlock, b.block, keyReason, text(err.Error()+".")))
		return
	}
	for _, item := range analysis.Unresolved {
		b.addUnresolved(item.Cause, item.Reason)
	}
	if b.commandCount += len(analysis.Commands); b.commandCount > bash.MaxCommands {
		b.addUnresolved(bash.Limit, fmt.Sprintf("The call holds more than %d commands. Send fewer at a time.", bash.MaxCommands))
		return
	}

	commands := make([]command, len(analysis.Commands))
	for i := range commands {
		c := &commands[i]
		c.init(&analysis.Commands[i], b.nextID())
		if !b.spend(wordCost * len(c.Args)) {
			return
		}
		if b.Wants.commands {
			b.commands = append(b.commands, b.public(c))
		}
		if b.Names != nil && !c.Guess {
			*b.Names = append(*b.Names, c.title())
		}
		b.addLine(c)
		b.addReadings(c)
		b.addUses(c)
	}
	b.addRedirectedFiles(analysis, commands)
	b.addRuns(analysis, commands)
	b.addSubjects(analysis, commands)
}

func (b *builder) addUnresolved(cause bash.Cause, reason string) {
	b.unresolved = append(b.unresolved,
		object(keyID, b.nextID(), keyBlock, b.block, keyCause, text(string(cause)), keyReason, text(reason)))
}

// nextID numbers the things that Rego judges, in the order of their kind.
func (b *builder) nextID() *ast.Term {
	b.ids++
	return ast.InternedTerm(b.ids - 1)
}

// result leaves out what is empty, so that OPA's index skips the rules that
// would read it.
func (b *builder) result() *ast.Term {
	if !b.spend(0) {
		*b = builder{Request: b.Request, block: b.block}
		b.addUnresolved(bash.Limit, reasonWork)
	}
	var internal fields
	internal.addList(keyLines, b.lines)
	internal.addList(keyProblems, b.problems)
	internal.addList(keyUnresolved, b.unresolved)
	internal.addList(keyQueries, b.queries)
	internal.addList(keyRuns, b.runs)
	internal.addList(keySubjects, b.subjects)
	internal.addIndex(keyPrograms, &b.programs)
	internal.addIndex(keyOpen, &b.open)
	internal.addIndex(keyWritten, &b.written)
	internal.addIndex(keyFiles, &b.files)
	if b.Wants.commands {
		return object(keyCommands, ast.ArrayTerm(b.commands...), keyInternal, internal.term())
	}
	return object(keyInternal, internal.term())
}
