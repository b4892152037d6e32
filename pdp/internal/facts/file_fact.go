package facts

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/place"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// file is one place that a call may use. rego/shell/README.md explains its marks.
type file struct {
	programs.Use
	place  place.Place
	site   *bash.Site
	picked []string

	exposed, moved, ifEmpty, ifCdFailed, volume, redirect bool
}

func (f *file) inContainer() bool { return f.site != nil && f.site.Container != nil }

// followMounts adds a file, as the host's if a container has it from a mount.
func (b *builder) followMounts(c *command, f file) {
	if !f.inContainer() {
		b.addPlace(c, &f)
		return
	}
	var inner *programs.Mount
	var way place.Place
	for i := range f.site.Mounts {
		mount := &f.site.Mounts[i]
		if !b.spend(wordCost + size(mount.Target) + f.place.Len()) {
			return
		}
		target := place.Project.Resolve(mount.Target)
		if rest, found := f.place.Under(target); found && (inner == nil || rest.Len() < way.Len()) {
			inner, way = mount, rest
		} else if deeper, found := f.place.Reach(target); found && deeper <= 0 && f.Tree {
			b.addMounted(c, f, mount, place.Project)
		}
	}
	if inner == nil {
		b.addPlace(c, &f)
	} else {
		b.addMounted(c, f, inner, way)
	}
}

// addMounted adds what lies some way into a mount.
func (b *builder) addMounted(c *command, f file, mount *programs.Mount, way place.Place) {
	switch site := f.site; {
	case mount.ReadOnly && f.Access != programs.ReadFile:
	case mount.Volume:
		f.volume = true
		b.addPlace(c, &f)
	default:
		for _, folder := range b.foldersOf(site.Dirs) {
			if b.afford(folder, mount.Source) {
				f.place, f.site = way.In(folder.Resolve(mount.Source)), site.Outer
				b.followMounts(c, f)
			}
		}
	}
}

// addPlace puts a file in each list that the rules read.
func (b *builder) addPlace(c *command, f *file) {
	if f.site == nil {
		f.place = f.place.In(b.here)
	}
	var fact *ast.Term
	under := func(key string, applies bool) {
		if applies && b.needs.File(key, f.place.String) {
			if fact == nil {
				fact = b.fileFact(c, f)
			}
			b.file("files", key, fact)
		}
	}
	under(string(f.Access), true)
	under("expose", f.exposed)
	under("own", f.Access != programs.ReadFile && f.site == nil && b.needs.Key("files", "own") && b.isOwn(f))
	under("search", f.Access == programs.ReadFile && f.Tree && f.place.Absolute() && c.searches(f))
	b.addSpellings(c, f)
	if b.needs.Kind("uses") && !f.ifCdFailed {
		b.uses = append(b.uses, b.publicUse(f))
	}
}

func (c *command) searches(f *file) bool {
	return f.exposed || c.Command != nil && c.read()[0].Searches()
}

func (b *builder) fileFact(c *command, f *file) *ast.Term {
	fact := append(make(fields, 0, 20), fields{
		{"id", c.id},
		{"block", b.block},
		{"shown", c.show()},
		{"path", text(f.place.String())},
		{"tree", when(f.Tree, yes)},
		{"uncertain", when(f.Uncertain, yes)},
		{"glob", optional(f.place.Glob())},
		{"picked", when(f.picked != nil, texts(f.picked))},
		{"container", when(f.inContainer(), yes)},
		{"redirect", when(f.redirect, yes)},
	}...)
	if f.Access == programs.ReadFile {
		return fact.term()
	}
	return append(b.withPlacement(fact, f), fields{
		{"volume", when(f.volume, yes)},
		{"moved", when(f.moved, yes)},
		{"if_empty", when(f.ifEmpty, yes)},
		{"if_cd_failed", when(f.ifCdFailed, yes)},
	}...).term()
}

// addSpellings adds a file as the globs of a files block see it.
func (b *builder) addSpellings(c *command, f *file) {
	key := "write"
	if f.Access == programs.ReadFile {
		key = "read"
	}
	if !b.needs.Key("paths", key) {
		return
	}
	// A program that is not known may only be told where to work, as in `pytest .`.
	presumed := f.Access == programs.ReadFile && c.Command != nil && c.read()[0].Presumes()
	if presumed && c.mayBeSubcommand(f.Word) {
		inFolder := *f
		inFolder.place, _ = f.place.Parent()
		f = &inFolder
	}
	names, globs := []string{f.place.String(), f.place.Full()}, []string{f.place.Glob(), f.place.FullGlob()}
	for _, project := range b.projects {
		if way, found := f.place.Under(project); found && f.site == nil {
			names, globs = append(names, way.String()), append(globs, way.Glob())
		} else if deeper, found := f.place.Reach(project); found && deeper <= 0 && f.site == nil && f.Tree {
			names = append(names, ".")
		}
	}
	// Any part of the path could be the project.
	if len(b.projects) == 0 && f.place.Absolute() && f.site == nil {
		names = append(names, "?"+f.place.Full())
	}
	for _, name := range f.picked {
		names = append(names, f.place.String()+"/"+name)
	}
	globs = slices.DeleteFunc(slices.Compact(globs), func(glob string) bool { return glob == "" })
	b.file("paths", key, fields{
		{"id", c.id},
		{"block", b.block},
		{"shown", c.show()},
		{"names", texts(slices.Compact(names))},
		{"globs", when(len(globs) > 0, texts(globs))},
		{"tree", when(!presumed && (f.Tree || f.picked != nil), yes)},
		{"uncertain", when(f.Uncertain, yes)},
		{"if_cd_failed", when(f.ifCdFailed, yes)},
	}.term())
}

// mayBeSubcommand reports whether a word is more likely that, as in `gcloud secrets`,
// than a file.
func (c *command) mayBeSubcommand(w word.Word) bool {
	reading := &c.read()[0]
	return subcommandName().MatchString(w.String()) && len(reading.Operands) > 0 && (reading.Dispatches() || c.Args[reading.Operands[0]].Is(w.String()))
}

// publicUse returns the file's element of input.files.
func (b *builder) publicUse(f *file) *ast.Term {
	way, _, inside := b.inProject(f)
	return fields{
		{"access", text(string(f.Access))},
		{"path", text(f.place.String())},
		{"tree", ast.InternedTerm(f.Tree)},
		{"known", ast.InternedTerm(f.place.Exact())},
		{"in_project", when(inside, text(way.String()))},
	}.term()
}
