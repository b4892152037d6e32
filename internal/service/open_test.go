package service

import (
	"context"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/engine"
	"github.com/regent/regent/pdp/server"
)

// needsAnHour allows only a call whose caller will wait that long.
type needsAnHour struct{ pdp.Decider }

func (d needsAnHour) Decide(ctx context.Context, call pdp.Call) pdp.Decision {
	if end, _ := ctx.Deadline(); time.Until(end) < time.Hour {
		return pdp.Decision{Reason: "The caller gives up at " + end.String()}
	}
	return d.Decider.Decide(ctx, call)
}

func TestAServerIsGivenTheWholeDeadline(t *testing.T) {
	s, err := server.Listen("127.0.0.1:0", needsAnHour{pdptest.Always(pdp.Decision{Verdict: pdp.Allow})}, server.Options{})
	if err != nil {
		t.Fatal(err)
	}
	pdptest.Serve(t, s)
	for deadline, isEnough := range map[time.Duration]bool{2 * time.Hour: true, time.Minute: false} {
		remote, err := Remote{Addr: s.Addr()}.Connect(engine.Options{Deadline: deadline})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { remote.Close() })
		if d := remote.Decide(t.Context(), pdp.Call{Tool: "t"}); d.Allowed() != isEnough {
			t.Errorf("with a deadline of %s, got %+v", deadline, d)
		}
	}
}
