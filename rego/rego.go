// Package rego embeds the hand-written Rego that compiled policies import: the
// condition checks, the shell rules, the presets and the library for authors.
package rego

import (
	"cmp"
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"
)

//go:embed */*.rego
var files embed.FS

// The paths of the modules that the compiler generates.
const (
	PolicyPath = "regent/policy.rego"
	SetsPath   = "regent/sets.rego"
)

// Module is one Rego file.
type Module struct {
	// Path is the file's name in messages and bundles.
	Path   string
	Source string
}

// Fact names the facts of one kind under a key, or all of the kind if Key is
// empty. shell/README.md lists the kinds.
type Fact struct{ Kind, Key string }

// Package is an embedded package, with what its METADATA declares under "custom".
type Package struct {
	Outline `yaml:"-"`
	// Preset is the name by which a policy turns it on, if it is a preset.
	Preset string `yaml:"preset"`
	// Groups has a preset's place in each group that includes it.
	Groups map[string]int `yaml:"groups"`
	// Allows is set for a preset that lists what may run, as an allow list does.
	Allows bool `yaml:"allows"`
	// Needs has the keys that it reads of each kind of fact. No keys means all.
	Needs map[string][]string `yaml:"needs"`
	// Paths narrows the files that it needs under some keys, which spaces separate. It has texts
	// in lower case, one of which a path must hold. A ^ stands before the path, and a $ after it.
	Paths map[string]string `yaml:"paths"`

	modules []Module
}

// folders reads each folder's packages when they are first asked for.
var folders = map[string]func() map[string]*Package{}

func init() {
	for _, folder := range must(files.ReadDir(".")) {
		folders[folder.Name()] = sync.OnceValue(func() map[string]*Package { return readFolder(folder.Name()) })
	}
}

// readFolder parses no Rego, so that a process pays little for the presets that it
// does not use. A fault here is a bad build, which tests catch.
func readFolder(folder string) map[string]*Package {
	byName := map[string]*Package{}
	for _, path := range must(fs.Glob(files, folder+"/*.rego")) {
		if strings.HasSuffix(path, "_test.rego") {
			continue
		}
		module := Module{"regent/" + path, string(must(files.ReadFile(path)))}
		comment, rest, _ := strings.Cut(module.Source, "\npackage ")
		name := strings.TrimSpace(rest[:strings.IndexByte(rest, '\n')])
		p := cmp.Or(byName[name], &Package{Outline: Outline{Name: name, Path: module.Path}})
		byName[name], p.modules = p, append(p.modules, module)
		p.add(module.Source)
		if _, custom, found := strings.Cut(comment, "\n# custom:"); found {
			must(p, yaml.Unmarshal([]byte(strings.ReplaceAll(custom, "\n#", "\n")), p))
		}
	}
	return byName
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func nameOf(path ast.Value) string { return strings.TrimPrefix(path.String(), "data.") }

// closure returns the named packages and every package that they import.
func closure(names []string) (all []*Package) {
	for queue := slices.Clone(names); len(queue) > 0; queue = queue[1:] {
		// The authors' own package, regent.rules, has no folder.
		if packages := folders[strings.Split(queue[0], ".")[1]]; packages != nil && !slices.Contains(all, packages()[queue[0]]) {
			p := packages()[queue[0]]
			all, queue = append(all, p), append(queue, p.Imports...)
		}
	}
	return all
}

// Modules returns the files of the named packages, such as "regent.check", and
// of every package that they import. Compiling no more keeps start-up quick.
func Modules(names ...string) (modules []Module) {
	for _, p := range closure(names) {
		modules = append(modules, p.modules...)
	}
	return modules
}

// Needs returns the facts that a package and its imports declare.
func Needs(name string) (facts []Fact) {
	for _, p := range closure([]string{name}) {
		for kind, keys := range p.Needs {
			if len(keys) == 0 {
				facts = append(facts, Fact{Kind: kind})
			}
			for _, key := range keys {
				facts = append(facts, Fact{kind, key})
			}
		}
	}
	return facts
}

// PathTexts returns, for each key of the files that a package and its imports need, the texts
// of which a path must hold one. Every path holds "".
func PathTexts(name string) map[string][]string {
	texts := map[string][]string{}
	for _, p := range closure([]string{name}) {
		for _, key := range p.Needs["files"] {
			list := []string{""}
			for keys, listed := range p.Paths {
				if slices.Contains(strings.Fields(keys), key) {
					list = strings.Fields(listed)
				}
			}
			texts[key] = append(texts[key], list...)
		}
	}
	return texts
}

// IsReserved reports whether a module of Regent's has this path, be it embedded
// or generated.
func IsReserved(path string) bool {
	name, found := strings.CutPrefix(path, "regent/")
	if _, err := fs.Stat(files, name); found && err == nil {
		return true
	}
	return path == PolicyPath || path == SetsPath
}

// IsLibrary reports whether a package is regent.lib, or one that it imports.
func IsLibrary(path ast.Ref) bool {
	return slices.ContainsFunc(closure([]string{"regent.lib"}), func(p *Package) bool { return p.Name == nameOf(path) })
}

var words sync.Map

// Word returns the shared term for a key or a keyword that Go and the Rego
// exchange. It is kept for ever, so it must not come from a call.
func Word(word string) *ast.Term {
	term, known := words.Load(word)
	if !known {
		term, _ = words.LoadOrStore(strings.Clone(word), ast.StringTerm(strings.Clone(word)))
	}
	return term.(*ast.Term)
}
