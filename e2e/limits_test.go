package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/internal/transport/budget"
	"github.com/regent/regent/pdp"
)

const limitsPolicy = "testdata/limits/policy.json"

var (
	ordinaryCall = suiteCall{name: "an ordinary call", tool: "read", arguments: `{}`}
	largeCall    = suiteCall{name: "a large call", tool: "read", arguments: objectWithText(2 * budget.SmallBytes)}
	// slowCall would keep slow.json busy for hours.
	slowCall = suiteCall{name: "deadline", tool: "pay", arguments: amountsOf("1", 2000), says: "deadline of "}
)

// pastLimits has a call past each limit, and how the refusal names it.
func pastLimits(maxBytes int) []suiteCall {
	tooLarge := fmt.Sprintf("limit of %d bytes (--max-request-bytes)", maxBytes)
	return []suiteCall{
		{name: "request body", tool: "read", arguments: objectWithText(maxBytes), says: tooLarge},
		{name: "request body, far", tool: "read", arguments: objectWithText(2*maxBytes - 4096), says: tooLarge},
		{name: "values", tool: "read", arguments: amountsOf("1", pdp.MaxJSONValues), says: "limit of 2000000 values"},
		{name: "shell text", tool: "run", arguments: commandOf(strings.Repeat("x", pdp.DefaultMaxShellBytes+1)), says: "limit of 2097152 bytes (--max-shell-bytes)"},
		{name: "JSON depth", tool: "read", arguments: nestedObjects(pdp.MaxJSONDepth + 1), says: "limit of 128 levels"},
		{name: "JSON depth, far", tool: "read", arguments: nestedObjects(500_000), says: "limit of 128 levels"},
		{name: "shell depth", tool: "run", arguments: nestedCommands(65), says: "limit of 64 levels"},
		{name: "shell depth, far", tool: "run", arguments: nestedCommands(30_000), says: "limit of 64 levels"},
		{name: "shell syntax", tool: "run", arguments: commandOf("echo " + strings.Repeat("$a", 160_000)), says: "limit on work"},
		{name: "commands", tool: "run", arguments: commandOf(strings.Repeat("ls;", 2001)), says: "limit of 2000 commands"},
		{name: "commands, far", tool: "run", arguments: commandOf(strings.Repeat("ls;", 85_000)), says: "limit of 2000 commands"},
		{name: "elements", tool: "pay", arguments: amountsOf("1", 100_001), says: "at most 100,000 elements"},
		{name: "digits", tool: "pay", arguments: amountsOf(strings.Repeat("9", 1<<20), 1), says: "more than 400 digits"},
		{name: "exponent", tool: "pay", arguments: amountsOf("1e999999999", 1), says: "exponent beyond"},
	}
}

func commandOf(text string) string { return fmt.Sprintf(`{"command":%q}`, text) }

func nestedCommands(depth int) string {
	return commandOf(strings.Repeat("echo $(", depth) + "ls" + strings.Repeat(")", depth))
}

func amountsOf(element string, count int) string {
	return `{"amounts":[` + strings.Repeat(element+",", count-1) + element + `]}`
}

// oversizedPolicy would load, but for its size.
func oversizedPolicy(t testing.TB) string {
	return pdptest.File(t, `{"version": "1", "default": "allow"}`+strings.Repeat(" ", 16<<20))
}

// limitAdapters has one adapter for each reader of requests.
var limitAdapters = map[string]func(*testing.T, []string) askFunc{
	"gRPC":         grpcAdapter,
	"ext_authz":    unboundedGatewayAdapter,
	"forward auth": forwardAuthAdapter("/forward-auth/traefik"),
	"AuthZEN":      authzenAdapter,
	"proxy, stdio": childAdapter,
	"proxy, HTTP":  listeningAdapter,
	"hook":         hookAdapter("claude", preToolUseEvent),
	"check":        checkAdapter(func(c suiteCall) ([]string, string) { return []string{c.tool, "-"}, c.arguments }),
	"check --calls": checkAdapter(func(c suiteCall) ([]string, string) {
		return []string{"--calls", "-"}, fmt.Sprintf(`{"tool":%q,"arguments":%s}`, c.tool, c.arguments)
	}),
}

// unboundedGatewayAdapter is a gateway that has no limit of its own.
func unboundedGatewayAdapter(t *testing.T, flags []string) askFunc {
	send := byExtAuthz(pdptest.Dial(t, startService(t, flags...).grpc))
	return func(t *testing.T, call suiteCall) (pdp.Verdict, string) {
		denial, err := send(t.Context(), call)
		if check(t, err); denial == "" {
			return pdp.Allow, ""
		}
		return verdictOfReply(t, denial)
	}
}

// checkAdapter leaves out the first two flags, which name the state.
func checkAdapter(form func(suiteCall) (args []string, stdin string)) func(*testing.T, []string) askFunc {
	return func(_ *testing.T, flags []string) askFunc {
		return func(t *testing.T, call suiteCall) (pdp.Verdict, string) {
			args, stdin := form(call)
			cmd := exec.CommandContext(t.Context(), binary, append(append([]string{"check", "--json"}, flags[2:]...), args...)...)
			cmd.Stdin = strings.NewReader(stdin)
			out, _ := cmd.Output() // A refusal exits with 1.
			var decision struct{ Verdict pdp.Verdict }
			check(t, json.Unmarshal(out, &decision))
			return decision.Verdict, string(out)
		}
	}
}

func (ask askFunc) mustRefuse(t *testing.T, call suiteCall) {
	t.Helper()
	if got, text := ask(t, call); got != pdp.Deny || !strings.Contains(text, call.says) {
		t.Errorf("%s: got %v, %.300q; want a denial with %q", call.name, got, text, call.says)
	}
}

// eventually polls for what a busy machine or another process may delay.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(maxWait); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

// largeOrdinary has what agents really send, and the defaults must let through.
func largeOrdinary() []suiteCall {
	return []suiteCall{
		{name: "an image", tool: "read", arguments: objectWithText(14 << 20)}, // 10 MB, in base64
		{name: "a heredoc", tool: "run", arguments: commandOf("cat > data.csv <<'EOF'\n" + strings.Repeat("7,seven,0.7\n", 25_000) + "EOF\n")},
		{name: "a list", tool: "pay", arguments: amountsOf("1", 3000)},
	}
}

func TestLargeOrdinaryCallsOnEveryAdapter(t *testing.T) {
	calls := largeOrdinary()
	for name, open := range limitAdapters {
		t.Run(name, func(t *testing.T) {
			ask := open(t, []string{"--state", "memory", "-p", limitsPolicy, "--deadline", maxWait.String()})
			for _, call := range calls {
				if got, text := ask(t, call); got != pdp.Allow {
					t.Errorf("%s: got %v, %.300q", call.name, got, text)
				}
			}
		})
	}
}

func TestEveryLimitOnEveryAdapter(t *testing.T) {
	calls := pastLimits(4 << 20) // The default would only take longer.
	for name, open := range limitAdapters {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ask := open(t, []string{"--state", "memory", "-p", limitsPolicy, "--deadline", maxWait.String(), "--max-request-bytes", "4MiB"})
			for _, call := range calls {
				ask.mustRefuse(t, call)
				if got, text := ask(t, ordinaryCall); got != pdp.Allow {
					t.Errorf("after %s: got %v, %q", call.name, got, text)
				}
			}

			ask = open(t, []string{"--state", "memory", "-p", "testdata/limits/slow.json", "--deadline", "200ms"})
			ask.mustRefuse(t, slowCall)
			eventually(t, "the next call to be served", func() bool {
				got, _ := ask(t, ordinaryCall)
				return got == pdp.Allow
			})
		})
	}
}

func TestPolicyFileLimit(t *testing.T) {
	const says = "larger than the limit of 16 MiB"
	policy := oversizedPolicy(t)
	for _, args := range [][]string{
		{"serve", "--state", "memory", "--grpc", "127.0.0.1:0", "--http", "off"},
		{"proxy", "--state", "memory", "--upstream", serveForTest(t, yesHandler)},
		{"check", "read"},
	} {
		cmd := exec.CommandContext(t.Context(), binary, append(args, "-p", policy)...)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), says) {
			t.Errorf("%s: got %v, %s", args[0], cmd.ProcessState, out)
		}
	}
	limitAdapters["hook"](t, []string{"--state", "memory", "-p", policy}).mustRefuse(t, suiteCall{name: "hook", tool: "read", arguments: `{}`, says: says})
}

// stall starts a request of the largest size, and sends just enough of it to reserve memory.
func stall(t *testing.T, addr string) net.Conn {
	conn := must(net.Dial("tcp", addr))
	t.Cleanup(func() { conn.Close() })
	must(fmt.Fprintf(conn, "POST /forward-auth/traefik HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%*s",
		pdp.DefaultMaxRequestBytes, budget.SmallBytes+1, ""))
	return conn
}

func TestOverloadIsADenialOfLargeCallsOnly(t *testing.T) {
	t.Parallel()
	regent := startService(t, "-p", limitsPolicy, "--state", "memory")
	transports := transportsOf(t, regent)
	var stalled []net.Conn
	for range budget.Capacity / pdp.DefaultMaxRequestBytes {
		stalled = append(stalled, stall(t, regent.http))
	}
	eventually(t, "the budget to fill", func() bool { return must(transports["grpc"](t.Context(), largeCall)) != "" })
	for via, send := range transports {
		send.expect(t, largeCall, "overloaded, past its limit on work in flight")
		send.expect(t, ordinaryCall, "")
		if scrape(t, regent.http)[fmt.Sprintf(`regent_refusals_total{cause="overload",via=%q}`, via)] == 0 {
			t.Errorf("overload on %s is not counted", via)
		}
	}

	for _, conn := range stalled {
		conn.Close()
	}
	for _, send := range transports {
		eventually(t, "memory to come free", func() bool { return must(send(t.Context(), largeCall)) == "" })
	}
}

func TestOrdinaryBurstIsServed(t *testing.T) {
	t.Parallel()
	var burst sync.WaitGroup
	for via, send := range transportsOf(t, startService(t, "-p", limitsPolicy, "--state", t.TempDir())) {
		for i := range 150 {
			call := ordinaryCall
			if i%10 == 0 {
				call = largeCall
			}
			burst.Go(func() {
				if denial, err := send(t.Context(), call); denial != "" || err != nil {
					t.Errorf("%s by %s: got %q, %v", call.name, via, denial, err)
				}
			})
		}
	}
	burst.Wait()
}
