package engine

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/bundles"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/custom"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/policy"
)

type (
	// Position is a place in a file. It has the fields File, Line and Column.
	Position = source.Position
	// Diagnostic is an error or a warning. It has a Position's fields, Severity
	// and Message.
	Diagnostic = source.Diagnostic
	// Diagnostics is the error of a policy that does not load: every problem in
	// it, in source order.
	Diagnostics = source.List
)

// Policy is a checked and compiled policy. It never changes, and several
// engines may share it.
type Policy struct {
	parsedPolicy
	revision  string
	custom    *custom.Code
	program   compiler.Program
	evaluator *evaluator.Evaluator
	// runners are the entries of the tools that could run a script.
	runners []*policy.Entry
	// alone is the policy as the only one that applies.
	alone       layers
	explainer   func() (explainer, error)
	ruleDigests func() map[string]string
	overridden  func() Diagnostics
	redactions  func() []redaction
	// pins is nil if the policy has no lock file.
	pins    *pins
	bundles []*bundles.Bundle
	// bundleFolder has the copies of those from URLs, if there are any.
	bundleFolder string
	// own returns the absolute paths of all that it depends on.
	own func() []string
}

// LoadPolicy reads, checks and compiles a policy file and the custom Rego that
// it names, and runs its "tests". If the fault is in what the files say, the
// error is [Diagnostics]. A bundle at a URL is fetched, as by the zero [Loader].
func LoadPolicy(path string) (*Policy, error) { return Loader{}.Load(path) }

// ParsePolicy is [LoadPolicy] for a file whose content is at hand.
func ParsePolicy(path string, data []byte) (*Policy, error) { return Loader{}.parse(path, data) }

// parsedPolicy is a policy's own file, checked.
type parsedPolicy struct {
	name         string
	absolutePath string
	source       []byte
	warnings     Diagnostics
	document     *policy.Document
	loader       Loader
}

func parsePolicy(path string, data []byte) (parsedPolicy, error) {
	absolutePath, err := filepath.Abs(path)
	if err != nil {
		return parsedPolicy{}, fmt.Errorf("resolve the policy's path: %w", err)
	}
	p := parsedPolicy{name: path, absolutePath: absolutePath, source: bytes.Clone(data)}
	if p.document, p.warnings = policy.Parse(path, data); p.warnings.HasErrors() {
		return parsedPolicy{}, p.warnings
	}
	return p, nil
}

func (p parsedPolicy) compile(opened []*bundles.Bundle) (*Policy, error) {
	p.warnings = slices.Clone(p.warnings)
	compiled := &Policy{parsedPolicy: p, bundles: opened}
	if err := compiled.build(); err != nil {
		return nil, err
	}
	return compiled, nil
}

func (p *Policy) build() (err error) {
	p.alone.enforced, p.explainer = []*Policy{p}, sync.OnceValues(p.newExplainer)
	p.ruleDigests, p.redactions = sync.OnceValue(p.digestRules), sync.OnceValue(p.prepareRedactions)
	p.overridden = sync.OnceValue(p.overriddenAllows)
	p.own = sync.OnceValue(p.guarded)

	digest := sha256.New()
	digest.Write(p.source)
	var problems Diagnostics
	p.custom, problems = custom.Load(p.name, p.document.Rego, p.bundles, digest)
	p.warnings = append(p.warnings, problems...)
	p.warnings = append(p.warnings, p.document.ReviewHistory(p.custom.Names(compiler.CustomRemember))...)
	if p.document.Pin != nil {
		p.warnings = append(p.warnings, p.document.Pin.Load(digest)...)
	}
	if p.warnings.Sort(); p.warnings.HasErrors() {
		return p.warnings
	}
	if p.document.Pin != nil {
		p.pins = newPins(p.document.Pin.Lock)
	}
	p.revision = hex.EncodeToString(digest.Sum(nil)[:8])

	p.program, p.runners = compiler.Compile(p.document, p.custom.ForCompiler()), runnersOf(p.document)
	if p.evaluator, err = evaluator.New(p.program, p.loader.OneCall); err != nil {
		return p.custom.Diagnostics(err, Position{File: p.name})
	}
	return nil
}

// sourceFiles returns what the decision log keeps of a revision.
func (p *Policy) sourceFiles() []decisionlog.File {
	text, _ := source.Decode(p.source) // It has loaded.
	return append([]decisionlog.File{{Name: p.name, Text: string(text)}}, p.custom.Files...)
}

// Source returns the text of the policy file.
func (p *Policy) Source() string { return p.sourceFiles()[0].Text }

// CustomFiles returns the Rego and the data that the policy names, and those of its bundles.
func (p *Policy) CustomFiles() []decisionlog.File { return slices.Clone(p.custom.Files) }

// Name returns the path that the policy was loaded by.
func (p *Policy) Name() string { return p.name }

// Revision returns a digest of the policy, its custom Rego, its data, its bundles and its lock file.
func (p *Policy) Revision() string { return p.revision }

// Warnings returns what is legal in the policy but probably not meant.
func (p *Policy) Warnings() Diagnostics {
	warnings := append(slices.Clone(p.warnings), p.overridden()...)
	warnings.Sort()
	return warnings
}

// Rego returns the module that the policy compiles to.
func (p *Policy) Rego() string { return p.program.Generated().Source }

// Files returns the files and folders that the policy was loaded from, which a
// program that reloads it should watch.
func (p *Policy) Files() []string {
	files := slices.Concat([]string{p.name}, p.custom.Paths, p.bundleFiles())
	if p.document.Pin != nil {
		files = append(files, p.document.Pin.Path)
	}
	return files
}
