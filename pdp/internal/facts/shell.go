package facts

import (
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/place"
)

func init() { provide("shell", shellFacts) }

// shellFacts returns input.shell, or nil for a tool whose commands no block locates.
//
// input.shell.commands is for the authors of custom Rego, and [Schema] describes
// it. input.shell.internal is for Regent's own Rego and may change with it; its
// members are listed in rego/shell/README.md.
func shellFacts(f *Facts, request Request) *ast.Term {
	blocks := f.blocks(request.Entries)
	if len(blocks) == 0 {
		return nil
	}
	b := &builder{Request: request}
	for _, block := range blocks {
		b.addBlock(block)
	}
	return b.result()
}

// builder puts the shell facts into terms, for one policy.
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
	commandCount, ids int

	commands                            []*ast.Term
	problems, unresolved, queries, runs []*ast.Term
	subjects                            []*ast.Term
	programs, uncertain, written, files index
}

func (b *builder) addBlock(block block) {
	b.block = ast.StringTerm(block.Pointer)
	if block.problem != nil {
		b.problems = append(b.problems, object(keyBlock, b.block, keyReason, text(block.problem.Error()+".")))
		return
	}
	if len(block.sources) > 0 && !b.hasStart {
		b.start, b.hasStart = place.Written(block.sources[0].dir), true
	}
	analysis := block.Analysis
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
		c.sharedCommand, c.id = &block.commands[i], b.nextID()
		if !b.spend(wordCost * len(c.Args)) {
			return
		}
		if b.Wants.commands {
			b.commands = append(b.commands, b.public(c))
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
	internal.addIndex(keyUncertain, &b.uncertain)
	internal.addIndex(keyWritten, &b.written)
	internal.addIndex(keyFiles, &b.files)
	if b.Wants.commands {
		return object(keyCommands, ast.ArrayTerm(b.commands...), keyInternal, internal.term())
	}
	return object(keyInternal, internal.term())
}
