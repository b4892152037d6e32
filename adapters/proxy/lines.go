package proxy

import (
	"bytes"
	"io"
	"sync"
)

// lineWriter lets many goroutines write messages, each on a line of its own.
type lineWriter struct {
	mu sync.Mutex
	w  io.Writer
}

// send writes a whole message. A client that has gone needs no word of that: its
// input ends too.
func (l *lineWriter) send(message []byte) { _ = l.messages().put(message, true) }

func (l *lineWriter) messages() *lineMessageWriter { return &lineMessageWriter{lineWriter: l} }

// lineMessageWriter is one goroutine's use of a lineWriter, which it keeps to itself
// from a message's first part to its last.
type lineMessageWriter struct {
	*lineWriter
	open bool
}

func (o *lineMessageWriter) put(part []byte, last bool) error {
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
type oneLineWriter struct{ messageWriter }

func (f oneLineWriter) put(part []byte, last bool) error {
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
	return f.messageWriter.put(part, last)
}

// discardWriter is a messageWriter that drops all.
type discardWriter struct{}

func (discardWriter) put([]byte, bool) error { return nil }
