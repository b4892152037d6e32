package cli

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/regent/regent/adapters/identity"
	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/engine"
)

func TestOperatingScripts(t *testing.T) { testscript.Run(t, scriptsIn("testdata/approvals")) }

func TestMomentsAreTimesOrAges(t *testing.T) {
	ago := func(d time.Duration) time.Time { return time.Now().Add(-d) }
	synctest.Test(t, func(t *testing.T) {
		for text, want := range map[string]time.Time{
			"2026-01-05":             time.Date(2026, 1, 5, 0, 0, 0, 0, time.Local),
			"2026-01-05 10:30":       time.Date(2026, 1, 5, 10, 30, 0, 0, time.Local),
			"2026-01-05T10:30:01.5Z": time.Date(2026, 1, 5, 10, 30, 1, 5e8, time.UTC),
			"90m":                    ago(90 * time.Minute),
			"7d":                     ago(7 * 24 * time.Hour),
			"1d12h":                  ago(36 * time.Hour),
			"":                       {}, "d": {}, "-1h": {}, "yesterday": {}, "2026-13-01": {},
		} {
			var got moment
			if err := got.Set(text); !time.Time(got).Equal(want) || (err != nil) != want.IsZero() {
				t.Errorf("%q: got %v, %v", text, time.Time(got), err)
			}
		}
	})
}

func TestProgressIsShownOnLongReplays(t *testing.T) {
	var out bytes.Buffer
	start := time.Now()
	p := &progress{out: &out, due: start.Add(progressInterval)}
	for i := range 4 {
		p.step(start, start.Add(time.Duration(i)*progressInterval*3/4))
	}
	p.clear()
	if !regexp.MustCompile(`^\rReplayed 3 calls, up to [^\r]+\r +\r$`).Match(out.Bytes()) {
		t.Errorf("got %q", &out)
	}
}

func TestWaiting(t *testing.T) {
	policy, err := engine.LoadPolicy(pdptest.File(t, `{"version": "1", "default": "require_approval"}`))
	if err != nil {
		t.Fatal(err)
	}
	const limit, after = time.Minute, 3*time.Second + time.Millisecond
	type scene struct {
		rule   func(admin.Status)
		room   *waitingRoom
		cancel func()
	}
	for name, test := range map[string]struct {
		act     func(scene)
		verdict pdp.Verdict
		within  time.Duration
	}{
		"approved":    {func(s scene) { s.rule(admin.Approved) }, pdp.Allow, after + waitInterval},
		"rejected":    {func(s scene) { s.rule(admin.Rejected) }, pdp.Deny, after + waitInterval},
		"cancelled":   {func(s scene) { s.cancel() }, pdp.ApprovalRequired, after},
		"client gone": {func(s scene) { _, _ = closingInput{strings.NewReader(""), s.room}.Read(make([]byte, 1)) }, pdp.ApprovalRequired, after},
		"unanswered":  {func(scene) {}, pdp.ApprovalRequired, limit},
	} {
		synctest.Test(t, func(t *testing.T) {
			e, _ := engine.New(policy, engine.Options{})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			room, start := newWaitingRoom(t.Context(), limit, slog.New(slog.DiscardHandler)), time.Now()
			time.AfterFunc(after, func() {
				pending, _ := e.Admin().Approvals(ctx)
				test.act(scene{room: room, cancel: cancel, rule: func(status admin.Status) {
					_, _ = e.Admin().Rule(ctx, admin.Ruling{ID: pending[0].ID, Status: status, Approver: "ann"})
				}})
			})
			d := room.decider(e).Decide(ctx, pdp.Call{Tool: "pay"})
			if took := time.Since(start); d.Verdict != test.verdict || d.ApprovalID == "" || took < after || took > test.within {
				t.Errorf("%s: got %+v after %v", name, d, took)
			}
		})
	}
}

// revokedAfter identifies a caller until a time.
type revokedAfter struct {
	identity.Resolver
	at time.Time
}

func (r revokedAfter) Resolve(ctx context.Context, req identity.Request) (identity.Identity, error) {
	if time.Now().After(r.at) {
		return identity.Identity{}, errors.New("the grant is revoked")
	}
	return r.Resolver.Resolve(ctx, req)
}

func TestWaitingEndsWithARevocation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		held := identity.Anyone(pdptest.Always(pdp.Decision{Verdict: pdp.ApprovalRequired, ApprovalID: "a"}))
		room := newWaitingRoom(t.Context(), time.Hour, slog.New(slog.DiscardHandler))
		who, _ := waitingResolver{revokedAfter{held, time.Now().Add(time.Second)}, room}.Resolve(t.Context(), identity.Request{})
		if d := who.Decider.Decide(t.Context(), pdp.Call{}); d.Verdict != pdp.Deny || !strings.Contains(d.Reason, "revoked") {
			t.Errorf("got %+v", d)
		}
	})
}

func TestOnlySoManyCallsWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		held := pdptest.Always(pdp.Decision{Verdict: pdp.ApprovalRequired, ApprovalID: "a"})
		decider, start := newWaitingRoom(t.Context(), time.Second, slog.New(slog.DiscardHandler)).decider(held), time.Now()
		var waiting sync.WaitGroup
		defer waiting.Wait()
		for range maxWaiting {
			waiting.Go(func() { decider.Decide(t.Context(), pdp.Call{}) })
		}
		synctest.Wait()
		if d := decider.Decide(t.Context(), pdp.Call{}); !isHeld(d) || time.Since(start) > 0 {
			t.Errorf("got %+v after %v", d, time.Since(start))
		}
	})
}
