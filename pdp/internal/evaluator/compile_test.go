package evaluator

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

// The check of safety also reorders a body that uses a variable before it is bound.
func TestSkippedStagesWouldChangeNoRule(t *testing.T) {
	goldens, _ := filepath.Glob("../compiler/testdata/*.json")
	cases, _ := filepath.Glob("../../engine/testdata/cases/*/policy.json")
	if len(goldens) == 0 || len(cases) == 0 {
		t.Fatal("the sample policies are missing")
	}
	packages := []string{"regent.check", "regent.shell.deny_match", "regent.shell.allow_match"}
	for _, name := range rego.PresetNames() {
		packages = append(packages, rego.Presets(name)[0].Name)
	}
	wantSameRules(t, rego.Modules(packages...))
	for _, path := range append(goldens, cases...) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		doc, _ := policy.Parse(path, data)
		program := compiler.CompileExplaining(doc, compiler.Custom{})
		wantSameRules(t, append(program.Library, program.Generated))
	}
}

func wantSameRules(t *testing.T, sources []rego.Module) {
	t.Helper()
	modules, err := parse(sources)
	if err != nil {
		t.Fatal(err)
	}
	full, quick := ast.NewCompiler(), ast.NewCompiler().WithSkipStages(provenStages...)
	for _, c := range []*ast.Compiler{full, quick} {
		if c.Compile(modules); c.Failed() {
			t.Fatal(c.Errors)
		}
	}
	for name, module := range full.Modules {
		for i, want := range module.Rules {
			if got := quick.Modules[name].Rules[i]; got.String() != want.String() {
				t.Errorf("without the stages, a rule is\n%s\nand with them\n%s", got, want)
			}
		}
	}
}
