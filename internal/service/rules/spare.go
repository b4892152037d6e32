package rules

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regent/regent/internal/source"
)

// spare is the folder with a copy of the rules that last loaded from one file. Git
// takes files away for a while, in a stash or on another branch. A hook that then
// denied everything would deny the command that brings them back.
type spare string

// spareIndex says what was copied. The copy is in a folder named for the revision.
type spareIndex struct {
	Revision string
	Files    []string
}

// Load reads and checks the rules. If their file is missing from a Git repository,
// those that last loaded from it stay in force, provided that s.Spares has them.
func (s Source) Load() (*Set, error) {
	path, err := filepath.Abs(s.Path())
	if s.Spares == "" || err != nil || !inRepository(path) {
		return s.read()
	}
	sp := spare(filepath.Join(s.Spares, fmt.Sprintf("%x", sha256.Sum256([]byte(path)))))
	set, err := s.read()
	if err == nil {
		if sp.save(set) != nil {
			_ = os.RemoveAll(string(sp)) // older rules must not come back
		}
		return set, nil
	}
	if _, missing := os.Stat(path); errors.Is(missing, fs.ErrNotExist) {
		if set, ok := sp.load(s, path); ok {
			return set, nil
		}
	}
	return nil, err
}

func inRepository(path string) bool {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return true
		}
	}
	return false
}

func (sp spare) indexPath() string { return filepath.Join(string(sp), "index.json") }

func (sp spare) index() (index spareIndex) {
	if text, err := os.ReadFile(sp.indexPath()); err != nil || json.Unmarshal(text, &index) != nil {
		return spareIndex{}
	}
	return index
}

// copyOf keeps a file's whole path, so that relative paths between the copies still hold.
func (sp spare) copyOf(revision, path string) string {
	return filepath.Join(string(sp), fmt.Sprintf("%.8x", sha256.Sum256([]byte(revision))), strings.TrimPrefix(path, filepath.VolumeName(path)))
}

func (sp spare) load(s Source, path string) (*Set, bool) {
	index := sp.index()
	s.Loader.CopiedTo, _ = filepath.Abs(sp.copyOf(index.Revision, "")) // Without it, bundles are fetched again.
	if s.Config != "" {
		s.Config = sp.copyOf(index.Revision, path)
	} else {
		s.Policy = sp.copyOf(index.Revision, path)
	}
	set, err := s.read()
	if err != nil {
		return nil, false
	}
	// The missing files stay guarded, or the agent could write rules of its own there.
	set.files, set.FromSpare = slices.Concat(set.files, index.Files), true
	return set, true
}

// save is safe beside other hooks that save the same revision.
func (sp spare) save(set *Set) error {
	old, index := sp.index(), spareIndex{Revision: set.revision}
	if old.Revision == set.revision {
		return nil
	}
	for _, file := range set.files {
		path, err := filepath.Abs(file)
		if err == nil {
			err = copyRules(path, sp.copyOf(set.revision, path), true)
		}
		if err != nil {
			return err
		}
		index.Files = append(index.Files, path)
	}
	text, err := json.Marshal(index)
	if err == nil {
		err = source.Replace(sp.indexPath(), text, 0o600)
	}
	return errors.Join(err, os.RemoveAll(sp.copyOf(old.Revision, "")))
}

// copyRules copies a file that is named, and from a folder those that can hold rules or data.
func copyRules(from, to string, named bool) error {
	if info, err := os.Stat(from); err == nil && info.IsDir() {
		entries, err := os.ReadDir(from)
		err = errors.Join(err, os.MkdirAll(to, 0o700))
		for _, entry := range entries {
			if name := entry.Name(); err == nil && !strings.HasPrefix(name, ".") {
				err = copyRules(filepath.Join(from, name), filepath.Join(to, name), false)
			}
		}
		return err
	}
	if !named && !slices.Contains([]string{".rego", ".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(from))) {
		return nil
	}
	text, err := os.ReadFile(from)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(to), 0o700)
	}
	if err != nil {
		return err
	}
	return source.Replace(to, text, 0o600)
}
