// Package custom loads the Rego and data that a policy's author wrote, and makes
// sure that they can only tighten the policy.
package custom

import (
	"errors"
	"io"
	"path/filepath"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/bundles"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

// Code is what a policy's "rego" field names, checked.
type Code struct {
	// Modules take part in decisions; Tests are the _test.rego files.
	Modules, Tests []Module
	// Data is the JSON and YAML files, merged.
	Data map[string]any
	// Rules lists what adds to the sets, in file order.
	Rules []Rule
	// IDs has the ids that their METADATA gives them, by their names.
	IDs map[string]string
	// Approvers has those that it gives them.
	Approvers map[string]policy.Approvers
	// Reads has the parts of the input that some module may read.
	Reads []policy.Path
	// Files has the text of all that was loaded.
	Files []decisionlog.File
	// Paths are the files and folders that the policy names, ready to open.
	Paths []string

	// keys are those of the call that the rules read.
	keys []compiler.CustomKeys
	// dir is the policy's folder. Names in decisions and in the syntax trees
	// are relative to it, so they do not depend on where Regent is run.
	dir        string
	policyPath string
}

// Module is one Rego file.
type Module struct {
	// Name is the file's path from the policy's folder.
	Name   string
	Syntax *ast.Module
}

// Load reads and checks the custom code of the policy at policyPath, and writes
// all that it read to digest. The code is usable unless the list has errors.
func Load(policyPath string, paths []policy.Located[string], opened []*bundles.Bundle, digest io.Writer) (*Code, source.List) {
	l := &loader{
		Code:     &Code{dir: filepath.Dir(policyPath), policyPath: policyPath, Data: map[string]any{}, IDs: map[string]string{}, Approvers: map[string]policy.Approvers{}},
		digest:   digest,
		names:    map[string]bool{},
		seen:     map[string]bool{},
		dataKeys: map[string][]string{},
	}
	if len(paths)+len(opened) == 0 {
		return l.Code, nil
	}
	var listedAt []source.Position
	for _, path := range paths {
		l.loadPath(path)
		listedAt = append(listedAt, path.Position)
	}
	for _, b := range opened {
		l.loadBundle(b)
		listedAt = append(listedAt, b.Position)
	}
	// Half of the files would earn errors that the whole does not deserve.
	if !l.problems.HasErrors() {
		l.check(listedAt[0])
	}
	return l.Code, l.problems
}

type loader struct {
	*Code
	digest   io.Writer
	problems source.List
	// seen has the real path of each file and folder that has been read.
	seen map[string]bool
	// names has those of Files.
	names map[string]bool
	// folders are those that the policy names, and its bundles, as Files would name them.
	folders []folder
	// dataKeys has the keys directly under data that each data file adds to.
	dataKeys map[string][]string
	// size is the bytes read so far.
	size int
	// mentioned has the names that rules and imports use, once it is needed.
	mentioned map[ast.Value]bool
}

type folder struct {
	policy.Located[string]
	noun string
}

// Position returns the place in the author's file that OPA means by a location.
func (c *Code) Position(location *ast.Location) source.Position {
	return source.Position{File: c.path(location.File), Line: location.Row, Column: location.Col}
}

func (c *Code) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.dir, filepath.FromSlash(name))
}

// Diagnostics turns OPA's errors into problems in the author's files. Those that
// have no place there are put at fallback.
func (c *Code) Diagnostics(err error, fallback source.Position) source.List {
	var problems source.List
	all, isList := errors.AsType[ast.Errors](err)
	if one, isOne := errors.AsType[*ast.Error](err); isOne && !isList {
		all = ast.Errors{one}
	} else if !isList {
		problems.Errorf(fallback, "%s", source.Tame(err.Error()))
	}
	for _, e := range all {
		at := fallback
		if e.Location != nil && e.Location.File != "" && !rego.IsReserved(e.Location.File) {
			at = c.Position(e.Location)
		}
		problems.Errorf(at, "%s", source.Tame(explain(e)))
	}
	return problems
}
