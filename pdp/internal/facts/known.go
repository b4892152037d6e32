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
)

// rulesPointer returns the place of the first shell or files block of some entries.
func rulesPointer(entries []*policy.Entry) string {
	for _, entry := range entries {
		if len(entry.Shell) > 0 {
			return entry.Shell[0].Pointer
		}
	}
	for _, entry := range entries {
		if entry.Files != nil {
			return entry.Files.Pointer
		}
	}
	return ""
}

// knownBlock returns the shell block that the policy would have for a terminal's
// tool that Regent knows, if the call comes with a workspace and some rule would
// judge its commands.
func (f *Facts) knownBlock(entries []*policy.Entry) (found block, known bool) {
	if f.Workspace == nil || rulesPointer(entries) == "" {
		return found, false
	}
	tool, known := toolspec.LookupOn(f.Server, f.Tool)
	if !known {
		return found, false
	}
	found.Shell = &policy.Shell{Paths: parsePaths(tool.Paths...), Form: tool.Form, Enter: !tool.NoEnter, Optional: true}
	found.Pointer, found.anyLanguage = rulesPointer(entries), tool.AnyLanguage
	found.EnterFrom = parsePaths(strings.Fields(tool.EnterFrom + " " + tool.AlsoEnter)...)
	found.TerminalID = optionalPath(tool.TerminalID)
	if dirs := slices.DeleteFunc(append([]string{tool.Cwd}, textArguments(f.Call, toolspec.IsFolderKey)...), func(path string) bool { return path == "" }); len(dirs) > 0 {
		found.Cwd = &parsePaths(dirs[0])[0]
	}
	return found, true
}

// unseenCommands stands for what a known tool runs, if no argument holds that.
var unseenCommands = &bash.Analysis{Unresolved: []bash.Unresolved{{
	Cause: bash.Dynamic, Reason: "This tool runs commands that Regent cannot see. Run them with a shell tool instead.",
}}}

// knownSQL returns the arguments that hold SQL, in a database's tool that Regent knows.
func knownSQL(c *call.Call) []policy.Path {
	return parsePaths(textArguments(c, func(key string) bool { return toolspec.HoldsSQL(c.Server, c.Tool, key) })...)
}

// textArguments returns the paths of the chosen arguments that are a string, or a
// list that begins with one.
func textArguments(c *call.Call, chosen func(key string) bool) (paths []string) {
	c.Args.Value.(ast.Object).Foreach(func(key, value *ast.Term) {
		if list, isList := value.Value.(*ast.Array); isList && list.Len() > 0 {
			value = list.Elem(0)
		}
		if _, isText := value.Value.(ast.String); isText && chosen(string(key.Value.(ast.String))) {
			paths = append(paths, toolspec.Descend("args", string(key.Value.(ast.String))))
		}
	})
	return paths
}

// parsePaths is for the paths that package toolspec writes.
func parsePaths(texts ...string) (paths []policy.Path) {
	for _, text := range texts {
		path, _ := policy.ParsePath(text)
		paths = append(paths, path)
	}
	return paths
}

// Reads returns the arguments and claims that the rules may read in a call with the
// given keys, counting those from which its workspace supplies facts.
func (f *Facts) Reads(needs compiler.Needs, keys []string) []policy.Path {
	paths := needs.Paths()
	if f.Workspace == nil || !needs.Kind("problems") {
		return paths
	}
	_, runs := toolspec.LookupOn(f.Server, f.Tool)
	located := slices.ContainsFunc(needs.Entries, func(e *policy.Entry) bool {
		return slices.ContainsFunc(e.Shell, func(block *policy.Shell) bool { return len(block.Paths) > 0 })
	})
	if len(f.Workspace.Files) > 0 || runs && !located ||
		slices.ContainsFunc(keys, func(key string) bool { return toolspec.HoldsSQL(f.Server, f.Tool, key) }) {
		paths = append(paths, policy.Path{Root: "args"})
	}
	return paths
}
