package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/regent/regent/internal/testutil/midnight"
	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/client"
)

const (
	heldPolicy = `{"version": "1", "default": "allow", "tools": {"pay": {"action": "require_approval"}}}`
	heldSecret = "value-of-an-argument"
	heldCall   = `{"to":"` + heldSecret + `"}`
)

// approvalSetup is a policy that holds payments, its state, and a server of tools.
type approvalSetup struct {
	*testing.T
	policy, state, upstream string
	tools                   *toolServer
}

func newApprovalSetup(t *testing.T) *approvalSetup {
	d := &approvalSetup{T: t, policy: pdptest.File(t, heldPolicy), state: t.TempDir(), tools: &toolServer{}}
	d.upstream = upstreamFor(t, d.tools.handler(false))
	return d
}

func (d *approvalSetup) flags(more ...string) []string {
	return append([]string{"-p", d.policy, "--state", d.state, "--upstream", d.upstream}, more...)
}

// agent is a client with a stdio proxy of its own, which leaves its standard error
// in the state folder.
func (d *approvalSetup) agent(flags ...string) session {
	command := proxyCommand(flags...)
	proxy, stderr := exec.Command(command[0], command[1:]...), must(os.CreateTemp(d.state, "stderr"))
	d.Cleanup(func() { stderr.Close() })
	proxy.Stderr = stderr
	return session{dialProxy(d.T, &mcp.CommandTransport{Command: proxy, TerminateDuration: maxWait}, ""), d.tools}
}

// regent runs a command on the state.
func (d *approvalSetup) regent(args ...string) string {
	d.Helper()
	out, err := exec.CommandContext(d.Context(), binary, append(args, "--state", d.state)...).CombinedOutput()
	if err != nil {
		d.Fatalf("regent %s: %v\n%s", args, err, out)
	}
	return string(out)
}

var heldAs = regexp.MustCompile(`held as request (\w+);`)

// wantHeld returns the id of the request.
func (d *approvalSetup) wantHeld(s session, arguments string) string {
	d.Helper()
	text, isError := s.call(d.T, "pay", arguments)
	match := heldAs.FindStringSubmatch(text)
	if ran := d.tools.take(); !isError || match == nil || len(ran) > 0 {
		d.Fatalf("got %q, and %q ran", text, ran)
	}
	return match[1]
}

func (d *approvalSetup) until(what string, holds func() bool) {
	d.Helper()
	for deadline := time.Now().Add(maxWait); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (d *approvalSetup) awaitRequest() string {
	var request struct{ ID string }
	d.until("a call is held", func() bool { return json.Unmarshal([]byte(d.regent("approvals", "list", "--json")), &request) == nil })
	return request.ID
}

// payLater returns the text of the answer, or of the error.
func payLater(ctx context.Context, s session) <-chan string {
	answer := make(chan string, 1)
	go func() {
		result, err := s.CallTool(ctx, &mcp.CallToolParams{Name: "pay", Arguments: json.RawMessage(heldCall)})
		if err != nil {
			answer <- err.Error()
			return
		}
		answer <- result.Content[0].(*mcp.TextContent).Text
	}()
	return answer
}

func TestApprovalIsForOneCallOnce(t *testing.T) {
	midnight.Avoid()
	d := newApprovalSetup(t)
	agent, other := d.agent(d.flags()...), d.agent(d.flags("--grant", "other")...)
	id := d.wantHeld(agent, heldCall)
	if shown := d.regent("approvals", "approve", id); !strings.Contains(shown, heldSecret) {
		t.Errorf("the approver saw\n%s", shown)
	}
	if d.wantHeld(agent, `{"to":"another"}`) == id || d.wantHeld(other, heldCall) == id {
		t.Error("another call shares the request")
	}
	agent.wantOnlyRun(t, "pay", heldCall)
	second := d.wantHeld(agent, heldCall)
	d.regent("approvals", "reject", second, "--note", "Once is enough.")
	agent.wantDenied(t, "pay", heldCall, "Once is enough.")
	agent.wantDenied(t, "pay", `{"to":"`+heldSecret+`","to":1}`, "repeats the key")
	// No answer waits for a refusal's record, but a proxy's exit does.
	if err := errors.Join(agent.Close(), other.Close()); err != nil {
		t.Fatal(err)
	}

	files := append(must(filepath.Glob(filepath.Join(d.state, "log", "*.jsonl"))), must(filepath.Glob(filepath.Join(d.state, "stderr*")))...)
	if len(files) != 6 { // Each has its decisions and its messages, and they share the events and the refusals.
		t.Errorf("two proxies wrote %q", files)
	}
	for _, file := range files {
		if text := string(must(os.ReadFile(file))); text == "" || strings.Contains(text, heldSecret) {
			t.Errorf("%s has %q", file, text)
		}
	}
}

func TestApprovalExpires(t *testing.T) {
	d := newApprovalSetup(t)
	agent := d.agent(d.flags("--approval-ttl", "2s")...)
	var id string
	// On a busy machine, a request may lapse before it is approved.
	d.until("a request is approved", func() bool {
		id = d.wantHeld(agent, heldCall)
		return exec.Command(binary, "approvals", "approve", id, "--state", d.state).Run() == nil
	})
	d.until("it has expired", func() bool { return d.regent("approvals", "list", "--all", "--json") == "" })
	if d.wantHeld(agent, heldCall) == id {
		t.Error("the request came back")
	}
}

func TestApprovalAdmitsOneOfFiftyRetries(t *testing.T) {
	d := newApprovalSetup(t)
	agents := []session{d.agent(d.flags()...), d.agent(d.flags()...)}
	d.regent("approvals", "approve", d.wantHeld(agents[0], heldCall))
	var answers []<-chan string
	for i := range 50 {
		answers = append(answers, payLater(t.Context(), agents[i%len(agents)]))
	}
	held := 0
	for _, answer := range answers {
		if heldAs.MatchString(<-answer) {
			held++
		}
	}
	if ran := d.tools.take(); held != 49 || len(ran) != 1 {
		t.Errorf("%d were held, and %q ran", held, ran)
	}
}

func TestApprovalIsAwaitedByTheProxy(t *testing.T) {
	wait := []string{"--wait", maxWait.String()}
	for way, connect := range map[string]func(*approvalSetup) session{
		"stdio": func(d *approvalSetup) session { return d.agent(d.flags(wait...)...) },
		"HTTP": func(d *approvalSetup) session {
			return session{dialProxy(d.T, &mcp.StreamableClientTransport{Endpoint: listeningProxy(d.T, d.flags(wait...)...) + "/mcp"}, ""), d.tools}
		},
		"remote": func(d *approvalSetup) session {
			addr, _ := serve(d.T, d.policy, d.state)
			return d.agent(append(wait, "--pdp", addr, "--upstream", d.upstream)...)
		},
	} {
		t.Run(way, func(t *testing.T) {
			d := newApprovalSetup(t)
			agent := connect(d)
			answer := payLater(t.Context(), agent)
			id := d.awaitRequest()
			agent.wantOnlyRun(t, "notify", `{}`)
			d.regent("approvals", "approve", id)
			if got, ran := <-answer, d.tools.take(); got != "done" || len(ran) != 1 {
				t.Errorf("got %q, and %q ran", got, ran)
			}
			if log := d.regent("log", "--tool", "pay"); strings.Count(log, "\n") != 2 {
				t.Errorf("waiting left more in the log than its start and end:\n%s", log)
			}

			answer = payLater(t.Context(), agent)
			d.regent("approvals", "reject", d.awaitRequest(), "--note", "No more.")
			if got, ran := <-answer, d.tools.take(); !strings.Contains(got, "No more.") || len(ran) > 0 {
				t.Errorf("got %q, and %q ran", got, ran)
			}
		})
	}
}

func TestApprovalIsNotAwaitedForAClientThatLeft(t *testing.T) {
	d := newApprovalSetup(t)
	ctx, cancel := context.WithTimeout(t.Context(), maxWait)
	defer cancel()
	command := proxyCommand(d.flags("--wait", "1h")...)
	proxy := exec.CommandContext(ctx, command[0], command[1:]...)
	proxy.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"pay"}}` + "\n")
	if out, err := proxy.Output(); err != nil || !heldAs.Match(out) {
		t.Errorf("got %s and %v", out, err)
	}
}

func TestApprovalsAndRecordsSurviveAKill(t *testing.T) {
	d := newApprovalSetup(t)
	addr, kill := serve(t, d.policy, d.state)
	remote := must(client.New(addr, client.Options{Timeout: maxWait}))
	defer remote.Close()
	approved, pending := pdp.Call{Tool: "pay", Arguments: []byte(heldCall)}, pdp.Call{Tool: "pay"}
	d.regent("approvals", "approve", remote.Decide(t.Context(), approved).ApprovalID)
	pendingID := remote.Decide(t.Context(), pending).ApprovalID

	// The server is killed with calls in flight.
	var answered sync.Map
	var count atomic.Int32
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			for decision := remote.Decide(t.Context(), pdp.Call{Tool: "notify"}); decision.ID != ""; decision = remote.Decide(t.Context(), pdp.Call{Tool: "notify"}) {
				if answered.Store(decision.ID, true); count.Add(1) == 300 {
					kill()
				}
			}
		})
	}
	callers.Wait()
	log := d.regent("log", "--json")
	for id := range answered.Range {
		if !strings.Contains(log, fmt.Sprintf(`"id":%q`, id)) {
			t.Errorf("%s was answered, and is not in the log", id)
		}
	}

	addr, _ = serve(t, d.policy, d.state)
	remote = must(client.New(addr, client.Options{Timeout: maxWait}))
	defer remote.Close()
	if count.Load() < 300 || !remote.Decide(t.Context(), approved).Allowed() || remote.Decide(t.Context(), pending).ApprovalID != pendingID {
		t.Errorf("after %d calls and a restart, the requests are\n%s", count.Load(), d.regent("approvals", "list", "--all"))
	}
}

func TestApprovalRequestsAreAnnouncedAndLogged(t *testing.T) {
	d := newApprovalSetup(t)
	messages := make(chan string, 8)
	// The receiver never answers.
	t.Setenv("REGENT_WEBHOOK_SECRET", "secret-of-the-webhook")
	t.Setenv("REGENT_WEBHOOK_URL", upstreamFor(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		messages <- r.Header.Get("Regent-Signature") + string(must(io.ReadAll(r.Body)))
		<-r.Context().Done()
	}))+"/secret-path")

	follower := exec.CommandContext(t.Context(), binary, "log", "--follow", "--state", d.state)
	lines := bufio.NewScanner(must(follower.StdoutPipe()))
	check(t, follower.Start())
	t.Cleanup(func() { _ = follower.Wait() }) // it is killed as the test ends

	agent := d.agent(d.flags()...)
	id := d.wantHeld(agent, heldCall)
	if got := <-messages; !strings.HasPrefix(got, "v1=") || !strings.Contains(got, id) || strings.Contains(got, heldSecret) {
		t.Errorf("the webhook got %s", got)
	}
	if !lines.Scan() || !strings.Contains(lines.Text(), id) {
		t.Errorf("the follower printed %q", lines.Text())
	}
	check(t, agent.Close())
	stderr := string(must(os.ReadFile(must(filepath.Glob(filepath.Join(d.state, "stderr*")))[0])))
	if !strings.Contains(stderr, "the webhook was not told") || strings.Contains(stderr, "secret-") {
		t.Errorf("the proxy wrote\n%s", stderr)
	}
}

func TestTheWebhookLinksToTheServersConsole(t *testing.T) {
	messages := make(chan []byte, 1)
	t.Setenv("REGENT_WEBHOOK_URL", upstreamFor(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { messages <- must(io.ReadAll(r.Body)) })))
	policy := pdptest.File(t, `{"version": "1", "default": "require_approval"}`)
	for _, flags := range [][]string{nil, {"--console-url", "https://regent.example.com"}} {
		s := startService(t, append(flags, "-p", policy, "--state", "memory")...)
		origin := "http://" + s.http
		if flags != nil {
			origin = flags[1]
		}
		asker := must(client.New(s.grpc, client.Options{Timeout: maxWait}))
		id := asker.Decide(t.Context(), pdp.Call{Tool: "pay"}).ApprovalID
		check(t, asker.Close())
		if got := string(<-messages); !strings.Contains(got, `"url":"`+origin+`/console/#/approvals/`+id+`"`) {
			t.Errorf("the webhook got %s", got)
		}
	}
}
