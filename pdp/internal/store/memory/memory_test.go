package memory

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
	"github.com/regent/regent/pdp/internal/store/storetest"
)

var backend = storetest.Backend[*Store]{
	Open: func(_ testing.TB, capacity int) *Store {
		s := New()
		s.Capacity = capacity
		return s
	},
	Records: func(_ testing.TB, s *Store) int {
		n := len(s.tables.counters) + len(s.tables.spends)
		for _, entries := range s.tables.entries {
			n += len(entries)
		}
		return n
	},
}

func TestSuite(t *testing.T) { storetest.Run(t, backend) }

func BenchmarkSpend(b *testing.B) { storetest.Benchmark(b, backend) }

// The suite uses small capacities. This reaches the real one.
func TestMaxEntries(t *testing.T) {
	s := New()
	charges := []store.Charge{{Counter: store.Counter{Window: time.Hour, Sliding: true}, Amount: 1, Max: amount.Max}}
	// The counter is itself an entry, so the last spend has no room.
	for i := 1; i <= store.MaxEntries; i++ {
		_, err := s.Spend(t.Context(), store.Spend{ID: strconv.Itoa(i), At: time.Unix(0, int64(i)), Charges: charges})
		if errors.Is(err, store.ErrFull) != (i == store.MaxEntries) {
			t.Fatalf("spend %d gave %v", i, err)
		}
	}
}
