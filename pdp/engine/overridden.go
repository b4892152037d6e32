package engine

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/evaluator"
	"github.com/regent/regent/pdp/internal/facts"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/shell/bash"
	"github.com/regent/regent/pdp/internal/shell/pattern"
)

// maxSamples bounds the commands that are tried for one pattern, and maxSampleBytes
// the text of those that are tried together.
const (
	maxSamples     = 16
	maxSampleBytes = 1 << 20
)

// overriddenAllows warns of each allow pattern whose commands a preset refuses. Only
// the Rego knows that, so it is given a sample of them.
func (p *Policy) overriddenAllows() (warnings Diagnostics) {
	for _, entry := range p.document.Entries() {
		var patterns []policy.Pattern
		for _, block := range entry.Shell {
			patterns = append(patterns, block.Allow...)
		}
		if len(patterns) == 0 {
			continue
		}
		tool, found := p.document.ToolWithPresets(entry)
		if !found {
			continue
		}
		var all strings.Builder
		for _, allowed := range patterns {
			for _, sample := range samplesOf(allowed.Text) {
				all.WriteString("(" + sample + ")\n")
			}
		}
		// One evaluation clears most lists, and a hook loads its policy for every call.
		if rules, whole := p.refusingRules(tool, all.String()); rules == nil && whole {
			continue
		}
		for _, allowed := range patterns {
			p.warnIfOverridden(&warnings, tool, allowed)
		}
	}
	return warnings
}

func (p *Policy) warnIfOverridden(warnings *Diagnostics, tool string, allowed policy.Pattern) {
	var rules []string
	for _, sample := range samplesOf(allowed.Text) {
		if runsAsWritten(sample) {
			found, _ := p.refusingRules(tool, sample)
			rules = append(rules, found...)
		}
	}
	slices.Sort(rules)
	for _, rule := range slices.Compact(rules) {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(allowed.Text) // A string always encodes.
		warnings.Warnf(allowed.Position, `an allow pattern cannot override %s, which refuses %s; to allow it, add "except": [{"rule": %q, "pattern": %s, "action": "allow"}]`,
			rule, source.Quote(allowed.Text), rule, strings.TrimSpace(text.String()))
	}
}

// runsAsWritten is false for a command with a script in it, whose commands need
// patterns of their own.
func runsAsWritten(command string) bool {
	analyser := bash.NewAnalyser(maxSampleBytes)
	analyser.Script(bash.Text{Source: command})
	commands := analyser.Result().Commands
	return len(commands) > 0 && !slices.ContainsFunc(commands[:len(commands)-1], func(c bash.Command) bool { return !c.Launches })
}

// refusingRules returns the presets' rules that refuse a script, and whether all of it was judged.
func (p *Policy) refusingRules(tool, script string) (rules []string, whole bool) {
	deadline := time.Now().Add(testDeadline)
	c, err := call.Read(pdp.Call{Tool: tool}, call.Limits{MaxBytes: maxSampleBytes, Deadline: deadline})
	if err != nil {
		return nil, false
	}
	input := facts.Of(c, maxSampleBytes).Running(script).Input(p.program.Needs(tool))
	// At the start of time no exception has ended, so the warnings do not depend on the day.
	findings, err := p.evaluator.Findings(context.Background(), evaluator.Request{Input: input, At: time.Unix(0, 0), Deadline: deadline})
	whole = err == nil
	for _, finding := range findings {
		whole = whole && finding.Kind != evaluator.Unreadable
		if finding.Kind == evaluator.ShellRule && strings.HasPrefix(finding.Rule, "preset/") {
			rules = append(rules, finding.Rule)
		}
	}
	return rules, whole
}

var plainSample = regexp.MustCompile(`^[\w~./:=@,+-]+$`)

// samplesOf returns commands that an allow pattern matches.
func samplesOf(text string) (samples []string) {
	parsed, _ := pattern.ParseAllow(text) // The loader has checked it.
	if len(parsed.Program) == 0 {
		return nil
	}
	words := append([]pattern.Word{parsed.Program}, parsed.Args...)
	if parsed.Rest {
		words = append(words, pattern.Word{{Value: "*", Wild: true}})
	}
	samples = []string{""}
	for _, variable := range parsed.Variables {
		samples[0] += " " + variable.Name + "=" + sampleOf(variable.Value[0])
	}
	for _, alternatives := range words {
		var longer []string
		for _, alternative := range alternatives {
			for _, sample := range samples {
				longer = append(longer, sample+" "+sampleOf(alternative))
			}
		}
		samples = longer[:min(len(longer), maxSamples)]
	}
	return samples
}

func sampleOf(text pattern.Text) string {
	if text.Wild {
		text.Value = strings.ReplaceAll(text.Value, "*", "x")
	}
	if plainSample.MatchString(text.Value) {
		return text.Value
	}
	return "'" + strings.ReplaceAll(text.Value, "'", `'\''`) + "'"
}
