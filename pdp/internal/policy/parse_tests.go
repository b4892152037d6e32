package policy

import (
	"encoding/json"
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

var testShape = jsonc.Shape{
	Noun:     "a test",
	Fields:   []string{"name", "tool", "method", "arguments", "grant", "session", "server", "claims", "at", "repeat", "expect"},
	Required: map[string]string{"expect": `"deny"`},
	Mistakes: map[string]string{
		"description": "name", "args": "arguments", "input": "arguments", "params": "arguments",
		"time": "at", "times": "repeat", "count": "repeat", "verdict": "expect", "want": "expect",
	},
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
	test := Test{Origin: origin(n), Repeat: 1}
	fields := l.Fields(n, &testShape)
	read(fields, "name", &test.Name, l.Text)
	read(fields, "tool", &test.Call.Tool, l.NonEmpty)
	read(fields, "method", &test.Call.Method, l.NonEmpty)
	switch isToolCall := fields.Get("method") == nil || test.Call.Method == pdp.MethodCallTool; {
	case n.Kind != jsonc.Object:
	case isToolCall && fields.Get("tool") == nil:
		l.Errorf(n, `a test needs "tool", or "method" for another MCP method; add "tool": "NAME"`)
	case !isToolCall && fields.Get("tool") != nil:
		l.Errorf(fields.Get("tool"), `a test of another method than "tools/call" has no "tool"`)
	}
	read(fields, "arguments", &test.Call.Arguments, l.rawObject)
	read(fields, "grant", &test.Call.Grant, l.Text)
	read(fields, "session", &test.Call.Session, l.Text)
	read(fields, "server", &test.Call.Server, l.Text)
	read(fields, "claims", &test.Call.Claims, l.rawObject)
	read(fields, "at", &test.At, l.instant)
	read(fields, "repeat", &test.Repeat, l.repeat)
	read(fields, "expect", &test.Expect, l.verdict)
	return test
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
	at, err := time.Parse(time.RFC3339, n.Text)
	if err != nil {
		l.Errorf(n, `"at" must be a time with its zone, such as "2026-01-05T10:00:00Z", not %s`, source.Quote(n.Text))
	} else if year := at.UTC().Year(); year < firstYear || year > lastYear {
		l.Errorf(n, `"at" must lie in the years %d to %d`, firstYear, lastYear)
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
