package proxy

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/adapters/internal/relay"
	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/engine"
)

const (
	onceADay  = `{"version": "1", "default": "deny", "tools": {"pay": {"limits": [{"counter": "c", "window": "3650d", "max": 1}]}}}`
	onlyAsked = `{"version": "1", "default": "require_approval"}`

	payment   = `"arguments":{"to":"a","n":1}`
	continued = `"arguments":{"n": 1, "to":"a"},"requestState":"s/1","inputResponses":{}`
)

func payCall(id int, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"pay",%s,`+
		`"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}}`, id, params)
}

func inputRequired(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":{"requestState":"s\/1","resultType":"input_required"}}`, id)
}

func newEngine(t *testing.T, policy string) *engine.Engine {
	e := must(engine.New(must(engine.LoadPolicy(pdptest.File(t, policy))), engine.Options{Deadline: giveUp}))
	t.Cleanup(func() { e.Close() })
	return e
}

func approveAll(t *testing.T, e *engine.Engine) {
	for _, request := range must(e.Admin().Approvals(t.Context())) {
		must(e.Admin().Rule(t.Context(), admin.Ruling{ID: request.ID, Status: admin.Approved, Approver: "ann"}))
	}
}

func TestAContinuationIsAdmittedOnce(t *testing.T) {
	for _, policy := range []string{onceADay, onlyAsked} {
		e := newEngine(t, policy)
		client, server, _ := pipeProxy(t, e)
		refused := func(params string) {
			t.Helper()
			client.send(payCall(9, params))
			client.wantPart("Denied")
		}
		if policy == onlyAsked {
			refused(payment)
			approveAll(t, e)
		}
		relays(client, server, payCall(1, payment))
		refused(continued) // The server has not asked yet.
		relays(server, client, inputRequired(1))
		refused(payment)
		refused(strings.Replace(continued, `"a"`, `"b"`, 1))
		refused(strings.Replace(continued, "s/1", "s/2", 1))

		relays(client, server, payCall(2, continued))
		refused(continued)
		relays(server, client, `{"jsonrpc":"2.0","id":2,"error":{"code":-32020,"message":"odd"}}`)
		for range relay.MaxRounds {
			relays(client, server, payCall(3, continued))
			relays(server, client, inputRequired(3))
		}
		refused(continued)
	}
}

func TestAContinuationMeetsTheNewPolicy(t *testing.T) {
	for _, policy := range []string{`{"version": "1", "default": "deny"}`, onlyAsked} {
		e := newEngine(t, onceADay)
		client, server, _ := pipeProxy(t, e)
		relays(client, server, payCall(1, payment))
		relays(server, client, inputRequired(1))
		e.SetPolicy(must(engine.LoadPolicy(pdptest.File(t, policy))))
		client.send(payCall(2, continued))
		client.wantPart("Denied")
	}
}

func TestACallSurvivesASignInAndAQuestionOverHTTP(t *testing.T) {
	for _, policy := range []string{onceADay, onlyAsked} {
		replies := make(chan http.HandlerFunc, 1)
		e := newEngine(t, policy)
		proxy := httpProxy(t, e, serve(t, func(w http.ResponseWriter, r *http.Request) { (<-replies)(w, r) }))
		post := func(params, want string) {
			t.Helper()
			_, got := fetch(t, http.MethodPost, proxy, payCall(1, params), revisionHeader, "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", "pay")
			if !strings.Contains(got, want) {
				t.Fatalf("%s: got %s, want %s", policy, got, want)
			}
		}
		if policy == onlyAsked {
			post(payment, "Denied")
			approveAll(t, e)
		}
		replies <- replying(401, "text/plain", "sign in")
		post(payment, "sign in")
		replies <- replying(200, eventsType, "data: "+inputRequired(1)+"\n\n")
		post(payment, "input_required")
		replies <- replying(200, mcp.ContentType, result(1))
		post(continued, result(1))
		replies <- replying(200, mcp.ContentType, result(1))
		post(continued, "Denied")
	}
}

func TestAnEndedSessionIsRefundedUnlessTheClientEndedIt(t *testing.T) {
	decider, running, ended := newFakeDecider(), make(chan struct{}), make(chan struct{})
	var runs atomic.Bool
	proxy := httpProxy(t, decider, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, _ = io.Copy(io.Discard, r.Body); r.Method == http.MethodDelete {
			close(ended)
		} else if runs.Load() {
			close(running)
			<-ended
		}
		w.WriteHeader(http.StatusNotFound)
	}))
	fetch(t, http.MethodPost, proxy, call(1, "metered"), sessionHeader, "a")
	decider.wantRefunds(t, 1)

	runs.Store(true)
	deleted := make(chan struct{})
	go func() {
		defer close(deleted)
		<-running
		fetch(t, http.MethodDelete, proxy, "", sessionHeader, "b")
	}()
	fetch(t, http.MethodPost, proxy, call(1, "metered"), sessionHeader, "b")
	<-deleted
	decider.wantRefunds(t, 1)
}
