package decisionlog

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/pdp/internal/jsonc"
	"github.com/regent/regent/pdp/internal/private"
)

// Revision is a policy's files as they were when it decided.
type Revision struct {
	Version  int    `json:"v"`
	Revision string `json:"revision"`
	// Files has the policy, and then its custom Rego and data.
	Files []File `json:"files"`
}

// File is one file of a [Revision].
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

const revisionsFolder = "revisions"

var revisionName = lazy.Regexp(`^[0-9a-f]{1,64}$`)

func revisionPath(dir, revision string) string {
	return filepath.Join(dir, revisionsFolder, revision+".json")
}

// Keep stores a revision beside the records that will name it, unless it is
// there already. It calls files only if not.
func (w *Writer) Keep(revision string, files func() []File) error {
	if w.stream != nil || !w.isLookDue(time.Now()) && w.isKept(revision) {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.prepare(); err != nil {
		return fmt.Errorf("begin a log file: %w", err)
	}
	// The file's time is that of its last use, by which the log is pruned.
	path := revisionPath(w.dir, revision)
	if err := os.Chtimes(path, time.Time{}, time.Now()); err != nil {
		if err := writeWhole(path, Revision{Version, revision, files()}); err != nil {
			return fmt.Errorf("keep the policy's revision: %w", err)
		}
		defer w.prune()
	}
	w.kept.Store(revision, true)
	return nil
}

func (w *Writer) isKept(revision string) bool {
	_, kept := w.kept.Load(revision)
	return kept
}

// writeWhole never leaves part of a file at path.
func writeWhole(path string, revision Revision) error {
	temp := filepath.Join(filepath.Dir(path), ".new-"+rand.Text())
	defer os.Remove(temp)
	text, err := json.Marshal(revision)
	if err := errors.Join(err, private.MkdirAll(filepath.Dir(path)), private.Create(temp)); err != nil {
		return err
	}
	if err := os.WriteFile(temp, append(text, '\n'), 0o600); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

// ReadRevision returns a revision that the log in a folder has kept.
func ReadRevision(dir, name string) (Revision, error) {
	if !revisionName().MatchString(name) {
		return Revision{}, fmt.Errorf("%.80q is not a policy revision: %w", name, fs.ErrNotExist)
	}
	var revision Revision
	data, err := os.ReadFile(revisionPath(dir, name))
	if err == nil {
		err = json.Unmarshal(data, &revision)
	}
	if revision.Version > Version {
		err = newerError(revision.Version)
	}
	if err != nil {
		return Revision{}, fmt.Errorf("read the policy revision %s: %w", name, err)
	}
	return revision, nil
}

// Of returns the revision under a policy's name. Policies with the same text share a
// revision, which is kept under the name of whichever decided first.
func (r Revision) Of(policy string) Revision {
	if len(r.Files) > 0 && policy != "" {
		r.Files = slices.Clone(r.Files)
		r.Files[0].Name = policy
	}
	return r
}

// Source is where a rule stood, and how it read.
type Source struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Text is a rule of the policy as JSON, or the first line of a custom one.
	Text string `json:"text"`
}

// Find returns the source of a rule that a record names. A preset's rule has
// none here, and a setting that was left to its default has that of its block.
func (r Revision) Find(rule string) (Source, bool) {
	if len(r.Files) == 0 {
		return Source{}, false
	}
	if root, _ := jsonc.Parse(r.Files[0].Name, []byte(r.Files[0].Text)); root != nil && strings.HasPrefix(rule, "/") {
		node := descend(root, rule)
		return Source{r.Files[0].Name, node.Position().Line, string(node.JSON())}, true
	}
	for _, f := range r.Files[1:] {
		number, inFile := strings.CutPrefix(rule, f.Name+":")
		line, _ := strconv.Atoi(number)
		if all := strings.Split(f.Text, "\n"); inFile && 1 <= line && line <= len(all) {
			return Source{f.Name, line, strings.TrimSpace(all[line-1])}, true
		}
	}
	return Source{}, false
}

// descend follows a JSON pointer as far as it leads.
func descend(node *jsonc.Node, pointer string) *jsonc.Node {
	for _, child := range node.Children {
		if strings.HasPrefix(pointer+"/", child.Pointer()+"/") {
			return descend(child, pointer)
		}
	}
	return node
}
