package console

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/regent/regent/internal/transport/httpport"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

const testPolicy = `{"version": "1", "default": "deny", "tools": {
  "pay": {"action": "require_approval", "log_values": ["args.amount"]},
  "run": {"shell": {"path": "args.command", "require_approval": ["git push"]}},
  "ping": {"limits": [{"counter": "pings", "window": "day", "max": 9000000000}]},
  "wipe": {"action": "deny"}
}}`

const adminToken = "an-admin-token-for-these-tests"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture is a console on a real port, engine and log.
type fixture struct {
	testing.TB
	*Console
	engine   *engine.Engine
	policy   *engine.Policy
	log      *decisionlog.Writer
	origin   string
	session  string
	began    time.Time
	elapsed  atomic.Int64
	revoked  atomic.Bool
	bindings atomic.Pointer[engine.Bindings]
}

func newFixture(t testing.TB, changes ...func(*Options)) *fixture {
	folder := t.TempDir()
	f := &fixture{TB: t, began: time.Now(), policy: must(engine.ParsePolicy("policy.json", []byte(testPolicy)))}
	f.log = must(decisionlog.Open(folder, decisionlog.Options{}))
	f.engine = must(engine.New(f.policy, engine.Options{Log: f.log, Now: f.now, Deadline: time.Minute}))
	options := Options{
		Admin: f.engine.Admin(), LogFolder: folder, Rules: f, Now: f.now, Logger: slog.New(slog.DiscardHandler),
		Identify: func(token string) (admin.Person, error) {
			switch {
			case token != adminToken:
				return admin.Person{}, admin.ErrUnknownToken
			case f.revoked.Load():
				return admin.Person{}, errors.New("ann has been revoked")
			}
			return admin.Person{Name: "ann"}, nil
		},
	}
	for _, change := range changes {
		change(&options)
	}
	f.Console = New(options)

	web := must(httpport.Listen("127.0.0.1:0", httpport.Options{}))
	web.Handle(Prefix, f.Console)
	served := make(chan error)
	go func() { served <- web.Serve(t.Context()) }()
	t.Cleanup(func() {
		http.DefaultClient.CloseIdleConnections()
		if err := <-served; err != nil {
			t.Error(err)
		}
		f.engine.Close()
		f.log.Close()
	})
	f.origin = "http://" + web.Addr()
	f.session = f.signInWith("link", f.linkSecret())
	return f
}

func (f *fixture) now() time.Time { return f.began.Add(time.Duration(f.elapsed.Load())) }

func (f *fixture) advance(d time.Duration) { f.elapsed.Add(int64(d)) }

func (f *fixture) Policies() engine.Bindings {
	if used := f.bindings.Load(); used != nil {
		return *used
	}
	return engine.Bindings{{Grant: "ci", Policies: []*engine.Policy{f.policy}}, {Shadow: []*engine.Policy{f.policy}}}
}

func (f *fixture) Reload() Reload { return Reload{Loaded: f.began} }

func (f *fixture) Explain(ctx context.Context, call pdp.Call) (json.RawMessage, error) {
	return json.Marshal(f.engine.Decide(ctx, call))
}

func (f *fixture) decide(tool, arguments string) pdp.Decision {
	return f.engine.Decide(f.Context(), pdp.Call{Tool: tool, Arguments: json.RawMessage(arguments)})
}

func (f *fixture) linkSecret() string {
	return strings.TrimPrefix(f.NewLink("owner"), Prefix+"#/sign-in/")
}

type reply struct {
	status int
	header http.Header
	body   string
}

// send takes a path under [Prefix], and headers as names and values in turn.
func (f *fixture) send(method, path, body string, headers ...string) reply {
	req := must(http.NewRequestWithContext(f.Context(), method, f.origin+Prefix+path, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		f.Fatal(err)
	}
	defer resp.Body.Close()
	return reply{resp.StatusCode, resp.Header, string(must(io.ReadAll(resp.Body)))}
}

// call is a request from the page once it has signed in.
func (f *fixture) call(method, path, body string) reply {
	return f.send(method, "api/"+path, body, sessionHeader, f.session, "Origin", f.origin, "Sec-Fetch-Site", "same-origin")
}

// signInWith returns a session, or "" if it is refused.
func (f *fixture) signInWith(way, secret string) string {
	var answer struct{ Session string }
	_ = json.Unmarshal([]byte(f.send(http.MethodPost, "api/sign-in", `{"`+way+`":"`+secret+`"}`).body), &answer)
	return answer.Session
}

func get[T any](f *fixture, path string) (value T) {
	f.Helper()
	got := f.call(http.MethodGet, path, "")
	if err := json.Unmarshal([]byte(got.body), &value); err != nil || got.status != http.StatusOK {
		f.Fatalf("%s: got %d %s", path, got.status, got.body)
	}
	return value
}
