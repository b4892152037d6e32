package policy

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/jsonc"
)

// maxRepeat keeps a test short, as tests run each time that the policy loads.
const maxRepeat = 100_000

// The years that a test's clock may be set to. Any window around them fits a
// count of nanoseconds since 1970.
const firstYear, lastYear = 1970, 2200

var stepShape = jsonc.Shape{
	Noun: "a step",
	Fields: []string{
		"tool", "method", "arguments", "grant", "session", "server", "claims", "at", "after", "repeat", "expect",
		"result", "result_has", "result_lacks", "prompt",
	},
	Mistakes: map[string]string{
		"args": "arguments", "input": "arguments", "params": "arguments",
		"time": "at", "times": "repeat", "count": "repeat", "verdict": "expect", "want": "expect",
	},
}

// testShape has the fields of a step, which are those of the test's last one.
func testShape(hasSteps bool) *jsonc.Shape {
	shape := jsonc.Shape{Noun: "a test", Fields: append([]string{"name", "steps"}, stepShape.Fields...), Mistakes: maps.Clone(stepShape.Mistakes)}
	if shape.Mistakes["description"] = "name"; !hasSteps {
		shape.Required = map[string]string{"expect": `"deny"`}
	}
	return &shape
}

var verdicts = jsonc.Keywords[string]{
	Noun: "verdict",
	Words: []string{
		pdp.Allow.String(), pdp.Deny.String(), pdp.ApprovalRequired.String(), pdp.RateLimited.String(),
		string(RequireApproval),
	},
	Mistakes: map[string]string{"denied": "deny", "block": "deny", "ask": "approval_required", "approval": "approval_required"},
}

func (l *loader) test(n *jsonc.Node) Test {
	test, first := Test{Origin: origin(n)}, TestStep{Repeat: 1, Expect: pdp.Allow}
	fields := l.Fields(n, testShape(n.Member("steps") != nil))
	read(fields, "name", &test.Name, l.Text)
	last := l.step(fields, first)
	first.Call.Caller, first.At = last.Call.Caller, last.At
	read(fields, "steps", &test.Steps, listOf(l, func(n *jsonc.Node) TestStep {
		fields := l.Fields(n, &stepShape)
		step := l.step(fields, first)
		l.checkStep(n, fields, step)
		first.At = time.Time{}
		return step
	}))
	if len(test.Steps) == 0 || slices.ContainsFunc([]string{"tool", "method", "prompt"}, func(name string) bool { return fields.Get(name) != nil }) {
		l.checkStep(n, fields, last)
		last.At = first.At
		test.Steps = append(test.Steps, last)
		return test
	}
	for _, name := range []string{"arguments", "after", "repeat", "result", "result_has", "result_lacks"} {
		fields.Each(name, func(n *jsonc.Node) { l.Errorf(n, `%q belongs on one of the test's "steps"`, name) })
	}
	fields.Each("expect", func(*jsonc.Node) { test.Steps[len(test.Steps)-1].Expect = last.Expect })
	return test
}

// step reads the fields that are given, over those of step.
func (l *loader) step(fields jsonc.Fields, step TestStep) TestStep {
	texts := func(n *jsonc.Node) []string { return each(jsonc.OneOrList(n), l.NonEmpty) }
	read(fields, "tool", &step.Call.Tool, l.NonEmpty)
	read(fields, "method", &step.Call.Method, l.NonEmpty)
	read(fields, "arguments", &step.Call.Arguments, l.rawObject)
	read(fields, "grant", &step.Call.Grant, l.Text)
	read(fields, "session", &step.Call.Session, l.Text)
	read(fields, "server", &step.Call.Server, l.Text)
	read(fields, "claims", &step.Call.Claims, l.rawObject)
	read(fields, "result", &step.Result, l.rawObject)
	read(fields, "result_has", &step.ResultHas, texts)
	read(fields, "result_lacks", &step.ResultLacks, texts)
	read(fields, "prompt", &step.Prompt, func(n *jsonc.Node) *string { return new(l.Text(n)) })
	read(fields, "at", &step.At, l.instant)
	read(fields, "after", &step.After, l.lifetime)
	read(fields, "repeat", &step.Repeat, l.repeat)
	read(fields, "expect", &step.Expect, l.verdict)
	return step
}

func (l *loader) checkStep(n *jsonc.Node, fields jsonc.Fields, step TestStep) {
	switch isToolCall := fields.Get("method") == nil || step.Call.Method == pdp.MethodCallTool; {
	case n.Kind != jsonc.Object:
	case step.Prompt != nil:
		if fields.Get("tool") != nil || fields.Get("method") != nil {
			l.Errorf(fields.Get("prompt"), `a prompt stands in place of a call; give each one of the test's "steps"`)
		}
	case isToolCall && fields.Get("tool") == nil:
		l.Errorf(n, `a test needs "tool", or "method" for another MCP method; add "tool": "NAME"`)
	case !isToolCall && fields.Get("tool") != nil:
		l.Errorf(fields.Get("tool"), `a test of another method than "tools/call" has no "tool"`)
	}
}

func (l *loader) rawObject(n *jsonc.Node) json.RawMessage {
	if !l.Is(n, jsonc.Object) {
		return nil
	}
	return n.JSON()
}

func (l *loader) instant(n *jsonc.Node) time.Time {
	if !l.Is(n, jsonc.String) {
		return time.Time{}
	}
	at, ok := source.ParseTime(n.Text)
	if !ok {
		l.Errorf(n, `%s must be a time with its zone, such as "2026-01-05T10:00:00Z", not %s`, n.Name(), source.Quote(n.Text))
	} else if year := at.UTC().Year(); year < firstYear || year > lastYear {
		l.Errorf(n, `%s must lie in the years %d to %d`, n.Name(), firstYear, lastYear)
	}
	return at.UTC()
}

func (l *loader) repeat(n *jsonc.Node) int {
	text, ok := l.numeral(n, "a number")
	count, err := strconv.Atoi(text)
	if ok && (err != nil || count < 1 || count > maxRepeat) {
		l.Errorf(n, `"repeat" must be a whole number from 1 to %d, not %s`, maxRepeat, source.Quote(text))
	}
	return count
}

func (l *loader) verdict(n *jsonc.Node) pdp.Verdict {
	var verdict pdp.Verdict
	if verdict.UnmarshalText([]byte(verdicts.Read(&l.Checker, n))) != nil {
		return pdp.ApprovalRequired // It is spelt as the action.
	}
	return verdict
}
