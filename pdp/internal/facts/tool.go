package facts

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// toolUses is what a tool does by itself, by one block of the policy or by the word
// of the enforcement point.
type toolUses struct {
	// pointer is that of the block, or else of the first rules that judge the uses.
	pointer  string
	declared bool
	dir      string
	uses     []programs.Use
	problem  error
}

// toolUses returns the files and SQL in a call's arguments.
func (f *Facts) toolUses(entries []*policy.Entry) (all []toolUses) {
	if f.Method != "" {
		return f.resourceUses()
	}
	hasSQL := false
	for _, entry := range entries {
		if block := entry.Files; block.HasPaths() {
			all = append(all, findFiles(f.Call, block))
		}
		if block := entry.SQL; block != nil {
			found := toolUses{pointer: block.Pointer, declared: true}
			found.add(f.Call, programs.Query, block.Paths)
			all, hasSQL = append(all, found), true
		}
	}
	if f.Workspace == nil {
		return all
	}
	supplied := toolUses{pointer: rulesPointer(entries)}
	for _, use := range f.Workspace.Files {
		path := word.Path(use.Path)
		if use.Glob {
			path = word.Pattern(use.Path)
		}
		supplied.uses = append(supplied.uses, programs.Use{Access: programs.Access(use.Access), Word: path, Tree: use.Tree})
	}
	if !hasSQL {
		supplied.add(f.Call, programs.Query, knownSQL(f.Call))
	}
	if supplied.uses != nil || supplied.problem != nil {
		all = append(all, supplied)
	}
	return all
}

// resourceUses returns the file that a resources/read names, if it does.
func (f *Facts) resourceUses() []toolUses {
	found := toolUses{pointer: "/all_tools"}
	values, err := f.Find(compiler.ResourceURI)
	for _, value := range values {
		var uri string
		uri, err = value.Text()
		paths, _ := toolspec.FileOfURI(uri)
		for _, path := range paths {
			found.uses = append(found.uses, programs.Use{Access: programs.ReadFile, Word: word.Path(path)})
		}
	}
	if found.problem = err; err == nil && found.uses == nil {
		return nil
	}
	return []toolUses{found}
}

func findFiles(c *call.Call, block *policy.Files) toolUses {
	found := toolUses{pointer: block.Pointer, declared: true}
	dirs, err := findCompanions(c, block.Cwd)
	if found.problem = err; err == nil {
		found.dir, found.problem = dirs.dir(call.Found{})
	}
	found.add(c, programs.ReadFile, block.Reads)
	found.add(c, programs.Write, block.Writes)
	found.add(c, programs.Delete, block.Deletes)
	return found
}

// add adds the strings, and the lists of strings, at some paths.
func (t *toolUses) add(c *call.Call, access programs.Access, paths []policy.Path) {
	values, err := c.Find(paths...)
	for i := 0; i < len(values) && err == nil; i++ {
		var texts []string
		if _, isList := values[i].Value.(*ast.Array); isList {
			texts, err = values[i].Texts()
		} else {
			texts = make([]string, 1)
			texts[0], err = values[i].Text()
		}
		for _, text := range texts {
			switch {
			case access == programs.Query:
				t.uses = append(t.uses, programs.Use{Access: access, Word: word.Of(text)})
			case len(text) > call.MaxPathBytes || strings.ContainsRune(text, 0):
				err = call.CannotCheck(values[i].Path, "it must be a file's path, of at most %d bytes and without a NUL", call.MaxPathBytes)
			default:
				for _, name := range toolspec.FileNames(text) {
					// Nothing says that the path is not a folder's.
					t.uses = append(t.uses, programs.Use{Access: access, Word: word.Path(name), Tree: access != programs.Write})
				}
			}
		}
	}
	if t.problem == nil {
		t.problem = err
	}
}

// addToolUses adds what a tool does as if a command of its name did it.
func (b *builder) addToolUses(t toolUses) {
	b.block = ast.StringTerm(t.pointer)
	if t.problem != nil {
		b.add("problems", fields{{"block", b.block}, {"rule", b.block}, {"reason", text(t.problem.Error() + ".")}})
		return
	}
	var dirs []bash.Dir
	if t.dir != "" {
		dirs = []bash.Dir{{word.Path(t.dir)}}
	}
	// What a tool reads it returns, unless it puts it in another file.
	copies := t.has(programs.Write)
	// A patch that deletes some files and changes others moves nothing.
	moves := copies && (t.declared || t.has(programs.ReadFile))
	tool := &sharedCommand{name: "sql", shown: text(clip(b.call.Tool + b.call.Method))}
	for _, use := range t.uses {
		c := &command{sharedCommand: tool, id: b.nextID()}
		if b.needs.Kind("lines") {
			b.add("lines", fields{{"id", c.id}, {"text", text(string(use.Access) + " " + quoted(use.Word))}})
		}
		if t.declared && use.Access != programs.ReadFile && b.needs.Kind("changes") {
			b.add("changes", fields{{"id", c.id}, {"block", b.block}, {"shown", c.show()}, {"sql", when(use.Access == programs.Query, text(use.Word.String()))}})
		}
		if use.Access == programs.Query {
			b.addSQL(c, use.Word)
		} else {
			b.addFile(c, dirs, file{Use: use, exposed: use.Access == programs.ReadFile && !copies, moved: use.Access == programs.Delete && moves})
		}
	}
}

func (t toolUses) has(access programs.Access) bool {
	return slices.ContainsFunc(t.uses, func(use programs.Use) bool { return use.Access == access })
}

// addSQL adds a query for a database of any kind. MySQL may find statements in what
// others take for a string or a comment.
func (b *builder) addSQL(c *command, query word.Word) {
	b.addQuery(c, query)
	if text := query.String(); strings.Contains(text, `\'`) || strings.Contains(text, `\"`) || strings.Contains(text, "/*!") {
		b.addQuery(&command{sharedCommand: &sharedCommand{name: "mysql", shown: c.shown}, id: c.id}, query)
	}
}
