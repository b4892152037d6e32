package call

import (
	"errors"
	"fmt"
	"slices"

	"github.com/regent/regent/pdp"
)

// MaxPathBytes is Linux's PATH_MAX.
const MaxPathBytes = 4096

// maxFolders bounds a workspace's projects and own files, which every path of the
// call is compared with.
const maxFolders = 256

func checkWorkspace(w *pdp.Workspace) error {
	if w == nil {
		return nil
	}
	folders := slices.Concat(w.Projects, w.OwnFiles, []string{w.Dir})
	switch {
	case len(folders) > maxFolders:
		return fmt.Errorf("its workspace has more than the limit of %d projects and own files", maxFolders)
	case slices.ContainsFunc(folders, func(path string) bool { return len(path) > MaxPathBytes }):
		return fmt.Errorf("a folder of its workspace is longer than the limit of %d bytes", MaxPathBytes)
	case slices.ContainsFunc(w.Files, func(use pdp.FileUse) bool {
		return use.Access != pdp.Read && use.Access != pdp.Write && use.Access != pdp.Delete
	}):
		return errors.New(`the access of a file in its workspace must be "read", "write" or "delete"`)
	}
	return nil
}
