package facts

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/place"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// touch is a file that a command reads or writes.
type touch struct {
	access programs.Access
	place  place.Place
}

// shownRedirect stands for the command in a redirect that has none.
var shownRedirect = ast.StringTerm(">")

// needsUses reports whether the rules read anything that follows from what
// commands do with their arguments.
func needsUses(needs compiler.Needs) bool {
	return needs.Kind("queries") || needs.Kind("runs") ||
		slices.ContainsFunc([]string{"read", "write", "delete", "permit"}, func(access string) bool { return needs.Key("files", access) })
}

// addUses adds the files and queries that a command names.
func (b *builder) addUses(c *command) {
	if !b.needsUses {
		return
	}
	readings := c.read()
	if !readings[0].Listed() {
		readings = readings[:1]
	}
	c.scratch = readings[0].TakesQueries() && b.onScratchDatabase(c)
	for i := range readings {
		for _, use := range readings[i].Uses() {
			if use.Access == programs.Query {
				b.addQuery(c, use.Word)
			} else {
				b.addFile(c, c.Dirs, use)
			}
		}
	}
	if c.Input != nil && readings[0].TakesQueries() {
		b.addQuery(c, *c.Input)
	}
}

func (b *builder) addQuery(c *command, query word.Word) {
	if b.needs.Kind("queries") && b.spend(size(query)) {
		b.add("queries", fields{{"id", c.id}, {"block", b.block}, {"shown", c.show()}, {"program", text(c.name)}, {"text", text(query.String())},
			{"scratch", when(c.scratch, yes)}})
	}
}

func (b *builder) addRedirectedFiles(analysis *bash.Analysis, commands []command) {
	if !b.needsUses {
		return
	}
	for _, redirect := range analysis.Redirects {
		use := programs.Use{Access: programs.ReadFile, Word: redirect.Target}
		if redirect.Writes {
			use.Access = programs.Write
		}
		owner := &command{id: b.nextID(), sharedCommand: &sharedCommand{shown: shownRedirect}}
		if redirect.Command >= 0 {
			owner = &commands[redirect.Command]
		}
		b.addFile(owner, redirect.Dirs, use)
	}
}

func (b *builder) addFile(c *command, dirs []bash.Dir, use programs.Use) {
	if name, known := use.Word.Value(); known && (name == "" || name == "-") {
		return
	}
	// find hands over each path in the tree, so the command need not recurse.
	everyPath := slices.Contains(use.Word.Parts, word.Part{Kind: word.Below, Text: "*"})
	for _, candidate := range b.candidates(dirs, use.Word) {
		c.touched = append(c.touched, touch{use.Access, candidate})
		if !b.needs.Key("files", string(use.Access)) {
			continue
		}
		b.file("files", string(use.Access), fields{
			{"id", c.id},
			{"block", b.block},
			{"shown", c.show()},
			{"path", text(candidate.String())},
			{"tree", when(use.Tree || everyPath, yes)},
			{"uncertain", when(use.Uncertain, yes)},
			{"glob", optional(candidate.Glob())},
			{"project", optional(b.projectOf(candidate))},
		}.term())
	}
}

// projectOf returns the absolute working directory that the call names, if p is
// inside it.
func (b *builder) projectOf(p place.Place) string {
	if start := b.start.Full(); strings.HasPrefix(start, "/") && strings.HasPrefix(p.Full(), start+"/") {
		return start
	}
	return ""
}
