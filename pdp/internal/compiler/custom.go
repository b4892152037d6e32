package compiler

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

// CustomSet is one of the sets that package regent.rules may define.
type CustomSet string

// The sets.
const (
	CustomDeny     CustomSet = "deny"
	CustomApproval CustomSet = "require_approval"
	CustomHide     CustomSet = "hide"
	CustomLimits   CustomSet = "limits"
	CustomRemember CustomSet = "remember"
	CustomForget   CustomSet = "forget"
)

// CustomSets lists them all.
var CustomSets = []CustomSet{CustomDeny, CustomApproval, CustomHide, CustomLimits, CustomRemember, CustomForget}

// TracedPrefix starts the names that Regent adds to package regent.rules.
const TracedPrefix = "regent_"

// Traced returns the name of the set that holds each value of s together with
// the rule that it is from.
func (s CustomSet) Traced() string { return TracedPrefix + string(s) }

// Custom is the author's own Rego and data, already checked.
type Custom struct {
	// Modules add to the traced sets.
	Modules []*ast.Module
	Data    map[string]any
	// Sets are those that some module adds to.
	Sets []CustomSet
	// Reads has the parts of the input that some module may read.
	Reads []policy.Path
	Keys  []CustomKeys
}

// CustomKeys are the keys that one custom rule reads in one object of a call.
type CustomKeys struct {
	// Rule and Order are as in the traced sets.
	Rule  string
	Order int
	// In Parent, [*] stands for the members of an object too.
	Parent policy.Path
	Keys   []string
	// When has Rego expressions, printed from the rule's syntax tree, without which
	// the rule does not depend on these keys.
	When []string
}

// custom writes how the custom rules join the decision.
func (g *generator) custom(custom Custom) {
	if len(custom.Sets) == 0 {
		return
	}
	g.current.paths = append(g.current.paths, custom.Reads...)
	for _, path := range slices.Concat(custom.Reads, []policy.Path{{Root: "server"}, {Root: "grant"}, {Root: "session"}}) {
		g.current.values.add(path)
	}
	g.current.values.clock = slices.ContainsFunc(custom.Modules, rego.ReadsClock)
	g.customHistory(custom)
	with := ""
	for _, path := range custom.Reads {
		if path.Root == "shell" {
			g.current.add(rego.Fact{Kind: "commands"})
		}
		if path.Root == "files" {
			g.current.add(rego.Fact{Kind: "uses"})
		}
		// A rule that names internal does not load, but one could come upon it.
		if path.String() == "shell" && slices.ContainsFunc(g.doc.Entries(), hasShell) {
			with = " with input as custom_input"
			g.note("Custom rules do not see Regent's own facts.", `custom_input := json.remove(input, ["shell/internal"]) if input.shell.commands`+
				"\n\n"+`else := json.remove(input, ["shell"])`)
		}
	}
	for _, set := range custom.Sets {
		g.at("/rego", "the set "+string(set))
		each := "some found in " + g.use("regent.rules") + "." + set.Traced() + with
		switch set {
		case CustomDeny:
			g.rule("findings contains "+g.call("custom.denial", "found"), each)
		case CustomApproval:
			g.rule("findings contains "+g.call("custom.approval", "found"), each)
		case CustomHide:
			hiding := g.call("custom.hiding", "found")
			g.rule("findings contains "+hiding, each)
			g.rule("hidden", each, hiding)
		case CustomLimits:
			g.rule("limits contains found", each)
		case CustomRemember, CustomForget:
			g.change(`object.union(found, {"set": `+quote(string(set))+"})", []string{each})
		}
	}
	for _, keys := range custom.Keys {
		g.customKeys(keys)
	}
}

// customKeys writes a rule that denies a call with a lookalike of one of the keys.
func (g *generator) customKeys(read CustomKeys) {
	parent := []string{"input." + read.Parent.Root}
	for _, step := range read.Parent.Steps {
		switch step.Kind {
		case policy.KeyStep:
			parent = append(parent, selector(step.Key))
		case policy.IndexStep:
			parent = append(parent, step.String())
		case policy.EveryStep:
			parent = append(parent, "[_]")
		}
	}
	spellings := map[string][]string{}
	for _, key := range read.Keys {
		g.current.values.add(policy.Path{Root: read.Parent.Root, Steps: append(slices.Clip(read.Parent.Steps), policy.Step{Kind: policy.KeyStep, Key: key})})
		spellings[policy.Fold(key)] = append(spellings[policy.Fold(key)], quote(key))
	}
	var keys []field
	for _, folded := range slices.Sorted(maps.Keys(spellings)) {
		keys = append(keys, field{folded, set(spellings[folded])})
	}
	found := inline([]field{{"order", strconv.Itoa(read.Order)}, {"rule", quote(read.Rule)}})
	// The guards come last, so that one which fails with an error is reached only by such a call.
	body := append([]string{"key := " + g.call("custom.miscased_key", strings.Join(parent, ""), inline(keys))}, read.When...)
	g.at("/rego", "keys that a rule reads")
	g.rule("findings contains "+g.call("custom.miscased", found, quote(read.Parent.String()), "key"), body...)
}

// setsModule defines the sets under their own names, for rules that read them.
func setsModule(sets []CustomSet) rego.Module {
	var b strings.Builder
	b.WriteString("# Compiled by Regent: the custom sets, less the note of which rule gave each value.\npackage regent.rules\n")
	for _, set := range sets {
		b.WriteString("\n" + string(set) + " contains found.value if some found in " + set.Traced() + "\n")
	}
	return rego.Module{Path: rego.SetsPath, Source: b.String()}
}
