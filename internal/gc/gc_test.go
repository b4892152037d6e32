package gc

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestPercentFollowsTheLiveHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	Tune()
	await := func(want uint64) {
		t.Helper()
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for start := time.Now(); time.Since(start) < time.Minute; {
			runtime.GC()
			if metrics.Read(percent); percent[0].Value.Uint64() == want {
				return
			}
		}
		t.Fatalf("GOGC is %d, want %d", percent[0].Value.Uint64(), want)
	}
	large := make([]byte, garbageBytes)
	await(leastPercent)
	runtime.KeepAlive(large)
	await(mostPercent)
}
