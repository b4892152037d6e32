package facts

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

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

// addUses adds the files and queries that a command names.
func (b *builder) addUses(c *command) {
	if !b.Wants.uses() {
		return
	}
	readings := c.read()
	if !readings[0].Listed() {
		readings = readings[:1]
	}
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
	if b.Wants.whole["queries"] && b.spend(size(query)) {
		b.queries = append(b.queries,
			object(keyID, c.id, keyBlock, b.block, keyShown, c.show(), keyProgram, text(c.name), keyText, text(query.String())))
	}
}

func (b *builder) addRedirectedFiles(analysis *bash.Analysis, commands []command) {
	if !b.Wants.uses() {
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
		if !b.Wants.key("files", string(use.Access)) {
			continue
		}
		b.files.add(string(use.Access), object(
			keyID, c.id,
			keyBlock, b.block,
			keyShown, c.show(),
			keyPath, text(candidate.String()),
			keyTree, when(use.Tree || everyPath, yes),
			keyUncertain, when(use.Uncertain, yes),
			keyGlob, optional(candidate.Glob()),
			keyProject, optional(b.projectOf(candidate)),
		))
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
