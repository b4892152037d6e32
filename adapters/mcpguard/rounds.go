package mcpguard

import sdk "github.com/modelcontextprotocol/go-sdk/mcp"

// continuedState returns the requestState of a request that answers input_required, or nil.
func continuedState(req sdk.Request) *string {
	var state string
	var responses sdk.InputResponseMap
	switch p := req.GetParams().(type) {
	case *sdk.CallToolParamsRaw:
		state, responses = p.RequestState, p.InputResponses
	case *sdk.GetPromptParams:
		state, responses = p.RequestState, p.InputResponses
	case *sdk.ReadResourceParams:
		state, responses = p.RequestState, p.InputResponses
	}
	if state == "" && responses == nil {
		return nil
	}
	return &state
}

// awaitedState returns the requestState of a result, and whether it is input_required.
func awaitedState(result sdk.Result) (string, bool) {
	switch r := result.(type) {
	case *sdk.CallToolResult:
		if r != nil {
			return r.RequestState, r.NeedsInput()
		}
	case *sdk.GetPromptResult:
		if r != nil {
			return r.RequestState, r.NeedsInput()
		}
	case *sdk.ReadResourceResult:
		if r != nil {
			return r.RequestState, r.NeedsInput()
		}
	}
	return "", false
}
