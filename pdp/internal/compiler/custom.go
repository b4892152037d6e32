package compiler

import (
	"slices"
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
)

// CustomSets lists them all.
var CustomSets = []CustomSet{CustomDeny, CustomApproval, CustomHide, CustomLimits}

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
}

// custom writes how the custom rules join the decision.
func (g *generator) custom(custom Custom) {
	if len(custom.Sets) == 0 {
		return
	}
	g.current.paths = append(g.current.paths, custom.Reads...)
	with := ""
	for _, path := range custom.Reads {
		if path.Root == "shell" {
			g.current.add(rego.Fact{Kind: "commands"})
		}
		// A rule that names internal does not load, but one could come upon it.
		if path.String() == "shell" && slices.ContainsFunc(g.doc.Entries(), hasShell) {
			with = " with input as custom_input"
			g.note("Custom rules do not see Regent's own facts.", `custom_input := json.remove(input, ["shell/internal"])`)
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
		}
	}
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
