package proxy

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/adapters/internal/mcp"
)

// A scriptedServer hands each request to the test, which answers it.
type scriptedServer struct {
	t        *testing.T
	requests chan *heldRequest
}

type heldRequest struct {
	*http.Request
	w    http.ResponseWriter
	body string
	done chan struct{}
}

func scripted(t *testing.T) (pipePeer, scriptedServer) {
	s := scriptedServer{t, make(chan *heldRequest, 100)}
	upstream := serve(t, func(w http.ResponseWriter, r *http.Request) {
		held := &heldRequest{r, w, string(must(io.ReadAll(r.Body))), make(chan struct{})}
		s.requests <- held
		select {
		case <-held.done:
		case <-t.Context().Done():
		}
	})
	return remoteProxy(t, newFakeDecider(), upstream), s
}

// want takes the next request, whose headers are names and values by turns.
func (s scriptedServer) want(method, body string, headers ...string) (r *heldRequest) {
	s.t.Helper()
	select {
	case r = <-s.requests:
	case <-time.After(giveUp):
		s.t.Fatalf("no %s %s came", method, body)
	}
	if r.Method != method || r.body != body {
		s.t.Fatalf("got %s %s, want %s %s", r.Method, r.body, method, body)
	}
	for i := 0; i < len(headers); i += 2 {
		if got := r.Header.Get(headers[i]); got != headers[i+1] {
			s.t.Errorf("%s %s: %s is %q, want %q", method, body, headers[i], got, headers[i+1])
		}
	}
	return r
}

func (r *heldRequest) reply(status int, contentType, body string) {
	replying(status, contentType, body)(r.w, r.Request)
	close(r.done)
}

const (
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}`
	welcome    = `{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-06-18"}}`
	ready      = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
)

func (s scriptedServer) welcome(session string) {
	s.t.Helper()
	r := s.want("POST", initialize, sessionHeader, "", revisionHeader, "", "Accept", "application/json, text/event-stream")
	r.w.Header().Set(sessionHeader, session)
	r.reply(200, eventsType, "data: "+welcome+"\n\n")
}

// inSession returns a proxy that has shaken hands, and its GET stream.
func inSession(t *testing.T) (pipePeer, scriptedServer, *heldRequest) {
	client, server := scripted(t)
	client.send(initialize + "\n" + ready)
	server.welcome("s1")
	client.wantPart(welcome)
	server.want("POST", ready, sessionHeader, "s1", revisionHeader, "2025-06-18").reply(202, "", "")
	return client, server, server.want("GET", "", sessionHeader, "s1", revisionHeader, "2025-06-18", "Accept", eventsType)
}

func TestASessionFromStartToEnd(t *testing.T) {
	client, server, stream := inSession(t)
	stream.reply(200, eventsType, "retry: 1\nid: 5\ndata: "+progressNote+"\n\n")
	client.want(progressNote)
	server.want("GET", "", "Last-Event-ID", "5").reply(405, "", "")

	client.send(call(1, "pay"))
	client.out.Close()
	server.want("POST", call(1, "pay"), sessionHeader, "s1", "Mcp-Method", "").
		reply(200, mcp.ContentType, "{\r\n\"jsonrpc\":\"2.0\",\n\"id\":1,\"result\":{}}\n")
	client.want(`{  "jsonrpc":"2.0", "id":1,"result":{}}`)
	server.want("DELETE", "", sessionHeader, "s1").reply(204, "", "")
	if rest := must(io.ReadAll(client.in)); len(rest) > 0 {
		t.Errorf("the client went on to get %s", rest)
	}
}

func TestABrokenStreamIsResumedOrReported(t *testing.T) {
	client, server, _ := inSession(t)
	client.send(listRequest)
	server.want("POST", listRequest).reply(200, eventsType, "id: 1\nretry: 1\ndata: \n\nid: 2\ndata: {\"jsonrpc\":")
	server.want("GET", "", "Last-Event-ID", "1").reply(200, eventsType, "id: 2\ndata: "+fullList+"\n\n")
	client.want(filteredList)

	client.send(call(2, "pay"))
	server.want("POST", call(2, "pay")).reply(200, eventsType, ": nothing\n\n")
	client.want(`{"jsonrpc":"2.0","id":2,"error":{"code":-31001,"message":"The server ended its response without a reply."}}`)

	client.send(call(3, "pay"))
	server.want("POST", call(3, "pay")).reply(400, mcp.ContentType, `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"Bad Request"}}`)
	client.want(`{"jsonrpc":"2.0","id":3,"error":{"code":-31001,"message":"The server answered with HTTP 400 (Bad Request)."}}`)
}

func TestAnEndedSessionIsRenewed(t *testing.T) {
	client, server, _ := inSession(t)
	client.send(call(1, "pay"))
	server.want("POST", call(1, "pay")).reply(404, "text/plain", "no such session")
	server.welcome("s2")
	server.want("POST", ready, sessionHeader, "s2").reply(202, "", "")
	server.want("GET", "", sessionHeader, "s2")
	client.wantPart("send the request again")
	client.send(call(2, "pay"))
	server.want("POST", call(2, "pay"), sessionHeader, "s2")
}

func TestACancellationFollowsItsCallAndClosesIt(t *testing.T) {
	client, server, _ := inSession(t)
	client.send(call(1, "pay"))
	running := server.want("POST", call(1, "pay"))
	client.send(cancellation(1))
	server.want("POST", cancellation(1), sessionHeader, "s1").reply(202, "", "")
	<-running.Context().Done()
	client.send(call(2, "pay"))
	server.want("POST", call(2, "pay")).reply(200, mcp.ContentType, result(2))
	client.want(result(2))
}

func TestStatelessRequestsAreRepeatedInHeaders(t *testing.T) {
	const (
		meta   = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}`
		list   = `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{` + meta + `}}`
		schema = `{"properties":{"any":true,"n":{"x-mcp-header":"N"},"gone":{"x-mcp-header":"Gone"},"to":{"properties":{"city":{"x-mcp-header":"City"}}}}}`
		pay    = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"pay","arguments":{"n":1e2,"gone":null,"to":{"city":"a\r\nb"}},` + meta + `}}`
	)
	client, server := scripted(t)
	client.send(list)
	server.want("POST", list, revisionHeader, "2026-07-28", "Mcp-Method", "tools/list", "Mcp-Name", "").
		reply(200, mcp.ContentType, strings.Replace(fullList, `"pay"`, `"pay","inputSchema":`+schema, 1))
	client.wantPart(schema)

	client.send(pay)
	running := server.want("POST", pay, "Mcp-Method", "tools/call", "Mcp-Name", "pay",
		"Mcp-Param-N", "100", "Mcp-Param-Gone", "", "Mcp-Param-City", "=?base64?YQ0KYg==?=")
	// Closing the request is the cancellation, and there is no session to end.
	client.send(cancellation(2))
	<-running.Context().Done()
	client.out.Close()
	if rest := must(io.ReadAll(client.in)); len(rest) > 0 || len(server.requests) > 0 {
		t.Errorf("the client went on to get %q, and the server %d requests", rest, len(server.requests))
	}
}
