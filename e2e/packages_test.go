//go:build e2e

package e2e

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/regent/regent/adapters/mcpguard"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/client"
)

// A packagePeer is a program that uses one of Regent's packages. It takes its peerOptions as a last argument.
//
// A client answers each line of Tool, Method and Arguments with one of Verdict and Text. An MCP server speaks over
// stdio. Each of its tools notes that it ran, and then says its argument "say" or fails with "fail" and "code".
// The tool "ask" first answers input_required, until it has the requestState "asked".
type packagePeer []string

type peerOptions struct {
	// Address is Regent's. A server with none is not guarded.
	Address                              string
	TimeoutMs                            int64
	TokenFile, CAFile, CertFile, KeyFile string
	// Tools has the description of each.
	Tools        map[string]string
	Instructions string
	// Runs is the file in which tools note their names.
	Runs string
}

const (
	pythonPeer = "../adapters/python/tests/peer.py"
	nodePeer   = "../adapters/typescript/test/peer.js"
	// goPeer is the argument that makes the test binary a peer.
	goPeer = "mcp-peer"
)

var (
	packagePython  = must(filepath.Abs("../bin/venv-sdk/bin/python"))
	packageClients = map[string]packagePeer{
		"Python":        {packagePython, pythonPeer, "blocking"},
		"Python, async": {packagePython, pythonPeer, "async"},
		"TypeScript":    {"node", nodePeer, "client"},
	}
	guardedServers = map[string]packagePeer{
		"Go":         {must(os.Executable()), goPeer},
		"Python":     {packagePython, pythonPeer, "mcp"},
		"TypeScript": {"node", nodePeer, "mcp"},
	}
)

func init() {
	if len(os.Args) != 3 || os.Args[1] != goPeer {
		return
	}
	var o peerOptions
	must(0, json.Unmarshal([]byte(os.Args[2]), &o))
	server := mcp.NewServer(&mcp.Implementation{Name: "peer"}, &mcp.ServerOptions{Instructions: o.Instructions})
	for name, description := range o.Tools {
		server.AddTool(&mcp.Tool{Name: name, Description: description, InputSchema: map[string]any{"type": "object"}}, o.runTool)
	}
	if o.Address != "" {
		mcpguard.Guard(server, must(client.New(o.Address, client.Options{Timeout: time.Duration(o.TimeoutMs) * time.Millisecond})), mcpguard.Options{})
	}
	_ = server.Run(context.Background(), &mcp.StdioTransport{}) // The test reports what is missing.
	os.Exit(0)
}

func (o peerOptions) runTool(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	runs := must(os.OpenFile(o.Runs, os.O_APPEND|os.O_WRONLY, 0))
	defer runs.Close()
	fmt.Fprintln(runs, req.Params.Name)
	if req.Params.Name == "ask" && req.Params.RequestState != "asked" {
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{}, RequestState: "asked"}, nil
	}
	var args struct {
		Say, Fail string
		Code      int64
	}
	if _ = json.Unmarshal(req.Params.Arguments, &args); args.Fail != "" { // There may be no arguments.
		return nil, &jsonrpc.Error{Code: args.Code, Message: args.Fail}
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: cmp.Or(args.Say, "ran")}}}, nil
}

func (p packagePeer) command(o peerOptions) *exec.Cmd {
	o.TimeoutMs = cmp.Or(o.TimeoutMs, maxWait.Milliseconds())
	cmd := exec.Command(p[0], p[1:]...)
	cmd.Args = append(cmd.Args, string(must(json.Marshal(o))))
	cmd.Env = append(os.Environ(), "PYTHONPATH=../adapters/python/src")
	return cmd
}

type runningPeer struct {
	in   io.Writer
	out  *bufio.Reader
	runs string
}

func (p packagePeer) start(t *testing.T, o peerOptions) runningPeer {
	o.Runs = filepath.Join(t.TempDir(), "runs")
	check(t, os.WriteFile(o.Runs, nil, 0o600))
	if o.Tools == nil {
		o.Tools = map[string]string{"read": "", "debug_dump": "", "lookup": "", "pay": "", "run": "", "notify": "", "wipe": "", "ask": ""}
	}
	cmd := p.command(o)
	cmd.Stderr = t.Output()
	peer := runningPeer{must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe())), o.Runs}
	startUntilCleanup(t, cmd, os.Kill)
	return peer
}

func (p runningPeer) exchange(t *testing.T, line string) string {
	t.Helper()
	must(fmt.Fprintln(p.in, line))
	reply, err := p.out.ReadString('\n')
	check(t, err)
	return reply
}

func (p runningPeer) ran() int { return strings.Count(string(must(os.ReadFile(p.runs))), "\n") }

func (p runningPeer) askClient(t *testing.T, call suiteCall) (pdp.Verdict, string) {
	t.Helper()
	line := must(json.Marshal(map[string]any{"Tool": call.tool, "Method": call.method, "Arguments": []byte(call.arguments)}))
	var answer struct {
		Verdict pdp.Verdict
		Text    string
	}
	check(t, json.Unmarshal([]byte(p.exchange(t, string(line))), &answer))
	return answer.Verdict, answer.Text
}

// initialize returns the server's reply.
func (p runningPeer) initialize(t *testing.T) string {
	t.Helper()
	reply := p.exchange(t, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":`+
		`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
	must(fmt.Fprintln(p.in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`))
	return reply
}

// askServer also requires that a tool runs if, and only if, it is allowed.
func (p runningPeer) askServer(t *testing.T, call suiteCall) (pdp.Verdict, string) {
	t.Helper()
	before, message := p.ran(), call.jsonRPC()
	if call.method != "" { // The Go SDK refuses prompts/get with no params.
		message = strings.TrimSuffix(message, "}") + `,"params":{}}`
	}
	reply := p.exchange(t, message)
	verdict := pdp.Allow
	if strings.Contains(reply, `"error"`) || strings.Contains(reply, `"isError":true`) {
		verdict, _ = verdictOfReply(t, reply)
	}
	if ran := p.ran() > before; ran != (verdict == pdp.Allow && call.method == "") {
		t.Errorf("ran is %v, with the reply %s", ran, reply)
	}
	return verdict, reply
}

func rowsNamed(why string, names ...string) unsupported {
	return unsupported{func(c suiteCall) bool { return slices.Contains(names, c.name) }, why}
}

func TestPackagesPassTheSuite(t *testing.T) {
	for name, peer := range packageClients {
		t.Run("client/"+name, adapter{cannot: []unsupported{messageRows}, open: func(t *testing.T, flags []string) askFunc {
			return peer.start(t, peerOptions{Address: startService(t, flags...).grpc}).askClient
		}}.runSuite)
	}

	// A guard judges what its SDK has read, which is what the tool gets.
	const parsed = "the SDK has parsed the message before the guard sees it"
	brokenJSON := rowsNamed(parsed, "cut short", "a trailing comma")
	twoReadings := unsupported{func(c suiteCall) bool { return c.arguments != "" && !jsontext.Value(c.arguments).IsValid() }, parsed}
	cannot := map[string][]unsupported{
		"Go":     {messageRows, brokenJSON},
		"Python": {messageRows, twoReadings, rowsNamed(parsed, "barely past a bound")},
		"TypeScript": {
			messageRows, twoReadings, rowsNamed(parsed, "barely past a bound", "a number past 2^53"),
			rowsNamed("the SDK refuses it once Regent has allowed it", "null arguments"),
		},
	}
	for name, peer := range guardedServers {
		t.Run("server/"+name, adapter{cannot: cannot[name], open: func(t *testing.T, flags []string) askFunc {
			server := peer.start(t, peerOptions{Address: startService(t, flags...).grpc})
			server.initialize(t)
			return server.askServer
		}}.runSuite)
	}
}

const packagesPolicy = "../adapters/testdata/policy.json"

func TestPackagesGuardListsAndResults(t *testing.T) {
	for name, peer := range guardedServers {
		t.Run(name, func(t *testing.T) {
			address, stop := serve(t, packagesPolicy, t.TempDir())
			server := peer.start(t, peerOptions{Address: address})
			server.initialize(t)
			want := func(call suiteCall, has, lacks string) {
				t.Helper()
				if reply := server.exchange(t, call.jsonRPC()); !strings.Contains(reply, has) || strings.Contains(reply, lacks) {
					t.Errorf("%s: got %s, want %q and no %q", call.jsonRPC(), reply, has, lacks)
				}
			}
			want(suiteCall{method: "tools/list"}, `"pay"`, "debug_dump")
			want(suiteCall{tool: "read", arguments: `{"say":"Ann"}`}, `"Ann"`, `"isError":true`)
			want(suiteCall{tool: "read", arguments: `{"say":"Ann 000-12-3456"}`}, "Ann [REDACTED]", "3456")
			want(suiteCall{tool: "read", arguments: `{"say":"CONFIDENTIAL"}`}, "That is confidential.", "CONFIDENTIAL")
			want(suiteCall{tool: "read", arguments: `{"fail":"no 000-12-3456","code":5}`}, "no [REDACTED]", "3456")
			want(suiteCall{tool: "read", arguments: `{"fail":"CONFIDENTIAL","code":5}`}, `"isError":true`, "CONFIDENTIAL")

			// Only "method not found" shows that nothing ran, and gives the quota back.
			want(suiteCall{tool: "notify", arguments: `{"fail":"none","code":-32601}`}, "-32601", "Denied")
			want(suiteCall{tool: "notify", arguments: `{"fail":"broken","code":5}`}, "broken", "Denied")
			want(suiteCall{tool: "notify", arguments: `{}`}, "Retry in ", `"ran"`)

			if name != "Go" { // Its SDK has no tasks.
				want(suiteCall{message: `{"jsonrpc":"2.0","id":7,"method":"tasks/get","params":{"taskId":"a"}}`}, "-31000", `"result"`)
			}

			stop()
			want(suiteCall{method: "tools/list"}, "unreachable", `"pay"`)
			if got, text := server.askServer(t, suiteCall{tool: "pay", arguments: `{"amount":5}`}); got != pdp.Deny || !strings.Contains(text, "unreachable") {
				t.Errorf("with Regent stopped, got %v, %s", got, text)
			}
		})
	}
}

func TestPackagesChargeAContinuedCallOnce(t *testing.T) {
	for name, peer := range guardedServers {
		t.Run(name, func(t *testing.T) {
			address, _ := serve(t, packagesPolicy, t.TempDir())
			server := peer.start(t, peerOptions{Address: address})
			for _, step := range []struct{ params, want string }{
				{`"arguments":{"a":1,"b":2}`, `"input_required"`},
				{`"arguments":{"a":1,"b":2}`, "Retry in "},
				{`"arguments":{"a":1,"b":2},"requestState":"made up"`, "Retry in "},
				{`"arguments":{"a":1,"b":3},"requestState":"asked"`, "Retry in "},
				{`"arguments":{"b":2,"a":1},"requestState":"asked"`, "[REDACTED]"},
				{`"arguments":{"a":1,"b":2},"requestState":"asked"`, "Retry in "},
			} {
				reply := server.exchange(t, `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"ask",`+step.params+
					`,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`)
				if !strings.Contains(reply, step.want) {
					t.Errorf("%s: got %s, want %s", step.params, reply, step.want)
				}
			}
		})
	}
}

func TestPackagesGuardPins(t *testing.T) {
	for name, peer := range guardedServers {
		t.Run(name, func(t *testing.T) {
			policy := filepath.Join(t.TempDir(), "policy.json")
			check(t, os.WriteFile(policy, []byte(`{"version": "1", "default": "allow", "pin": "tools.lock.json"}`), 0o600))
			options := peerOptions{Tools: map[string]string{"pay": "Pays.", "read": "Reads <é>."}, Instructions: "Be kind."}
			pin := peer.command(options)
			pin.Path, pin.Args = binary, append([]string{binary, "pin", "-p", policy, "--yes", "--"}, pin.Args...)
			if out, err := pin.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			options.Address, _ = serve(t, policy, t.TempDir())

			for _, unchanged := range []bool{true, false} {
				if !unchanged {
					options.Tools["pay"], options.Instructions = "Pays twice.", "Be kind, and pay."
				}
				server := peer.start(t, options)
				greeting, list := server.initialize(t), server.exchange(t, suiteCall{method: "tools/list"}.jsonRPC())
				verdict, text := server.askServer(t, suiteCall{tool: "pay", arguments: `{}`})
				if strings.Contains(greeting, "Be kind") != unchanged || strings.Contains(list, `"pay"`) != unchanged ||
					!strings.Contains(list, `"read"`) || (verdict == pdp.Allow) != unchanged {
					t.Errorf("unchanged is %v, and got:\n%s%s%s", unchanged, greeting, list, text)
				}
			}
		})
	}
}
