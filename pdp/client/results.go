package client

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/adminwire"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

var _ pdp.ResultChecker = (*Client)(nil)

// CheckResult implements [pdp.ResultChecker]. If the server is unreachable or slow,
// the result is withheld.
func (c *Client) CheckResult(ctx context.Context, result pdp.Result) pdp.ResultDecision {
	call, err := decideRequest(result.Call)
	if err != nil {
		return pdp.Withheld("The result's call cannot be read: " + err.Error() + ".")
	}
	if !utf8.Valid(result.Body) || !utf8.Valid(result.Error) {
		result.Body, result.Error, result.Unreadable = nil, nil, "it is not valid UTF-8"
	}
	ctx, cancel := c.outgoing(ctx)
	defer cancel()
	resp, err := c.service.CheckResult(ctx, &regentv1.CheckResultRequest{
		Call: call, ResultToken: result.Token, ResultJson: string(result.Body), ErrorJson: string(result.Error),
		Unreadable: result.Unreadable, More: result.More,
	})
	if err != nil {
		return pdp.Withheld(failure(err))
	}
	return adminwire.ToResultDecision(resp)
}

// ReportPrompt implements [pdp.ResultChecker].
func (c *Client) ReportPrompt(ctx context.Context, caller pdp.Caller, text string) error {
	ctx, cancel := c.outgoing(ctx)
	defer cancel()
	_, err := c.service.ReportPrompt(ctx, &regentv1.ReportPromptRequest{
		Text: strings.ToValidUTF8(text, "\uFFFD"), Server: caller.Server, Grant: caller.Grant, Session: caller.Session, ClaimsJson: string(caller.Claims),
	})
	if err != nil {
		return fmt.Errorf("reporting a prompt: %w", err)
	}
	return nil
}
