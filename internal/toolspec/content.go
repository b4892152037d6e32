package toolspec

import (
	"slices"
	"strings"
)

// The arguments in which file tools commonly take text, in lower case and without
// underscores.
var (
	wholeTextKeys = []string{"content", "contents", "filetext", "text", "data"}
	newTextKeys   = []string{"newstring", "newstr", "newtext", "inserttext", "codeedit", "replacement", "replace"}
)

// HoldsContent reports whether a file tool's argument has text to write, and whether
// that is all of the file's.
func HoldsContent(key string) (holds, whole bool) {
	key = strings.ToLower(strings.ReplaceAll(key, "_", ""))
	whole = slices.Contains(wholeTextKeys, key)
	return whole || slices.Contains(newTextKeys, key), whole
}

// Patched is the text that a patch adds to one file.
type Patched struct {
	Path, Text string
	// Whole says that the file has no other.
	Whole bool
}

// ReadPatch returns what a Codex patch writes. It returns nil for any other text.
func ReadPatch(patch string) (files []Patched) {
	_, patch, _ = strings.Cut(patch, "*** Begin Patch")
	for section := range strings.SplitSeq(patch, "\n*** ") {
		header, body, _ := strings.Cut(section, "\n")
		action, path, _ := strings.Cut(header, ":")
		if action != "Add File" && action != "Update File" && action != "Move to" {
			continue
		}
		var added strings.Builder
		for line := range strings.Lines(body) {
			if line[0] == '+' {
				added.WriteString(line[1:])
			}
		}
		files = append(files, Patched{strings.TrimSpace(path), added.String(), action == "Add File"})
	}
	return files
}
