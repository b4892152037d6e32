package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/regent/regent/internal/printable"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

// explainedResult is a decision and how it came about, as check prints it.
type explainedResult struct {
	decisionResult
	Shadow   []decisionlog.Outcome `json:"shadow,omitempty"`
	Policies []explainedPolicy     `json:"explanation"`
}

type explainedPolicy struct {
	Policy    string                   `json:"policy"`
	Revision  string                   `json:"policy_revision"`
	Tool      string                   `json:"tool,omitempty"`
	Shadow    bool                     `json:"shadow,omitempty"`
	Rules     []explainedRule          `json:"rules"`
	Commands  []explainedCommand       `json:"commands,omitempty"`
	History   []admin.Remembered       `json:"history,omitempty"`
	Terminals []engine.TerminalOutcome `json:"terminals,omitempty"`
	Printed   []string                 `json:"printed,omitempty"`
	Failure   string                   `json:"failure,omitempty"`
}

type explainedRule struct {
	Rule string `json:"rule"`
	engine.Position
	// Verdict is absent for a rule that does not apply.
	Verdict   *pdp.Verdict      `json:"verdict,omitempty"`
	Detail    string            `json:"detail,omitempty"`
	Approvers []admin.Approvers `json:"approvers,omitempty"`
}

type explainedCommand struct {
	Text    string      `json:"command"`
	Verdict pdp.Verdict `json:"verdict"`
	Rule    string      `json:"rule,omitempty"`
}

func newExplainedResult(x engine.Explanation) explainedResult {
	result := explainedResult{decisionResult: newDecisionResult(x.Decision), Shadow: x.Shadow, Policies: []explainedPolicy{}}
	for _, p := range x.Policies {
		policy := explainedPolicy{Policy: p.Name, Revision: p.Revision, Tool: p.Tool, Shadow: p.Shadow, Failure: p.Failure, History: p.History, Terminals: p.Terminals, Printed: p.Printed, Rules: []explainedRule{}}
		for _, r := range p.Rules {
			rule := explainedRule{Rule: r.Name, Position: r.Position, Detail: r.Detail, Approvers: r.Approvers}
			if r.Applies {
				rule.Verdict = &r.Verdict
			}
			policy.Rules = append(policy.Rules, rule)
		}
		for _, command := range p.Commands {
			policy.Commands = append(policy.Commands, explainedCommand(command))
		}
		result.Policies = append(result.Policies, policy)
	}
	return result
}

// explanationJSON is what the console's playground shows.
func explanationJSON(x engine.Explanation) (json.RawMessage, error) {
	return json.Marshal(newExplainedResult(x))
}

func (r explainedResult) String() string {
	var b strings.Builder
	b.WriteString(r.decisionResult.String())
	for _, p := range r.Policies {
		name := printable.Line(p.Policy)
		if p.Shadow {
			name += " (shadow)"
		}
		if p.Tool != "" {
			name += " for the inner call of " + word(p.Tool)
		}
		var printed [][]string
		for _, line := range p.Printed {
			printed = append(printed, []string{line})
		}
		b.WriteString(section("Printed by "+name+":", printed))
		if p.Failure != "" {
			fmt.Fprintf(&b, "\n\n%s cannot be evaluated:\n  %s", name, printable.Line(p.Failure))
			continue
		}
		var rules, commands, remembered [][]string
		for _, name := range p.History {
			remembered = append(remembered, []string{name.Name, describeSource(name), "decision " + name.DecisionID})
		}
		for _, terminal := range p.Terminals {
			remembered = append(remembered, []string{terminal.Name, terminal.State})
		}
		for _, rule := range p.Rules {
			verdict, place := "-", fmt.Sprintf("%s:%d", rule.File, rule.Line)
			if rule.Verdict != nil {
				verdict = rule.Verdict.String()
			}
			if !strings.HasPrefix(rule.Rule, "/") {
				rule.Rule = "custom"
			}
			for _, approvers := range rule.Approvers {
				rule.Detail = strings.TrimSpace(rule.Detail + " (needs " + approvers.String() + ")")
			}
			rules = append(rules, []string{verdict, place, rule.Rule, rule.Detail})
		}
		for _, command := range p.Commands {
			commands = append(commands, []string{command.Verdict.String(), command.Text, command.Rule})
		}
		b.WriteString(section("Rules of "+name+":", rules) + section("Commands, by the shell rules:", commands) + section("Remembered:", remembered))
	}
	return b.String()
}

// section lays rows out in columns under a heading, if there are any.
func section(heading string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	var table strings.Builder
	w := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(w, "\t", printable.Line(cell))
		}
		fmt.Fprintln(w)
	}
	_ = w.Flush() // A strings.Builder takes everything.
	lines := []string{"\n\n" + heading}
	for line := range strings.Lines(table.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return strings.Join(lines, "\n")
}
