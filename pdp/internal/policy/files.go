package policy

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Files is a "files" block: where a tool's files are, which may be used, or both.
type Files struct {
	Origin
	// These start at args. Cwd holds no [*].
	Reads, Writes, Deletes []Path
	Cwd                    *Path
	// Rules are in file order.
	Rules []FileRule
}

// FileRule is one glob of a files block.
type FileRule struct {
	Pattern
	Action Action
	// Writes is set if it is about writing and deleting, and not about reading.
	Writes bool
}

// SQL is an "sql" block: the arguments that hold a tool's SQL.
type SQL struct {
	Origin
	Paths []Path
}

// HasPaths reports whether there is a block, and it says where files are.
func (f *Files) HasPaths() bool { return f != nil && len(f.Reads)+len(f.Writes)+len(f.Deletes) > 0 }

// UsePaths returns the arguments that the entry's files and sql blocks read.
func (e *Entry) UsePaths() (paths []Path) {
	if f := e.Files; f != nil {
		if paths = slices.Concat(f.Reads, f.Writes, f.Deletes); f.Cwd != nil {
			paths = append(paths, *f.Cwd)
		}
	}
	if e.SQL != nil {
		paths = append(paths, e.SQL.Paths...)
	}
	return paths
}

// maxAlternatives bounds what the braces of one glob stand for.
const maxAlternatives = 64

var (
	innerBraces = regexp.MustCompile(`\{[^{}]*\}`)
	// GlobClass matches a bracket expression of a file rule's glob.
	GlobClass = regexp.MustCompile(`\[[!^]?[\w.-]+\]`)
)

// ParseGlob returns the globs without braces that a file rule's stands for. Each is
// clean, and begins with "/", with "~/", with "./" for the project or with "**/" for
// any folder. A final "/**" is dropped, as a glob covers all that is under its matches.
func ParseGlob(text string) ([]string, error) {
	switch {
	case strings.HasPrefix(text, "!"):
		return nil, errors.New(`a glob cannot be negated; write narrower ones`)
	case strings.Contains(text, `\`):
		return nil, errors.New(`write "/" between folders, also on Windows`)
	case strings.HasPrefix(text, "$"):
		return nil, errors.New(`variables are not expanded; write "~/" for a home`)
	}
	globs := []string{text}
	for i := 0; i < len(globs); {
		at := innerBraces.FindStringIndex(globs[i])
		if at == nil {
			i++
			continue
		}
		var choices []string
		for choice := range strings.SplitSeq(globs[i][at[0]+1:at[1]-1], ",") {
			choices = append(choices, globs[i][:at[0]]+choice+globs[i][at[1]:])
		}
		if globs = slices.Replace(globs, i, i+1, choices...); len(globs) > maxAlternatives {
			return nil, fmt.Errorf("its braces stand for more than the limit of %d globs", maxAlternatives)
		}
	}
	for i, glob := range globs {
		if err := checkGlob(glob); err != nil {
			return nil, err
		}
		globs[i] = anchored(glob)
	}
	return globs, nil
}

func checkGlob(glob string) error {
	switch {
	case strings.TrimSpace(glob) != glob || glob == "":
		return errors.New("a glob must not be empty, or begin or end with a space")
	case slices.Contains(strings.Split(glob, "/"), ".."):
		return errors.New(`a glob must not hold ".."; write the folder's absolute path, or begin with "**/"`)
	case strings.ContainsAny(GlobClass.ReplaceAllString(glob, ""), "[]{}"):
		return errors.New("a bracket or brace is not closed, or brackets hold more than letters, digits and ranges")
	}
	for _, class := range GlobClass.FindAllString(glob, -1) {
		if _, err := regexp.Compile(class); err != nil {
			return fmt.Errorf("%s is not a range of characters", class)
		}
	}
	return nil
}

func anchored(glob string) string {
	if len(glob) > 2 && glob[1:3] == ":/" {
		glob = "/" + glob[:1] + glob[2:] // a Windows drive, as Git Bash writes it
	}
	clean := path.Clean(glob)
	switch first, _, _ := strings.Cut(clean, "/"); {
	case first == "" || first == "~" || first == "**":
	case !strings.Contains(strings.TrimSuffix(glob, "/"), "/") && clean != ".":
		clean = "**/" + clean
	case clean != ".":
		clean = "./" + clean
	}
	return strings.TrimSuffix(clean, "/**")
}
