package engine

import (
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/bundle"
	"github.com/open-policy-agent/opa/v1/format"

	"github.com/regent/regent/rego"
)

// WriteBundle writes all the Rego and data that the policy evaluates, as an OPA
// bundle: a gzipped tar file. Its entry point is data.regent.policy.decision.
func (p *Policy) WriteBundle(out io.Writer) error {
	modules := append([]rego.Module{p.program.Generated()}, p.program.Library...)
	roots := map[string]bool{"regent": true}
	for _, module := range p.program.Custom.Modules {
		name := module.Package.Location.File
		source, err := format.Ast(module)
		if err != nil {
			return fmt.Errorf("format %s: %w", name, err)
		}
		modules = append(modules, rego.Module{Path: path.Join("custom", strings.ReplaceAll(name, "..", "__")), Source: string(source)})
		roots[string(module.Package.Path[1].Value.(ast.String))] = true
	}

	b := bundle.Bundle{Manifest: bundle.Manifest{Revision: p.revision}, Data: map[string]any{}}
	for key, value := range p.program.Custom.Data {
		b.Data[key], roots[key] = value, true
	}
	// Naming its roots lets the bundle stand beside others in one OPA.
	b.Manifest.Roots = new(slices.Sorted(maps.Keys(roots)))
	b.Manifest.SetRegoVersion(ast.RegoV1)
	for _, module := range modules {
		b.Modules = append(b.Modules, bundle.ModuleFile{URL: module.Path, Path: module.Path, Raw: []byte(module.Source)})
	}
	if err := bundle.NewWriter(out).DisableFormat(true).Write(b); err != nil {
		return fmt.Errorf("write the bundle: %w", err)
	}
	return nil
}
