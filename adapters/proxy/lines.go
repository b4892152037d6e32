package proxy

import (
	"bytes"
	"io"
	"sync"

	"github.com/regent/regent/adapters/internal/relay"
)

// lineWriter lets many goroutines write messages, each on a line of its own.
type lineWriter struct {
	mu sync.Mutex
	w  io.Writer
}

// send writes a whole message. A client that has gone needs no word of that: its
// input ends too.
func (l *lineWriter) send(message []byte) { _ = l.messages().Put(message, true) }

func (l *lineWriter) messages() *lineMessageWriter { return &lineMessageWriter{lineWriter: l} }

// lineMessageWriter is one goroutine's use of a lineWriter, which it keeps to itself
// from a message's first part to its last.
type lineMessageWriter struct {
	*lineWriter
	open bool
}

func (o *lineMessageWriter) Put(part []byte, last bool) error {
	if !o.open {
		o.mu.Lock()
	}
	if o.open = !last; last {
		defer o.mu.Unlock()
		part = terminated(part)
	}
	_, err := o.w.Write(part)
	return err
}

func terminated(line []byte) []byte {
	if bytes.HasSuffix(line, []byte{'\n'}) {
		return line
	}
	return append(line, '\n')
}

// oneLineWriter puts JSON that came over HTTP on one line.
type oneLineWriter struct{ relay.Writer }

func (f oneLineWriter) Put(part []byte, last bool) error {
	if last {
		part = bytes.TrimRight(part, "\r\n")
	}
	for _, ending := range []byte("\r\n") {
		for rest := part; ; {
			i := bytes.IndexByte(rest, ending)
			if i < 0 {
				break
			}
			rest[i], rest = ' ', rest[i:]
		}
	}
	return f.Writer.Put(part, last)
}

// discardWriter is a relay.Writer that drops all.
type discardWriter struct{}

func (discardWriter) Put([]byte, bool) error { return nil }
