package decisionlog

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"os"
	"slices"
	"time"
)

const (
	// disorder is how far the records of one slot may be out of time order, which
	// they are because a slow decision is written after a quick one.
	disorder = 1024
	// followInterval is how often a followed log is looked at.
	followInterval = 200 * time.Millisecond
)

// Read yields the records of the log in a folder that match, oldest first. It
// skips torn lines, and ends after an error. Its memory does not grow with the log.
func Read(ctx context.Context, dir string, query Query) iter.Seq2[Record, error] {
	return Folder(dir).Records(ctx, query, OldestFirst)
}

// ReadBackward is [Read], newest first.
func ReadBackward(ctx context.Context, dir string, query Query) iter.Seq2[Record, error] {
	return Folder(dir).Records(ctx, query, NewestFirst)
}

// Follow is [Read], and then yields records as they are written until ctx ends.
func Follow(ctx context.Context, dir string, query Query) iter.Seq2[Record, error] {
	return Folder(dir).Records(ctx, query, Following)
}

func (r *reader) follow(ctx context.Context) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for {
			for entry, err := range r.all(ctx) {
				if ctx.Err() != nil || !yield(entry, err) || err != nil {
					return
				}
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(followInterval):
			}
		}
	}
}

// Size returns the bytes of records in the log in a folder.
func Size(dir string) (total int64, err error) {
	slots, err := listFiles(dir)
	for _, files := range slots {
		for _, f := range files {
			if info, err := os.Stat(f.path); err == nil {
				total += info.Size()
			}
		}
	}
	return total, err
}

type reader struct {
	dir      string
	filter   *filter
	backward bool
	// offsets has how far each file has been read forward.
	offsets map[string]int64
}

func (r *reader) compare(a, b Entry) int {
	if r.backward {
		return b.Compare(a)
	}
	return a.Compare(b)
}

// source is the entries of one series of files, and those that have been read ahead, in order.
type source struct {
	next  func() (Entry, error, bool)
	ahead []Entry
}

// span is the time between the first and the last that have been read ahead.
func (s *source) span() time.Duration {
	first, _ := s.ahead[0].Position()
	last, _ := s.ahead[len(s.ahead)-1].Position()
	return last.Sub(first).Abs()
}

// series returns the files that can hold what the filter selects.
func (r *reader) series() (all [][]file, err error) {
	if !r.filter.NoRecords {
		slots, err := listFiles(r.dir)
		if err != nil {
			return nil, err
		}
		all = slices.Collect(maps.Values(slots))
	}
	if !r.filter.wantsEvents() {
		return all, nil
	}
	events, err := listEventFiles(r.dir)
	return slices.AppendSeq(all, maps.Values(events)), err
}

// all merges the series.
func (r *reader) all(ctx context.Context) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		series, err := r.series()
		var sources []*source
		for _, files := range series {
			next, stop := iter.Pull2(r.entries(ctx, files))
			defer stop()
			sources = append(sources, &source{next: next})
		}
		for err == nil {
			var first *source
			if first, err = r.earliest(sources); first == nil || err != nil {
				break
			}
			entry := first.ahead[0]
			if first.ahead = first.ahead[1:]; !yield(entry, nil) {
				return
			}
		}
		if err != nil {
			yield(Entry{}, err)
		}
	}
}

// earliest returns the source whose record comes next, or nil at the end.
func (r *reader) earliest(sources []*source) (first *source, err error) {
	for _, s := range sources {
		if err := r.readAhead(s); err != nil {
			return nil, err
		}
		if len(s.ahead) > 0 && (first == nil || r.compare(s.ahead[0], first.ahead[0]) < 0) {
			first = s
		}
	}
	return first, nil
}

// readAhead reads until no record that is still to come can be next: no decision
// takes anywhere near as long as the span allowed here.
func (r *reader) readAhead(s *source) error {
	const span = 5 * time.Second
	for len(s.ahead) == 0 || len(s.ahead) < disorder && s.span() < span {
		entry, err, more := s.next()
		if err != nil || !more {
			return err
		}
		at, _ := slices.BinarySearchFunc(s.ahead, entry, r.compare)
		s.ahead = slices.Insert(s.ahead, at, entry)
	}
	return nil
}

func (r *reader) entries(ctx context.Context, files []file) iter.Seq2[Entry, error] {
	if r.backward {
		slices.Reverse(files)
	}
	return func(yield func(Entry, error) bool) {
		going := true
		for _, f := range files {
			var fault error
			err := r.lines(f, func(line []byte) bool {
				var entry Entry
				var matches bool
				if entry, matches, fault = r.filter.read(line, f.hasEvents); matches {
					going = yield(entry, nil)
				}
				return going && fault == nil
			})
			if err = cmp.Or(err, fault, ctx.Err()); going && err != nil {
				yield(Entry{}, fmt.Errorf("read %s: %w", f.path, err))
			}
			if !going || err != nil {
				return
			}
		}
	}
}

func (r *reader) lines(f file, yield func(line []byte) bool) (err error) {
	info, err := os.Stat(f.path)
	if err != nil || endsBefore(info, r.filter.Since) {
		return unlessGone(err)
	}
	if r.backward {
		return backward(f.path, yield)
	}
	if r.offsets[f.path] > info.Size() { // It was deleted, and another has its name.
		r.offsets[f.path] = 0
	}
	if r.offsets[f.path] < info.Size() {
		r.offsets[f.path], err = forward(f.path, r.offsets[f.path], yield)
	}
	return err
}
