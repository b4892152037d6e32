package relay

import (
	"errors"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/pdp"
)

// visible turns a panic into an error.
func (p *Replies) visible(tools []pdp.ToolDefinition) (visible []string, err error) {
	g := p.guard
	defer g.recoverAs(&err, "filtering tools")
	return g.Gate.Visible(p.ctx, g.Caller, tools)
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
