package decisionlog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/private"
)

// The defaults of [Options].
const (
	DefaultMaxAge       = 30 * 24 * time.Hour
	DefaultMaxBytes     = 1 << 30
	DefaultMaxFileBytes = 16 << 20
)

// lookInterval is how often the files are checked for still being there.
const lookInterval = time.Second

// maxSlots bounds the processes that write to one log at once.
const maxSlots = 1000

// Options says how much of a log is kept. Old files are removed whenever a new
// one is begun, or a revision is stored.
type Options struct {
	// MaxAge and MaxBytes bound the whole log, whichever process wrote it.
	MaxAge   time.Duration
	MaxBytes int64
	// MaxFileBytes is the size at which the next file is begun.
	MaxFileBytes int64
}

// Writer appends to a log. It is safe for concurrent use.
type Writer struct {
	// stream is nil for a writer to a folder, and otherwise only send is used.
	stream *stream
	// send is nil unless [Writer.CopyTo] has set it.
	send func(Entry)

	queue queue

	mu  sync.Mutex
	out *os.File
	// torn is set if the last line may be unfinished.
	torn bool

	dir     string
	options Options
	closed  bool
	// lock holds the slot, unless it is nil.
	lock    *flock.Flock
	current file
	size    int64
	begun   time.Time
	// seen is when the file was last known to be there.
	seen atomic.Pointer[time.Time]
	// kept holds the revisions that have been marked as in use since then.
	kept sync.Map
}

// Open returns a writer to the log in a folder, which it creates if need be.
// The caller must close it.
func Open(dir string, options Options) (*Writer, error) {
	options.MaxAge = cmp.Or(options.MaxAge, DefaultMaxAge)
	options.MaxBytes = cmp.Or(options.MaxBytes, DefaultMaxBytes)
	// Small files let a small log lose little at a time.
	options.MaxFileBytes = cmp.Or(options.MaxFileBytes, min(DefaultMaxFileBytes, options.MaxBytes/8+1))
	w := &Writer{dir: dir, options: options}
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
	if err := private.MkdirAll(w.dir); err != nil {
		return err
	}
	for slot := range maxSlots {
		lock := flock.New(filepath.Join(w.dir, fmt.Sprintf(".slot-%03d.lock", slot)))
		if err := private.Create(lock.Path()); err != nil {
			return err
		}
		// A slot that may not be opened is another user's.
		if taken, err := lock.TryLock(); err != nil && !errors.Is(err, fs.ErrPermission) {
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

// newLines returns a buffer from that pool, begun as [writeLine] needs it.
func newLines() *bytes.Buffer {
	text := lines.Get().(*bytes.Buffer)
	text.Reset()
	text.WriteByte('\n')
	return text
}

// Write returns once the record is with the operating system, so that it
// outlives the process. A writer that has failed works again when the fault
// is gone.
func (w *Writer) Write(r *Record) error { return w.WriteBy(time.Now().Add(pdp.DefaultDeadline), r) }

// WriteBy is [Writer.Write] with the time at which to give up on a stream that is not being
// read. If the stream takes the record after all, one that denies the call follows it.
func (w *Writer) WriteBy(deadline time.Time, r *Record) (err error) {
	if w.send != nil {
		defer w.copyRecord(*r, &err)
	}
	line := newLines()
	defer lines.Put(line)
	if err := encode(line, r); err != nil {
		return err
	}
	if w.stream != nil {
		return w.stream.write(*r, bytes.Clone(line.Bytes()), deadline)
	}
	return w.append(line.Bytes()[1:])
}

// writeLine takes a line with a line feed before it, which it writes only to end a torn one.
func writeLine(out io.Writer, line []byte, torn *bool) (int, error) {
	if !*torn {
		line = line[1:]
	}
	n, err := out.Write(line)
	if *torn = err != nil && (*torn || n > 0); err != nil {
		return n, fmt.Errorf("write the log: %w", err)
	}
	return n, nil
}

// prepare makes sure of a file to append to.
func (w *Writer) prepare() error {
	if w.closed {
		return os.ErrClosed
	}
	now := time.Now()
	if w.isLookDue(now) {
		w.noticeRemoval()
		w.kept.Clear()
		w.seen.Store(new(now))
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

func (w *Writer) isLookDue(now time.Time) bool {
	seen := w.seen.Load()
	return seen == nil || now.Sub(*seen) >= lookInterval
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
	} else if _, err := os.Stat(w.current.path); err != nil {
		_ = w.closeFile()
	}
}

func (w *Writer) rotate() error {
	next := fileAt(w.dir, w.current.slot, w.current.number+1)
	if err := private.Create(next.path); err != nil {
		return err
	}
	out, err := os.OpenFile(next.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_ = w.closeFile() // Every write to it has been checked.
	w.out, w.current, w.size, w.begun, w.torn = out, next, 0, time.Now(), false
	w.prune()
	return nil
}

func (w *Writer) closeFile() error {
	out := w.out
	if w.out = nil; out == nil {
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
	if w.closed = true; w.lock == nil {
		return nil
	}
	return w.leaveSlot()
}

func (w *Writer) leaveSlot() error {
	err := errors.Join(w.closeFile(), w.lock.Unlock())
	w.lock = nil
	return err
}
