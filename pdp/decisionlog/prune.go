package decisionlog

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// These are the fractions of a full log, as divisors, that each kind of file may keep.
const (
	revisionShare = 4
	eventShare    = 4
	refusalShare  = 16
)

// removable is a file that may be removed, if it is among the oldest.
type removable struct {
	path string
	fs.FileInfo
}

// prune removes the oldest files. What it cannot remove is left for next time. Revisions
// go only once they take more than their share, since many records may name an old one.
// So do events, which a flood of calls must not push out. Refusals never get more than theirs.
func (w *Writer) prune() {
	now := time.Now()
	room, keepFrom := w.options.MaxBytes, now.Add(-w.options.MaxAge)
	slots, _ := listFiles(w.dir)
	series, _ := listEventFiles(w.dir)
	records, recordBytes := finishedFiles(now, slices.Collect(maps.Values(slots))...)
	revisions, revisionBytes := w.revisionFiles(now)
	events, eventBytes := finishedFiles(now, series[eventSeries])
	refusals, refusalBytes := finishedFiles(now, series[refusalSeries])
	room -= removeOldest(refusals, refusalBytes, w.options.MaxBytes/refusalShare, keepFrom)
	room -= removeOldest(events, eventBytes, max(room-recordBytes-revisionBytes, w.options.MaxBytes/eventShare), keepFrom)
	room -= removeOldest(revisions, revisionBytes, max(room-recordBytes, w.options.MaxBytes/revisionShare), time.Time{})
	removeOldest(records, recordBytes, room, keepFrom)
}

// removeOldest returns what is left of total.
func removeOldest(files []removable, total, limit int64, keepFrom time.Time) int64 {
	slices.SortFunc(files, func(a, b removable) int { return cmp.Or(a.ModTime().Compare(b.ModTime()), cmp.Compare(a.path, b.path)) })
	for _, f := range files {
		if (total > limit || f.ModTime().Before(keepFrom)) && os.Remove(f.path) == nil {
			total -= f.Size()
		}
	}
	return total
}

// finishedFiles also returns the size of all the files of some series.
func finishedFiles(now time.Time, series ...[]file) (found []removable, total int64) {
	for _, files := range series {
		for i, f := range files {
			info, err := os.Stat(f.path)
			if err != nil {
				continue
			}
			total += info.Size()
			// Another process may yet write to the last file of a series today.
			if i < len(files)-1 || !sameDay(info.ModTime(), now) {
				found = append(found, removable{f.path, info})
			}
		}
	}
	return found, total
}

// revisionFiles includes what a crash has left of one that was being written.
func (w *Writer) revisionFiles(now time.Time) (found []removable, total int64) {
	dir := filepath.Join(w.dir, revisionsFolder)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			continue
		}
		total += info.Size()
		name, isWhole := strings.CutSuffix(entry.Name(), ".json")
		if !w.isKept(name) && (isWhole || now.Sub(info.ModTime()) > time.Minute) {
			found = append(found, removable{filepath.Join(dir, entry.Name()), info})
		}
	}
	return found, total
}
