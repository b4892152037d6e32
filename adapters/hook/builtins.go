package hook

// The hosts' own tools. Those that only list names, such as Glob, use no file.

var claudeTools = map[string]usage{
	"Bash":         {shell: true},
	"Monitor":      {shell: true},
	"Read":         {reads: fileIn("file_path")},
	"NotebookRead": {reads: fileIn("notebook_path")},
	"Grep":         searcher("glob"),
	"Write":        {writes: fileIn("file_path")},
	"Edit":         {writes: fileIn("file_path")},
	"MultiEdit":    {writes: fileIn("file_path")},
	"NotebookEdit": {writes: fileIn("notebook_path")},
}

var codexTools = map[string]usage{
	"Bash":        {shell: true, writes: patchWrites, deletes: patchDeletes},
	"apply_patch": {writes: patchWrites, deletes: patchDeletes},
	"view_image":  {reads: fileIn("path")},
	"read_file":   {reads: fileIn("file_path")},
	"grep_files":  searcher("include"),
}

var geminiTools = map[string]usage{
	"run_shell_command":   {shell: true, dirs: []string{"dir_path"}},
	"read_file":           {reads: geminiFile},
	"read_many_files":     {globs: globsIn(folderIn(), "include", "paths")},
	"grep_search":         searcher("include", "include_pattern"),
	"search_file_content": searcher("include", "include_pattern"),
	"write_file":          {writes: geminiFile},
	"replace":             {writes: geminiEditedFile},
}

var (
	cursorShell = usage{shell: true, dirs: []string{"cwd", "working_directory"}}
	cursorFile  = fileIn("file_path", "path", "target_file", "notebook_path")
	cursorTools = map[string]usage{
		"Shell": cursorShell,
		// This is Shell's name in the hook for Claude Code.
		"Bash":       cursorShell,
		"Read":       {reads: cursorFile},
		"Grep":       {searches: folderIn("path", "file_path"), globs: globsIn(folderIn("path"), "glob")},
		"Write":      {writes: cursorFile},
		"Edit":       {writes: cursorFile},
		"StrReplace": {writes: cursorFile},
		"Delete":     {deletes: cursorFile},
	}
)
