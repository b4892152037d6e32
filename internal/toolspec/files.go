package toolspec

import (
	"net/url"
	"slices"
	"strings"
)

// FileArguments names the arguments in which a tool takes a path or a list of them.
type FileArguments struct {
	Reads, Writes, Deletes []string
	// Searches are folders that are read with all that is under them.
	Searches []string
}

var (
	pathKeys   = []string{"path", "file_path", "filePath", "relative_path", "pathInProject", "paths"}
	sourceKeys = []string{"source", "source_path", "sourcePath", "src"}
	targetKeys = []string{"destination", "destination_path", "destinationPath", "dest", "target"}
)

// fileTools has the tools of the reference file server, of Desktop Commander and of
// the servers that follow them.
var fileTools = map[string]FileArguments{
	"read_file read_text_file read_media_file read_multiple_files read_files get_file_text_by_path": {Reads: pathKeys},

	"write_file edit_file edit_block append_file modify_file create_file create_text_file create_new_file " +
		"replace_text_in_file": {Writes: pathKeys},
	"write_pdf": {Writes: []string{"path", "outputPath"}},

	"delete_file delete_files remove_file delete_directory remove_directory": {Deletes: pathKeys},
	"search_code start_search search_within_files grep_files":                {Searches: pathKeys},

	"move_file rename_file": {Searches: sourceKeys, Deletes: sourceKeys, Writes: targetKeys},
	"copy_file":             {Searches: sourceKeys, Writes: targetKeys},
}

// LookupFiles returns where a well-known file server's tool takes its files.
func LookupFiles(name string) (FileArguments, bool) {
	for names, arguments := range fileTools {
		if slices.Contains(strings.Fields(names), BareName(name)) {
			return arguments, true
		}
	}
	return FileArguments{}, false
}

// FileNames returns the paths that a server may take an argument for: some trim it,
// and some read a file: URI.
func FileNames(argument string) []string {
	names := []string{argument}
	trimmed := strings.TrimSpace(argument)
	if path, isURI := FileOfURI(trimmed); isURI {
		return append(names, path...)
	}
	if trimmed != argument {
		names = append(names, trimmed)
	}
	return names
}

// FileOfURI returns the paths that a file: URI may stand for.
func FileOfURI(uri string) (paths []string, isFile bool) {
	// Parsers of URLs drop these characters wherever they stand.
	uri = strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/").Replace(strings.TrimSpace(uri))
	scheme, rest, _ := strings.Cut(uri, ":")
	if !strings.EqualFold(scheme, "file") {
		return nil, false
	}
	spellings := []string{rest}
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		spellings = append(spellings, rest[:end])
	}
	for _, path := range spellings {
		if decoded, err := url.PathUnescape(path); err == nil {
			path = decoded
		}
		// What follows the two slashes is a host to some servers, and a folder to others.
		if after, found := strings.CutPrefix(path, "//"); found {
			if path = after; !strings.HasPrefix(after, "/") {
				_, below, _ := strings.Cut(after, "/")
				paths = append(paths, "/"+below)
			}
		}
		if len(path) > 2 && path[0] == '/' && path[2] == ':' {
			path = path[1:] // a Windows drive
		}
		paths = append(paths, path)
	}
	return paths, true
}
