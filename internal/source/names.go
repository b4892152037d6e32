package source

import (
	"path/filepath"
	"slices"
)

// AllNames returns the absolute path of each file, and the one that its links lead
// to, with slashes.
func AllNames(files ...string) (names []string) {
	for _, file := range files {
		if absolute, err := filepath.Abs(file); err == nil && file != "" {
			names = append(names, filepath.ToSlash(absolute), filepath.ToSlash(FollowLinks(absolute)))
		}
	}
	return slices.Compact(names)
}
