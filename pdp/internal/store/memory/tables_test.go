package memory

import (
	"strconv"
	"testing"

	"github.com/regent/regent/pdp/internal/store"
)

func TestCutListKeepsTheOldestCounters(t *testing.T) {
	s := New()
	var ids []store.CounterID
	for i := range 100 {
		ids = append(ids, s.tables.PutCounter(store.CounterState{Counter: store.Counter{Name: strconv.Itoa(i)}, Expires: 1}))
	}
	if got := s.tables.LiveCounters(0, "", 2); len(got) != 2 || got[0].ID != ids[0] || got[1].ID != ids[1] {
		t.Errorf("got %+v", got)
	}
}
