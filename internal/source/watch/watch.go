// Package watch tells when files have changed, and their writers have finished.
//
// It compares what the paths hold rather than listening for events. That takes
// an editor's rename, a Kubernetes ConfigMap's swap of a symbolic link, a bind
// mount and a network file system all in one stride.
package watch

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/regent/regent/internal/source"
)

const (
	// Interval is how often [Watcher.Changed] is meant to be called.
	Interval = 200 * time.Millisecond
	// SettleTime is how long a file must stay the same to count as finished, where the
	// system cannot tell that it is closed.
	SettleTime = 2 * time.Second

	settlePolls = int(SettleTime / Interval)
	// Larger files are compared by size and time alone.
	maxHashedBytes = 1 << 20
	// maxDepth stops a loop of symbolic links.
	maxDepth = 16
)

// writerState is what the system can tell of the programs that write a file.
type writerState int

const (
	unknown writerState = iota
	open
	closed
)

// snapshot has a digest of each file. That of a folder says only whether it can be read.
type snapshot map[string][sha256.Size]byte

// differences returns the paths that have been changed, added or removed.
func (s snapshot) differences(other snapshot) (paths []string) {
	for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(s)), maps.Keys(other)) {
		if s[path] != other[path] {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Watcher follows some files, and the rules and data in some folders. It is not safe
// for concurrent use.
type Watcher struct {
	paths   []string
	writers func(path string) writerState
	// known is what the caller has been told of, and last is what the previous
	// poll saw.
	known, last snapshot
	// steady counts the polls that have seen last again, and waited those since a change.
	steady, waited int
	waitingFor     string
}

// New starts from what the paths hold now. Call it before reading them, so that
// no change is missed.
func New(paths ...string) *Watcher {
	w := &Watcher{paths: paths, writers: writersOf}
	w.known = w.look()
	w.last = w.known
	return w
}

// Changed polls once. It reports a change when two polls in a row agree on it, and
// each file that has changed is closed or, if that cannot be told, has settled. The end
// of a long wait counts as a change, even if the files are as they were.
func (w *Watcher) Changed() bool {
	now := w.look()
	listenForWriters(now)
	moving := now.differences(w.last)
	if w.last, w.steady = now, w.steady+1; len(moving) > 0 {
		w.steady = 0
	}
	changed := now.differences(w.known)
	for _, path := range changed {
		if state := w.writers(path); w.steady == 0 || state == open || state == unknown && w.steady < settlePolls {
			w.waited, w.waitingFor = w.waited+1, append(moving, path)[0]
			return false
		}
	}
	_, long := w.Waiting()
	w.known, w.waited, w.waitingFor = now, 0, ""
	return len(changed) > 0 || long
}

// Waiting returns a file that the last poll found unfinished, if any, and whether the
// wait has been longer than a file takes to settle.
func (w *Watcher) Waiting() (path string, long bool) { return w.waitingFor, w.waited > settlePolls+1 }

// Unfinished reports whether what has been read since [New] may be part of a file, or a
// mix of versions. If so, a later poll reports a change. A file that is still open but
// has settled is taken as it is, since some programs never close theirs.
func (w *Watcher) Unfinished() bool {
	now := w.look()
	suspect := now.differences(w.known)
	for path := range now {
		if w.isBeingWritten(path) {
			suspect = append(suspect, path)
		}
	}
	w.known = maps.Clone(w.known)
	for _, path := range suspect {
		w.known[path] = sha256.Sum256(nil) // No file's description is empty.
	}
	return len(suspect) > 0
}

// IsOpen reports whether the system can tell that a file is open for writing.
func IsOpen(path string) bool { return writersOf(path) == open }

func (w *Watcher) isBeingWritten(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()).Abs() < SettleTime && w.writers(path) == open
}

func (w *Watcher) look() snapshot {
	s := snapshot{}
	for _, path := range w.paths {
		s.add(path, maxDepth)
	}
	return s
}

// add notes what a path holds. Being unreadable is a state like any other.
func (s snapshot) add(path string, depth int) {
	out := sha256.New()
	info, err := os.Stat(path)
	switch {
	case depth < maxDepth && (err != nil || !info.IsDir()) && !source.IsRuleFile(path):
		return
	case err != nil || depth == 0:
		fmt.Fprintln(out, err)
	case info.IsDir():
		entries, err := os.ReadDir(path)
		fmt.Fprintln(out, "folder", err)
		for _, entry := range entries {
			// Hidden names are editors' swap files and a ConfigMap's own folders.
			if !strings.HasPrefix(entry.Name(), ".") {
				s.add(filepath.Join(path, entry.Name()), depth-1)
			}
		}
	case !info.Mode().IsRegular():
		fmt.Fprintln(out, info.Mode().Type())
	case info.Size() > maxHashedBytes:
		fmt.Fprintln(out, info.Size(), info.ModTime().UnixNano())
	default:
		content, err := os.ReadFile(path)
		fmt.Fprintf(out, "%v %d %s", err, len(content), content)
	}
	s[path] = [sha256.Size]byte(out.Sum(nil))
}
