package compiler

import (
	"maps"
	"slices"

	"github.com/regent/regent/pdp/internal/policy"
)

const (
	reasonUnpinned = "This tool is not among those that the policy pins. Use another, or ask an operator to review it with `regent pin`."
	reasonChanged  = "This tool's definition has changed since it was pinned. Ask an operator to review it with `regent pin`."
)

// pin denies the tools that are not in the lock file, and those that input.changed says
// have been listed with another definition.
func (g *generator) pin() {
	pin := g.doc.Pin
	if pin == nil || pin.Lock == nil {
		return
	}
	g.note("The tools in the lock file.", "pinned := "+set(quoteAll(slices.Sorted(maps.Keys(pin.Lock.Tools)))))
	g.addFinding(g.finding(policy.Deny, kindHide, pin.Pointer, quote(reasonUnpinned)), "not input.tool in pinned")
	g.addFinding(g.finding(policy.Deny, kindHide, pin.Pointer, quote(reasonChanged)), "input.tool in pinned", "not input.changed == false")
	g.rule("hidden", "not input.tool in pinned")
}
