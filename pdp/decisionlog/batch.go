package decisionlog

import (
	"bytes"
	"fmt"
	"runtime"
	"sync"
	"time"
)

// queue gathers the lines that wait for the file, so that one write takes them all.
type queue struct {
	mu      sync.Mutex
	waiting *batch
	// last is when the last line came.
	last time.Time
}

// busyGap is the time between lines below which more are likely to be on their way.
const busyGap = 100 * time.Microsecond

// batch is some lines after a line feed, as [writeLine] takes them.
type batch struct {
	text *bytes.Buffer
	// done says that the write has been tried. Even one that fails may write some lines.
	done    bool
	written int
	err     error
}

// add returns the batch that a line has joined, where in it the line ends, and whether more are likely.
func (q *queue) add(line []byte) (b *batch, end int, busy bool) {
	now := time.Now()
	q.mu.Lock()
	defer q.mu.Unlock()
	busy, q.last = now.Sub(q.last) < busyGap, now
	if q.waiting == nil {
		q.waiting = &batch{text: newLines()}
	}
	b = q.waiting
	b.text.Write(line)
	return b, b.text.Len(), busy
}

// close ends the batch that is waiting.
func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = nil
}

// append returns once a line is in the file. Whoever gets the file first writes for the rest.
func (w *Writer) append(line []byte) error {
	b, end, busy := w.queue.add(line)
	if busy {
		runtime.Gosched() // The decisions that are ready to run go first, and so fill the batch.
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if !b.done {
		w.queue.close()
		b.written, b.err = w.writeAll(b.text.Bytes())
		b.done = true
		lines.Put(b.text)
	}
	if end <= b.written {
		return nil
	}
	return b.err
}

// writeAll returns how much of a batch's text needs no more writing.
func (w *Writer) writeAll(text []byte) (int, error) {
	if err := w.prepare(); err != nil {
		return 0, fmt.Errorf("begin a log file: %w", err)
	}
	skipped := 1
	if w.torn {
		skipped = 0
	}
	n, err := writeLine(w.out, text, &w.torn)
	w.size += int64(n)
	return skipped + n, err
}
