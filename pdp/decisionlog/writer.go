package decisionlog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// The defaults of [Options].
const (
	DefaultMaxAge       = 30 * 24 * time.Hour
	DefaultMaxBytes     = 1 << 30
	DefaultMaxFileBytes = 16 << 20
)

// maxSlots bounds the processes that write to one log at once.
const maxSlots = 1000

// Options says how much of a log is kept. Old files are removed whenever a new
// one is begun.
type Options struct {
	// MaxAge and MaxBytes bound the whole log, whichever process wrote it.
	MaxAge   time.Duration
	MaxBytes int64
	// MaxFileBytes is the size at which the next file is begun.
	MaxFileBytes int64
}

// Writer appends to a log. It is safe for concurrent use.
type Writer struct {
	mu  sync.Mutex
	out io.Writer
	// torn is set if the last line may be unfinished.
	torn bool

	// dir is empty, and the rest unused, for a writer to a stream.
	dir     string
	options Options
	closed  bool
	// lock holds the slot, unless it is nil.
	lock    *flock.Flock
	current file
	size    int64
	begun   time.Time
	// seen is when the file was last known to be there.
	seen time.Time
	// kept holds the revisions that are known to be in the folder.
	kept map[string]bool
}

// NewStream returns a writer of records to out. It keeps no policy revisions.
func NewStream(out io.Writer) *Writer { return &Writer{out: out} }

// Open returns a writer to the log in a folder, which it creates if need be.
// The caller must close it.
func Open(dir string, options Options) (*Writer, error) {
	options.MaxAge = cmp.Or(options.MaxAge, DefaultMaxAge)
	options.MaxBytes = cmp.Or(options.MaxBytes, DefaultMaxBytes)
	// Small files let a small log lose little at a time.
	options.MaxFileBytes = cmp.Or(options.MaxFileBytes, min(DefaultMaxFileBytes, options.MaxBytes/8+1))
	w := &Writer{dir: dir, options: options, kept: map[string]bool{}}
	if err := w.takeSlot(); err != nil {
		return nil, fmt.Errorf("open the log in %s: %w", dir, errors.Join(err, w.Close()))
	}
	return w, nil
}

func (w *Writer) takeSlot() error {
	// A newer release's log is left as it is.
	if _, err := listFiles(w.dir); err != nil {
		return err
	}
	if err := os.MkdirAll(w.dir, 0o700); err != nil {
		return err
	}
	for slot := range maxSlots {
		lock := flock.New(filepath.Join(w.dir, fmt.Sprintf(".slot-%03d.lock", slot)))
		if taken, err := lock.TryLock(); err != nil {
			return err
		} else if taken {
			w.lock = lock
			return w.resume(slot)
		}
	}
	return fmt.Errorf("%d processes are writing to it, which is the limit", maxSlots)
}

// resume goes on with the slot's last file, if it has one.
func (w *Writer) resume(slot int) error {
	slots, err := listFiles(w.dir)
	if w.current = fileAt(w.dir, slot, 0); err != nil || len(slots[slot]) == 0 {
		return err
	}
	w.current, w.size, w.begun, w.torn = slots[slot][len(slots[slot])-1], 0, time.Time{}, false
	out, err := os.OpenFile(w.current.path, os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return nil //nolint:nilerr // The first record begins another file.
	}
	w.out = out
	info, err := out.Stat()
	if err != nil || info.Size() == 0 {
		return err
	}
	last := make([]byte, 1)
	_, err = out.ReadAt(last, info.Size()-1)
	w.size, w.begun, w.torn = info.Size(), info.ModTime(), last[0] != '\n'
	return err
}

var lines = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Write returns once the record is with the operating system, so that it
// outlives the process. A writer that has failed works again when the fault
// is gone.
func (w *Writer) Write(r *Record) error {
	line := lines.Get().(*bytes.Buffer)
	defer lines.Put(line)
	line.Reset()
	line.WriteByte('\n') // For ending a torn line, and else skipped.
	if err := encode(line, r); err != nil {
		return err
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.prepare(); err != nil {
		return fmt.Errorf("begin a log file: %w", err)
	}
	text := line.Bytes()
	if !w.torn {
		text = text[1:]
	}
	n, err := w.out.Write(text)
	w.size, w.torn = w.size+int64(n), err != nil && (w.torn || n > 0)
	if err != nil {
		return fmt.Errorf("write the log: %w", err)
	}
	return nil
}

// prepare makes sure of a file to append to.
func (w *Writer) prepare() error {
	switch {
	case w.dir == "":
		return nil
	case w.closed:
		return os.ErrClosed
	}
	now := time.Now()
	if now.Sub(w.seen) >= time.Second {
		w.seen = now
		w.noticeRemoval()
	}
	if w.lock == nil {
		if err := w.takeSlot(); err != nil {
			return err
		}
	}
	if w.out == nil || w.size >= w.options.MaxFileBytes || !sameDay(w.begun, now) {
		return w.rotate()
	}
	return nil
}

// noticeRemoval lets go of what someone has deleted. Every write to the file has
// been checked, so closing it cannot lose one.
func (w *Writer) noticeRemoval() {
	if w.lock == nil {
		return
	}
	held, _ := w.lock.Stat()
	if named, err := os.Stat(w.lock.Path()); err != nil || !os.SameFile(held, named) {
		_ = w.leaveSlot() // Another process could take it by now.
		clear(w.kept)
	} else if _, err := os.Stat(w.current.path); err != nil {
		_ = w.closeFile()
		clear(w.kept)
	}
}

func (w *Writer) rotate() error {
	next := fileAt(w.dir, w.current.slot, w.current.number+1)
	out, err := os.OpenFile(next.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_ = w.closeFile() // Every write to it has been checked.
	w.out, w.current, w.size, w.begun, w.torn = out, next, 0, time.Now(), false
	w.prune()
	return nil
}

// prune removes the oldest files. What it cannot remove is left for next time.
func (w *Writer) prune() {
	type candidate struct {
		file
		os.FileInfo
	}
	var candidates []candidate
	var total int64
	slots, _ := listFiles(w.dir)
	for _, files := range slots {
		for i, f := range files {
			info, err := os.Stat(f.path)
			if err != nil {
				continue
			}
			total += info.Size()
			// Another process may yet write to the last file of its slot today.
			if i < len(files)-1 || !sameDay(info.ModTime(), w.begun) {
				candidates = append(candidates, candidate{f, info})
			}
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(a.ModTime().Compare(b.ModTime()), a.number-b.number, cmp.Compare(a.path, b.path))
	})
	for _, c := range candidates {
		if (total > w.options.MaxBytes || w.begun.Sub(c.ModTime()) > w.options.MaxAge) && os.Remove(c.path) == nil {
			total -= c.Size()
		}
	}
}

func (w *Writer) closeFile() error {
	out, isFile := w.out.(*os.File)
	if w.out = nil; !isFile {
		return nil
	}
	return out.Close()
}

// Close frees the writer's slot. It leaves a stream open, and does nothing to a
// nil writer.
func (w *Writer) Close() error {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed = w.dir != ""; w.lock == nil {
		return nil
	}
	return w.leaveSlot()
}

func (w *Writer) leaveSlot() error {
	err := errors.Join(w.closeFile(), w.lock.Unlock())
	w.lock = nil
	return err
}
