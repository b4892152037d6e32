package adminwire

import (
	"cmp"
	"strings"

	"github.com/regent/regent/pdp"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

// ToResultSupport takes a kind that it does not know for none.
func ToResultSupport(support regentv1.ResultSupport) pdp.ResultSupport {
	if support < 0 || support > regentv1.ResultSupport_RESULT_SUPPORT_REPLACES {
		return pdp.IgnoresResults
	}
	return pdp.ResultSupport(support)
}

var resultActions = map[pdp.ResultAction]regentv1.ResultAction{
	pdp.Withhold: regentv1.ResultAction_RESULT_ACTION_WITHHOLD,
	pdp.Replace:  regentv1.ResultAction_RESULT_ACTION_REPLACE,
	pdp.Pass:     regentv1.ResultAction_RESULT_ACTION_PASS,
}

// FromResultDecision returns the message for a decision on a result.
func FromResultDecision(d pdp.ResultDecision) *regentv1.CheckResultResponse {
	valid := func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
	return &regentv1.CheckResultResponse{
		Action: resultActions[d.Action], ResultJson: valid(string(d.Body)), ErrorJson: valid(string(d.Error)),
		Reason: valid(d.Reason), Rule: valid(d.Rule), Policy: valid(d.Policy), PolicyRevision: d.PolicyRevision,
	}
}

// ToResultDecision withholds the result for an action that it does not know.
func ToResultDecision(m *regentv1.CheckResultResponse) pdp.ResultDecision {
	d := pdp.Withheld(cmp.Or(m.GetReason(), "The decision service gave an answer that this client does not know."))
	for action, wire := range resultActions {
		if wire == m.GetAction() {
			d = pdp.ResultDecision{Action: action, Body: JSON(m.GetResultJson()), Error: JSON(m.GetErrorJson()), Reason: m.GetReason()}
		}
	}
	d.Rule, d.Policy, d.PolicyRevision = m.GetRule(), m.GetPolicy(), m.GetPolicyRevision()
	return d
}

// JSON returns a field's text, or nil if it is empty.
func JSON(text string) []byte {
	if text == "" {
		return nil
	}
	return []byte(text)
}
