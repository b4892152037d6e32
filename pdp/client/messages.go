package client

import (
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/adminwire"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

// decideRequest sends arguments and claims as text, so that the server judges
// exactly what an embedded engine would.
func decideRequest(call pdp.Call) (*regentv1.DecideRequest, error) {
	req := &regentv1.DecideRequest{
		Tool:              call.Tool,
		ArgumentsJson:     string(call.Arguments),
		Server:            call.Server,
		Grant:             call.Grant,
		Session:           call.Session,
		ClaimsJson:        string(call.Claims),
		DryRun:            call.DryRun,
		NoApprovalRequest: call.NoApprovalRequest,
		Method:            call.Method,
		Instance:          call.Instance,
		Workspace:         adminwire.FromWorkspace(call.Workspace),
		Results:           regentv1.ResultSupport(call.Results),
		HostDecides:       call.HostDecides,
		CallId:            call.ID,
	}
	// Protobuf would refuse these too, without saying which is at fault.
	for _, field := range []struct{ name, text string }{
		{"tool name", req.Tool}, {"arguments", req.ArgumentsJson}, {"server", req.Server}, {"grant", req.Grant},
		{"session", req.Session}, {"claims", req.ClaimsJson}, {"method", req.Method}, {"call's id", req.CallId},
	} {
		if !utf8.ValidString(field.text) {
			return nil, fmt.Errorf("invalid UTF-8 in the %s", field.name)
		}
	}
	return req, nil
}

func decision(resp *regentv1.DecideResponse) pdp.Decision {
	verdict, known := adminwire.ToVerdict(resp.GetVerdict())
	if !known {
		return pdp.Decision{
			Reason: fmt.Sprintf("The decision service gave a verdict that this client does not know (%v).", resp.GetVerdict()),
			ID:     resp.GetDecisionId(),
		}
	}
	d := pdp.Decision{
		Verdict:        verdict,
		Rule:           resp.GetRule(),
		Reason:         resp.GetReason(),
		RetryAfter:     resp.GetRetryAfter().AsDuration(),
		ID:             resp.GetDecisionId(),
		ApprovalID:     resp.GetApprovalId(),
		Policy:         resp.GetPolicy(),
		PolicyRevision: resp.GetPolicyRevision(),
		RefundToken:    resp.GetRefundToken(),
		UndoToken:      resp.GetUndoToken(),
		ResultToken:    resp.GetResultToken(),
	}
	for _, q := range resp.GetQuotas() {
		d.Quotas = append(d.Quotas, pdp.Quota{
			Rule:       q.GetRule(),
			Counter:    q.GetCounter(),
			Max:        json.Number(q.GetMax()),
			Remaining:  json.Number(q.GetRemaining()),
			ResetAfter: q.GetResetAfter().AsDuration(),
		})
	}
	return d
}
