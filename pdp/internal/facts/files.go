package facts

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/internal/lazy"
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
	return needs.Kind("queries") || needs.Kind("runs") || needs.Kind("uses") || needs.Any("files") || needs.Any("paths")
}

// addUses adds the files and queries that a command names.
func (b *builder) addUses(c *command) {
	if !b.needsUses {
		return
	}
	if c.name == "find" {
		b.addNameSearch(c)
	}
	readings := c.read()
	if !readings[0].Listed() {
		readings = readings[:1]
	}
	c.scratch = readings[0].TakesQueries() && b.onScratchDatabase(c)
	for i := range readings {
		b.addAll(c, b.dirsOf(c, &readings[i]), readings[i].Uses(), readings[i].Outlet() != "")
	}
	b.addAll(c, c.Dirs, c.CodeUses, true)
	if c.Input != nil && (c.Role == bash.Fed || readings[0].TakesQueries()) {
		b.addQuery(c, *c.Input)
	}
}

// dirsOf returns where a command's paths start, after options such as git's -C.
func (b *builder) dirsOf(c *command, reading *programs.Reading) []bash.Dir {
	steps := reading.Folders()
	if steps == nil || !b.spend(wordCost*len(steps)*len(c.Dirs)) {
		return c.Dirs
	}
	dirs := make([]bash.Dir, len(c.Dirs))
	for i, dir := range c.Dirs {
		dirs[i] = slices.Concat(dir, steps)
	}
	return dirs
}

// addAll adds the uses of one reading. Passes says that the command puts out what it reads.
func (b *builder) addAll(c *command, dirs []bash.Dir, uses []programs.Use, passes bool) {
	moved := movedBy(uses)
	for _, use := range uses {
		switch use.Access {
		case programs.Query:
			b.addQuery(c, use.Word)
		case programs.Print:
			b.addVariable(c, use.Word.String(), c.inContainer())
		default:
			f := file{Use: use, site: c.Site, moved: use.Access == programs.Delete && moved[use.Word.String()]}
			f.exposed = passes && use.Access == programs.ReadFile && !moved[use.Word.String()] && b.isSeen(c)
			b.addFile(c, dirs, f)
		}
	}
}

// movedBy returns the words that a command reads, if it also deletes: the content of
// such a file lives on, under another name.
func movedBy(uses []programs.Use) map[string]bool {
	if !slices.ContainsFunc(uses, func(use programs.Use) bool { return use.Access == programs.Delete }) {
		return nil
	}
	read := map[string]bool{}
	for _, use := range uses {
		if use.Access == programs.ReadFile {
			read[use.Word.String()] = true
		}
	}
	return read
}

// addNameSearch adds the folders in which find looks for certain names.
func (b *builder) addNameSearch(c *command) {
	reading := &c.read()[0]
	if b.picked = reading.Picked(); b.picked == nil || !b.needs.Key("files", "search") {
		return
	}
	for _, start := range reading.StartingPoints() {
		for _, candidate := range b.candidates(c.Dirs, start) {
			b.file("files", "search", b.fileFact(c, &file{Use: programs.Use{Access: programs.ReadFile}, place: candidate.In(b.here), site: c.Site, picked: b.picked}))
		}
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
		exposed := !redirect.Writes && redirect.Command >= 0 && owner.read()[0].Outlet() != "" && b.isSeen(owner)
		b.addFile(owner, redirect.Dirs, file{Use: use, site: redirect.Site, exposed: exposed, redirect: true})
	}
}

// addFile adds each place that the word of a use may name.
func (b *builder) addFile(c *command, dirs []bash.Dir, f file) {
	if name, known := f.Word.Value(); known && (name == "" || name == "-") || f.Uncertain && c.Command != nil && c.Saved {
		return
	}
	// find hands over each path in the tree, so the command need not recurse.
	f.Tree = f.Tree || slices.Contains(f.Word.Parts, word.Part{Kind: word.Below, Text: "*"})
	if slices.Contains(f.Word.Parts, word.Part{Kind: word.Below}) {
		f.picked = b.picked
	}
	for _, candidate := range b.candidates(dirs, f.Word) {
		c.touched = append(c.touched, touch{f.Access, candidate})
		f.place = candidate
		f.ifEmpty = f.Word.Has(word.Unknown) && !slices.ContainsFunc(b.foldersOf(dirs), func(folder place.Place) bool { return folder.Resolve(f.Word) == candidate })
		b.followMounts(c, f)
	}
	if c.Command == nil || c.Fallback == nil || f.Access != programs.Delete || !emptiesFolder().MatchString(place.Project.Resolve(f.Word).String()) {
		return
	}
	f.ifEmpty, f.ifCdFailed = false, true
	for _, f.place = range b.candidates(c.Fallback, f.Word) {
		b.followMounts(c, f)
	}
}

// emptiesFolder matches a path that stands for the working directory, or all that is in it.
var emptiesFolder = lazy.Regexp(`^\.(/([.?]*\*[*.?]*|\.\[[!^]\.\]\*|\$\{\.\.\.\}))*$`)
