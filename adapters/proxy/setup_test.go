package proxy

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/pdp"
)

// giveUp is every timeout here. It is long since no test is about speed.
const giveUp = time.Minute

var quiet = Options{MaxRequestBytes: 4096, Logger: slog.New(slog.DiscardHandler)}

// fakeDecider decides by a tool's name: "wipe" is denied and hidden, "slow" waits for
// release, as "held" does for a person, "metered" spends quota, and a list with "faulty" cannot be filtered.
type fakeDecider struct {
	// deciding gets a value when a slow decision starts.
	deciding, release chan struct{}

	mu      sync.Mutex
	refunds []string
}

func newFakeDecider() *fakeDecider {
	return &fakeDecider{deciding: make(chan struct{}, 100), release: make(chan struct{})}
}

func (j *fakeDecider) Decide(ctx context.Context, call pdp.Call) pdp.Decision {
	switch {
	case call.Tool == "wipe" || strings.HasSuffix(call.Method, "/secret"):
		return pdp.Decision{Reason: "No."}
	case call.Tool == "slow":
		j.deciding <- struct{}{}
		select {
		case <-j.release:
		case <-ctx.Done():
		}
		fallthrough
	case call.Tool == "metered":
		return pdp.Decision{Verdict: pdp.Allow, RefundToken: call.Tool}
	}
	return pdp.Decision{Verdict: pdp.Allow}
}

func (j *fakeDecider) DecideWaiting(ctx context.Context, call pdp.Call, onWait func()) pdp.Decision {
	if call.Tool == "held" {
		onWait()
		call.Tool = "slow"
	}
	return j.Decide(ctx, call)
}

func (j *fakeDecider) FilterTools(_ context.Context, _ pdp.Caller, tools []string) ([]string, error) {
	if slices.Contains(tools, "faulty") {
		return nil, errors.New("the store is away")
	}
	return slices.DeleteFunc(tools, func(tool string) bool { return tool == "wipe" }), nil
}

func (j *fakeDecider) Refund(_ context.Context, token string) (bool, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.refunds = append(j.refunds, token)
	return true, nil
}

func (j *fakeDecider) refunded() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.refunds)
}

func (j *fakeDecider) wantRefunds(t *testing.T, want int) {
	t.Helper()
	if got := j.refunded(); got != want {
		t.Errorf("got %d refunds, want %d", got, want)
	}
}

// A pipePeer is the test's end of two pipes to a proxy.
type pipePeer struct {
	t   testing.TB
	in  *bufio.Reader
	out io.WriteCloser
	// watchdog, if set, closes the pipes when no line has come for too long.
	watchdog *time.Timer
}

// newPeer returns a peer, and the proxy's ends of its pipes.
func newPeer(t testing.TB) (pipePeer, io.Reader, io.WriteCloser) {
	proxyIn, out := io.Pipe()
	in, proxyOut := io.Pipe()
	stop := func() {
		out.Close()
		in.Close()
	}
	watchdog := time.AfterFunc(giveUp, stop)
	t.Cleanup(func() {
		watchdog.Stop()
		stop()
	})
	return pipePeer{t, bufio.NewReader(in), out, watchdog}, proxyIn, proxyOut
}

func (p pipePeer) send(line string) {
	p.t.Helper()
	if _, err := io.WriteString(p.out, line+"\n"); err != nil {
		p.t.Fatalf("sending %.200s: %v", line, err)
	}
}

func (p pipePeer) next() string {
	p.t.Helper()
	if p.watchdog != nil {
		p.watchdog.Reset(giveUp)
	}
	line, err := p.in.ReadString('\n')
	if err != nil {
		p.t.Fatalf("got %.200q and %v", line, err)
	}
	return strings.TrimSuffix(line, "\n")
}

func (p pipePeer) want(want string) {
	p.t.Helper()
	if got := p.next(); got != want {
		p.t.Fatalf("got  %.400q\nwant %.400q", got, want)
	}
}

func (p pipePeer) wantPart(part string) {
	p.t.Helper()
	if got := p.next(); !strings.Contains(got, part) {
		p.t.Fatalf("got %.400s, want it to hold %s", got, part)
	}
}

// pipeProxy returns the two sides of a stdio proxy, and what its child prints that is not MCP.
func pipeProxy(t testing.TB, decider pdp.Decider) (client, server, nonMCP pipePeer) {
	client, in, out := newPeer(t)
	server, stdout, stdin := newPeer(t)
	nonMCP, _, stderr := newPeer(t)
	go Stdio{Decider: decider, In: in, Out: out, Options: quiet}.runPipes(t.Context(), stdin, stdout, stderr)
	return client, server, nonMCP
}

// remoteProxy returns the client's side of a proxy whose output ends when it does.
func remoteProxy(t testing.TB, decider pdp.Decider, upstream Upstream) pipePeer {
	client, in, out := newPeer(t)
	go func() {
		defer out.Close()
		Stdio{Decider: decider, In: in, Out: out, Options: quiet}.RunRemote(t.Context(), upstream)
	}()
	return client
}

// httpProxy returns the URL of a proxy.
func httpProxy(t testing.TB, decider pdp.Decider, upstream Upstream) string {
	return serve(t, HTTP{Resolver: identity.Anyone(decider), Upstream: upstream, Options: quiet}.Handler().ServeHTTP).URL.String()
}

func serve(t testing.TB, handler http.HandlerFunc) Upstream {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return Upstream{URL: must(url.Parse(server.URL + "/mcp"))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func call(id any, tool string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":"tools/call","params":{"name":%q}}`, id, tool)
}

func result(id any) string { return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"result":{}}`, id) }

func cancellation(id any) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%v}}`, id)
}

const (
	listRequest  = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	fullList     = `{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"wipe"},{"name":"pay"}]}}`
	filteredList = `{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"pay"}]}}`
	notFound     = `{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"no such method"}}`
	progressNote = `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1}}`
)
