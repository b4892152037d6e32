package decisionlog

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"slices"
)

// Order is how a log is read.
type Order int

// The orders, which are those of [Read], [ReadBackward] and [Follow].
const (
	OldestFirst Order = iota
	NewestFirst
	Following
)

// Reader is a log: a [Folder], or that of a running server.
type Reader interface {
	// Records yields those that match, and ends after an error.
	Records(ctx context.Context, query Query, order Order) iter.Seq2[Record, error]
	// Revision fails with [io/fs.ErrNotExist] if the log has not kept it.
	Revision(ctx context.Context, name string) (Revision, error)
}

// Folder is the log in the folder of this path.
type Folder string

// Records implements [Reader].
func (f Folder) Records(ctx context.Context, query Query, order Order) iter.Seq2[Record, error] {
	return RecordsOf(ctx, f, query, order)
}

// Forbidden returns the files that this user may not read, whose records are left out.
func (f Folder) Forbidden() (paths []string) {
	series, _ := (&reader{dir: string(f), filter: &filter{}}).series() // Reading the records reports that.
	for _, files := range series {
		for _, file := range files {
			if in, err := os.Open(file.path); err == nil {
				in.Close()
			} else if errors.Is(err, fs.ErrPermission) {
				paths = append(paths, file.path)
			}
		}
	}
	slices.Sort(paths)
	return paths
}

// Revision implements [Reader].
func (f Folder) Revision(_ context.Context, name string) (Revision, error) {
	return ReadRevision(string(f), name)
}
