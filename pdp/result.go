package pdp

import (
	"context"
	"encoding/json"
	"errors"
)

// A ResultChecker is a [Decider] that also takes tools' results and users'
// messages. The engine and the client are both one.
type ResultChecker interface {
	// CheckResult stores what a result teaches, and says what the agent is to get.
	// Whatever cannot be read, evaluated, stored or reached withholds the result.
	CheckResult(ctx context.Context, result Result) ResultDecision

	// ReportPrompt remembers the words and hosts of a message that the user wrote,
	// for the caller's policies on every server. It must never be given an agent's text.
	ReportPrompt(ctx context.Context, caller Caller, text string) error
}

// Checker returns a decider as a [ResultChecker]. If it is not one, what is
// returned withholds every result and refuses every prompt.
func Checker(decider Decider) ResultChecker {
	if checker, ok := decider.(ResultChecker); ok {
		return checker
	}
	return noChecker{}
}

type noChecker struct{}

func (noChecker) CheckResult(context.Context, Result) ResultDecision {
	return Withheld("The result cannot be checked: the decider takes no results.")
}

func (noChecker) ReportPrompt(context.Context, Caller, string) error {
	return errors.New("the decider takes no prompts")
}

// ResultSupport is what an enforcement point can do with a call's result.
type ResultSupport uint8

// The kinds of support, least first.
const (
	// IgnoresResults never calls [ResultChecker.CheckResult].
	IgnoresResults ResultSupport = iota
	// ReportsResults has a result checked before the agent's next call, but cannot change it.
	ReportsResults
	// ReplacesResults gives the agent only what the check returns.
	ReplacesResults
)

// Result is what came of a call. One with no Body, Error or Unreadable was lost.
type Result struct {
	// Call is the call as it was decided. Regent stores no arguments, so it needs them again.
	// If it has no Tool and no Method, the call is not known. The result then passes
	// only if the caller's policies have no rule for any result.
	Call Call
	// Token is the call's [Decision.ResultToken]. It may be empty if the call has an ID.
	Token string
	// Body is the MCP result, a JSON object.
	Body json.RawMessage
	// Error is the JSON-RPC error object that came in place of a result.
	Error json.RawMessage
	// Unreadable says why a result that came cannot be given, as in "it is larger
	// than the limit of 4194304 bytes". It must not quote the result.
	Unreadable string
	// More says that the call is not over, as when its result names a task. Its
	// later results are checked with the same Token.
	More bool
}

// ResultDecision is the answer to a [Result]. Its zero value withholds.
type ResultDecision struct {
	Action ResultAction
	// Body or Error is what the agent gets in place of the original. A withheld
	// result has a Body, which is a failed tool result with the Reason.
	Body, Error json.RawMessage
	// Reason tells the agent why the result is withheld.
	Reason string
	// Rule, Policy and PolicyRevision name what changed the result, as in a [Decision].
	Rule, Policy, PolicyRevision string
}

// ResultAction is what to do with a result.
type ResultAction uint8

// The actions, strictest first.
const (
	// Withhold keeps all of the result from the agent.
	Withhold ResultAction = iota
	// Replace gives the agent a redacted copy.
	Replace
	// Pass gives the agent the original.
	Pass
)

// Withheld returns the decision that gives the agent a failed result with a reason.
func Withheld(reason string) ResultDecision {
	text, _ := json.Marshal(reason) // Every string can be encoded.
	return ResultDecision{Reason: reason, Body: json.RawMessage(`{"content":[{"type":"text","text":` + string(text) + `}],"isError":true}`)}
}
