package engine

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/regent/regent/pdp/internal/custom"
)

// exportMark starts each exported module. No other module is ever replaced or removed.
const exportMark = "# Written by 'regent rego export', which will replace it."

// ExportLibrary writes data.regent.lib to dir/regent, with the input's schema, the
// capabilities and Regal's settings, for stock OPA and Regal. It replaces an earlier export.
func ExportLibrary(dir string) error {
	files, err := custom.Export(filepath.ToSlash(dir))
	if err != nil {
		return err
	}
	var earlier []string
	modules, _ := fs.Glob(os.DirFS(filepath.Clean(dir)), "regent/*/*.rego") // The pattern is valid.
	for _, name := range modules {
		file := filepath.Join(dir, name)
		if text, _ := os.ReadFile(file); bytes.HasPrefix(text, []byte(exportMark)) {
			earlier = append(earlier, file)
		} else if files[name] != nil {
			return fmt.Errorf("%s is in the way, and is not from an earlier export; name another folder", file)
		}
	}
	// A module that this release lacks could clash with those that it has.
	for _, file := range earlier {
		err = errors.Join(err, os.Remove(file))
	}
	for name, content := range files {
		if path.Ext(name) == ".rego" {
			content = append([]byte(exportMark+"\n\n"), content...)
		}
		if file := filepath.Join(dir, name); err == nil {
			err = errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, content, 0o666))
		}
	}
	if err != nil {
		return fmt.Errorf("export the library: %w", err)
	}
	return nil
}
