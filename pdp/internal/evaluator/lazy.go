package evaluator

import (
	"fmt"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/rego"
)

// Compiling takes far longer than deciding, and a call reaches few of a policy's rules.
// So OPA is given a tree that has only the names of Regent's own rules. When it looks
// one up, the rules of that name are compiled, less those that cannot hold for the call.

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
	// common has those that are for any call, if there are some.
	common    *part
	byTool    map[string]*part
	byOpening []*part
	first     *part
}

// part is the rules with one name for one tool, for calls with one part of the input, or for any.
type part struct {
	opening ast.Ref
	rules   []rego.Rule
	index   func() (ast.RuleIndex, error)
}

// library has the embedded packages, which all policies share.
var library sync.Map

func libraryPackage(outline *rego.Outline, oneCall bool) *lazyPackage {
	key := [2]any{outline, oneCall}
	p, known := library.Load(key)
	if !known {
		p, _ = library.LoadOrStore(key, newLazyPackage(outline, oneCall))
	}
	return p.(*lazyPackage)
}

// newLazyPackage parts rules by their openings only for one call. For more, one index of them all is quicker.
func newLazyPackage(outline *rego.Outline, oneCall bool) *lazyPackage {
	p := &lazyPackage{Outline: outline, path: packagePath(outline.Name), imports: map[ast.Var]ast.Ref{}, indexes: map[ast.Var]*lazyIndex{}}
	for _, name := range outline.Imports {
		p.imports[ast.Var(name[strings.LastIndexByte(name, '.')+1:])] = packagePath(name)
	}
	type key struct{ name, tool, opening string }
	parts := map[key]*part{}
	for _, rule := range outline.Rules {
		k := key{name: rule.Name, tool: rule.Tool}
		if oneCall && rule.Tool == "" {
			k.opening = rule.Opening()
		}
		if parts[k] == nil {
			parts[k] = p.addPart(k.name, k.tool, k.opening)
		}
		parts[k].rules = append(parts[k].rules, rule)
	}
	return p
}

func packagePath(name string) ast.Ref { return refOf(ast.DefaultRootDocument, name) }

func refOf(root *ast.Term, path string) ast.Ref {
	ref := ast.Ref{root}
	for step := range strings.SplitSeq(path, ".") {
		ref = append(ref, ast.StringTerm(step))
	}
	return ref
}

func (p *lazyPackage) addPart(name, tool, opening string) *part {
	added := &part{}
	added.index = sync.OnceValues(func() (ast.RuleIndex, error) { return p.compile(added.rules) })
	x := p.indexes[ast.Var(name)]
	if x == nil {
		x = &lazyIndex{first: added, byTool: map[string]*part{}}
		p.indexes[ast.Var(name)] = x
	}
	switch {
	case tool != "":
		x.byTool[tool] = added
	case opening != "":
		added.opening, x.byOpening = refOf(ast.InputRootDocument, opening), append(x.byOpening, added)
	default:
		x.common = added
	}
	p.parts = append(p.parts, added)
	return added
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

var toolRef = refOf(ast.InputRootDocument, "tool")

// Lookup implements [ast.RuleIndex].
func (x *lazyIndex) Lookup(resolver ast.ValueResolver) (found *ast.IndexResult, err error) {
	parts, err := x.appendParts(make([]*part, 0, 4), resolver)
	if err != nil {
		return nil, err
	}
	for _, p := range parts {
		index, err := p.index()
		if err != nil {
			return nil, err
		}
		more, err := index.Lookup(resolver)
		switch {
		case err != nil:
			return nil, err
		case found == nil:
			found = more
		default: // Only the common part, which comes first, has an "else" or a "default".
			found.Rules, found.EarlyExit = append(found.Rules, more.Rules...), false
			found.OnlyGroundRefs = found.OnlyGroundRefs && more.OnlyGroundRefs
			ast.IndexResultPool.Put(more)
		}
	}
	return found, nil
}

// appendParts adds those whose rules could hold for the input.
func (x *lazyIndex) appendParts(parts []*part, resolver ast.ValueResolver) ([]*part, error) {
	if x.common != nil {
		parts = append(parts, x.common)
	}
	if len(x.byTool) > 0 {
		value, err := resolver.Resolve(toolRef)
		if err != nil {
			return nil, err
		}
		if tool, _ := value.(ast.String); x.byTool[string(tool)] != nil {
			parts = append(parts, x.byTool[string(tool)])
		}
	}
	for _, p := range x.byOpening {
		if value, err := resolver.Resolve(p.opening); err != nil {
			return nil, err
		} else if value != nil {
			parts = append(parts, p)
		}
	}
	if len(parts) == 0 { // Rules that do not hold still say what kind of document it is.
		parts = append(parts, x.first)
	}
	return parts, nil
}

// AllRules implements [ast.RuleIndex]. Those that it leaves out would not hold.
func (x *lazyIndex) AllRules(resolver ast.ValueResolver) (*ast.IndexResult, error) {
	return x.Lookup(resolver)
}

// Build implements [ast.RuleIndex]. Only a compiler calls it, on indexes of its own making.
func (*lazyIndex) Build([]*ast.Rule) bool { return false }
