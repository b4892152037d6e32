package decisionlog

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// revisionShare is the fraction of a full log, as a divisor, that revisions may keep.
const revisionShare = 4

// removable is a file that may be removed, if it is among the oldest.
type removable struct {
	path string
	fs.FileInfo
}

// prune removes the oldest files. What it cannot remove is left for next time. Revisions
// go only once they take more than their share, since many records may name an old one.
func (w *Writer) prune() {
	now := time.Now()
	records, recordBytes := w.recordFiles(now)
	revisions, revisionBytes := w.revisionFiles(now)
	revisionBytes = removeOldest(revisions, revisionBytes, max(w.options.MaxBytes-recordBytes, w.options.MaxBytes/revisionShare), time.Time{})
	removeOldest(records, recordBytes, w.options.MaxBytes-revisionBytes, now.Add(-w.options.MaxAge))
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

func (w *Writer) recordFiles(now time.Time) (found []removable, total int64) {
	slots, _ := listFiles(w.dir)
	for _, files := range slots {
		for i, f := range files {
			info, err := os.Stat(f.path)
			if err != nil {
				continue
			}
			total += info.Size()
			// Another process may yet write to the last file of its slot today.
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
		if !w.kept[name] && (isWhole || now.Sub(info.ModTime()) > time.Minute) {
			found = append(found, removable{filepath.Join(dir, entry.Name()), info})
		}
	}
	return found, total
}
