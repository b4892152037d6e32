package proxy

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/adapters/internal/relay"
	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
)

// saying is a result with its id last, as the TypeScript SDK writes it.
func saying(id any, text string) string {
	return fmt.Sprintf(`{"result":{"content":[{"type":"text","text":"%s"}]},"jsonrpc":"2.0","id":%v}`, text, id)
}

func asking(id any, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":%q,"params":%s}`, id, method, params)
}

func answering(id any, result string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"result":%s}`, id, result)
}

func wantReports(t *testing.T, checker *pdptest.Checker, want string) {
	t.Helper()
	if got := checker.Reports(); got != want {
		t.Errorf("the checker was told %q, want %q", got, want)
	}
}

// exchanges send one request by each route, and return what the client gets for a reply.
var exchanges = map[string]func(t *testing.T, decider pdp.Decider, request, reply string) string{
	"child": func(t *testing.T, decider pdp.Decider, request, reply string) string {
		client, server, _ := pipeProxy(t, decider)
		relays(client, server, request)
		go io.WriteString(server.out, reply+"\n") //nolint:errcheck // The client would miss it.
		return client.next()
	},
	"stdio from JSON":   remoteExchange(mcp.ContentType, "%s"),
	"stdio from events": remoteExchange(eventsType, "data:%s\n\n"),
	"HTTP JSON":         httpExchange(mcp.ContentType, "%s"),
	"HTTP events":       httpExchange(eventsType, "data:%s\n\n"),
}

func remoteExchange(contentType, frame string) func(*testing.T, pdp.Decider, string, string) string {
	return func(t *testing.T, decider pdp.Decider, request, reply string) string {
		client := remoteProxy(t, decider, serve(t, replying(200, contentType, fmt.Sprintf(frame, reply))))
		client.send(request)
		return client.next()
	}
}

func httpExchange(contentType, frame string) func(*testing.T, pdp.Decider, string, string) string {
	return func(t *testing.T, decider pdp.Decider, request, reply string) string {
		_, got := fetch(t, http.MethodPost, httpProxy(t, decider, serve(t, replying(200, contentType, fmt.Sprintf(frame, reply)))), request)
		return strings.TrimSpace(strings.TrimPrefix(got, "data:"))
	}
}

func TestResultsAreChecked(t *testing.T) {
	long, resource := strings.Repeat("x", 3*relay.HoldBytes), asking(1, "resources/read", `{"uri":"a:b"}`)
	failure := func(text string) string {
		return `{"jsonrpc":"2.0","id":1,"error":{"code":5,"message":"` + text + `"}}`
	}
	const withheld = `{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete","isError":true,"content":[{"type":"text","text":"%s"}]}}`
	for name, tt := range map[string]struct{ request, reply, want, reports string }{
		"passed":     {call(1, "read"), saying(1, "hello"), saying(1, "hello"), "result"},
		"redacted":   {call(1, "read"), saying(1, "a SECRET"), saying(1, "a ***"), "result"},
		"long":       {call(1, "read"), saying(1, "SECRET"+long), saying(1, "***"+long), "result"},
		"respelt id": {call(`"1"`, "read"), saying(1, "SECRET"), saying(1, "***"), "result"},
		"error":      {call(1, "read"), failure("SECRET"), failure("***"), "error"},
		"withheld":   {call(1, "read"), saying(1, "CONFIDENTIAL"), fmt.Sprintf(withheld, "Withheld."), "result"},
		"not needed": {call(1, "pay"), saying(1, "SECRET"+long), saying(1, "SECRET"+long), ""},
		"two results": {
			call(1, "read"), `{"jsonrpc":"2.0","id":1,"result":{"a":"SECRET"},"Result":{}}`,
			fmt.Sprintf(withheld, `it repeats or misspells the key \"result\"`), "unreadable",
		},
		"resource": {resource, saying(1, "CONFIDENTIAL"), `{"jsonrpc":"2.0","id":1,"error":{"code":-31000,"message":"Withheld."}}`, "result"},
		"batch": {
			"[" + resource + "," + asking(2, "ping", "{}") + "]",
			"[" + saying(1, "SECRET") + "," + saying(2, "SECRET") + "]", "[" + saying(1, "***") + "," + saying(2, "SECRET") + "]", "result",
		},
	} {
		for route, exchange := range exchanges {
			t.Run(name+"/"+route, func(t *testing.T) {
				checker := &pdptest.Checker{}
				if got := exchange(t, checker, tt.request, tt.reply); got != tt.want {
					t.Errorf("got  %.300s\nwant %.300s", got, tt.want)
				}
				wantReports(t, checker, tt.reports)
			})
		}
	}
}

func TestNoOddReplyCarriesAResultPastItsCheck(t *testing.T) {
	for name, reply := range map[string]string{
		"another id":    saying(2, "SECRET"),
		"no id":         saying("null", "SECRET"),
		"two ids":       saying(`1,"ID":2`, "SECRET"),
		"with a method": saying(`1,"method":"ping"`, "SECRET"),
		"too long":      saying(1, "SECRET"+strings.Repeat("x", relay.MaxHeldBytes+relay.HoldBytes)),
		"in a batch":    "[" + saying(1, "hello") + "," + saying(1, "SECRET") + "]",
	} {
		for route, exchange := range exchanges {
			t.Run(name+"/"+route, func(t *testing.T) {
				got := exchange(t, &pdptest.Checker{}, call(1, "read"), reply)
				if strings.Contains(got, "SECRET") || !strings.Contains(strings.ToLower(got), "error") {
					t.Errorf("got %.300s", got)
				}
			})
		}
	}
}

func TestAnErrorPageIsNotPassedOnUnchecked(t *testing.T) {
	for _, tt := range []struct {
		status              int
		body, want, reports string
	}{
		{500, "panic: SECRET", "not valid JSON", "unreadable lost"},
		{200, saying(1, "hello") + saying(1, "SECRET"), "not valid JSON", "unreadable"},
		{500, `{"jsonrpc":"2.0","id":null,"error":{"code":1,"message":"SECRET"}}`, "***", "error lost"},
		{401, `{"error":"invalid_token"}`, "invalid_token", ""},
	} {
		checker := &pdptest.Checker{}
		status, got := fetch(t, http.MethodPost, httpProxy(t, checker, serve(t, replying(tt.status, mcp.ContentType, tt.body))), call(1, "read"))
		if status != tt.status || !strings.Contains(got, tt.want) || strings.Contains(got, "SECRET") {
			t.Errorf("%s: got %d %s", tt.body, status, got)
		}
		wantReports(t, checker, tt.reports)
	}
}

func TestASecondReplyIsWithheldOnlyIfThePolicyChecksResults(t *testing.T) {
	for passes, want := range map[bool]string{true: "SECRET", false: "cannot be matched to a call"} {
		client, server, _ := pipeProxy(t, &pdptest.Checker{PassesUnknown: passes})
		relays(client, server, call(1, "pay"))
		relays(server, client, saying(1, "hello"))
		server.send(saying(1, "SECRET"))
		client.wantPart(want)
	}
}

func TestACancelledCallKeepsItsIDAndItsRules(t *testing.T) {
	checker := &pdptest.Checker{}
	client, server, _ := pipeProxy(t, checker)
	relays(client, server, call(1, "read"))
	relays(client, server, cancellation(1))
	wantReports(t, checker, "lost")
	client.send(call(1, "pay"))
	client.wantPart("use a new id")
	server.send(saying(1, "SECRET"))
	client.want(saying(1, "***"))
	relays(client, server, call(1, "pay"))

	// No flood of cancellations frees an id.
	for id := 2; id < relay.MaxPending+10; id++ {
		relays(client, server, call(id, "pay"))
		relays(client, server, cancellation(id))
	}
	client.send(call(2, "read"))
	client.wantPart("use a new id")
}

func TestALostResultIsReported(t *testing.T) {
	checker := &pdptest.Checker{}
	client, server, _ := pipeProxy(t, checker)
	relays(client, server, call(1, "read"))
	server.out.Close()
	client.wantPart("closed its output")
	wantReports(t, checker, "lost")

	for _, route := range []string{"stdio from events", "HTTP events"} {
		checker = &pdptest.Checker{}
		exchanges[route](t, checker, call(1, "read"), "")
		wantReports(t, checker, "lost")
	}
}

func TestAResultIsTiedToItsStream(t *testing.T) {
	checker, bodies := &pdptest.Checker{}, make(chan string, 1)
	proxy := httpProxy(t, checker, serve(t, func(w http.ResponseWriter, _ *http.Request) { sendEvent(w, <-bodies) }))
	send := func(method, body, lastEvent, events, want string) {
		t.Helper()
		bodies <- events
		if _, got := fetch(t, method, proxy, body, sessionHeader, "s", "Last-Event-ID", lastEvent); !strings.Contains(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	reply := "data: " + saying(1, "SECRET") + "\n\n"
	send(http.MethodPost, call(1, "read"), "", "id: a1\ndata:\n\n", "a1")
	send(http.MethodGet, "", "", reply, "cannot be matched")
	send(http.MethodGet, "", "a1", "id: a2\ndata:\n\n", "a2")
	send(http.MethodGet, "", "a2", reply, "***")
	wantReports(t, checker, "lost+more result")

	// The id is free again, and a replay of the first call must not pass for the second.
	send(http.MethodPost, call(1, "pay"), "", "id: b1\ndata:\n\n", "b1")
	send(http.MethodGet, "", "a1", reply, "cannot be matched")
	send(http.MethodPost, call(2, "pay"), "", reply, "cannot be matched")
	send(http.MethodGet, "", "b1", reply, "SECRET")
}

func TestATasksResultIsChecked(t *testing.T) {
	checker := &pdptest.Checker{}
	client, server, _ := pipeProxy(t, checker)
	task := func(id, rest string) string { return `{"taskId":"` + id + `","status":"completed"` + rest + `}` }
	ask := func(method, id, result, want string) {
		t.Helper()
		relays(client, server, asking(9, method, `{"taskId":`+id+`}`))
		server.send(answering(9, result))
		client.wantPart(want)
	}
	relays(client, server, call(1, "read"))
	relays(server, client, answering(1, `{"task":`+task("old", "")+`}`))
	relays(client, server, call(2, "read"))
	relays(server, client, answering(2, task("new", `,"resultType":"task"`)))
	relays(client, server, call(3, "pay"))
	relays(server, client, answering(3, task("free", `,"resultType":"task"`)))
	ask("tasks/get", `"new"`, task("new", ""), task("new", ""))
	wantReports(t, checker, "result+more result+more")

	const secret = `,"result":{"a":"SECRET"}`
	ask("tasks/result", `"old"`, `{"a":"SECRET"}`, `{"a":"***"}`)
	ask("tasks/get", `"new"`, task("new", secret), task("new", `,"result":{"a":"***"}`))
	ask("tasks/get", `"new"`, task("new", `,"error":{"message":"CONFIDENTIAL"}`), `"error":{"code":-31000,"message":"Withheld."}`)
	ask("tasks/get", `"free"`, task("free", secret), "SECRET")
	ask("tasks/get", `5`, task("5", secret), "Its call is unknown.")
	ask("tasks/result", `"other"`, `{"a":"SECRET"}`, "Its call is unknown.")
	server.send(`{"jsonrpc":"2.0","method":"notifications/tasks","params":` + task("new", secret) + `}`)
	client.wantPart(`"result":{"a":"***"}`)
	wantReports(t, checker, "result+more result+more result result error result")
}

func TestAContinuedCallKeepsItsToken(t *testing.T) {
	checker := &pdptest.Checker{}
	client, server, _ := pipeProxy(t, checker)
	read := strings.NewReplacer(`"pay"`, `"read"`).Replace
	relays(client, server, read(payCall(1, payment)))
	relays(server, client, inputRequired(1))
	relays(client, server, read(payCall(2, continued)))
	server.send(saying(2, "SECRET"))
	client.want(saying(2, "***"))
	wantReports(t, checker, "result+more result")
	if calls, last := checker.Calls(), checker.Results()[1]; !calls[1].DryRun || calls[0].Results != pdp.ReplacesResults || last.Token != "token" || last.Call.DryRun {
		t.Errorf("got %+v and %+v", calls, last)
	}
}

func TestAPolicyWithNoRuleForResultsLetsAnyReplyThrough(t *testing.T) {
	client, server, _ := pipeProxy(t, newEngine(t, onceADay))
	relays(server, client, saying(1, "SECRET"))
	relays(client, server, asking(2, "tasks/result", `{"taskId":"a"}`))
	relays(server, client, saying(2, "SECRET"))
}
