package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/regent/regent/pdp"
)

// A suiteCall is one row of the suite that every adapter must answer alike.
type suiteCall struct {
	name string
	// A row is a tool with its arguments, another method, or a whole message.
	tool, arguments, method, message string

	want pdp.Verdict
	// says is part of the reason, where every adapter gives the same one.
	says string
}

const suiteRequestLimit = 65536

// suiteCalls run in order, from empty counts.
var suiteCalls = []suiteCall{
	{name: "a listed tool", tool: "read", arguments: `{}`, want: pdp.Allow},
	{name: "null arguments", tool: "read", arguments: `null`, want: pdp.Allow},
	{name: "unusual but honest text", tool: "read", arguments: `{"a":"é\u0000\ud83d\ude00\n","A":[ null ,-0.0]}`, want: pdp.Allow},
	{name: "an unlisted tool", tool: "wipe", arguments: `{}`, says: "does not allow this tool"},
	{name: "a miscased tool", tool: "Read", arguments: `{}`, says: "does not allow this tool"},
	{name: "a hidden tool", tool: "debug_dump", arguments: `{}`, says: "not available"},
	{name: "no tool", arguments: `{}`},

	{name: "within a bound", tool: "pay", arguments: `{"amount":100}`, want: pdp.Allow},
	{name: "past a bound", tool: "pay", arguments: `{"amount":9e2}`, says: "Pay at most 500 €."},
	{name: "barely past a bound", tool: "pay", arguments: `{"amount":500.00000000000000001}`, says: "Pay at most"},
	{name: "an escaped key", tool: "pay", arguments: `{"\u0061mount":900}`, says: "Pay at most"},
	{name: "a number as text", tool: "pay", arguments: `{"amount":"900"}`, says: "number"},
	{name: "a miscased key", tool: "pay", arguments: `{"Amount":900}`, says: "case"},
	{name: "an approval", tool: "pay", arguments: `{"amount":200}`, want: pdp.ApprovalRequired, says: "That is a lot."},
	{name: "a number past 2^53", tool: "lookup", arguments: `{"id":9007199254740993}`, says: "sealed"},
	{name: "its neighbour", tool: "lookup", arguments: `{"id":9007199254740992}`, want: pdp.Allow},
	{name: "a denied command", tool: "run", arguments: `{"command":"ls; sudo rm -fr x"}`, says: "rm -"},
	{name: "its words as text", tool: "run", arguments: `{"command":"echo rm -fr x"}`, want: pdp.Allow},

	{name: "within a quota", tool: "notify", arguments: `{"n":2}`, want: pdp.Allow},
	{name: "more than is left", tool: "notify", arguments: `{"n":2}`, want: pdp.RateLimited, says: "Enough notes."},
	{name: "malformed, so spending nothing", tool: "notify", arguments: `{"n":1,"n":1}`},
	{name: "the last of a quota", tool: "notify", arguments: `{"n":1}`, want: pdp.Allow},
	{name: "a spent quota", tool: "notify", arguments: `{"n":1}`, want: pdp.RateLimited, says: "Enough notes."},

	{name: "a repeated key", tool: "pay", arguments: `{"amount":900,"amount":5}`, says: "amount"},
	{name: "a repeat under an escape", tool: "read", arguments: `{"x":[{"a":1,"\u0061":2}]}`},
	{name: "invalid UTF-8", tool: "read", arguments: "{\"a\":\"\xff\"}"},
	{name: "an unpaired surrogate", tool: "read", arguments: `{"a":"\ud800"}`},
	{name: "arguments in an array", tool: "read", arguments: `[5]`, says: "object"},
	{name: "arguments in a string", tool: "read", arguments: `"{}"`, says: "object"},
	{name: "cut short", tool: "read", arguments: `{"a":`},
	{name: "a trailing comma", tool: "read", arguments: `{"a":1,}`},
	{name: "a huge exponent", tool: "pay", arguments: `{"amount":1e999999999}`},
	{name: "as deep as may be", tool: "read", arguments: nestedObjects(pdp.MaxJSONDepth), want: pdp.Allow},
	{name: "too deep", tool: "read", arguments: nestedObjects(pdp.MaxJSONDepth + 1), says: "128"},
	{name: "large", tool: "read", arguments: objectWithText(suiteRequestLimit - 1000), want: pdp.Allow},
	{name: "too large", tool: "read", arguments: objectWithText(suiteRequestLimit), says: fmt.Sprint(suiteRequestLimit)},

	{name: "another method", method: "prompts/list", want: pdp.Allow},
	{name: "a method that gets the default", method: "prompts/get", says: "added to the policy's"},
	{name: "a denied method", method: "resources/list", says: "this MCP method"},

	{name: "a miscased method", message: `{"jsonrpc":"2.0","id":7,"method":"Tools/Call","params":{"name":"wipe"}}`, says: "case"},
	{name: "two names", message: `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"read","Name":"wipe"}}`, says: "case"},
	{name: "no id", message: `{"jsonrpc":"2.0","method":"tools/call","params":{"name":"read"}}`, says: "call has no"},
	{name: "a batch", message: `[{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"read"}}]`, says: "batch"},
	{name: "two messages", message: `{"jsonrpc":"2.0","id":7,"method":"ping"}{}`, says: "more after"},
	{name: "a byte-order mark", message: "\uFEFF" + `{"jsonrpc":"2.0","id":7,"method":"ping"}`, says: "byte-order mark"},

	{name: "the next call", tool: "read", arguments: `{}`, want: pdp.Allow},
}

func nestedObjects(depth int) string {
	return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth)
}

func objectWithText(length int) string { return `{"a":"` + strings.Repeat("x", length) + `"}` }

func (c suiteCall) jsonRPC() string {
	if c.method != "" {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":%q}`, c.method)
	}
	return cmp.Or(c.message,
		fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, c.tool, c.arguments))
}

// An adapter is one of the ways that a call reaches Regent.
type adapter struct {
	// open starts Regent with the given flags.
	open func(t *testing.T, flags []string) askFunc
	// cannot lists what the adapter is unable to carry.
	cannot []unsupported
}

// unsupported is a kind of row that an adapter cannot carry, and why.
type unsupported struct {
	holds func(suiteCall) bool
	why   string
}

// An askFunc returns a call's verdict, and the text that came with it.
type askFunc func(t *testing.T, call suiteCall) (pdp.Verdict, string)

var (
	messageRows = unsupported{func(c suiteCall) bool { return c.message != "" }, "it takes a call's fields, not a JSON-RPC message"}
	methodRows  = unsupported{func(c suiteCall) bool { return c.method != "" }, "hosts run hooks for tool calls alone"}
)

var adapters = map[string]adapter{
	"gRPC":                  {open: grpcAdapter, cannot: []unsupported{messageRows}},
	"ext_authz":             {open: extAuthzAdapter},
	"proxy, stdio to child": {open: childAdapter},
	"proxy, stdio to HTTP":  {open: remoteAdapter},
	"proxy, HTTP":           {open: listeningAdapter},
	"forward auth, Traefik": {open: forwardAuthAdapter("/forward-auth/traefik")},
	"forward auth, nginx":   {open: forwardAuthAdapter("/forward-auth/nginx")},
	"forward auth, Envoy":   {open: forwardAuthAdapter(shippedPathPrefix() + "/mcp")},
	"AuthZEN":               {open: authzenAdapter, cannot: []unsupported{messageRows}},
	"hook, Claude Code":     {open: hookAdapter("claude", preToolUseEvent), cannot: []unsupported{messageRows, methodRows}},
	"hook, Codex":           {open: hookAdapter("codex", preToolUseEvent), cannot: []unsupported{messageRows, methodRows}},
	"hook, Gemini CLI":      {open: hookAdapter("gemini", beforeToolEvent), cannot: []unsupported{messageRows, methodRows}},
	"hook, Cursor":          {open: hookAdapter("cursor", beforeMCPEvent), cannot: []unsupported{messageRows, methodRows}},
}

func TestOneSuiteThroughEveryAdapter(t *testing.T) {
	for name, d := range adapters {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d.runSuite(t)
		})
	}
}

func (d adapter) runSuite(t *testing.T) {
	ask := d.open(t, []string{
		"-p", "testdata/suite.json", "--state", t.TempDir(),
		"--deadline", maxWait.String(), "--max-request-bytes", fmt.Sprint(suiteRequestLimit),
	})
	for _, call := range suiteCalls {
		if i := slices.IndexFunc(d.cannot, func(g unsupported) bool { return g.holds(call) }); i >= 0 {
			t.Logf("cannot carry %s: %s", call.name, d.cannot[i].why)
			continue
		}
		t.Run(call.name, func(t *testing.T) {
			if got, text := ask(t, call); got != call.want || !strings.Contains(text, call.says) {
				t.Errorf("got %v, %q; want %v, with %q", got, text, call.want, call.says)
			}
		})
	}
}
