package callers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/regent/regent/internal/config"
	"github.com/regent/regent/pdp"
)

// scope decides for one caller on the servers behind one URL. It takes tools by
// the names that the agent sees, and gives policies the servers' own.
type scope struct {
	pdp.Decider
	servers []config.Server
	// bound names those on which the caller has a policy. It is not empty.
	bound []string
}

// split returns the server that a tool belongs to, and its name there. A tool
// with no known prefix belongs to the server that has none, or to a lone one.
func (s scope) split(tool string) (server, name string, err error) {
	for _, candidate := range s.servers {
		if candidate.ToolPrefix == "" {
			server = candidate.Name
		} else if name, ok := strings.CutPrefix(tool, candidate.ToolPrefix); ok {
			return candidate.Name, name, nil
		} else if hasPrefixFold(tool, candidate.ToolPrefix) {
			return "", "", fmt.Errorf("the tool's prefix differs from %q only by case", candidate.ToolPrefix)
		}
	}
	if len(s.servers) == 1 {
		server = s.servers[0].Name
	}
	if server == "" {
		return "", "", fmt.Errorf("the tool %.64q has the prefix of no configured server", tool)
	}
	return server, tool, nil
}

func (s scope) Decide(ctx context.Context, call pdp.Call) pdp.Decision {
	if call.Method != "" && call.Method != pdp.MethodCallTool {
		return s.decideMethod(ctx, call)
	}
	var err error
	if call.Server, call.Tool, err = s.split(call.Tool); err != nil {
		return denial(ctx, err)
	}
	return s.Decider.Decide(ctx, call)
}

// decideMethod asks about each server, as any of them may get the request. If one
// refuses it, the others get back what it spent.
func (s scope) decideMethod(ctx context.Context, call pdp.Call) (decision pdp.Decision) {
	var refund, undo, result string
	for _, call.Server = range s.bound {
		if decision = s.Decider.Decide(ctx, call); !decision.Allowed() {
			_, _ = s.Refund(context.WithoutCancel(ctx), undo) // The refusal stands either way.
			return decision
		}
		refund, undo = strings.TrimSpace(refund+" "+decision.RefundToken), strings.TrimSpace(undo+" "+decision.UndoToken)
		result = strings.TrimSpace(result + " " + decision.ResultToken)
	}
	decision.RefundToken, decision.UndoToken, decision.ResultToken = refund, undo, result
	return decision
}

// Refund takes the tokens of several servers, as decideMethod joins them.
func (s scope) Refund(ctx context.Context, tokens string) (refunded bool, err error) {
	for token := range strings.FieldsSeq(tokens) {
		one, failure := s.Decider.Refund(ctx, token)
		refunded, err = refunded || one, errors.Join(err, failure)
	}
	return refunded, err
}

func (s scope) FilterTools(ctx context.Context, caller pdp.Caller, tools []string) ([]string, error) {
	type serverTool struct{ server, name string }
	asked := map[string][]string{}
	for _, tool := range tools {
		if server, name, err := s.split(tool); err == nil {
			asked[server] = append(asked[server], name)
		}
	}
	visible := map[serverTool]bool{}
	for _, caller.Server = range s.bound {
		names, err := s.Decider.FilterTools(ctx, caller, asked[caller.Server])
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			visible[serverTool{caller.Server, name}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(tools), func(tool string) bool {
		server, name, err := s.split(tool)
		return err != nil || !visible[serverTool{server, name}]
	}), nil
}

// CheckDefinitions shows each server its own tools, less their prefix.
func (s scope) CheckDefinitions(ctx context.Context, caller pdp.Caller, listed pdp.Definitions) (all pdp.Changed, _ error) {
	for _, caller.Server = range s.bound {
		own, listedAs := pdp.Definitions{Instructions: listed.Instructions}, map[string][]string{}
		for _, tool := range listed.Tools {
			if server, name, err := s.split(tool.Name); err == nil && server == caller.Server {
				own.Tools, listedAs[name] = append(own.Tools, pdp.ToolDefinition{Name: name, JSON: tool.JSON}), append(listedAs[name], tool.Name)
			}
		}
		changed, err := pdp.CheckDefinitions(ctx, s.Decider, caller, own)
		if err != nil {
			return pdp.Changed{}, err
		}
		for _, name := range changed.Tools {
			all.Tools = append(all.Tools, listedAs[name]...)
		}
		all.Instructions = all.Instructions || changed.Instructions
	}
	return all, nil
}

// CheckResult names the result's tool as Decide did. A method's result may be from
// any of the servers, as may that of an unknown call, so each has its say.
func (s scope) CheckResult(ctx context.Context, result pdp.Result) pdp.ResultDecision {
	checker, servers := pdp.Checker(s.Decider), s.bound
	if call := &result.Call; call.Method == "" && call.Tool != "" || call.Method == pdp.MethodCallTool {
		server, tool, err := s.split(call.Tool)
		if err != nil {
			return pdp.Withheld(denial(ctx, err).Reason)
		}
		servers, call.Tool = []string{server}, tool
	}
	last := pdp.ResultDecision{Action: pdp.Pass}
	for _, result.Call.Server = range servers {
		switch decision := checker.CheckResult(ctx, result); decision.Action {
		case pdp.Pass:
		case pdp.Replace:
			last, result.Body, result.Error = decision, decision.Body, decision.Error
		default:
			return decision
		}
	}
	return last
}

func (s scope) ReportPrompt(ctx context.Context, caller pdp.Caller, text string) error {
	return pdp.Checker(s.Decider).ReportPrompt(ctx, caller, text)
}
