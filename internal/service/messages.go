package service

import (
	"bytes"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	maxQueuedMessages = 4096
	// flushGrace is how long a process that is ending waits for its messages to be read.
	flushGrace = time.Second
)

// Messages is standard error for a process that must go on deciding whether or not that is
// read. Each write is one message, and is dropped if it cannot be queued or written.
type Messages struct {
	// queue has nil in place of a message to mark the end.
	queue   chan []byte
	ended   chan struct{}
	dropped atomic.Uint64
}

// NewMessages also keeps a closed pipe on standard output or error from ending the
// process. The caller must close the result.
func NewMessages(stderr io.Writer) *Messages {
	// Were the signal ignored instead, a child would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	m := &Messages{queue: make(chan []byte, maxQueuedMessages), ended: make(chan struct{})}
	go func() {
		defer close(m.ended)
		for message := <-m.queue; message != nil; message = <-m.queue {
			if _, err := stderr.Write(message); err != nil {
				m.dropped.Add(1)
			}
		}
	}()
	return m
}

// Write never waits or fails.
func (m *Messages) Write(message []byte) (int, error) {
	select {
	case m.queue <- bytes.Clone(message):
	default:
		m.dropped.Add(1)
	}
	return len(message), nil
}

// Dropped counts the messages that have been lost.
func (m *Messages) Dropped() uint64 { return m.dropped.Load() }

// Close waits briefly for the queue to be written.
func (m *Messages) Close() {
	late := time.After(flushGrace)
	select {
	case m.queue <- nil:
	case <-late:
		return
	}
	select {
	case <-m.ended:
	case <-late:
	}
}
