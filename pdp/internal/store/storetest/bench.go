package storetest

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/store"
)

// Benchmark measures admitted spends on one counter, from one caller and from
// 32. The clock moves 10 ms a spend, so a long run includes its cleanup.
func Benchmark[S store.Store](b *testing.B, backend Backend[S]) {
	for i, kind := range []string{"fixed", "sliding"} {
		charge := bothKinds(minute, amount.Max)[i]
		b.Run(kind+"/serial", func(b *testing.B) {
			spend := spender(b, start(b, backend, 0), charge)
			for b.Loop() {
				spend()
			}
		})
		b.Run(kind+"/concurrent", func(b *testing.B) {
			spend := spender(b, start(b, backend, 0), charge)
			b.SetParallelism(max(1, 32/runtime.GOMAXPROCS(0)))
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					spend()
				}
			})
		})
	}
}

func spender(b *testing.B, f *fixture, charge store.Charge) func() {
	b.ReportAllocs()
	var clock atomic.Int64
	return func() {
		at := time.Duration(clock.Add(int64(10 * time.Millisecond)))
		if outcome, err := f.store.Spend(b.Context(), f.newSpend(at, charge)); !outcome.Admitted {
			b.Errorf("a spend was refused: %v", err)
		}
	}
}
