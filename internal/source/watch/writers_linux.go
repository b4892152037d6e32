package watch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// writersOf asks for a lease, which only a file's owner may take. Anyone else goes by
// the events that it has heard.
func writersOf(path string) writerState {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return unknown
	}
	if state := byLease(path); state != unknown {
		return state
	}
	return heard.stateOf(path)
}

// remoteSystems refuse leases for reasons of their own, and know nothing of other machines' writers.
var remoteSystems = []uint32{unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC, unix.FUSE_SUPER_MAGIC, unix.V9FS_MAGIC}

// byLease relies on a read lease being refused while anyone has the file open for writing.
func byLease(path string) writerState {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return unknown
	}
	defer unix.Close(fd)
	var system unix.Statfs_t
	if unix.Fstatfs(fd, &system) != nil || slices.Contains(remoteSystems, uint32(system.Type)) {
		return unknown
	}
	switch _, err := unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK); {
	case err == nil:
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_UNLCK) // Closing releases it too.
		return closed
	case errors.Is(err, unix.EAGAIN):
		return open
	}
	return unknown
}

// listenForWriters starts to hear of the files that are another user's.
func listenForWriters(files snapshot) {
	for path := range files {
		var info unix.Stat_t
		if unix.Stat(path, &info) == nil && int(info.Uid) != os.Geteuid() {
			heard.stateOf(path)
		}
	}
}

// heard is shared, as a user may have only 128 inotify instances.
var heard events

// eventLifetime ends the wait for a close that never comes: setting a file's time by its
// name looks like a write.
const eventLifetime = time.Minute

// events has the last thing that happened to each file in some folders.
type events struct {
	mu sync.Mutex
	fd int
	// last is nil until fd is open.
	last map[folderEntry]event
}

type folderEntry struct {
	folder int32
	name   string
}

type event struct {
	state writerState
	at    time.Time
}

// stateOf listens to the file's folder from now on, so that a file which replaces it is heard of too.
func (e *events) stateOf(path string) writerState {
	e.mu.Lock()
	defer e.mu.Unlock()
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return unknown
	}
	if e.last == nil {
		if e.fd, err = unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC); err != nil {
			return unknown
		}
		e.last = map[folderEntry]event{}
	}
	folder, err := unix.InotifyAddWatch(e.fd, filepath.Dir(path), unix.IN_MODIFY|unix.IN_CLOSE_WRITE|unix.IN_MOVE|unix.IN_DELETE|unix.IN_EXCL_UNLINK)
	e.read()
	if last := e.last[folderEntry{int32(folder), filepath.Base(path)}]; err == nil && time.Since(last.at) < eventLifetime {
		return last.state
	}
	return unknown
}

func (e *events) read() {
	for buffer := make([]byte, 4096); ; {
		n, err := unix.Read(e.fd, buffer)
		if err != nil {
			return
		}
		for rest := buffer[:n]; len(rest) > 0; {
			var header unix.InotifyEvent
			start, _ := binary.Decode(rest, binary.NativeEndian, &header) // The kernel gives only whole events.
			end := start + int(header.Len)
			file := folderEntry{header.Wd, string(bytes.TrimRight(rest[start:end], "\x00"))}
			switch rest = rest[end:]; {
			case header.Mask&unix.IN_Q_OVERFLOW != 0:
				clear(e.last)
			case header.Mask&unix.IN_MODIFY != 0:
				e.last[file] = event{open, time.Now()}
			case header.Mask&(unix.IN_CLOSE_WRITE|unix.IN_MOVED_TO) != 0:
				e.last[file] = event{closed, time.Now()}
			default:
				delete(e.last, file)
			}
		}
	}
}
