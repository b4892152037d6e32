package client

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/regent/regent/pdp"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

var _ pdp.DefinitionChecker = (*Client)(nil)

// CheckDefinitions implements [pdp.DefinitionChecker].
func (c *Client) CheckDefinitions(ctx context.Context, caller pdp.Caller, listed pdp.Definitions) (pdp.Changed, error) {
	valid := func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
	req := &regentv1.CheckDefinitionsRequest{
		Instructions: valid(listed.Instructions), Server: caller.Server, Grant: caller.Grant, Session: caller.Session, ClaimsJson: string(caller.Claims),
	}
	for _, tool := range listed.Tools {
		req.Tools = append(req.Tools, &regentv1.ToolDefinition{Name: tool.Name, DefinitionJson: valid(string(tool.JSON))})
	}
	ctx, cancel := c.outgoing(ctx)
	defer cancel()
	resp, err := c.service.CheckDefinitions(ctx, req)
	if status.Code(err) == codes.ResourceExhausted && len(listed.Tools) > 1 {
		return c.checkHalves(ctx, caller, listed)
	}
	if err != nil && status.Code(err) != codes.Unimplemented { // A release that lacks the call has no pins.
		return pdp.Changed{}, fmt.Errorf("checking definitions: %w", err)
	}
	return pdp.Changed{Tools: resp.GetChangedTools(), Instructions: resp.GetChangedInstructions()}, nil
}

// checkHalves is for a list that is larger than the server's limit on one message.
func (c *Client) checkHalves(ctx context.Context, caller pdp.Caller, listed pdp.Definitions) (pdp.Changed, error) {
	half := len(listed.Tools) / 2
	changed, err := c.CheckDefinitions(ctx, caller, pdp.Definitions{Tools: listed.Tools[:half], Instructions: listed.Instructions})
	if err != nil {
		return changed, err
	}
	rest, err := c.CheckDefinitions(ctx, caller, pdp.Definitions{Tools: listed.Tools[half:]})
	changed.Tools = append(changed.Tools, rest.Tools...)
	return changed, err
}
