package service

import (
	"log/slog"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/pdp/decisionlog"
)

func TestAFloodOfRefusalsIsCountedAndHidesNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log := decisionlog.Folder(t.TempDir())
		refuse := func(host int) {
			observe.Refusal{Entry: observe.Entry{Address: netip.AddrFrom4([4]byte{10, 0, byte(host >> 8), byte(host)})}}.Report()
		}
		want := func(recorded, lines, refusals int) {
			t.Helper()
			var got [3]int
			for entry, err := range log.Entries(t.Context(), decisionlog.TrailQuery{}, decisionlog.OldestFirst) {
				if err != nil {
					t.Fatal(err)
				}
				if entry.Event.LeftOut == 0 {
					got[0]++
				}
				got[1], got[2] = got[1]+1, got[2]+max(1, entry.Event.LeftOut)
			}
			if want := [3]int{recorded, lines, refusals}; got != want {
				t.Errorf("got %v refusals in full, lines and refusals; want %v", got, want)
			}
		}
		stop := logRefusals(log, slog.Default())
		for range 5000 {
			refuse(1)
		}
		refuse(2)
		time.Sleep(refusalPeriod)
		synctest.Wait()
		const first = refusalsPerSource + 1
		want(first, first+1, 5001)

		for host := range 5000 {
			refuse(host)
		}
		stop()
		refuse(1)
		want(first+refusalsPerPeriod, first+refusalsPerPeriod+2, 10001)
	})
}
