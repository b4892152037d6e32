// Package mcpguard guards a server built on the official MCP SDK from inside its
// process:
//
//	mcpguard.Guard(server, decider, mcpguard.Options{})
package mcpguard

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/adapters/internal/relay"
	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/pdp"
)

// Options configure [Guard]. The zero value names the default caller.
type Options struct {
	// Caller names the caller of a request, which is denied if it fails. An empty
	// Session is taken from the request.
	Caller func(context.Context, sdk.Request) (pdp.Caller, error)
	// Logger is told of panics and failed refunds. Nil means [slog.Default].
	Logger *slog.Logger
}

// Guard puts each of a server's requests to the decider, filters its list of tools
// and has its results checked. Call it before adding any middleware that rewrites
// requests, so that it judges what the tools get.
func Guard(server *sdk.Server, decider pdp.Decider, opts Options) {
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return guard{mcp.Gate{Decider: decider, Logger: opts.Logger}, opts, new(relay.Rounds), next}.handle
	})
}

type guard struct {
	gate   mcp.Gate
	opts   Options
	rounds *relay.Rounds
	next   sdk.MethodHandler
}

func (g guard) handle(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
	call, err := g.read(ctx, method, req)
	if err != nil {
		return refuse(method, mcp.DenialText(pdp.Decision{Reason: "The call cannot be read: " + err.Error() + "."}))
	}
	decision, expect := g.rounds.Decide(inTrace(ctx, req), g.gate, call, continuedState(req))
	if !decision.Allowed() {
		return refuse(method, mcp.DenialText(decision))
	}
	if ctx.Err() != nil {
		g.gate.Refund(ctx, mcp.UndoToken(decision))
		return nil, ctx.Err()
	}
	result, err := g.next(ctx, method, req)
	state, more := awaitedState(result)
	switch {
	case more:
		expect(state)
	case err == nil:
		result, err = g.visible(ctx, call.Caller, result)
	case wireError(err).Code == jsonrpc.CodeMethodNotFound:
		g.gate.Refund(ctx, mcp.UndoToken(decision))
	}
	if decision.ResultToken == "" {
		return result, err
	}
	return g.check(ctx, pdp.Result{Call: call, Token: decision.ResultToken, More: more}, result, err)
}

// inTrace joins the trace in a request's headers, or else the one in a tool call's _meta.
func inTrace(ctx context.Context, req sdk.Request) context.Context {
	if extra := req.GetExtra(); extra != nil {
		ctx = observe.InTrace(ctx, observe.Traceparent(extra.Header["Traceparent"]...))
	}
	if params, ok := req.GetParams().(*sdk.CallToolParamsRaw); ok {
		traceparent, _ := params.Meta["traceparent"].(string)
		ctx = observe.InTrace(ctx, traceparent)
	}
	return ctx
}

func (g guard) read(ctx context.Context, method string, req sdk.Request) (call pdp.Call, err error) {
	call = pdp.Call{Method: method, Results: pdp.ReplacesResults}
	if g.opts.Caller != nil {
		if call.Caller, err = g.opts.Caller(ctx, req); err != nil {
			return call, fmt.Errorf("identifying the caller: %w", err)
		}
	}
	call.Session = cmp.Or(call.Session, req.GetSession().ID())
	if params, ok := req.GetParams().(*sdk.CallToolParamsRaw); ok {
		call.Tool, call.Arguments = params.Name, params.Arguments
		return call, nil
	}
	params, err := json.Marshal(req.GetParams())
	if err == nil && string(params) != "null" {
		call.Arguments = mcp.Asked(params)
	}
	return call, err
}

// visible leaves out the tools that are hidden, and what is not as it was pinned.
func (g guard) visible(ctx context.Context, caller pdp.Caller, result sdk.Result) (sdk.Result, error) {
	pinned := func(instructions string) string {
		if instructions == "" {
			return ""
		}
		if changed, err := pdp.CheckDefinitions(ctx, g.gate.Decider, caller, pdp.Definitions{Instructions: instructions}); err != nil || changed.Instructions {
			return ""
		}
		return instructions
	}
	switch r := result.(type) {
	case *sdk.InitializeResult:
		r.Instructions = pinned(r.Instructions)
	case *sdk.DiscoverResult:
		r.Instructions = pinned(r.Instructions)
	case *sdk.ListToolsResult:
		tools, err := g.filter(ctx, caller, r.Tools)
		if err != nil {
			return nil, &jsonrpc.Error{Code: mcp.CodeFailed, Message: "The server's tool list could not be filtered: " + err.Error() + "."}
		}
		list := *r
		list.Tools, list.CacheScope = tools, "private"
		return &list, nil
	}
	return result, nil
}

func (g guard) filter(ctx context.Context, caller pdp.Caller, tools []*sdk.Tool) ([]*sdk.Tool, error) {
	var definitions []pdp.ToolDefinition
	byName := make(map[string]*sdk.Tool, len(tools))
	for _, tool := range tools {
		text, err := json.Marshal(tool)
		if err != nil {
			return nil, err
		}
		definitions, byName[tool.Name] = append(definitions, pdp.ToolDefinition{Name: tool.Name, JSON: text}), tool
	}
	names, err := g.gate.Visible(ctx, caller, definitions)
	visible := make([]*sdk.Tool, 0, len(names))
	for _, name := range names {
		if tool := byName[name]; tool != nil {
			visible = append(visible, tool)
		}
	}
	return visible, err
}

// check returns what the client gets of a result or an error.
func (g guard) check(ctx context.Context, outcome pdp.Result, result sdk.Result, failure error) (sdk.Result, error) {
	var err error
	if failure != nil {
		outcome.Error, err = json.Marshal(wireError(failure))
	} else {
		outcome.Body, err = json.Marshal(result)
	}
	if err != nil {
		outcome.Unreadable = "it cannot be written as JSON"
	}
	d := g.gate.CheckResult(ctx, outcome)
	switch {
	case d.Action == pdp.Pass:
		return result, failure
	case d.Action == pdp.Replace && failure != nil:
		if redacted := new(jsonrpc.Error); json.Unmarshal(d.Error, redacted) == nil {
			return nil, redacted
		}
	case d.Action == pdp.Replace:
		if redacted, err := decodeLike(result, d.Body); err == nil {
			return redacted, nil
		}
	}
	return refuse(outcome.Call.Method, cmp.Or(d.Reason, "The call ran, but its result is withheld: the redacted copy does not fit its type."))
}

// decodeLike reads a result of the same type as another, which outer middleware expects.
func decodeLike(original sdk.Result, text []byte) (sdk.Result, error) {
	kind := reflect.TypeOf(original)
	if kind == nil || kind.Kind() != reflect.Pointer {
		return nil, errors.New("the result is not a pointer")
	}
	result := reflect.New(kind.Elem()).Interface().(sdk.Result)
	if err := json.Unmarshal(text, result); err != nil {
		return nil, err
	}
	if called, ok := result.(*sdk.CallToolResult); ok && called.StructuredContent != nil {
		// Decoding has rounded large numbers.
		var exact struct{ StructuredContent json.RawMessage }
		err := json.Unmarshal(text, &exact)
		called.StructuredContent = exact.StructuredContent
		return called, err
	}
	return result, nil
}

// wireError returns an error as the SDK will send it.
func wireError(err error) *jsonrpc.Error {
	wire := &jsonrpc.Error{Message: err.Error()}
	if wrapped, ok := errors.AsType[*jsonrpc.Error](err); ok {
		wire.Code, wire.Data = wrapped.Code, wrapped.Data
	}
	return wire
}

// refuse answers a tool's call with a failed result, which clients show to the model.
func refuse(method, text string) (sdk.Result, error) {
	if method != pdp.MethodCallTool {
		return nil, &jsonrpc.Error{Code: mcp.CodeDenied, Message: text}
	}
	// Only decoding can set the result's type.
	return decodeLike(&sdk.CallToolResult{}, mcp.FailedResult(mcp.Quote(text)))
}
