package config

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/engine"
)

// loader builds a Config.
type loader struct {
	reader
	config Config
	digest hash.Hash
	// policies is keyed by absolute path, and holds nil for one that does not load.
	policies     map[string]*engine.Policy
	policyLoader engine.Loader
	// tokens holds the name of the holder of each digest.
	tokens map[string]*yaml.Node
	// listOnly leaves the policies unread, and puts their paths in listed.
	listOnly bool
	listed   []string
}

func newLoader(path string) *loader {
	return &loader{
		reader: reader{path: path}, config: Config{Files: []string{path}}, digest: sha256.New(),
		policies: map[string]*engine.Policy{}, tokens: map[string]*yaml.Node{},
	}
}

// Load reads a regent.yaml and the policies and keys that it names. If the fault
// is in what the files say, the error is [engine.Diagnostics].
func Load(path string) (*Config, error) { return LoadWith(engine.Loader{}, path) }

// LoadWith is [Load], with a say in how the policies are loaded.
func LoadWith(policies engine.Loader, path string) (*Config, error) {
	l := newLoader(path)
	l.policyLoader = policies
	top, err := l.readFile()
	if err != nil {
		return nil, err
	}
	l.sections(top)
	l.problems.Sort()
	// What an alias refers to is read once for each use.
	if l.problems = slices.Compact(l.problems); l.problems.HasErrors() {
		return nil, l.problems
	}
	l.config.Revision, l.config.Warnings = hex.EncodeToString(l.digest.Sum(nil)[:8]), l.problems
	return &l.config, nil
}

// Files returns the files that [Load] would start from, and compiles nothing. A
// program can so watch them from before they are read.
func Files(path string) []string {
	l := newLoader(path)
	l.listOnly = true
	if top, err := l.readFile(); err == nil {
		l.sections(top)
	}
	return l.config.Files
}

// PolicyFiles returns the policies that a regent.yaml binds, and loads none of them.
func PolicyFiles(path string) ([]string, error) {
	l := newLoader(path)
	l.listOnly = true
	top, err := l.readFile()
	if err != nil {
		return nil, err
	}
	l.sections(top)
	if l.problems.Sort(); l.problems.HasErrors() {
		return nil, slices.Compact(l.problems)
	}
	return l.listed, nil
}

func (l *loader) sections(top fields) {
	l.jwt(top["jwt"])
	l.sessionHeader(top["session_header"])
	l.grants(top["grants"])
	l.admins(top["admins"])
	l.servers(top["servers"])
	l.bindings(top["bindings"])
}

// readFile fails only on what leaves nothing more to check.
func (l *loader) readFile() (fields, error) {
	root, err := l.readRoot(`"bindings"`)
	if err != nil {
		return nil, err
	}
	return l.fields(root, "the configuration", []string{"version", "bindings"}, "jwt", "session_header", "grants", "admins", "servers"), nil
}

func (l *loader) readRoot(needed string) (*yaml.Node, error) {
	data, err := source.Read(l.path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	l.digest.Write(data)
	_, document := l.decode(data)
	if document == nil && !l.problems.HasErrors() {
		l.problems.Errorf(source.Position{File: l.path}, `the file is empty; it needs "version: 1" and %s`, needed)
	}
	if document == nil || !l.readable(document.Content[0]) {
		return nil, l.problems
	}
	return document.Content[0], nil
}

// readable reports whether root is of a format that this release knows. Nothing
// else is said of one that is not, as its fields may mean something new.
func (r *reader) readable(root *yaml.Node) bool {
	if root.Kind != yaml.MappingNode {
		r.errorf(root, `the configuration must be a mapping that starts with "version: 1"`)
		return false
	}
	if lookup(root, "bindings").key == nil && (lookup(root, "tools").key != nil || lookup(root, "default").key != nil) {
		r.errorf(root, "this looks like a policy; name it with -p, or in the bindings of a regent.yaml")
		return false
	}
	version := lookup(root, "version")
	if version.key == nil {
		return true
	}
	switch n, _ := strconv.ParseFloat(source.Resolve(version.value).Value, 64); {
	case n > formatVersion:
		r.errorf(version.value, "version %v is newer than this Regent, which reads version %d; upgrade Regent", n, formatVersion)
		return false
	case n != formatVersion:
		r.errorf(version.value, `"version" must be %d`, formatVersion)
	}
	return true
}

// lookup returns a zero entry if the mapping has no such key.
func lookup(mapping *yaml.Node, name string) entry {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == name {
			return entry{pair[0], pair[1]}
		}
	}
	return entry{}
}

// locate takes a path to be relative to the file that names it.
func (l *loader) locate(path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(l.path), path)
}

func (l *loader) sessionHeader(e entry) {
	name := strings.ToLower(l.text(e))
	switch {
	case !consistsOf(name, letters+digits+"-_"):
		l.errorf(e.value, "%s is not the name of a header", source.Quote(e.value.Value))
	case slices.Contains([]string{"authorization", "proxy-authorization", "cookie"}, name):
		l.errorf(e.value, "sessions are logged, so they cannot come from %s, which holds a credential", source.Quote(e.value.Value))
	}
	l.config.SessionHeader = name
}
