package relay

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"time"
)

// maxFieldBytes bounds what is kept of a field other than data.
const maxFieldBytes = 4 << 10

var byteOrderMark = []byte("\uFEFF")

// EventStream reads server-sent events into [Replies], holding no line whole.
type EventStream struct {
	// LastID and Retry are what a client needs to resume the stream.
	LastID string
	Retry  time.Duration

	replies *Replies
	// id becomes LastID when its event is complete.
	id string
	// line is the start of the current line, until that turns out to be data.
	line            []byte
	inData, hasData bool
	// afterCR says that a line feed would be the rest of a line's ending.
	afterCR bool
}

// Relay reads events until the body ends.
func (s *EventStream) Relay(body io.Reader, p *Replies) error {
	*s = EventStream{replies: p, LastID: s.LastID, id: s.LastID, Retry: s.Retry}
	p.fromEvents = true
	defer p.Discard()
	in := bufio.NewReaderSize(body, 16<<10)
	for {
		if _, err := in.Peek(1); errors.Is(err, io.EOF) {
			return s.endStream()
		} else if err != nil {
			return err
		}
		buffered, _ := in.Peek(in.Buffered())
		text, ending := cutLine(buffered)
		if err := s.read(text, ending); err != nil {
			return err
		}
		_, _ = in.Discard(len(text) + len(ending)) // they are buffered
	}
}

// endStream lets a last event through without its blank line, as some clients do.
func (s *EventStream) endStream() error {
	if !s.replies.scanner.Complete() && s.hasData {
		return nil
	}
	return s.replies.Finish()
}

// cutLine returns the text up to the first CR, LF or CRLF, and that ending.
func cutLine(p []byte) (text, ending []byte) {
	text, _, _ = bytes.Cut(p, []byte{'\n'})
	text, _, _ = bytes.Cut(text, []byte{'\r'})
	rest := p[len(text):]
	if bytes.HasPrefix(rest, []byte("\r\n")) {
		return text, rest[:2]
	}
	return text, rest[:min(1, len(rest))]
}

// read takes a part of a line, with its ending if it has come to that.
func (s *EventStream) read(text, ending []byte) error {
	splitEnding := s.afterCR && len(text) == 0 && string(ending) == "\n"
	s.afterCR = string(ending) == "\r"
	if err := s.pass(text, s.dataIn(text)); err != nil || len(ending) == 0 {
		return err
	}
	blank := !splitEnding && !s.inData && len(s.line) == 0
	var data []byte
	if s.inData {
		data = []byte{'\n'}
	}
	s.endLine()
	if err := s.pass(ending, data); err != nil {
		return err
	}
	if blank {
		s.LastID, s.hasData = s.id, false
	}
	if s.hasData {
		return nil
	}
	// Lines before any data go at once, since a comment may be keeping the stream alive.
	return s.replies.Finish()
}

func (s *EventStream) pass(raw, data []byte) error {
	if !s.replies.events {
		if len(s.replies.held) == 0 {
			data = bytes.TrimLeft(data, " ")
		}
		raw = data
	}
	if len(raw) == 0 {
		return nil
	}
	return s.replies.add(raw, data)
}

// dataIn returns the part of text that is an event's data.
func (s *EventStream) dataIn(text []byte) []byte {
	if s.inData {
		return text
	}
	before := len(s.line)
	s.line = append(s.line, text[:min(len(text), maxFieldBytes-before)]...)
	prefix := dataPrefix(s.line)
	if prefix == 0 {
		return nil
	}
	s.inData, s.hasData = true, true
	return text[prefix-before:]
}

// dataPrefix is the length of the "data:" that a line starts with, or zero. The
// space that may follow is left to the JSON.
func dataPrefix(line []byte) int {
	rest, found := bytes.CutPrefix(bytes.TrimPrefix(line, byteOrderMark), []byte("data:"))
	if !found {
		return 0
	}
	return len(line) - len(rest)
}

func (s *EventStream) endLine() {
	name, value, _ := bytes.Cut(bytes.TrimPrefix(s.line, byteOrderMark), []byte{':'})
	value = bytes.TrimPrefix(value, []byte{' '})
	switch string(name) {
	case "id":
		s.id = string(value)
		s.replies.stream.addEvent(s.id)
	case "retry":
		if ms, err := strconv.ParseUint(string(value), 10, 31); err == nil {
			s.Retry = time.Duration(ms) * time.Millisecond
		}
	}
	s.line, s.inData = s.line[:0], false
}

// eventData returns a whole event's data, just as an EventStream scanned it.
func eventData(event []byte) (data []byte) {
	for len(event) > 0 {
		text, ending := cutLine(event)
		if prefix := dataPrefix(text); prefix > 0 {
			data = append(append(data, text[prefix:]...), '\n')
		}
		event = event[len(text)+len(ending):]
	}
	return data
}

// withEventData returns an event with other data, and the rest as it was.
func withEventData(event, data []byte) (out []byte) {
	for len(event) > 0 {
		text, ending := cutLine(event)
		whole := event[:len(text)+len(ending)]
		event = event[len(whole):]
		prefix := dataPrefix(text)
		if prefix == 0 {
			out = append(out, whole...)
			continue
		}
		if len(ending) == 0 {
			ending = []byte{'\n'}
		}
		for line := range bytes.Lines(data) {
			out = append(append(append(out, text[:prefix]...), bytes.TrimSuffix(line, []byte{'\n'})...), ending...)
		}
		data = nil
	}
	return out
}
