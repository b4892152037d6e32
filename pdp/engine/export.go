package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/regent/regent/pdp/internal/custom"
)

// exportMark is the file by which a folder is known to be an earlier export.
const exportMark = ".exported"

// ExportLibrary writes data.regent.lib to dir/regent, with the input's schema, the
// capabilities and Regal's settings, for stock OPA and Regal. It replaces an earlier
// export, and refuses to touch any other folder of that name.
func ExportLibrary(dir string) error {
	files, err := custom.Export(filepath.ToSlash(dir))
	if err != nil {
		return err
	}
	root := filepath.Join(dir, "regent")
	if _, err := os.Lstat(root); !errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Join(root, exportMark)); err != nil {
			return fmt.Errorf("%s is in the way, and is not an earlier export; name another folder", root)
		}
	}
	// A module that this release lacks could clash with those that it has.
	if err := errors.Join(os.RemoveAll(root), os.MkdirAll(root, 0o777)); err != nil {
		return fmt.Errorf("export the library: %w", err)
	}
	err = os.WriteFile(filepath.Join(root, exportMark), []byte("'regent rego export' replaces all of this folder.\n"), 0o666)
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err == nil {
			err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666))
		}
	}
	if err != nil {
		return fmt.Errorf("export the library: %w", err)
	}
	return nil
}
