package decisionlog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
	"github.com/google/uuid"

	"github.com/regent/regent/pdp/internal/private"
)

// eventWait bounds the wait for another process's event, or for a stream's reader.
const eventWait = 5 * time.Second

// EventWriter is where events go: a [Writer], or a [Folder].
type EventWriter interface {
	// WriteEvent gives an event its id, and its time if it has none, and records it.
	WriteEvent(*Event) error
	// CheckEvents fails if an event could not be recorded now. Ask before doing what must be.
	CheckEvents() error
}

// WriteEvent implements [EventWriter]. It removes no old file, since how long the log is
// kept is for the processes that decide calls to say.
func (f Folder) WriteEvent(e *Event) error {
	line, err := e.encode()
	if err == nil {
		_, err = appendEvent(string(f), e.series(), line, DefaultMaxFileBytes)
	}
	return err
}

// CheckEvents implements [EventWriter].
func (f Folder) CheckEvents() error {
	_, err := appendEvent(string(f), eventSeries, nil, DefaultMaxFileBytes)
	return err
}

// WriteEvent implements [EventWriter].
func (w *Writer) WriteEvent(e *Event) error {
	line, err := e.encode()
	if err != nil {
		return err
	}
	if w.send != nil {
		w.send(Entry{Event: e}) // It has happened, whether or not it can be written.
	}
	if w.stream != nil {
		return w.stream.send(line, time.Now().Add(eventWait), func() {})
	}
	// Files that are small beside their share let it lose little at a time.
	begun, err := appendEvent(w.dir, e.series(), line, min(w.options.MaxFileBytes, w.options.MaxBytes/(4*refusalShare)+1))
	if begun {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.prune()
	}
	return err
}

// CheckEvents implements [EventWriter].
func (w *Writer) CheckEvents() error {
	switch {
	case w.stream == nil:
		return Folder(w.dir).CheckEvents()
	case w.stream.stalled.Load():
		return errNotRead
	}
	return nil
}

// series keeps refusals, which anyone can cause, from pushing out other events.
func (e *Event) series() string {
	if e.Kind == Refused {
		return refusalSeries
	}
	return eventSeries
}

// encode returns a line as [writeLine] takes it.
func (e *Event) encode() ([]byte, error) {
	e.Version, e.ID, e.Time = Version, uuid.Must(uuid.NewV7()).String(), cmp.Or(e.Time, time.Now()).UTC()
	line := bytes.NewBufferString("\n")
	if err := jsonv2.MarshalWrite(line, e, encoding); err != nil {
		return nil, fmt.Errorf("encode the event: %w", err)
	}
	return append(line.Bytes(), '\n'), nil
}

// appendEvent adds a line, unless it is nil, to a series, and reports whether that began
// a file. Events are few, so all processes take turns at one file and keep nothing open.
func appendEvent(dir, series string, line []byte, maxFileBytes int64) (begun bool, err error) {
	lock := flock.New(filepath.Join(dir, "."+series+".lock"))
	ctx, cancel := context.WithTimeout(context.Background(), eventWait)
	defer cancel()
	if err = private.MkdirAll(dir); err == nil {
		err = private.Create(lock.Path())
	}
	if err == nil {
		_, err = lock.TryLockContext(ctx, time.Millisecond)
	}
	var out *os.File
	if err == nil {
		defer lock.Close()
		out, err = openSeries(dir, series, maxFileBytes)
	}
	if err != nil {
		return false, fmt.Errorf("open the log in %s: %w", dir, err)
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	info, err := out.Stat()
	if err != nil || line == nil {
		return false, err
	}
	last := []byte{'\n'}
	if info.Size() > 0 {
		if _, err := out.ReadAt(last, info.Size()-1); err != nil {
			return false, err
		}
	}
	_, err = writeLine(out, line, new(last[0] != '\n'))
	return info.Size() == 0, err
}

// openSeries opens the last file of a series, or the next if that is full or of another day.
func openSeries(dir, series string, maxFileBytes int64) (*os.File, error) {
	all, err := listEventFiles(dir)
	if err != nil {
		return nil, err
	}
	number := 1
	if files := all[series]; len(files) > 0 {
		last := files[len(files)-1]
		if info, err := os.Stat(last.path); err == nil && info.Size() < maxFileBytes && sameDay(info.ModTime(), time.Now()) {
			if out, err := os.OpenFile(last.path, os.O_RDWR|os.O_APPEND, 0); err == nil {
				return out, nil
			}
		}
		number = last.number + 1
	}
	path := filepath.Join(dir, fmt.Sprintf("%s-v%d-%08d.jsonl", series, Version, number))
	if err := private.Create(path); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
}
