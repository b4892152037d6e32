package decisionlog

import (
	"bytes"
	"os"
	"runtime"
	"sync"
	"testing"
)

func TestWaitingRecordsShareAWriteAndEachIsWrittenBeforeItReturns(t *testing.T) {
	const writers = 20
	dir := t.TempDir()
	w := open(t, dir, Options{})
	must(t, w.Write(numbered(writers)))
	path := logFiles(t, dir)[0]

	w.mu.Lock() // As if a write were slow.
	var all sync.WaitGroup
	for n := range writers {
		all.Go(func() {
			record := numbered(n)
			err := w.Write(record)
			if text, _ := os.ReadFile(path); err != nil || bytes.Count(text, []byte("\n")) != writers+1 {
				t.Errorf("record %s: %v, and the file has\n%s", record.ID, err, text)
			}
		})
	}
	for waiting := 0; waiting < writers; runtime.Gosched() {
		w.queue.mu.Lock()
		if w.queue.waiting != nil {
			waiting = bytes.Count(w.queue.waiting.text.Bytes(), []byte("\n")) - 1
		}
		w.queue.mu.Unlock()
	}
	w.mu.Unlock()
	all.Wait()

	must(t, w.out.Close())
	for n := range writers {
		all.Go(func() {
			if w.Write(numbered(n)) == nil {
				t.Error("a write that failed was not reported to all of its records")
			}
		})
	}
	all.Wait()
	w.out = nil
}
