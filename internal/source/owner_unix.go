//go:build unix

package source

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters under sudo: a server that could no longer read its file would
// keep honouring a revoked token.
func keepOwner(file *os.File, old fs.FileInfo) error {
	owner, ok := old.Sys().(*syscall.Stat_t)
	if !ok {
		return nil
	}
	err := file.Chown(int(owner.Uid), int(owner.Gid))
	if old.Mode()&0o004 != 0 {
		return nil // anyone may read it, whoever owns it
	}
	return err
}
