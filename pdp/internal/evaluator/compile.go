package evaluator

import (
	"fmt"
	"runtime"
	"slices"
	"sync"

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

// plainCapabilities lists no built-in functions. Only the proven stages look at them,
// and they would take longer to set up than a rule takes to compile.
var plainCapabilities = sync.OnceValue(func() *ast.Capabilities {
	capabilities := ast.CapabilitiesForThisVersion()
	capabilities.Builtins = nil
	return capabilities
})

// newPlainCompiler returns one for Regent's own Rego.
func newPlainCompiler() *ast.Compiler {
	return ast.NewCompiler().WithCapabilities(plainCapabilities()).WithSkipStages(provenStages...)
}

const (
	// pieceBytes is how much of a large policy one goroutine parses.
	pieceBytes = 256 << 10
	// smallBytes is the size of a policy's Rego that a server compiles whole as it loads.
	smallBytes = 256 << 10
	// deferredBytes is the most that a call may have to compile of its tool's rules, and of
	// those for any tool. It takes some 10 ms.
	deferredBytes = 32 << 10
)

// pieces returns a package as modules of about pieceBytes, which together mean the same.
func pieces(outline rego.Outline) (modules []rego.Module) {
	rules, from, size := outline.Rules, 0, 0
	for i, rule := range rules {
		if size += len(rule.Source); size >= pieceBytes || i == len(rules)-1 {
			outline.Rules, from, size = rules[from:i+1], i+1, 0
			modules = append(modules, outline.Module(""))
		}
	}
	return modules
}

// parse works on every core, as parsing is a third of a policy's load time.
func parse(sources []rego.Module) (map[string]*ast.Module, error) {
	parsed := make([]*ast.Module, len(sources))
	err := inParallel(len(sources), func(i int) (err error) {
		parsed[i], err = ast.ParseModuleWithOpts(sources[i].Path, sources[i].Source, ast.ParserOptions{Capabilities: plainCapabilities()})
		if err == nil && sources[i].Path == rego.PolicyPath {
			forgetPlaces(parsed[i])
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("parse the generated Rego: %w", err)
	}
	modules := make(map[string]*ast.Module, len(sources))
	for i, source := range sources {
		// Pieces share a path, and a NUL keeps the key apart from any file's.
		modules[fmt.Sprintf("%s\x00%d", source.Path, i)] = parsed[i]
	}
	return modules, nil
}

func inParallel(n int, work func(i int) error) error {
	if n == 1 { // Another goroutine would first have to grow its stack.
		return work(0)
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error { return work(i) })
	}
	return group.Wait()
}

// forgetPlaces gives all of a rule one location. Their own are a third of a policy's
// memory, and nobody is shown them.
func forgetPlaces(module *ast.Module) {
	module.Comments = nil
	var at *ast.Location
	ast.WalkNodes(module, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.Package, *ast.Rule:
			at = &ast.Location{File: node.Loc().File, Row: node.Loc().Row}
		}
		if node.Loc() != nil { // The terms that OPA shares have none.
			node.SetLoc(at)
		}
		return false
	})
}

// compileLazily leaves a tool's rules to its first call, unless the policy is small or
// they are large. For a process that decides one call, it leaves all that it can.
func compileLazily(program compiler.Program, oneCall bool) (*ast.Compiler, error) {
	generated := newLazyPackage(program.Outline, oneCall)
	sizes, total := map[string]int{}, 0
	for _, rule := range generated.Rules {
		sizes[rule.Tool] += len(rule.Source)
		total += len(rule.Source)
	}
	due := slices.DeleteFunc(slices.Clone(generated.parts), func(p *part) bool {
		tool := p.rules[0].Tool
		return sizes[tool] <= deferredBytes && (oneCall || tool != "" && total > smallBytes)
	})
	packages := []*lazyPackage{generated}
	for _, outline := range program.Packages {
		p := libraryPackage(outline, oneCall)
		if packages = append(packages, p); !oneCall {
			due = append(due, p.parts...)
		}
	}
	return link(packages), inParallel(len(due), func(i int) error {
		_, err := due[i].index()
		return err
	})
}

// compileWhole is for explanations, and for custom Rego, which OPA must check with all the rest.
func compileWhole(program compiler.Program, prints bool) (*ast.Compiler, error) {
	modules, err := parse(append(pieces(*program.Outline), program.Library...))
	if err != nil {
		return nil, err
	}
	for _, module := range program.Custom.Modules {
		modules[module.Package.Location.File] = module
	}
	compiled := newPlainCompiler()
	if len(program.Custom.Modules) == 0 {
		compiled.Compile(modules)
	} else {
		compiled = ast.NewCompiler().WithEnablePrintStatements(prints)
		rego.Checking(func() { compiled.Compile(modules) })
	}
	if compiled.Failed() {
		return nil, fmt.Errorf("compile the Rego: %w", compiled.Errors)
	}
	return compiled, nil
}
