//go:build unix

package private

import (
	"os"
	"syscall"
)

func handOver(parent *os.Root, name string) {
	if os.Geteuid() != 0 {
		return
	}
	if info, err := parent.Stat("."); err == nil {
		owner := info.Sys().(*syscall.Stat_t)
		_ = parent.Lchown(name, int(owner.Uid), int(owner.Gid)) // Where root may not, the file still serves it.
	}
}
