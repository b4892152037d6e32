package custom

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

var (
	regentRoot   = ast.MustParseRef("data.regent")
	rulesPackage = ast.MustParseRef("data.regent.rules")
	libPackage   = ast.MustParseRef("data.regent.lib")
)

// libFunctions is the part of regent.lib that authors can rely on.
var libFunctions = []string{"arg", "optional_arg", "commands", "has_flag", "under", "host", "host_in", "seen", "yaml_documents"}

// libReads has what those functions read of the input.
var libReads = map[string][]policy.Path{
	"arg": {{Root: "args"}}, "optional_arg": {{Root: "args"}}, "seen": {{Root: "seen"}},
	"commands": {{Root: "shell", Steps: []policy.Step{{Key: "commands"}}}},
}

const internalIsPrivate = "input.shell.internal is Regent's own, and custom Rego cannot read it; use input.shell.commands"

// check finds every fault in the modules that take part in decisions.
func (l *loader) check(listedAt source.Position) {
	for _, module := range l.Modules {
		l.checkPackage(module)
		l.checkCalls(module)
	}
	if !slices.ContainsFunc(l.Modules, inRulesPackage) {
		l.problems.Warnf(listedAt, `no module here is in package regent.rules, so the custom Rego decides nothing`)
	}
	compiler := l.restrict(ast.NewCompiler().WithSchemas(schemas()))
	modules, err := withLibrary(l.Modules)
	if rego.Checking(func() { compiler.Compile(modules) }); compiler.Failed() {
		err = compiler.Errors
	}
	if err != nil {
		l.problems = append(l.problems, l.Diagnostics(err, listedAt)...)
		return
	}
	data := ast.MustInterfaceToValue(l.Data) // It holds only what JSON can.
	for _, module := range l.Modules {
		l.checkReferences(compiler, data, compiler.Modules[module.Name])
	}
	if !l.problems.HasErrors() {
		l.checkFolders(l.followRules(compiler, data))
	}
}

func inRulesPackage(module Module) bool { return module.Syntax.Package.Path.Equal(rulesPackage) }

// checkPackage keeps a module out of Regent's packages. Rego merges rules across
// files, so one that got in could add an allow.
func (l *loader) checkPackage(module Module) {
	switch pkg := module.Syntax.Package; {
	case inRulesPackage(module):
		l.checkRules(module)
	case pkg.Path.HasPrefix(regentRoot):
		l.problems.Errorf(l.Position(pkg.Location),
			"%s is reserved; rules go in package regent.rules, and helpers in a package outside regent", source.Tame(pkg.String()))
	default:
		l.checkHelpers(module)
	}
}

func schemas() *ast.SchemaSet {
	var schema map[string]any
	if err := json.Unmarshal(facts.Schema, &schema); err != nil {
		panic(err) // It is embedded, and every test of custom Rego reads it.
	}
	set := ast.NewSchemaSet()
	set.Put(ast.SchemaRootRef, schema)
	return set
}

// withLibrary returns modules and Regent's library by name, ready to compile.
func withLibrary(modules []Module) (map[string]*ast.Module, error) {
	all := map[string]*ast.Module{}
	for _, module := range rego.Modules("regent.lib") {
		syntax, err := ast.ParseModule(module.Path, module.Source)
		if err != nil {
			return nil, fmt.Errorf("parse Regent's library: %w", err)
		}
		all[module.Path] = syntax
	}
	for _, module := range modules {
		all[module.Name] = module.Syntax.Copy()
	}
	return all, nil
}

// restrict confines a compiler to the allowed built-ins.
func (c *Code) restrict(compiler *ast.Compiler) *ast.Compiler {
	return compiler.WithCapabilities(capabilities()).WithPathConflictsCheck(c.hasData).SetErrorLimit(100)
}

// hasData reports whether the data has a value at a path, or in its way.
func (c *Code) hasData(path []string) (bool, error) {
	var value any = c.Data
	for _, key := range path {
		object, isObject := value.(map[string]any)
		if !isObject {
			return true, nil
		}
		var found bool
		if value, found = object[key]; !found {
			return false, nil
		}
	}
	return true, nil
}

// checkReferences looks at what a compiled module reads under data. Regent's
// other packages may change with any release, and a name that is misspelt or
// whose file is gone is undefined, so that its rule silently never fires.
func (l *loader) checkReferences(compiler *ast.Compiler, data ast.Value, module *ast.Module) {
	for _, rule := range module.Rules {
		ast.WalkRefs(rule, func(ref ast.Ref) bool {
			l.noteRead(ref)
			if !ref.HasPrefix(ast.DefaultRootRef) {
				return false
			}
			at := l.Position(cmp.Or(ref[0].Location, rule.Location))
			constant := ref.StringPrefix()
			_, notInData := data.Find(constant[1:])
			switch {
			case len(constant) < 2, constant.HasPrefix(regentRoot) && !constant.HasPrefix(rulesPackage) && !constant.HasPrefix(libPackage):
				l.problems.Errorf(at, "%s reaches into Regent's own packages; of those, custom Rego may use data.regent.lib", source.Tame(constant.String()))
			case constant.HasPrefix(libPackage) && (len(constant) != 4 || !slices.Contains(libFunctions, strings.Trim(constant[3].String(), `"`))):
				l.problems.Errorf(at, "%s is not part of the library, which has %s", source.Tame(constant.String()), strings.Join(libFunctions, ", "))
			case len(compiler.GetRules(constant)) == 0 && notInData != nil:
				l.problems.Errorf(at, "no module or data file defines %s, so a rule that reads it would never fire; if it is optional, use object.get", source.Tame(constant.String()))
			}
			return false
		})
	}
}

// noteRead adds to Reads what a reference may reach.
func (l *loader) noteRead(ref ast.Ref) {
	if ref.HasPrefix(libPackage) && len(ref.StringPrefix()) == 4 {
		l.Reads = append(l.Reads, libReads[keysOf(ref.StringPrefix())[2]]...)
	}
	if !ref.HasPrefix(ast.InputRootRef) {
		return
	}
	constant := keysOf(ref.StringPrefix())
	if len(constant) == 0 {
		for _, root := range []string{"args", "claims", "shell", "files", policy.HistoryRoot} {
			l.Reads = append(l.Reads, policy.Path{Root: root})
		}
		return
	}
	path := policy.Path{Root: constant[0]}
	for _, key := range constant[1:] {
		path.Steps = append(path.Steps, policy.Step{Key: key})
	}
	l.Reads = append(l.Reads, path)
}

// keysOf returns the keys of a reference that has only strings after its root.
func keysOf(ref ast.Ref) (keys []string) {
	for _, term := range ref[1:] {
		keys = append(keys, string(term.Value.(ast.String)))
	}
	return keys
}

// explain words one of OPA's errors on one line, with a fix where one is known.
func explain(e *ast.Error) string {
	if name, undefined := strings.CutPrefix(e.Message, "undefined function "); undefined && ast.BuiltinMap[name] != nil {
		return name + " is not available: custom Rego cannot reach the network, files, the host or randomness, nor use a deprecated built-in"
	}
	if strings.HasPrefix(e.Message, "undefined function lib.") {
		return e.Message + "; add `import data.regent.lib`"
	}
	switch details := e.Details.(type) {
	case *ast.RefErrInvalidDetail:
		if details.Ref[details.Pos].Equal(ast.StringTerm("internal")) && slices.Contains(details.OneOf, ast.Value(ast.String("commands"))) {
			return internalIsPrivate
		}
		return e.Message + suggestField(details)
	case *ast.ArgErrDetail, *ast.UnificationErrDetail:
		return e.Message + " (" + strings.Join(strings.Fields(strings.Join(details.Lines(), "; ")), " ") + ")"
	}
	if strings.Contains(e.Message, "keyword is required") {
		return e.Message + "; this is Rego v1, and `opa fmt --v0-v1 -w FILE` upgrades older Rego"
	}
	return e.Message
}

func suggestField(details *ast.RefErrInvalidDetail) string {
	var fields []string
	for _, value := range details.OneOf {
		if field, isString := value.(ast.String); isString {
			fields = append(fields, string(field))
		}
	}
	written, _ := details.Ref[details.Pos].Value.(ast.String)
	if written == "arguments" || written == "params" {
		written = "args"
	}
	if closest, found := source.Closest(string(written), fields); found {
		return fmt.Sprintf("; did you mean %q?", closest)
	}
	if len(fields) == 0 {
		return ""
	}
	return "; use " + source.Choices(fields)
}
