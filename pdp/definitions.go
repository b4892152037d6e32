package pdp

import (
	"context"
	"encoding/json"
)

// A DefinitionChecker is a [Decider] that also compares what a server says of itself with
// what policies have pinned. The engine and the client are both one.
type DefinitionChecker interface {
	// CheckDefinitions returns what the agent must not be shown, besides the tools that
	// [Decider.FilterTools] leaves out. Calls of a changed tool are denied from then on,
	// until it is pinned again. After an error, the agent must be shown none of it.
	CheckDefinitions(ctx context.Context, caller Caller, listed Definitions) (Changed, error)
}

// CheckDefinitions asks a decider if it is a [DefinitionChecker]. Any other has no pins.
func CheckDefinitions(ctx context.Context, decider Decider, caller Caller, listed Definitions) (Changed, error) {
	if checker, ok := decider.(DefinitionChecker); ok {
		return checker.CheckDefinitions(ctx, caller, listed)
	}
	return Changed{}, nil
}

// Definitions is some of what a server says of itself, such as one page of its tools.
type Definitions struct {
	Tools []ToolDefinition
	// Instructions are from the result of initialize or server/discover.
	Instructions string
}

// ToolDefinition is one tool of a tools/list result.
type ToolDefinition struct {
	// Name is as in [Call.Tool]. It takes the place of the name in the JSON.
	Name string
	// JSON is the whole object, as the server sent it.
	JSON json.RawMessage
}

// Changed is the part of some [Definitions] that is not as it was pinned.
type Changed struct {
	// Tools has their names.
	Tools        []string
	Instructions bool
}
