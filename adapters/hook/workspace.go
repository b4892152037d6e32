package hook

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp"
)

// usage describes a tool that runs commands or uses files.
type usage struct {
	shell bool
	// dirs are the arguments that can move a shell tool out of the host's folder.
	dirs []string
	// searches are read with all that is under them, and globs have wildcards.
	reads, searches, globs, writes, deletes finder
}

// A finder returns some of the files that a call names, as it names them.
type finder func(arguments object) []string

func (f finder) of(arguments object) []string {
	if f == nil {
		return nil
	}
	return f(arguments)
}

// builtinKeys are the arguments that the usage of any host's tool reads.
var builtinKeys = []string{
	"command", "cwd", "working_directory", "dir_path", "file_path", "absolute_path", "notebook_path", "target_file",
	"path", "paths", "glob", "include", "include_pattern",
}

// toolCall is a tool with what is known of it.
type toolCall struct {
	tool
	usage
	given object
	// dir is the folder in which the tool works, or "".
	dir string
}

func describe(p *payload, t tool, builtins map[string]usage) toolCall {
	c, keys := toolCall{tool: t}, []string{argumentCwd, argumentWrites}
	if known, ok := builtins[t.name]; ok && t.server == "" {
		c.usage, keys = known, append(keys, builtinKeys...)
	} else if files, ok := toolspec.LookupFiles(t.name); ok && t.server != "" {
		c.usage = usage{reads: local(files.Reads), searches: local(files.Searches), writes: local(files.Writes), deletes: local(files.Deletes)}
		keys = slices.Concat(keys, repositoryKeys, files.Reads, files.Searches, files.Writes, files.Deletes)
	}
	if c.given = p.read(t.arguments, keys...); c.given.fields[argumentCwd] != nil || c.given.fields[argumentWrites] != nil {
		p.fail(fmt.Errorf("the arguments %q and %q are reserved", argumentCwd, argumentWrites))
	}
	var dir string
	for _, key := range c.dirs {
		dir = cmp.Or(dir, c.given.text(key))
	}
	c.dir = resolve(p.cwd(), dir)
	return c
}

// workspace returns what only the host's machine knows about a call.
func (c toolCall) workspace(projects []string) *pdp.Workspace {
	w := &pdp.Workspace{Dir: c.dir, OwnFiles: ownProgram()}
	for _, project := range projects {
		w.Projects = append(w.Projects, allPaths("", []string{project})...)
	}
	add := func(use pdp.FileUse, names []string) {
		for _, use.Path = range names {
			w.Files = append(w.Files, use)
		}
	}
	add(pdp.FileUse{Access: pdp.Read}, allPaths(c.dir, c.reads.of(c.given)))
	add(pdp.FileUse{Access: pdp.Read, Tree: true}, allPaths(c.dir, c.searches.of(c.given)))
	add(pdp.FileUse{Access: pdp.Read, Tree: true, Glob: true}, allPaths(c.dir, c.globs.of(c.given)))
	add(pdp.FileUse{Access: pdp.Write}, allPaths(c.dir, c.writes.of(c.given)))
	for _, file := range c.deletes.of(c.given) {
		// Deleting a link leaves what it leads to alone.
		folder, name := path.Split(resolve(c.dir, file))
		for _, folder := range allPaths("", []string{cmp.Or(folder, ".")}) {
			add(pdp.FileUse{Access: pdp.Delete, Tree: true}, []string{path.Join(folder, name)})
		}
	}
	return w
}

// projects returns the folders in which the host's work started.
func (h host) projects(p *payload) []string {
	folders := p.roots()
	if len(folders) == 0 {
		folders = []string{cmp.Or(os.Getenv(h.projectVariable), p.cwd())}
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !isAbsolute(folder) })
}

// ownProgram returns the hook's program, which a server that decides cannot know.
func ownProgram() []string {
	program, _ := os.Executable() // Without it there is one file less to guard.
	if !filepath.IsAbs(os.Args[0]) {
		return source.AllNames(program)
	}
	return source.AllNames(os.Args[0], program)
}
