// Package compiler turns a policy into the Rego that decides calls.
//
// The output is one module in which each rule of the policy adds to the set
// "findings" when it applies, and rego/rank picks the one that decides. Rules
// open with a test of input.tool, which OPA indexes, so a decision costs the same
// however many tools a policy lists.
//
// Policy text reaches the output only through the functions of literal.go.
package compiler

import (
	"maps"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

// The documents that the generated module defines.
const (
	// DecisionRef is the finding that decides a tool call, with its limits.
	DecisionRef = "data.regent.policy.decision"
	// MethodRef is the finding that decides any other method, input.method.
	MethodRef = "data.regent.policy.method_decision"
	// HiddenRef is true for a tool that is left out of tools/list.
	HiddenRef = "data.regent.policy.hidden"
)

// Program is the Rego of one policy.
type Program struct {
	// Outline has the generated rules.
	Outline *rego.Outline
	// Library is the embedded modules that they need, and Packages is those by rule.
	Library  []rego.Module
	Packages []*rego.Outline
	Custom   Custom

	doc *policy.Document
	// reads has what each entry's rules read, and under nil what others do.
	reads  map[*policy.Entry]*reads
	digest string
}

// Generated returns the generated rules as one module.
func (p Program) Generated() rego.Module { return p.Outline.Module(header) }

// Compile generates the Rego for a document that loaded without errors.
func Compile(doc *policy.Document, custom Custom) Program { return compile(doc, custom, false) }

func compile(doc *policy.Document, custom Custom, explaining bool) Program {
	g := &generator{
		doc: doc, explaining: explaining, reads: map[*policy.Entry]*reads{},
		imports: map[string]bool{}, argumentKeys: map[string]bool{}, written: map[string]bool{},
		hasCustom: len(custom.Sets) > 0,
		hasLimits: slices.Contains(custom.Sets, CustomLimits) ||
			slices.ContainsFunc(doc.Entries(), func(entry *policy.Entry) bool { return len(entry.Limits) > 0 }),
	}
	g.listing()
	g.pin()
	g.methods()
	for _, entry := range g.doc.Entries() {
		g.entry(entry)
	}
	g.enter(nil)
	g.custom(custom)
	g.shell()
	if explaining {
		g.explanation()
	}

	// What comes first depends on what the rules turned out to need.
	rules := g.blocks
	g.blocks = nil
	g.decision()
	g.arguments()
	imports := slices.Sorted(maps.Keys(g.imports))
	program := Program{Library: rego.Modules(imports...), Custom: custom, doc: doc, reads: g.reads, digest: g.digest}
	if g.hasCustom {
		program.Library = append(rego.Modules(append(imports, "regent.lib")...), setsModule(custom.Sets))
	}
	program.Packages = rego.Outlines(imports...)
	program.Outline = &rego.Outline{
		Name: "regent.policy", Path: rego.PolicyPath, Rules: append(g.blocks, rules...),
		Imports: slices.DeleteFunc(imports, func(name string) bool { return !g.imports[name] }),
	}
	return program
}

type generator struct {
	doc *policy.Document
	// blocks has the rules so far with their comments, and written has them without.
	blocks  []rego.Rule
	written map[string]bool
	// setPrefix starts the names of the sets that findings and limits are added to.
	setPrefix string
	// comment goes above the next rule.
	comment string
	// imports holds the library packages that the output uses, and whether it imports them.
	imports map[string]bool
	// argumentKeys holds the keys that are read from the rule "args".
	argumentKeys map[string]bool
	reads        map[*policy.Entry]*reads
	// current is the one of reads that the rules being written add to.
	current *reads
	// tool is the name of the entry that they are for.
	tool   string
	digest string
	// sequence numbers the findings and limits in the order they are written.
	sequence int

	hasUsual, hasLimits, hasCustom, explaining bool
}

// enter begins the rules of an entry, or with nil those for every tool.
func (g *generator) enter(entry *policy.Entry) {
	if g.reads[entry] == nil {
		g.reads[entry] = newReads()
	}
	if g.current, g.tool = g.reads[entry], ""; entry != nil {
		g.tool = entry.Name
	}
}

func (g *generator) entry(entry *policy.Entry) {
	g.enter(entry)
	g.current.paths = append(g.current.paths, entry.TerminalPaths()...)
	if entry.Calls != nil { // The engine finds the inner call, and asks about it as about any other.
		g.current.paths = append(g.current.paths, entry.Calls.Paths()...)
	}
	g.usualCall(entry)
	g.conditionsAndLimits(entry)
}

func (g *generator) conditionsAndLimits(entry *policy.Entry) {
	for _, predicate := range entry.Require {
		g.require(entry, predicate)
	}
	for _, predicate := range entry.DenyIf {
		g.forbid(entry, predicate, policy.Deny)
	}
	for _, predicate := range entry.RequireApprovalIf {
		g.forbid(entry, predicate, policy.RequireApproval)
	}
	for _, limit := range entry.Limits {
		g.limit(entry, limit)
	}
	g.history(entry)
	g.results(entry)
}

const header = `# Compiled by Regent. Change the policy, not this file.
#
# Each rule of the policy adds a finding when it applies. The strictest verdict
# decides, then the kind of rule, and then the rule's place in the policy.
`

func (g *generator) decision() {
	only, first := "only", g.call("rank.first", "findings")
	if g.hasLimits {
		only, first = "object.union("+only+`, {"limits": limits})`, "object.union("+first+`, {"limits": limits})`
	}
	choices := []string{only + " if [only] := sort(findings)", first}
	if g.hasUsual {
		choices = slices.Insert(choices, 0, "allowed if allowed := usual")
	}
	g.rule("decision := " + strings.Join(choices, "\n\nelse := "))
}
