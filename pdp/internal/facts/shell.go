package facts

import (
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/place"
	"github.com/regent/regent/rego"
)

// shellFacts returns input.shell, or nil for a call with no commands, files or SQL
// that rules could judge.
//
// input.shell.commands is for the authors of custom Rego, and [Schema] describes
// it. input.shell.internal is for Regent's own Rego and may change with it; its
// members are listed in rego/shell/README.md.
func shellFacts(f *Facts, needs compiler.Needs) *ast.Term {
	if b := f.build(needs); b != nil {
		return b.result()
	}
	return nil
}

// fileFacts returns input.files, which is for the authors of custom Rego.
func fileFacts(f *Facts, needs compiler.Needs) *ast.Term {
	if !needs.Kind("uses") {
		return nil
	}
	if b := f.build(needs); b != nil {
		return array(b.uses)
	}
	return ast.InternedEmptyArray
}

func (f *Facts) build(needs compiler.Needs) *builder {
	if !needs.Kind("problems") {
		return nil
	}
	blocks, tool := f.blocks(needs.Entries), f.toolUses(needs.Entries)
	if len(blocks)+len(tool) == 0 {
		return nil
	}
	var dirs []string
	for _, block := range blocks {
		for i := 0; block.problem == nil && i < len(block.sources); i++ {
			if dir := block.sources[i].dir; dir != "" {
				dirs = append(dirs, dir)
			}
		}
	}
	for _, t := range tool {
		dirs = append(dirs, t.dir)
	}
	b := &builder{call: f, needs: needs, needsUses: needsUses(needs), facts: map[list][]*ast.Term{}, surroundings: f.surroundings(dirs), hasShell: len(blocks) > 0}
	for _, block := range blocks {
		b.addBlock(block)
	}
	for _, t := range tool {
		b.addToolUses(t)
	}
	b.addScripts()
	return b
}

// builder puts the shell facts into terms, for one policy.
type builder struct {
	call      *Facts
	needs     compiler.Needs
	needsUses bool
	hasShell  bool
	resolver
	surroundings
	// facts has the members of input.shell.internal.
	facts          map[list][]*ast.Term
	commands, uses []*ast.Term
	// block is the pointer of the block whose commands are being added.
	block *ast.Term
	// analysis and current are that block's, and picked has the names that its latest
	// find looks for.
	analysis *bash.Analysis
	current  []command
	picked   []string
	// start is the call's first working directory, once that is known.
	start    place.Place
	hasStart bool
	// These count over all blocks.
	commandCount, ids int
}

// list names one list of facts: input.shell.internal.KIND, or KIND[KEY] if keyed.
type list struct {
	kind, key string
	keyed     bool
}

func (b *builder) add(kind string, fact fields) {
	b.facts[list{kind: kind}] = append(b.facts[list{kind: kind}], fact.term())
}

func (b *builder) file(kind, key string, fact *ast.Term) {
	at := list{kind, strings.ToValidUTF8(key, "\ufffd"), true}
	b.facts[at] = append(b.facts[at], fact)
}

func (b *builder) addBlock(block block) {
	b.block = rego.Word(block.Pointer)
	if block.problem != nil {
		b.add("problems", fields{{"block", b.block}, {"reason", text(block.problem.Error() + ".")}})
		return
	}
	if len(block.sources) > 0 && !b.hasStart {
		b.start, b.hasStart = place.Written(block.sources[0].dir), true
	}
	block.reveal(b.needs)
	analysis := block.Analysis
	for _, item := range analysis.Unresolved {
		if item.Cause != bash.Syntax || !block.anyLanguage {
			b.addUnresolved(item.Cause, item.Reason)
		}
	}
	if b.commandCount += len(analysis.Commands); b.commandCount > bash.MaxCommands {
		b.addUnresolved(bash.Limit, fmt.Sprintf("The call holds more than %d commands. Send fewer at a time.", bash.MaxCommands))
		return
	}

	commands := make([]command, len(analysis.Commands))
	for i := range commands {
		commands[i] = command{sharedCommand: &block.commands[i], id: b.nextID(), index: i}
	}
	b.analysis, b.current = analysis, commands
	for i := range commands {
		c := &commands[i]
		if !b.spend(wordCost * len(c.Args)) {
			return
		}
		// What an earlier write typed may be a secret, and is not this caller's to see again.
		if b.needs.Kind("lines") && block.holdsEarlierText {
			b.add("lines", fields{{"id", c.id}, {"text", c.show()}})
		} else if b.needs.Kind("lines") {
			b.add("lines", fields{{"id", c.id}, {"text", text(c.line())}})
		}
		if c.Role == bash.Fed {
			b.addUses(c)
			continue
		}
		if b.needs.Kind("commands") {
			b.commands = append(b.commands, b.public(c))
		}
		b.readEveryWay(c)
		b.addReadings(c)
		b.addUses(c)
		b.addInputReader(c)
		b.addPrinted(c)
	}
	b.addRedirectedFiles(analysis, commands)
	b.addEffects(analysis, commands)
	b.addRuns(analysis, commands)
	b.addSubjects(block.analysis, commands)
}

func (b *builder) addUnresolved(cause bash.Cause, reason string) {
	b.add("unresolved", fields{{"id", b.nextID()}, {"block", b.block}, {"cause", text(string(cause))}, {"reason", text(reason)}})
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
		clear(b.facts)
		b.commands, b.ids = nil, 0
		b.addUnresolved(bash.Limit, reasonWork)
	}
	internal := append(make(fields, 0, 12), field{"digest", rego.Word(b.needs.Digest)})
	keyed := map[string][][2]*ast.Term{}
	for at, facts := range b.facts {
		if !at.keyed {
			internal = append(internal, field{at.kind, ast.ArrayTerm(facts...)})
		} else {
			keyed[at.kind] = append(keyed[at.kind], ast.Item(ast.StringTerm(at.key), ast.ArrayTerm(facts...)))
		}
	}
	for kind, members := range keyed {
		internal = append(internal, field{kind, ast.ObjectTerm(members...)})
	}
	shell := append(make(fields, 0, 2), field{"internal", internal.term()})
	if b.needs.Kind("commands") && b.hasShell {
		shell = append(shell, field{"commands", ast.ArrayTerm(b.commands...)})
	}
	return shell.term()
}
