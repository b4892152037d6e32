package call

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/policy"
)

// Inner returns the call that this one makes. It fails with a [Problem].
func (c *Call) Inner(calls *policy.Calls) (*Call, error) {
	inner := *c
	inner.Args = ast.InternedEmptyObject
	found, err := c.Find(calls.Tool)
	if err != nil {
		return nil, err
	}
	if inner.Tool = ""; len(found) > 0 {
		inner.Tool, _ = found[0].Text()
	}
	if inner.Tool == "" || CheckName("tool", inner.Tool) != nil {
		return nil, CannotCheck(&calls.Tool, "it must be a string that names the tool to call")
	}
	if c.Workspace != nil {
		inner.Workspace = new(*c.Workspace)
		inner.Workspace.Files = nil // They are the outer tool's.
	}
	if calls.Arguments == nil {
		return &inner, nil
	}
	if found, err = c.Find(*calls.Arguments); err != nil || len(found) == 0 {
		return &inner, err
	}
	if _, isObject := found[0].Value.(ast.Object); !isObject {
		return nil, CannotCheck(calls.Arguments, "it must be an object with the tool's arguments")
	}
	inner.Args = ast.NewTerm(found[0].Value)
	return &inner, nil
}
