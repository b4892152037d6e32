package decisionlog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/regent/regent/internal/lazy"
)

// A slot is the right to write one series of files, which a process holds by a
// lock. The next process takes a free slot over and appends to its last file,
// so a hook that runs once per call does not leave a file per call.
//
// A file is named decisions-v1-SLOT-NUMBER.jsonl. Within a slot, they are in the
// order of their numbers.
var fileName = lazy.Regexp(`^decisions-v(\d+)-(\d+)-(\d+)\.jsonl$`)

type file struct {
	path         string
	slot, number int
	hasEvents    bool
}

func fileAt(dir string, slot, number int) file {
	return file{path: filepath.Join(dir, fmt.Sprintf("decisions-v%d-%03d-%08d.jsonl", Version, slot, number)), slot: slot, number: number}
}

// Events are in two series of files, SERIES-v1-NUMBER.jsonl, which all processes share.
const (
	eventSeries   = "events"
	refusalSeries = "refusals"
)

var eventFileName = lazy.Regexp(`^(events|refusals)-v(\d+)-(\d+)\.jsonl$`)

// listEventFiles returns the files of each series, oldest first.
func listEventFiles(dir string) (map[string][]file, error) {
	entries, err := readFolder(dir)
	series := map[string][]file{}
	for _, entry := range entries {
		if match := eventFileName().FindStringSubmatch(entry.Name()); match != nil {
			if version, _ := strconv.Atoi(match[2]); version > Version {
				return nil, fmt.Errorf("%s: %w", dir, newerError(version))
			}
			number, _ := strconv.Atoi(match[3])
			series[match[1]] = append(series[match[1]], file{path: filepath.Join(dir, entry.Name()), number: number, hasEvents: true})
		}
	}
	return series, err
}

// readFolder takes a folder that does not exist for an empty log.
func readFolder(dir string) ([]os.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list the log: %w", err)
	}
	return entries, nil
}

// listFiles returns each slot's files, oldest first.
func listFiles(dir string) (map[int][]file, error) {
	entries, err := readFolder(dir)
	slots := map[int][]file{}
	for _, entry := range entries {
		match := fileName().FindStringSubmatch(entry.Name())
		if match == nil {
			continue
		}
		version, _ := strconv.Atoi(match[1])
		if version > Version {
			return nil, fmt.Errorf("%s: %w", dir, newerError(version))
		}
		f := file{path: filepath.Join(dir, entry.Name())}
		f.slot, _ = strconv.Atoi(match[2])
		f.number, _ = strconv.Atoi(match[3])
		slots[f.slot] = append(slots[f.slot], f)
	}
	return slots, err
}

// sameDay is by UTC. No file spans days, so retention can go by its last write.
func sameDay(a, b time.Time) bool {
	return a.Truncate(24 * time.Hour).Equal(b.Truncate(24 * time.Hour))
}
