// Package gc sets the garbage collector's defaults.
package gc

import (
	"os"
	"runtime/debug"
)

// Tune collects less often than Go would while the heap is small, and more often
// as a flood takes the process towards 1 GiB. GOGC and GOMEMLIMIT overrule it.
func Tune() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(600)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(640 << 20)
	}
}
