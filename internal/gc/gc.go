// Package gc sets the garbage collector's defaults.
package gc

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Between collections, garbageBytes may build up, within these percentages of what is live.
const (
	garbageBytes              = 96 << 20
	leastPercent, mostPercent = 150, 600
)

// Tune collects less often than Go would while the heap is small, and more often
// as a flood takes the process towards 1 GiB. GOGC and GOMEMLIMIT overrule it.
func Tune() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(mostPercent)
		adjustAfterCollection(mostPercent)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(640 << 20)
	}
}

// adjustAfterCollection hears of each collection by leaving it something to collect.
func adjustAfterCollection(current int) {
	runtime.AddCleanup(new(*byte), func(current int) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		// Setting it stops the world, so it goes in steps.
		percent := int(min(max(100*garbageBytes/max(live[0].Value.Uint64(), 1)/50*50, leastPercent), mostPercent))
		if percent != current {
			debug.SetGCPercent(percent)
		}
		adjustAfterCollection(percent)
	}, current)
}
