package relay

import (
	"errors"
	"slices"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/pdp"
)

// visible returns the names of the tools that the caller may see, and that are as they were pinned.
func (p *Replies) visible(tools []pdp.ToolDefinition) (visible []string, err error) {
	g := p.guard
	defer g.recoverAs(&err, "filtering tools")
	changed, err := pdp.CheckDefinitions(p.ctx, g.Gate.Decider, g.Caller, pdp.Definitions{Tools: tools})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, tool := range tools {
		if !slices.Contains(changed.Tools, tool.Name) {
			names = append(names, tool.Name)
		}
	}
	return g.Gate.Decider.FilterTools(p.ctx, g.Caller, names)
}

// keepsInstructions reports false for instructions that are not as they were pinned, or cannot be checked.
func (p *Replies) keepsInstructions(instructions string) bool {
	g := p.guard
	changed, err := func() (_ pdp.Changed, err error) {
		defer g.recoverAs(&err, "checking instructions")
		return pdp.CheckDefinitions(p.ctx, g.Gate.Decider, g.Caller, pdp.Definitions{Instructions: instructions})
	}()
	if err != nil {
		g.Gate.Logger.Warn("left out the server's instructions, which could not be checked", "error", err)
	}
	return err == nil && !changed.Instructions
}

func (g *Guard) recoverAs(err *error, doing string) {
	if cause := recover(); cause != nil {
		*err = errors.New("an internal error came up")
		observe.LogPanic(g.Gate.Logger, doing, cause)
	}
}
