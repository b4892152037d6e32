package hook

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/toolspec"
)

func fileIn(keys ...string) finder {
	return func(arguments object) (files []string) {
		for _, key := range keys {
			files = append(files, spellings(arguments.text(key))...)
		}
		return files
	}
}

// filesIn is [fileIn] for arguments that may also be lists.
func filesIn(keys ...string) finder {
	return func(arguments object) (files []string) {
		for _, key := range keys {
			for _, file := range arguments.texts(key) {
				files = append(files, spellings(file)...)
			}
		}
		return files
	}
}

// spellings allows for the tools that trim a path, read a URI or expand a ~.
func spellings(file string) (files []string) {
	if file == "" {
		return nil
	}
	for _, name := range toolspec.FileNames(file) {
		files = append(files, name, expandHome(name))
	}
	return files
}

// repositoryKeys show that a tool's paths are in a repository on another machine.
var repositoryKeys = []string{"repo", "branch"}

// local finds the files of an MCP server's tool.
func local(keys []string) finder {
	return func(arguments object) []string {
		// Only the relative ones, as a file server ignores an argument that it does not know.
		return slices.DeleteFunc(filesIn(keys...)(arguments), func(file string) bool {
			return arguments.has("repo") && arguments.has("branch") && filepath.IsLocal(file) && file[0] != '~'
		})
	}
}

// folderIn finds the folder that a search starts in, which is by default the host's.
func folderIn(keys ...string) finder {
	return func(arguments object) []string {
		if folders := fileIn(keys...)(arguments); folders != nil {
			return folders
		}
		return []string{"."}
	}
}

// globsIn finds the globs by which a search chooses files in its folder.
func globsIn(folders finder, keys ...string) finder {
	return func(arguments object) (globs []string) {
		for _, glob := range filesIn(keys...)(arguments) {
			for _, folder := range folders(arguments) {
				if !strings.HasPrefix(glob, "!") {
					globs = append(globs, join(folder, strings.TrimPrefix(glob, "**/")))
				}
			}
		}
		return globs
	}
}

// searcher describes a tool that searches the content of files.
func searcher(globKeys ...string) usage {
	folders := folderIn("path", "dir_path")
	return usage{searches: folders, globs: globsIn(folders, globKeys...)}
}

func expandHome(file string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(file+"/", "~/") {
		return home + file[len("~"):]
	}
	return file
}

// geminiFile adds what Gemini CLI makes of a path: it drops NULs and the @ of a
// mention, and decodes the rest as a URL.
func geminiFile(arguments object) []string {
	files := fileIn("file_path", "absolute_path")(arguments)
	for _, file := range files {
		file = strings.TrimPrefix(strings.ReplaceAll(file, "\x00", ""), "file://")
		if mention, ok := strings.CutPrefix(file, "@"); ok {
			file = strings.TrimLeft(mention, `/\`)
		}
		files = append(files, file)
		if decoded, err := url.PathUnescape(file); err == nil {
			files = append(files, decoded)
		}
	}
	return files
}

// maxSearchedFolders is well past the 50 that Gemini CLI searches, as it does not
// count those that git ignores.
const maxSearchedFolders = 1000

// geminiEditedFile also follows Gemini CLI in looking, breadth first, for a file
// whose path ends with a relative one that does not exist.
func geminiEditedFile(arguments object) []string {
	files, root := geminiFile(arguments), arguments.root.cwd()
	for _, file := range slices.Compact(slices.Clone(files)) {
		if _, err := os.Stat(resolve(root, file)); err != nil && !isAbsolute(file) {
			files = append(files, search(root, strings.ReplaceAll(file, `\`, "/"))...)
		}
	}
	return files
}

func search(root, ending string) (found []string) {
	for queue, n := []string{root}, 0; len(queue) > 0 && n < maxSearchedFolders; queue, n = queue[1:], n+1 {
		entries, _ := os.ReadDir(queue[0]) // what cannot be listed cannot be found
		for _, entry := range entries {
			name := resolve(queue[0], entry.Name())
			if entry.Type() == fs.ModeDir {
				queue = append(queue, name)
			} else if entry.Name() == path.Base(ending) && strings.HasSuffix(name, ending) {
				found = append(found, name)
			}
		}
	}
	return found
}

var (
	patchWrites  = patched("*** Add File:", "*** Update File:", "*** Move to:")
	patchDeletes = patched("*** Delete File:")
)

// patched finds the files under some headers of a Codex patch. Codex also applies one
// that a shell command gives to apply_patch, perhaps after a cd.
func patched(headers ...string) finder {
	return func(arguments object) (files []string) {
		patch, dir := arguments.text("command"), ""
		if !strings.Contains(patch, "*** Begin Patch") {
			return nil
		}
		if cd := regexp.MustCompile(`^\s*cd\s+(.+?)\s*&&`).FindStringSubmatch(patch); cd != nil {
			dir = strings.Trim(cd[1], `"'`)
		}
		for line := range strings.Lines(patch) {
			for _, header := range headers {
				if file, ok := strings.CutPrefix(strings.TrimSpace(line), header); ok {
					files = append(files, join(dir, strings.TrimSpace(file)))
				}
			}
		}
		return files
	}
}

// allPaths returns each file's cleaned path, and where its links lead. Hosts
// differ on whether a .. comes before or after the link in front of it.
func allPaths(dir string, files []string) (names []string) {
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		cleaned := resolve(dir, file)
		names = append(names, cleaned, filepath.ToSlash(source.FollowLinks(cleaned)))
		if strings.Contains(file, "..") {
			names = append(names, filepath.ToSlash(source.FollowLinks(join(dir, file))))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// resolve returns the cleaned path, with slashes, that name stands for in dir.
func resolve(dir, name string) string {
	if dir == "" && name == "" {
		return ""
	}
	return path.Clean(join(dir, name))
}

func join(dir, name string) string {
	if dir != "" && !isAbsolute(name) {
		name = dir + "/" + name
	}
	// Cursor gives a Windows folder as /C:/folder.
	if filepath.VolumeName(strings.TrimPrefix(name, "/")) != "" {
		name = strings.TrimPrefix(name, "/")
	}
	return filepath.ToSlash(name)
}

func isAbsolute(name string) bool { return filepath.IsAbs(name) || strings.HasPrefix(name, "/") }
