package evaluator

import (
	"fmt"
	"runtime"

	"github.com/open-policy-agent/opa/v1/ast"
	"golang.org/x/sync/errgroup"

	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/rego"
)

// provenStages only check a module, or prepare what Regent's own Rego never
// uses. The tests run them on all that the compiler generates, and loading a
// policy takes half the time without them.
var provenStages = []ast.StageID{
	ast.StageCheckUnusedImports,
	ast.StageCheckKeywordOverrides,
	ast.StageCheckDuplicateImports,
	ast.StageCheckVoidCalls,
	ast.StageRewritePrintCalls,
	ast.StageRewriteTemplateStrings,
	ast.StageSetAnnotationSet,
	ast.StageRewriteTestRulesForTracing,
	ast.StageParseMetadataBlocks,
	ast.StageRewriteRegoMetadataCalls,
	ast.StageSetGraph,
	ast.StageRewriteWithValues,
	ast.StageCheckRuleConflicts,
	ast.StageCheckUndefinedFuncs,
	ast.StageCheckSafetyRuleHeads,
	ast.StageCheckSafetyRuleBodies,
	ast.StageCheckRecursion,
	ast.StageCheckTypes,
	ast.StageCheckUnsafeBuiltins,
	ast.StageCheckDeprecatedBuiltins,
	ast.StageBuildComprehensionIndices,
	ast.StageBuildRequiredCapabilities,
}

// pieceBytes is how much of a large policy one goroutine parses.
const pieceBytes = 256 << 10

// parse works on every core, as parsing is a third of a policy's load time.
func parse(sources []rego.Module) (map[string]*ast.Module, error) {
	parsed := make([]*ast.Module, len(sources))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, source := range sources {
		group.Go(func() (err error) {
			if parsed[i], err = ast.ParseModule(source.Path, source.Source); err == nil && source.Path == rego.PolicyPath {
				forgetPlaces(parsed[i])
			}
			return err
		})
	}
	err := group.Wait()
	modules := make(map[string]*ast.Module, len(sources))
	for i, source := range sources {
		// Pieces share a path, and a NUL keeps the key apart from any file's.
		modules[fmt.Sprintf("%s\x00%d", source.Path, i)] = parsed[i]
	}
	return modules, err
}

// forgetPlaces gives each term its rule's location. Their own are a third of a
// policy's memory, and nobody is shown them.
func forgetPlaces(module *ast.Module) {
	for _, rule := range module.Rules {
		ast.WalkTerms(rule, func(term *ast.Term) bool {
			if term.Location != nil { // Those that OPA shares have none.
				term.Location = rule.Location
			}
			return false
		})
	}
}

func compile(program compiler.Program, prints bool) (*ast.Compiler, error) {
	modules, err := parse(append(program.Pieces(pieceBytes), program.Library...))
	if err != nil {
		return nil, fmt.Errorf("parse the generated Rego: %w", err)
	}
	compiled := ast.NewCompiler().WithEnablePrintStatements(prints)
	for _, module := range program.Custom.Modules {
		modules[module.Package.Location.File] = module
	}
	if len(program.Custom.Modules) == 0 {
		compiled.WithSkipStages(provenStages...).Compile(modules)
	} else {
		rego.Checking(func() { compiled.Compile(modules) })
	}
	if compiled.Failed() {
		return nil, fmt.Errorf("compile the Rego: %w", compiled.Errors)
	}
	return compiled, nil
}
