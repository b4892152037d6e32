package proxy

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/regent/regent/adapters/identity"
)

// silentServer notes each body that it gets, a while after that is written, and
// never answers.
type silentServer struct {
	mu  sync.Mutex
	got []string
}

func (s *silentServer) RoundTrip(r *http.Request) (*http.Response, error) {
	body := string(must(io.ReadAll(r.Body)))
	httptrace.ContextClientTrace(r.Context()).WroteRequest(httptrace.WroteRequestInfo{})
	if body == call(1, "slow") {
		time.Sleep(httpOrderGap / 2) // Its connection is the slower one.
	}
	s.note(body)
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func (s *silentServer) note(body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.got = append(s.got, body)
}

func (s *silentServer) upstream() Upstream {
	return Upstream{URL: must(url.Parse("http://127.0.0.1/mcp")), Transport: s}
}

func (s *silentServer) wantSoon(t *testing.T, want ...string) {
	t.Helper()
	time.Sleep(time.Second) // The clock is synctest's.
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.got, want) {
		t.Errorf("the server got %q, want %q", s.got, want)
	}
}

// poster returns a function that starts a request in a session.
func poster(t *testing.T, h http.Handler, session string) func(string) {
	return func(body string) {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mcp", strings.NewReader(body))
		r.Header.Set(sessionHeader, session)
		go h.ServeHTTP(httptest.NewRecorder(), r)
		synctest.Wait()
	}
}

var transports = map[string]func(*testing.T, *fakeDecider, *silentServer) (send func(string)){
	"child": func(t *testing.T, decider *fakeDecider, to *silentServer) func(string) {
		client, server, _ := pipeProxy(t, decider)
		go func() {
			for line, err := server.in.ReadString('\n'); err == nil; line, err = server.in.ReadString('\n') {
				to.note(strings.TrimSpace(line))
			}
		}()
		return client.send
	},
	"remote": func(t *testing.T, decider *fakeDecider, to *silentServer) func(string) {
		return remoteProxy(t, decider, to.upstream()).send
	},
	"session": func(t *testing.T, decider *fakeDecider, to *silentServer) func(string) {
		return poster(t, HTTP{Resolver: identity.Anyone(decider), Upstream: to.upstream(), Options: quiet}.Handler(), "a")
	},
}

func TestOnlyACallThatWaitsForAPersonIsOvertaken(t *testing.T) {
	for name, start := range transports {
		for _, first := range []string{"slow", "held"} {
			t.Run(name+" "+first, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					t.Cleanup(func() { time.Sleep(time.Minute) }) // The proxy winds down.
					decider, server := newFakeDecider(), &silentServer{}
					send, later := start(t, decider, server), []string{call(2, "pay"), call(3, "pay")}
					for _, line := range slices.Concat([]string{call(1, first)}, later) {
						send(line)
					}
					if first == "held" {
						server.wantSoon(t, later...)
						close(decider.release)
						server.wantSoon(t, append(later, call(1, first))...)
						return
					}
					send(call(4, "pay"))
					send(cancellation(4))
					server.wantSoon(t)
					close(decider.release)
					server.wantSoon(t, slices.Concat([]string{call(1, first)}, later)...)
				})
			})
		}
	}
}

func TestSessionsDoNotWaitForEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		decider, server := newFakeDecider(), &silentServer{}
		h := HTTP{Resolver: identity.Anyone(decider), Upstream: server.upstream(), Options: quiet}.Handler()
		poster(t, h, "a")(call(2, "slow"))
		poster(t, h, "")(call(2, "slow"))
		poster(t, h, "b")(call(3, "pay"))
		poster(t, h, "")(call(4, "pay"))
		server.wantSoon(t, call(3, "pay"), call(4, "pay"))
	})
}
