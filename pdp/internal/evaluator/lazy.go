package evaluator

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/rego"
)

// Compiling takes far longer than deciding, and a call reaches few of a policy's rules.
// So OPA is given a tree that has only the names of Regent's own rules. When it looks
// one up, the rules of that name are compiled, less those that are for other tools.

// lazyPackage is a package whose rules are compiled as they are reached.
type lazyPackage struct {
	*rego.Outline
	path    ast.Ref
	imports map[ast.Var]ast.Ref
	indexes map[ast.Var]*lazyIndex
	parts   []*part
}

// lazyIndex is the [ast.RuleIndex] of the rules with one name.
type lazyIndex struct {
	// common has those that are for any tool, if there are some.
	common *part
	byTool map[string]*part
	first  *part
}

// part is the rules with one name for one tool, or for any.
type part struct {
	rules []rego.Rule
	index func() (ast.RuleIndex, error)
}

// library has the embedded packages by their outlines. All policies share them.
var library sync.Map

func libraryPackage(outline *rego.Outline) *lazyPackage {
	p, known := library.Load(outline)
	if !known {
		p, _ = library.LoadOrStore(outline, newLazyPackage(outline))
	}
	return p.(*lazyPackage)
}

func newLazyPackage(outline *rego.Outline) *lazyPackage {
	p := &lazyPackage{Outline: outline, path: packagePath(outline.Name), imports: map[ast.Var]ast.Ref{}, indexes: map[ast.Var]*lazyIndex{}}
	for _, name := range outline.Imports {
		p.imports[ast.Var(name[strings.LastIndexByte(name, '.')+1:])] = packagePath(name)
	}
	for _, rule := range outline.Rules {
		into := p.partFor(rule)
		into.rules = append(into.rules, rule)
	}
	return p
}

func packagePath(name string) ast.Ref {
	path := ast.Ref{ast.DefaultRootDocument}
	for step := range strings.SplitSeq(name, ".") {
		path = append(path, ast.StringTerm(step))
	}
	return path
}

func (p *lazyPackage) partFor(rule rego.Rule) *part {
	x := p.indexes[ast.Var(rule.Name)]
	if x == nil {
		x = &lazyIndex{byTool: map[string]*part{}}
		p.indexes[ast.Var(rule.Name)] = x
	}
	if x.byTool[rule.Tool] == nil {
		added := &part{}
		added.index = sync.OnceValues(func() (ast.RuleIndex, error) { return p.compile(added.rules) })
		p.parts, x.byTool[rule.Tool] = append(p.parts, added), added
		x.common, x.first = x.byTool[""], cmp.Or(x.first, added)
	}
	return x.byTool[rule.Tool]
}

// compile returns OPA's own index of some rules with one name.
func (p *lazyPackage) compile(rules []rego.Rule) (ast.RuleIndex, error) {
	modules, err := parse(pieces(rego.Outline{Name: p.Name, Path: p.Path, Rules: rules}))
	if err != nil {
		return nil, err
	}
	for _, module := range modules {
		module.Imports = p.importsOf(module)
	}
	compiled := newPlainCompiler().WithVirtual(func(ref ast.Ref) bool { return ref.HasPrefix(ast.DefaultRootRef) })
	if compiled.Compile(modules); compiled.Failed() {
		return nil, fmt.Errorf("compile the Rego: %w", compiled.Errors)
	}
	index := compiled.RuleIndex(p.path.Append(ast.StringTerm(rules[0].Name)))
	if index == nil {
		return nil, fmt.Errorf("compile the Rego: %s.%s has a path in its head", p.Name, rules[0].Name)
	}
	*compiled = ast.Compiler{} // The index points to it, and it is larger than most rules.
	return index, nil
}

// importsOf gives the names in a module the meaning that they have in the whole package.
func (p *lazyPackage) importsOf(module *ast.Module) (imports []*ast.Import) {
	seen := ast.NewVarSet()
	ast.WalkVars(module, func(name ast.Var) bool {
		switch {
		case seen.Contains(name):
		case p.imports[name] != nil:
			imports = append(imports, &ast.Import{Path: ast.NewTerm(p.imports[name])})
		case p.indexes[name] != nil:
			imports = append(imports, &ast.Import{Path: ast.NewTerm(p.path.Append(ast.StringTerm(string(name))))})
		}
		seen.Add(name)
		return false
	})
	return imports
}

// link returns a compiler that leads OPA to the rules of some packages.
func link(packages []*lazyPackage) *ast.Compiler {
	modules := map[string]*ast.Module{}
	for _, p := range packages {
		module := &ast.Module{Package: &ast.Package{Path: p.path}}
		for name := range p.indexes {
			module.Rules = append(module.Rules, &ast.Rule{Head: ast.NewHead(name), Module: module})
		}
		modules[p.Name] = module
	}
	linked := ast.NewCompiler()
	linked.RuleTree = ast.NewRuleTree(ast.NewModuleTree(modules))
	for _, p := range packages {
		node := linked.RuleTree.Find(p.path)
		for name, x := range p.indexes {
			node.Child(ast.String(name)).Index = x
		}
	}
	return linked
}

var toolRef = ast.InputRootRef.Append(ast.StringTerm("tool"))

// Lookup implements [ast.RuleIndex].
func (x *lazyIndex) Lookup(resolver ast.ValueResolver) (*ast.IndexResult, error) {
	if x.common != nil && len(x.byTool) == 1 {
		return x.common.lookup(resolver)
	}
	value, err := resolver.Resolve(toolRef)
	if err != nil {
		return nil, err
	}
	tool, _ := value.(ast.String)
	own := x.byTool[string(tool)]
	if own == nil || own == x.common || x.common == nil {
		// With neither, another tool's rules do not hold, but say what kind of document it is.
		return cmp.Or(own, x.common, x.first).lookup(resolver)
	}
	found, err := x.common.lookup(resolver)
	if err != nil {
		return nil, err
	}
	more, err := own.lookup(resolver)
	if err != nil {
		return nil, err
	}
	defer ast.IndexResultPool.Put(more)
	// A tool's rules have no "else" and no "default".
	found.Rules, found.EarlyExit = append(found.Rules, more.Rules...), false
	found.OnlyGroundRefs = found.OnlyGroundRefs && more.OnlyGroundRefs
	return found, nil
}

// AllRules implements [ast.RuleIndex]. Those that it leaves out would not hold.
func (x *lazyIndex) AllRules(resolver ast.ValueResolver) (*ast.IndexResult, error) {
	return x.Lookup(resolver)
}

// Build implements [ast.RuleIndex]. Only a compiler calls it, on indexes of its own making.
func (*lazyIndex) Build([]*ast.Rule) bool { return false }

func (p *part) lookup(resolver ast.ValueResolver) (*ast.IndexResult, error) {
	index, err := p.index()
	if err != nil {
		return nil, err
	}
	return index.Lookup(resolver)
}
