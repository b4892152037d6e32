package compiler_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/format"

	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// TestGolden compiles each testdata/NAME.json to testdata/NAME.rego.
func TestGolden(t *testing.T) {
	for _, path := range glob(t, "testdata/*.json") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			got := compileFile(t, path).Generated().Source
			golden := strings.TrimSuffix(path, ".json") + ".rego"
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(golden)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("the Rego differs; if that is meant, run with -update:\n%s", diff)
			}
			formatted, err := format.Source(golden, []byte(got))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(got, string(formatted)); diff != "" {
				t.Errorf("opa fmt would change the Rego:\n%s", diff)
			}
		})
	}
}

// The evaluator skips OPA's checks of generated Rego, so they are made here.
func TestOutputPassesStrictChecks(t *testing.T) {
	for _, path := range samplePolicies(t) {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			checkStrictly(t, compileFile(t, path))
		})
	}
}

func checkStrictly(t *testing.T, program compiler.Program) {
	t.Helper()
	modules := map[string]*ast.Module{}
	for _, module := range append(program.Library, program.Generated()) {
		parsed, err := ast.ParseModule(module.Path, module.Source)
		if err != nil {
			t.Fatalf("%v\n%s", err, module.Source)
		}
		modules[module.Path] = parsed
	}
	strict := ast.NewCompiler().WithStrict(true)
	if rego.Checking(func() { strict.Compile(modules) }); strict.Failed() {
		t.Fatalf("%v\n%s", strict.Errors, program.Generated().Source)
	}
}

func samplePolicies(t testing.TB) []string {
	return append(glob(t, "testdata/*.json"), glob(t, "../../engine/testdata/cases/*/policy.json")...)
}

func glob(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

func compileFile(t *testing.T, path string) compiler.Program {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	doc, problems := policy.Parse(path, data)
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	return compiler.Compile(doc, compiler.Custom{})
}

// Whatever loads must compile to Rego that passes OPA's strictest checks.
func FuzzCompile(f *testing.F) {
	for _, path := range samplePolicies(f) {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if doc, problems := policy.Parse("policy.json", data); !problems.HasErrors() {
			checkStrictly(t, compiler.Compile(doc, compiler.Custom{}))
		}
	})
}
