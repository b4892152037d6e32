package decisionlog

import (
	"bytes"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/regent/regent/pdp"
)

// minStreamWait is the least time that a stream is given to take a record.
const minStreamWait = 250 * time.Millisecond

var errNotRead = errors.New("write the log: nothing is reading it")

// stream writes records to what may stop taking them, such as a pipe. A write cannot be
// interrupted, so each runs in a goroutine that its caller can leave behind.
type stream struct {
	out io.Writer
	// turn is full during a write, and guards torn.
	turn chan struct{}
	torn bool
	// stalled is set while a write is past its deadline, so that no other waits for it.
	stalled atomic.Bool
}

// NewStream returns a writer of records to out. It keeps no policy revisions.
func NewStream(out io.Writer) *Writer {
	return &Writer{stream: &stream{out: out, turn: make(chan struct{}, 1)}}
}

// write takes the record's line, as [writeLine] does.
func (s *stream) write(r Record, line []byte, deadline time.Time) error {
	return s.send(line, deadline, func() { s.correct(r) })
}

// send calls tooLate if the line is written after its caller was told that it was not.
func (s *stream) send(line []byte, deadline time.Time, tooLate func()) error {
	if s.stalled.Load() {
		return errNotRead
	}
	late := time.After(max(time.Until(deadline), minStreamWait))
	select {
	case s.turn <- struct{}{}:
	case <-late:
		return errNotRead
	}

	result, abandoned := make(chan error), make(chan struct{})
	go func() {
		defer func() { <-s.turn }()
		_, err := writeLine(s.out, line, &s.torn)
		select {
		case result <- err:
		case <-abandoned:
			if err == nil {
				tooLate()
			}
			s.stalled.Store(false)
		}
	}()
	select {
	case err := <-result:
		return err
	case <-late:
		s.stalled.Store(true)
		close(abandoned)
		return errNotRead
	}
}

// correct follows a record that was written too late with what its caller was told.
func (s *stream) correct(late Record) {
	denial := Record{
		Time: late.Time, ID: late.ID, Grant: late.Grant, Server: late.Server, Session: late.Session, Tool: late.Tool, Method: late.Method,
		Outcome: Outcome{Verdict: pdp.Deny}, Fault: Unlogged,
	}
	if line := bytes.NewBufferString("\n"); encode(line, &denial) == nil {
		_, _ = writeLine(s.out, line.Bytes(), &s.torn) // The next record will meet the same fault.
	}
}
