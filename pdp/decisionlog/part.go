package decisionlog

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// Part is one file of a log, for a reader that keeps what it has learnt of each. A file
// only grows, until it is removed.
type Part struct {
	fs.FileInfo
	file   file
	filter *filter
}

// Parts returns the files that hold what a query selects, at any time.
func (f Folder) Parts(query TrailQuery) (parts []Part, err error) {
	query.Since, query.Until = time.Time{}, time.Time{}
	r := reader{dir: string(f), filter: newFilter(query)}
	series, err := r.series()
	for _, files := range series {
		for _, file := range files {
			if info, err := os.Stat(file.path); err == nil {
				parts = append(parts, Part{info, file, r.filter})
			}
		}
	}
	return parts, err
}

// EndsBefore reports whether all of the part is older than a time.
func (p Part) EndsBefore(at time.Time) bool { return endsBefore(p, at) }

// A file holds nothing from after its last write. The margin is for clocks that differ,
// as on a network file system.
func endsBefore(info fs.FileInfo, at time.Time) bool { return info.ModTime().Add(time.Hour).Before(at) }

// Read yields the selected entries from an offset on, in the order in which they were
// written, and returns the offset at which to go on.
func (p Part) Read(offset int64, yield func(Entry) bool) (int64, error) {
	var fault error
	next, err := forward(p.file.path, offset, func(line []byte) bool {
		entry, matches, err := p.filter.read(line, p.file.hasEvents)
		if fault = err; fault != nil {
			return false
		}
		offset += int64(len(line))
		return !matches || yield(entry)
	})
	if err = cmp.Or(err, fault); err != nil {
		return offset, fmt.Errorf("read %s: %w", p.file.path, err)
	}
	return next, nil
}
