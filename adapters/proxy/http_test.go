package proxy

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/regent/regent/adapters/internal/mcp"
	"github.com/regent/regent/adapters/internal/relay"
)

// request sends headers given as names and values by turns.
func request(t testing.TB, method, url, body string, headers ...string) *http.Response {
	req := must(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	return must(http.DefaultTransport.RoundTrip(req))
}

func fetch(t testing.TB, method, url, body string, headers ...string) (status int, reply string) {
	resp := request(t, method, url, body, headers...)
	defer resp.Body.Close()
	return resp.StatusCode, string(must(io.ReadAll(resp.Body)))
}

func replying(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func sendEvent(w http.ResponseWriter, event string) {
	w.Header().Set("Content-Type", eventsType)
	_, _ = io.WriteString(w, event)
	w.(http.Flusher).Flush()
}

// unreachableServer has a transport that opens no socket.
func unreachableServer() Upstream {
	return Upstream{
		URL: must(url.Parse("http://127.0.0.1/mcp?key=hunter2")),
		Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
			return nil, errors.New("connection refused")
		}},
	}
}

type collected struct{ strings.Builder }

func (c *collected) Put(part []byte, _ bool) error {
	c.Write(part)
	return nil
}

var eventStreams = map[string]string{
	"plain":           "event: message\nid: 1\ndata: LIST\n\n",
	"no space":        "data:LIST\n\n",
	"CRLF":            ": hello\r\n\r\nid: 1\r\ndata: LIST\r\nretry: 5\r\n\r\ndata: " + progressNote + "\r\n\r\n",
	"CR":              "id: 1\rdata: LIST\r\rdata: " + progressNote + "\r\r",
	"byte-order mark": "\uFEFFdata: LIST\n\n",
	"primed":          "id: 0\ndata: \n\ndata: not JSON\n\ndata: LIST\n\n",
	"unfinished":      "data: LIST\n",
}

// However the network splits a stream, it must come out the same.
func TestEventsChangeOnlyWhereAListIsFiltered(t *testing.T) {
	for name, stream := range eventStreams {
		for _, split := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.DataErrReader} {
			var got collected
			gate := relay.NewGate(quiet, mcp.HTTP)
			gate.Decider = newFakeDecider()
			req := mcp.Request{Method: http.MethodGet, Header: http.Header{}.Values}
			parsed, _ := gate.Read(req)
			e, _ := new(relay.Shared).Begin(t.Context(), gate, req, parsed, nil)
			body := split(strings.NewReader(strings.Replace(stream, "LIST", fullList, 1)))
			err := e.Relay(&http.Response{Header: http.Header{"Content-Type": {eventsType}}, Body: io.NopCloser(body)}, &got)
			if want := strings.Replace(stream, "LIST", filteredList, 1); err != nil || got.String() != want {
				t.Errorf("%s: got %q and %v, want %q", name, got.String(), err, want)
			}
		}
	}
}

func TestListsAreFilteredHoweverTheyCome(t *testing.T) {
	compressed := func(coding string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", coding)
			packed := gzip.NewWriter(w)
			defer packed.Close()
			_, _ = io.WriteString(packed, fullList)
		}
	}
	onTwoLines := strings.NewReplacer(`"result"`, "\ndata: \"result\"").Replace
	for name, test := range map[string]struct {
		server http.HandlerFunc
		want   string
	}{
		"JSON":           {replying(200, mcp.ContentType, fullList), filteredList},
		"wrong type":     {replying(200, "text/plain", "\uFEFF"+fullList), filteredList},
		"gzip":           {compressed("gzip"), filteredList},
		"unknown coding": {compressed("br"), `"id":1,"error"`},
		"not JSON":       {replying(200, mcp.ContentType, ")]}'"+fullList), `"id":1,"error"`},
		"two lines":      {replying(200, eventsType, "data: "+onTwoLines(fullList)+"\n\n"), `"result":{"tools":[{"name":"pay"}]}}`},
	} {
		t.Run(name, func(t *testing.T) {
			upstream := serve(t, test.server)
			_, overHTTP := fetch(t, http.MethodPost, httpProxy(t, newFakeDecider(), upstream), listRequest, "Accept-Encoding", "gzip, br")
			client := remoteProxy(t, newFakeDecider(), upstream)
			client.send(listRequest)
			for _, got := range []string{overHTTP, client.next()} {
				if !strings.Contains(got, test.want) || strings.Contains(got, "wipe") {
					t.Errorf("got %q, want %q", got, test.want)
				}
			}
		})
	}
}

func TestAResumedStreamIsFilteredAsItFlows(t *testing.T) {
	proxy := httpProxy(t, newFakeDecider(), serve(t, func(w http.ResponseWriter, r *http.Request) {
		sendEvent(w, "id: "+r.Header.Get("Last-Event-ID")+"1\ndata: "+fullList+"\n\n: alive\n")
		<-r.Context().Done()
	}))
	resp := request(t, http.MethodGet, proxy, "", "Last-Event-ID", "7", sessionHeader, "s")
	defer resp.Body.Close()
	client := pipePeer{t: t, in: bufio.NewReader(resp.Body)}
	for _, line := range []string{"id: 71", "data: " + filteredList, "", ": alive"} {
		client.want(line)
	}
}

func TestWhatWouldBypassTheProxyIsRefused(t *testing.T) {
	proxy := httpProxy(t, newFakeDecider(), serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path != issuerMetadataPath { // the proxy's own question
			t.Errorf("the server got %s %s %v", r.Method, r.URL, r.Header)
		}
	}))
	for name, test := range map[string]struct {
		method, suffix, body string
		headers              []string
		status               int
	}{
		"denied":          {"POST", "", call(1, "wipe"), nil, 200},
		"too large":       {"POST", "", strings.Repeat(" ", 5000) + call(1, "pay"), nil, 413},
		"other path":      {"POST", "/../admin", call(1, "pay"), nil, 404},
		"upgrade":         {"GET", "", "", []string{"Connection", "upgrade", "Upgrade", "websocket"}, 400},
		"method override": {"GET", "", "", []string{"X-HTTP-Method-Override", "POST"}, 400},
		"path override":   {"GET", "", "", []string{"X_Original_URL", "/admin"}, 400},
		"other method":    {"PUT", "", call(1, "pay"), nil, 405},
		"GET with a body": {"GET", "", call(1, "pay"), nil, 400},
	} {
		if status, body := fetch(t, test.method, proxy+test.suffix, test.body, test.headers...); status != test.status || !strings.Contains(body, "jsonrpc") {
			t.Errorf("%s: got %d %s, want %d", name, status, body, test.status)
		}
	}
}

func TestHeadersAndStatusAreRelayed(t *testing.T) {
	upstream := serve(t, func(w http.ResponseWriter, r *http.Request) {
		got := strings.Join([]string{r.URL.RawQuery, r.Header.Get("Authorization"), r.Header.Get("X-Key"), r.Header.Get(sessionHeader), r.Header.Get("X-Hop")}, "|")
		if want := "own=1|Bearer the-client's|the-operator's|s|"; got != want {
			t.Errorf("the server got %q, want %q", got, want)
		}
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "who?", http.StatusUnauthorized)
	})
	upstream.URL.RawQuery, upstream.Header = "own=1", http.Header{"X-Key": {"the-operator's"}}
	proxy, _, _ := strings.Cut(httpProxy(t, newFakeDecider(), upstream), "?")
	resp := request(t, http.MethodPost, proxy+"?_method=PUT", listRequest,
		"Authorization", "Bearer the-client's", "X-Key", "forged", sessionHeader, "s", "X-Hop", "1", "Connection", "x-hop, x-key, mcp-session-id")
	defer resp.Body.Close()
	if body := must(io.ReadAll(resp.Body)); resp.StatusCode != http.StatusUnauthorized || resp.Header.Get("WWW-Authenticate") != "Bearer" || string(body) != "who?\n" {
		t.Errorf("got %d %v %q", resp.StatusCode, resp.Header, body)
	}
}

func TestFailuresAndRefundsOverHTTP(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect to another server was followed") })
	for name, test := range map[string]struct {
		upstream Upstream
		want     string
		refunds  int
	}{
		"unreachable":      {unreachableServer(), "The server cannot be reached: connection refused.", 1},
		"method not found": {serve(t, replying(404, mcp.ContentType, notFound)), notFound, 1},
		"in a stream":      {serve(t, replying(200, eventsType, "data: "+notFound+"\n\n")), notFound, 1},
		"signed out":       {serve(t, replying(401, "text/plain", "401")), "401", 1},
		"too large":        {serve(t, replying(413, "text/plain", "413")), "413", 1},
		"lacking scope": {serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope"`)
			replying(403, "text/plain", "403")(w, r)
		}), "403", 1},
		"forbidden":             {serve(t, replying(403, "text/plain", "403")), "403", 0},
		"404 outside a session": {serve(t, replying(404, "text/plain", "404")), "404", 0},
		"header mismatch":       {serve(t, replying(400, mcp.ContentType, `{"jsonrpc":"2.0","id":1,"error":{"code":-32020,"message":"odd"}}`)), "odd", 1},
		"with no id":            {serve(t, replying(400, mcp.ContentType, `{"jsonrpc":"2.0","id":null,"error":{"code":-32020,"message":"odd"}}`)), "odd", 1},
		"invalid params":        {serve(t, replying(400, mcp.ContentType, `{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"odd"}}`)), "odd", 0},
		"crashed":               {serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), "-31001", 0},
		"overloaded":            {serve(t, replying(503, "text/plain", "503")), "503", 0},
		"redirected":            {serve(t, http.RedirectHandler(elsewhere.URL.String(), http.StatusTemporaryRedirect).ServeHTTP), "redirects to another address", 0},
		"slash added": {serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/mcp" {
				http.Redirect(w, r, "/mcp/", http.StatusTemporaryRedirect)
				return
			}
			replying(200, mcp.ContentType, result(1))(w, r)
		}), result(1), 0},
	} {
		t.Run(name, func(t *testing.T) {
			decider := newFakeDecider()
			_, overHTTP := fetch(t, http.MethodPost, httpProxy(t, decider, test.upstream), call(1, "metered"))
			decider.wantRefunds(t, test.refunds)
			client := remoteProxy(t, decider, test.upstream)
			client.send(call(1, "metered"))
			for _, got := range []string{overHTTP, client.next()} {
				if !strings.Contains(got, test.want) || strings.Contains(got, "hunter2") {
					t.Errorf("got %s, want %s", got, test.want)
				}
			}
			decider.wantRefunds(t, 2*test.refunds)
		})
	}
}

func TestIDsAndCancellationWithinASession(t *testing.T) {
	decider, got := newFakeDecider(), make(chan string, 10)
	proxy := httpProxy(t, decider, serve(t, func(w http.ResponseWriter, r *http.Request) {
		got <- r.Header.Get(sessionHeader)
		replying(200, mcp.ContentType, result(1))(w, r)
	}))
	post := func(session, body, want string) {
		if _, reply := fetch(t, http.MethodPost, proxy, body, sessionHeader, session); !strings.Contains(reply, want) {
			t.Errorf("%s in session %q: got %s, want %s", body, session, reply, want)
		}
	}
	withdrawn := make(chan struct{})
	go func() {
		defer close(withdrawn)
		post("a", call(1, "slow"), "cancelled before it was sent")
	}()
	<-decider.deciding
	post("a", call("1.0", "pay"), "still in flight")
	post("b", call(1, "pay"), result(1))
	post("a", cancellation(1), "")
	<-withdrawn
	decider.wantRefunds(t, 1)
	post("a", call(1, "pay"), result(1))
	if sessions := <-got + <-got; sessions != "ba" || len(got) > 0 {
		t.Errorf("the server got requests in the sessions %q, and %d more", sessions, len(got))
	}
}
