package client

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/server"
	regentv1 "github.com/regent/regent/proto/regent/v1"
)

const anyPort = "127.0.0.1:0"

func serve(t *testing.T, addr string, decider pdp.Decider, opts server.Options) (bound string, stop func()) {
	t.Helper()
	s, err := server.Listen(addr, decider, opts)
	if err != nil {
		t.Fatal(err)
	}
	return s.Addr(), pdptest.Serve(t, s)
}

func connect(t *testing.T, addr string, opts Options) *Client {
	t.Helper()
	if opts.Timeout == 0 {
		opts.Timeout = time.Minute // a busy machine is not what is tested
	}
	c, err := New(addr, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

func clientOf(t *testing.T, decider pdp.Decider, opts Options) *Client {
	t.Helper()
	addr, _ := serve(t, anyPort, decider, server.Options{})
	return connect(t, addr, opts)
}

func wantDenial(t *testing.T, d pdp.Decision, reason string) {
	t.Helper()
	if d.Verdict != pdp.Deny || !strings.Contains(d.Reason, reason) {
		t.Errorf("got %+v, want a denial with %q", d, reason)
	}
}

var caller = pdp.Caller{Server: "s", Grant: "g", Session: "x", Claims: []byte(`{"id":9007199254740993}`)}

func TestCallsAndDecisionsCrossUnchanged(t *testing.T) {
	call := pdp.Call{Caller: caller, Tool: "pay", Arguments: []byte(`{"n": 0.10, "n": 2}`), Method: "m", DryRun: true}
	call.Workspace = &pdp.Workspace{
		Projects: []string{"/p"}, Dir: "/p/a", OwnFiles: []string{"/o"}, Files: []pdp.FileUse{{Access: pdp.Read, Path: "*", Tree: true, Glob: true}},
	}
	for _, verdict := range []pdp.Verdict{pdp.Deny, pdp.ApprovalRequired, pdp.RateLimited, pdp.Allow} {
		want := pdp.Decision{
			Verdict: verdict, Rule: "/r", Reason: "why", RetryAfter: 1500 * time.Millisecond, ID: "d", ApprovalID: "a",
			Policy: "p", PolicyRevision: "v", RefundToken: "t",
			Quotas: []pdp.Quota{{Rule: "/l", Counter: "c", Max: "10", Remaining: "0.1", ResetAfter: time.Minute}},
		}
		decider := pdptest.Always(want)
		if got := clientOf(t, decider, Options{}).Decide(t.Context(), call); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
		if got := decider.Calls(); !reflect.DeepEqual(got, []pdp.Call{call}) {
			t.Errorf("the server got %+v, want %+v", got, call)
		}
	}
}

func TestFilterTools(t *testing.T) {
	c := clientOf(t, &pdptest.Decider{Answer: func(_ context.Context, call pdp.Call) (d pdp.Decision) {
		if call.Tool != "b" && reflect.DeepEqual(call.Caller, caller) {
			d.Verdict = pdp.Allow
		}
		return d
	}}, Options{})
	if got, err := c.FilterTools(t.Context(), caller, []string{"c", "b", "a"}); !slices.Equal(got, []string{"c", "a"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRefund(t *testing.T) {
	c := clientOf(t, &pdptest.Decider{}, Options{})
	for token, want := range map[string]bool{pdptest.RefundToken: true, "unknown": false} {
		if got, err := c.Refund(t.Context(), token); got != want || err != nil {
			t.Errorf("%s: got %v, %v", token, got, err)
		}
	}
	if got, err := c.Refund(t.Context(), ""); got || err == nil || !strings.Contains(err.Error(), "the store is away") {
		t.Errorf("with a failing store: got %v, %v", got, err)
	}
}

func TestUnknownVerdictDenies(t *testing.T) {
	for _, verdict := range []regentv1.Verdict{regentv1.Verdict_VERDICT_UNSPECIFIED, 5, 257, -1} {
		wantDenial(t, decision(&regentv1.DecideResponse{Verdict: verdict}), "does not know")
	}
}

func TestUnsendableCallsAreDenied(t *testing.T) {
	c := clientOf(t, &pdptest.Decider{}, Options{})
	wantDenial(t, c.Decide(t.Context(), pdp.Call{Arguments: []byte("\xff")}), "invalid UTF-8 in the arguments")
	wantDenial(t, c.Decide(t.Context(), pdp.Call{Arguments: make([]byte, 65<<20)}), "past a limit of the decision service")
	c.Close()
	wantDenial(t, c.Decide(t.Context(), pdp.Call{}), "cancelled")
}

func TestSlowServiceDenies(t *testing.T) {
	c := clientOf(t, &pdptest.Decider{Answer: func(context.Context, pdp.Call) pdp.Decision {
		<-t.Context().Done()
		return pdp.Decision{Verdict: pdp.Allow}
	}}, Options{Timeout: 50 * time.Millisecond})
	wantDenial(t, c.Decide(t.Context(), pdp.Call{}), "did not answer in time")
}

func TestRecoversWhenTheServiceIsBack(t *testing.T) {
	addr := "unix:" + pdptest.SocketPath(t) + "%#?" // not to be read as a URL
	c := connect(t, addr, Options{})
	for range 2 {
		wantDenial(t, c.Decide(t.Context(), pdp.Call{}), "unreachable")

		_, stop := serve(t, addr, &pdptest.Decider{}, server.Options{})
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		for state := c.conn.GetState(); !c.Decide(ctx, pdp.Call{}).Allowed(); state = c.conn.GetState() {
			if !c.conn.WaitForStateChange(ctx, state) {
				t.Fatal("the client did not reconnect")
			}
		}
		cancel()
		stop()
	}
}

// New connects to nothing, so no address here is reached.
func TestAddresses(t *testing.T) {
	for addr, want := range map[string]string{
		"9191":                  "want HOST:PORT",
		"http://127.0.0.1":      "want HOST:PORT",
		"http://127.0.0.1:9191": "want HOST:PORT",
		"192.0.2.1:9191":        "needs TLS",
		"pdp.invalid:9191":      "needs TLS",
	} {
		if _, err := New(addr, Options{Token: "t"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", addr, err, want)
		}
	}
}
