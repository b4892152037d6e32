package authzen

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
)

const (
	who  = `"subject":{"type":"identity","id":"ci"}`
	does = `"action":{"name":"tools/call"}`
	what = `"resource":{"type":"tool","id":"pay"}`
)

func object(members ...string) string { return "{" + strings.Join(members, ",") + "}" }

func tool(name string) string { return `"resource":{"type":"tool","id":"` + name + `"}` }

func list(items ...string) string { return `"evaluations":[` + strings.Join(items, ",") + "]" }

func send(decider pdp.Decider, method, url, contentType, body string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, url, strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Content-Type", contentType)
	r.Header.Set("X-Request-ID", "r1")
	Handler(decider, Options{MaxRequestBytes: 10_000, Logger: slog.New(slog.DiscardHandler)}).ServeHTTP(w, r)
	return w
}

func post(decider pdp.Decider, path, body string) *httptest.ResponseRecorder {
	return send(decider, http.MethodPost, path, "application/json; charset=UTF-8", body)
}

func TestMapping(t *testing.T) {
	plain := pdp.Call{Caller: pdp.Caller{Grant: "ci", Server: "default"}, Tool: "pay", Method: "tools/call", DryRun: true, NoApprovalRequest: true}
	for body, want := range map[string]pdp.Call{
		object(who, does, what): plain,
		object(who, does, what, `"future":{"a":1}`, `"context":{"agent":"x"}`, `"evaluations":[]`):                                                  plain,
		object(`"subject":{"type":"u","id":"ci","properties":null}`, does, `"resource":{"type":"tool","id":"pay","properties":{"arguments":null}}`): plain,
		object(who, `"action":{"name":"resources/read"}`, `"resource":{"type":"resource","id":"file:///a"}`): {
			Caller: plain.Caller, Method: "resources/read", Arguments: []byte(`{"uri":"file:///a"}`), DryRun: true, NoApprovalRequest: true,
		},
		object(`"subject":{"type":"u","id":"ci","properties":{"n":1e400}}`, does, `"context":{"session":"s1","spend":true}`,
			`"resource":{"type":"tool","id":"pay","properties":{"server":"bank","arguments":{"a":9007199254740993.10}}}`): {
			Caller: pdp.Caller{Grant: "ci", Server: "bank", Session: "s1", Claims: []byte(`{"n":1e400}`)},
			Tool:   "pay", Method: "tools/call", Arguments: []byte(`{"a":9007199254740993.10}`),
		},
	} {
		for _, path := range []string{singlePath, batchPath} {
			decider := &pdptest.Decider{}
			got := post(decider, path, body)
			if !reflect.DeepEqual(decider.Calls(), []pdp.Call{want}) || got.Body.String() != `{"decision":true,"context":{"verdict":"allow"}}` {
				t.Errorf("%s %s: got %s for %+v", path, body, got.Body, decider.Calls())
			}
		}
	}
}

func TestHeldCallNamesItsRequest(t *testing.T) {
	held := pdptest.Always(pdp.Decision{Verdict: pdp.ApprovalRequired, Reason: "It needs approval.", ApprovalID: "a1"})
	const want = `"reason":"It needs approval. It is held as request a1; once that is approved, retry the call unchanged."`
	if got := post(held, singlePath, object(who, does, what)).Body.String(); !strings.Contains(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestAnswer(t *testing.T) {
	got := post(pdptest.Always(pdp.Decision{
		Verdict: pdp.RateLimited, Rule: "/r", Reason: "Slow\xff", RetryAfter: 1001 * time.Millisecond,
		ID: "d", ApprovalID: "a", Policy: "p", PolicyRevision: "v", RefundToken: pdptest.RefundToken,
	}), singlePath, object(who, does, what))
	const want = `{"decision":false,"context":{"verdict":"rate_limited","rule":"/r","reason":"Slow` + "\uFFFD" + `","retry_after_seconds":2,` +
		`"approval_id":"a","decision_id":"d","policy":"p","policy_revision":"v"}}`
	if h := got.Header(); got.Code != http.StatusOK || got.Body.String() != want || h.Get("X-Request-ID") != "r1" || h.Get("Content-Type") != contentType {
		t.Errorf("got %d %v %s", got.Code, h, got.Body)
	}
}

func TestRefusals(t *testing.T) {
	const misplaced, mismatched = "belong in resource.properties.arguments", "a tool call has the action"
	big := fmt.Sprintf(`"context":{"a":%q}`, strings.Repeat("x", 6000))
	for _, tt := range []struct {
		body   string
		status int
		want   string
	}{
		{``, 400, "not strict JSON"},
		{`[]`, 400, "it is not an object"},
		{`null`, 400, "needs a subject"},
		{object(who, does, what) + "{}", 400, "not strict JSON"},
		{"\uFEFF" + object(who, does, what), 400, "not strict JSON"},
		{object(who, does, tool("a\xff")), 400, "not strict JSON"},
		{object(who, does, tool(`\ud800`)), 400, "not strict JSON"},
		{object(who, does, what, `"x":{"a":1,"\u0061":2}`), 400, `repeats the key "a"`},
		{object(does, what), 400, "needs a subject"},
		{object(`"subject":{"id":"ci"}`, does, what), 400, "needs a subject"},
		{object(`"subject":{"type":"u","ID":"ci"}`, does, what), 400, "needs a subject"},
		{object(who, `"action":{}`, what), 400, "needs an action"},
		{object(who, does, `"resource":{"type":"tool"}`), 400, "needs a resource"},
		{object(`"subject":"ci"`, does, what), 400, "subject is not an object"},
		{object(`"subject":{"type":"u","id":"ci","properties":[]}`, does, what), 400, "subject.properties is not an object"},
		{object(who, `"action":{"name":1}`, what), 400, "action.name is not a string"},
		{object(who, does, what, `"context":{"spend":"yes"}`), 400, "context.spend is not true or false"},
		{object(who, does, what) + strings.Repeat(" ", 10_000), 413, "limit of 10000 bytes"},
		{object(who, `"action":{"name":"execute"}`, what), 200, mismatched},
		{object(who, `"action":{"name":"ping"}`, what), 200, mismatched},
		{object(who, `"action":{"name":"Tools/Call"}`, `"resource":{"type":"Tool","id":"pay"}`), 200, mismatched},
		{object(who, does, `"resource":{"type":"server","id":"bank"}`), 200, mismatched},
		{object(who, does, what, `"arguments":{}`), 200, misplaced},
		{object(who, does, what, `"context":{"arguments":{}}`), 200, misplaced},
		{object(who, `"action":{"name":"tools/call","properties":{"args":{}}}`, what), 200, misplaced},
		{object(who, does, `"resource":{"type":"tool","id":"pay","properties":{"Arguments":{}}}`), 200, misplaced},
		{object(who, does, `"arguments":{}`, list(object(what))), 200, misplaced},
		{object(who, does, what, `"evaluations":{}`), 400, "evaluations is not an array"},
		{object(who, does, what, `"options":{"evaluations_semantic":"any"}`, list("{}")), 400, "none of execute_all"},
		{object(who, does, what, list(strings.Repeat("{},", maxBatch)+"{}")), 413, "limit of 1000 evaluations"},
		{object(who, does, what, big, list("{}", `{"context":null}`)), 413, "with its defaults written out"},
	} {
		for _, path := range []string{singlePath, batchPath} {
			if path == singlePath && strings.Contains(tt.body, "evaluations") {
				continue
			}
			decider := &pdptest.Decider{}
			got := post(decider, path, tt.body)
			if text := got.Body.String(); got.Code != tt.status || !strings.Contains(text, tt.want) || strings.Contains(text, `"decision":true`) ||
				len(decider.Calls()) > 0 || got.Header().Get("X-Request-ID") != "r1" {
				t.Errorf("%s %.200s: got %d %s", path, tt.body, got.Code, text)
			}
		}
	}
}

// A page can send these types to another site without asking.
func TestContentType(t *testing.T) {
	for _, other := range []string{"", "text/plain", "application/json; charset=utf-16"} {
		if got := send(&pdptest.Decider{}, http.MethodPost, singlePath, other, object(who, does, what)); got.Code != http.StatusBadRequest {
			t.Errorf("%q: got %d", other, got.Code)
		}
	}
}

func TestBatch(t *testing.T) {
	yes, no := object(tool("yes")), object(tool("no"))
	for _, tt := range []struct {
		semantic string
		items    []string
		want     string
		asked    int
	}{
		{"", []string{yes, no, yes}, "[true false true]", 3},
		{"execute_all", []string{"{}", "5", `{"resource":"x"}`, object(tool("panic")), yes}, "[false false false false true]", 2},
		{"deny_on_first_deny", []string{yes, no, yes}, "[true false]", 2},
		{"deny_on_first_deny", []string{"{}", yes}, "[false]", 0},
		{"permit_on_first_permit", []string{no, yes, yes}, "[false true]", 2},
	} {
		decider := &pdptest.Decider{Answer: func(_ context.Context, call pdp.Call) pdp.Decision {
			if call.Tool == "panic" {
				panic("a bug")
			}
			return map[string]pdp.Decision{"yes": {Verdict: pdp.Allow}}[call.Tool]
		}}
		got := post(decider, batchPath, object(who, does, list(tt.items...), `"options":{"evaluations_semantic":"`+tt.semantic+`"}`))
		var reply response
		var decisions []bool
		err := json.Unmarshal(got.Body.Bytes(), &reply)
		for _, one := range reply.Evaluations {
			decisions = append(decisions, *one.Decision)
		}
		if err != nil || reply.Decision != nil || fmt.Sprint(decisions) != tt.want || len(decider.Calls()) != tt.asked {
			t.Errorf("%s %s: got %s after %d decisions, %v", tt.semantic, tt.items, got.Body, len(decider.Calls()), err)
		}
	}
}

func TestDefaultsAreReplacedWhole(t *testing.T) {
	decider := &pdptest.Decider{}
	post(decider, batchPath, object(who, does, `"context":{"spend":true}`, `"resource":{"type":"tool","id":"a","properties":{"arguments":{"n":1}}}`,
		list("{}", object(tool("b"), `"subject":{"type":"u","id":"bob"}`, `"context":{}`), "{}")))
	var got []string
	for _, c := range decider.Calls() {
		got = append(got, fmt.Sprintf("%s %s%s %v", c.Grant, c.Tool, c.Arguments, c.DryRun))
	}
	if want := []string{`ci a{"n":1} false`, "bob b true", `ci a{"n":1} false`}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMetadata(t *testing.T) {
	for _, base := range []string{"http://localhost:9192", "https://regent.example.com"} {
		want := fmt.Sprintf(`{"access_evaluation_endpoint":"%s/access/v1/evaluation","access_evaluations_endpoint":"%[1]s/access/v1/evaluations",`+
			`"policy_decision_point":"%[1]s"}`, base)
		if got := send(nil, http.MethodGet, base+"/.well-known/authzen-configuration", "", ""); got.Body.String() != want {
			t.Errorf("got %d %s", got.Code, got.Body)
		}
	}
}
