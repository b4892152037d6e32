package evaluator

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/compiler"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

// OPA's check of safety also reorders a body that uses a variable before it is bound.
func TestRulesAreThoseOfAFullCompilation(t *testing.T) {
	goldens, _ := filepath.Glob("../compiler/testdata/*.json")
	cases, _ := filepath.Glob("../../engine/testdata/cases/*/policy.json")
	examples, _ := filepath.Glob("../../../examples/agentdojo/*.json")
	if len(goldens) == 0 || len(cases) == 0 || len(examples) == 0 {
		t.Fatal("the sample policies are missing")
	}
	packages := []string{
		"regent.check", "regent.compare", "regent.history", "regent.secrets",
		"regent.shell.deny_match", "regent.shell.allow_match", "regent.shell.exception", "regent.shell.file_match",
	}
	for _, name := range rego.PresetNames() {
		packages = append(packages, rego.Presets(name)[0].Name)
	}
	wantSameParts(t, compileFully(t, rego.Modules(packages...)), rego.Outlines(packages...)...)
	for _, path := range slices.Concat(goldens, cases, examples) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		doc, _ := policy.Parse(path, data)
		explaining := compiler.CompileExplaining(doc, compiler.Custom{})
		quick, err := compileWhole(explaining, true)
		if err != nil {
			t.Fatal(err)
		}
		full := compileFully(t, append(explaining.Library, explaining.Generated()))
		if diff := cmp.Diff(textsOf(rulesOf(full, "")), textsOf(rulesOf(quick, ""))); diff != "" {
			t.Errorf("%s, without the proven stages:\n%s", path, diff)
		}
		program := compiler.Compile(doc, compiler.Custom{})
		wantSameParts(t, compileFully(t, append(program.Library, program.Generated())), program.Outline)
	}
}

func compileFully(t *testing.T, sources []rego.Module) *ast.Compiler {
	t.Helper()
	modules := map[string]*ast.Module{}
	for _, source := range sources {
		modules[source.Path] = ast.MustParseModule(source.Source)
	}
	full := ast.NewCompiler()
	if rego.Checking(func() { full.Compile(modules) }); full.Failed() {
		t.Fatal(full.Errors)
	}
	return full
}

// rulesOf returns those of a package, or of them all.
func rulesOf(compiled *ast.Compiler, name string) (rules []*ast.Rule) {
	for _, module := range compiled.Modules {
		if name == "" || module.Package.Path.Equal(packagePath(name)) {
			rules = append(rules, module.Rules...)
		}
	}
	return rules
}

var madeUpVar = regexp.MustCompile(`__local\w+?__`)

// textsOf numbers the variables that OPA makes up, from the start of each rule.
func textsOf(rules []*ast.Rule) (texts []string) {
	for _, rule := range rules {
		var names []string
		texts = append(texts, madeUpVar.ReplaceAllStringFunc(rule.String(), func(name string) string {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
			return fmt.Sprint("v", slices.Index(names, name))
		}))
	}
	slices.Sort(texts)
	return texts
}

func wantSameParts(t *testing.T, full *ast.Compiler, outlines ...*rego.Outline) {
	t.Helper()
	for _, outline := range outlines {
		want := textsOf(rulesOf(full, outline.Name))
		for _, oneCall := range []bool{false, true} {
			var rules []*ast.Rule
			for _, p := range newLazyPackage(outline, oneCall).parts {
				rules = append(rules, checkedRules(t, p)...)
			}
			if diff := cmp.Diff(want, textsOf(rules)); diff != "" {
				t.Errorf("%s, compiled in parts:\n%s", outline.Name, diff)
			}
		}
	}
}

// checkedRules fails if a rule could hold for a call that its part is left out of.
func checkedRules(t *testing.T, p *part) []*ast.Rule {
	t.Helper()
	index, err := p.index()
	if err != nil {
		t.Fatal(err)
	}
	found, _ := index.AllRules(nil)
	if found.Default != nil {
		found.Rules = append(found.Rules, found.Default)
	}
	var opening string
	if tool := p.rules[0].Tool; tool != "" {
		opening = regexp.QuoteMeta("input.tool = " + ast.String(tool).String())
	} else if p.opening != nil {
		opening = `(\w+ = )?` + regexp.QuoteMeta(p.opening.String()) + `(\.\w+|\["[^"]*"\])*`
	}
	for _, rule := range found.Rules {
		if opening != "" && (rule.Else != nil || !regexp.MustCompile("^"+opening+"$").MatchString(rule.Body[0].String())) {
			t.Errorf("this rule does not depend on %s:\n%v", opening, rule)
		}
	}
	return found.Rules
}

// manyTools has tools whose amount may be at most their number.
func manyTools(t *testing.T, n int) compiler.Program {
	t.Helper()
	entries := make([]string, n)
	for i := range entries {
		entries[i] = fmt.Sprintf(`"t%d": {"deny_if": [{"conditions": [{"path": "args.amount", "op": "gt", "value": %[1]d}]}]}`, i)
	}
	doc, problems := policy.Parse("policy.json", []byte(`{"version": "1", "default": "deny", "hide": ["t5"],
		"tools": {"ask": {"action": "require_approval"}, "t1*": {"action": "require_approval"}, `+strings.Join(entries, ",")+"}}"))
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	return compiler.Compile(doc, compiler.Custom{})
}

func decide(t *testing.T, e *Evaluator, tool string, amount int) (Finding, error) {
	input := ast.MustParseTerm(fmt.Sprintf(`{"tool": %q, "args": {"amount": %d}}`, tool, amount))
	return e.Decide(t.Context(), Request{Input: input, Deadline: time.Now().Add(time.Minute)})
}

func TestFirstCallsOfALargePolicy(t *testing.T) {
	e, err := New(manyTools(t, 1000), false)
	if err != nil {
		t.Fatal(err)
	}
	var callers sync.WaitGroup
	for _, c := range slices.Repeat([]struct {
		tool    string
		amount  int
		verdict pdp.Verdict
		rule    string
	}{
		{"t700", 700, pdp.Allow, "/tools/t700"},
		{"t700", 701, pdp.Deny, "/tools/t700/deny_if/0"},
		{"t100", 100, pdp.ApprovalRequired, "/tools/t1*/action"},
		{"t100", 101, pdp.Deny, "/tools/t100/deny_if/0"},
		{"t1x", 0, pdp.ApprovalRequired, "/tools/t1*/action"},
		{"ask", 0, pdp.ApprovalRequired, "/tools/ask/action"},
		{"t5", 0, pdp.Deny, "/hide/0"},
		{"other", 0, pdp.Deny, "/default"},
		{"", 0, pdp.Deny, "/default"},
	}, 3) {
		callers.Go(func() {
			if got, err := decide(t, e, c.tool, c.amount); err != nil || got.Verdict != c.verdict || got.Rule != c.rule {
				t.Errorf("%q with %d: got %v by %s, %v; want %v by %s", c.tool, c.amount, got.Verdict, got.Rule, err, c.verdict, c.rule)
			}
		})
	}
	callers.Wait()
}

// The compiler writes no such rule. Here it shows when a rule is compiled.
func TestARuleThatDoesNotCompileAllowsNothing(t *testing.T) {
	for _, c := range []struct {
		name           string
		tools, padding int
		oneCall, loads bool
	}{
		{name: "a small policy", tools: 10},
		{name: "a large policy", tools: 1000, loads: true},
		{name: "for one call", tools: 10, oneCall: true, loads: true},
		{name: "large rules", tools: 10, padding: deferredBytes, oneCall: true},
	} {
		program := manyTools(t, c.tools)
		for i, rule := range program.Outline.Rules {
			if rule.Tool == "t7" {
				program.Outline.Rules[i].Source += strings.Repeat(" ", c.padding) + "}"
			}
		}
		e, err := New(program, c.oneCall)
		if (err == nil) != c.loads {
			t.Errorf("%s: loading gives %v", c.name, err)
		}
		if err != nil {
			continue
		}
		if got, err := decide(t, e, "t8", 0); err != nil || got.Verdict != pdp.Allow {
			t.Errorf("%s: another tool gets %v, %v", c.name, got, err)
		}
		_, err = decide(t, e, "t7", 0)
		if _, failed := errors.AsType[*RuleError](err); !failed {
			t.Errorf("%s: the tool gets %v", c.name, err)
		}
	}
}
