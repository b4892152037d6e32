package facts

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/scripts"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/place"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/pdp/internal/shell/word"
)

// ScriptChange is what a call does to a file that could be a shell script.
type ScriptChange struct {
	Path   string
	Effect scripts.Effect
	// Texts are put in it. If they are Pieces, what stands around them is not known.
	Texts  []word.Word
	Pieces bool
	// Copies has the other files whose content from before the call it may get.
	Copies []string
	// Dir is the folder that the call works in, and ByTool says that no command is the cause.
	Dir    string
	ByTool bool
}

// otherEndings are of files that nobody gives to a shell. Passing over them keeps
// most writes from being parsed, and away from the store.
var otherEndings = strings.Fields(`.c .cc .cpp .cs .css .csv .go .h .html .ipynb .java .js .json .jsonl .jsx .kt .lock .log .md
	.mjs .php .png .py .rb .rs .scss .sql .svg .swift .tf .toml .ts .tsx .vue .xml .yaml .yml`)

func (c ScriptChange) matters() bool {
	if len(c.Texts)+len(c.Copies) == 0 {
		return bash.HasScriptEnding(c.Path)
	}
	hasShebang := func(text word.Word) bool { return strings.HasPrefix(text.Head(), "#!") && bash.IsScript(text) }
	return isNamed(c.Path) && (mayBeScript(c.Path) || slices.ContainsFunc(c.Texts, hasShebang))
}

func mayBeScript(at string) bool {
	return !slices.Contains(otherEndings, path.Ext(at)) && !strings.HasPrefix(at, "/dev/")
}

func isNamed(at string) bool { return !strings.ContainsAny(path.Base(at), "?*{") }

// ScriptUses returns the call's changes to possible scripts, and the paths of the files
// that it runs with what they held before.
func (f *Facts) ScriptUses(needs compiler.Needs) (changes []ScriptChange, runs []string) {
	add := func(c ScriptChange) {
		if c.matters() {
			changes = append(changes, c)
		}
	}
	for _, b := range f.blocks(needs.Entries) {
		if b.problem != nil {
			continue
		}
		runs = append(runs, f.runsOf(b.Analysis)...)
		for at, file := range b.Files {
			c := ScriptChange{Path: f.located(at), Effect: scripts.Replaces, Texts: file.Texts, Dir: b.sources[0].dir}
			for _, other := range file.Earlier {
				switch {
				case other != at:
					c.Copies = append(c.Copies, f.located(other))
				case b.Replaced[at]:
					c.Effect = scripts.Edits
				default:
					c.Effect = scripts.Appends
				}
			}
			add(c)
		}
	}
	for _, t := range f.toolUses(needs.Entries) {
		for _, use := range t.uses {
			if use.Access == programs.Write || use.Access == programs.Delete {
				add(f.toolChange(t, use))
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b ScriptChange) int { return cmp.Compare(a.Path, b.Path) })
	// A hook and a policy may both say that a tool writes a file.
	return slices.CompactFunc(changes, func(a, b ScriptChange) bool {
		return a.ByTool && b.ByTool && a.Path == b.Path && len(a.Texts) == len(b.Texts)
	}), runs
}

func (f *Facts) runsOf(a *bash.Analysis) (runs []string) {
	for _, at := range a.Runs {
		if isNamed(at) {
			runs = append(runs, f.located(at))
		}
	}
	return runs
}

// located starts a relative path at the workspace's folder, if there is one.
func (f *Facts) located(at string) string {
	if f.Workspace == nil || f.Workspace.Dir == "" || at[0] != '.' {
		return at
	}
	return place.Of(at).In(place.Written(f.Workspace.Dir)).String()
}

func (f *Facts) toolChange(t toolUses, use programs.Use) ScriptChange {
	pathOf := func(use programs.Use) string { return f.located(place.Written(t.dir).Resolve(use.Word).String()) }
	c := ScriptChange{Path: pathOf(use), Effect: scripts.Replaces, Dir: t.dir, ByTool: true}
	if use.Access == programs.Delete {
		return c
	}
	c.Effect, c.Pieces = scripts.Edits, true
	put := func(text string, whole bool) {
		if c.Texts = append(c.Texts, word.Of(text)); whole {
			c.Effect, c.Pieces = scripts.Replaces, false
		}
	}
	eachText(f.Args, "", 0, func(key, text string, nested bool) {
		if holds, whole := toolspec.HoldsContent(key); holds {
			put(text, whole && !nested)
			return
		}
		for _, file := range toolspec.ReadPatch(text) {
			if strings.HasSuffix(c.Path, path.Clean("/"+file.Path)) || place.Written(file.Path).String() == c.Path {
				put(file.Text, file.Whole)
			}
		}
	})
	if mode, flag := f.Args.Get(text("mode")), f.Args.Get(text("append")); mode.Equal(text("append")) || flag.Equal(yes) {
		c.Effect = scripts.Appends
	}
	for _, other := range t.uses {
		if len(c.Texts) == 0 && other.Access != programs.Write && other.Access != programs.Query {
			c.Copies = append(c.Copies, pathOf(other))
		}
	}
	return c
}

// eachText visits the strings among some arguments, and those in a list of edits.
func eachText(value *ast.Term, key string, depth int, visit func(key, text string, nested bool)) {
	switch v := value.Value.(type) {
	case ast.String:
		visit(key, string(v), depth > 1)
	case *ast.Array:
		v.Foreach(func(element *ast.Term) { eachText(element, key, depth+1, visit) })
	case ast.Object:
		v.Foreach(func(k, member *ast.Term) { eachText(member, string(k.Value.(ast.String)), depth+1, visit) })
	}
}

// These keep the writing of a long file quick. The second is for one that only might be a script.
const maxScriptBytes, maxTextBytes = 128 << 10, 16 << 10

// Saved returns the facts of a call in which a tool runs a script that this call has
// written. Of one that is too long, the lines that fit are read.
func (f *Facts) Saved(entry *policy.Entry, c ScriptChange, script word.Word) *Facts {
	most := maxTextBytes
	if bash.HasScriptEnding(c.Path) || strings.HasPrefix(script.Head(), "#!") {
		most = maxScriptBytes
	}
	if whole, most := script.String(), min(most, f.maxShellBytes); len(whole) > most {
		script = word.Of(whole[:strings.LastIndexByte(whole[:most], '\n')+1])
	}
	dir := c.Dir
	runner := *f.Call
	if f.Workspace != nil {
		workspace := *f.Workspace
		workspace.Files, runner.Workspace, dir = nil, &workspace, cmp.Or(dir, workspace.Dir)
	}
	if runner.Tool != entry.Name {
		runner.Tool, runner.Method, runner.Args = entry.Name, "", blankArguments(entry)
	}
	other := f.analysedBy(dir, func(a *bash.Analyser) { a.Saved(c.Path, script, dir) })
	other.Call = &runner
	return other
}

// blankArguments has an empty text where a tool takes its commands, for custom rules that require it.
func blankArguments(entry *policy.Entry) *ast.Term {
	args := ast.NewObject()
	for _, block := range entry.Shell {
		for _, at := range block.Paths {
			if len(at.Steps) == 1 {
				args.Insert(text(at.Steps[0].Key), text(""))
			}
		}
	}
	return ast.NewTerm(args)
}

// ScriptFinding is what was found in a file that a call runs, when it was written.
type ScriptFinding struct {
	Path string
	scripts.Finding
}

// AssumeScripts sets what a policy's rules are told of the files that the call runs.
func (f *Facts) AssumeScripts(needs compiler.Needs, found []ScriptFinding) {
	if f.scripts == nil {
		f.scripts = map[*policy.Document][]ScriptFinding{}
	}
	f.scripts[needs.Document] = found
}

// AssumedScripts returns what [Facts.AssumeScripts] has set for a policy.
func (f *Facts) AssumedScripts(doc *policy.Document) []ScriptFinding { return f.scripts[doc] }

func (b *builder) addScripts() {
	for _, found := range b.call.scripts[b.needs.Document] {
		b.add("scripts", fields{
			{"id", b.nextID()}, {"shown", text(clip(path.Base(found.Path)))}, {"rule", text(found.Rule)},
			{"denies", when(found.Verdict == pdp.Deny, yes)},
		})
	}
}
