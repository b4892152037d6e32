package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/regent/regent/internal/source"
)

const (
	maxFileBytes  = 64 << 20
	byteOrderMark = "\uFEFF"
)

// Change is an edit to a settings file that has not been written yet.
type Change struct {
	// Notes tell the user what was replaced, or what keeps the hook from running.
	Notes []string

	// target is the file that will be written, with links followed.
	target string
	// before and after are nil for a file that does not exist.
	before, after []byte
	// subject names what is added or removed: a host's hook, or the proxies.
	subject string
	// strip returns a text without the subject.
	strip func([]byte) ([]byte, error)
	// undoes is set if the change takes the subject out.
	undoes bool
}

func newChange(path, subject string, strip func([]byte) ([]byte, error)) (*Change, error) {
	text, err := read(path)
	return &Change{target: source.FollowLinks(path), before: text, after: text, subject: subject, strip: strip}, err
}

// planRemoval works out how to take a subject out of the file at path.
func planRemoval(path, subject string, strip func([]byte) ([]byte, error), receipts Receipts) (*Change, error) {
	c, err := newChange(path, subject, strip)
	if err != nil {
		return nil, err
	}
	c.undoes = true
	if c.after, err = c.original(c.before, receipts); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// original returns a text as it was before init added the subject.
func (c *Change) original(text []byte, receipts Receipts) ([]byte, error) {
	stripped, err := c.strip(text)
	if err != nil || same(stripped, text) {
		return text, err
	}
	return receipts.restore(c.target, c.subject, stripped), nil
}

func same(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }

// read returns nil for a file that does not exist.
func read(path string) ([]byte, error) {
	text, err := source.Read(path, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return append([]byte{}, text...), err
}

// splitMark returns a file's byte-order mark, if any, and its text.
func splitMark(file []byte) (mark, text []byte, err error) {
	text = bytes.TrimPrefix(file, []byte(byteOrderMark))
	if !utf8.Valid(text) || bytes.ContainsRune(text, 0) {
		return nil, nil, errors.New("it is not UTF-8; save it in that encoding")
	}
	return file[:len(file)-len(text)], text, nil
}

// openJSON takes an empty file for an empty object.
func openJSON(file []byte) (mark []byte, d *document, err error) {
	mark, text, err := splitMark(file)
	if err != nil {
		return nil, nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	d, err = parse(text)
	return mark, d, err
}

// Needed reports whether the file differs from what it should be.
func (c *Change) Needed() bool { return !same(c.before, c.after) }

// Write replaces the file in one step, so that the host never reads half of it.
// The file keeps its mode, and a link to it stays a link.
func (c *Change) Write(receipts Receipts) error {
	if c.undoes && c.after == nil {
		return Remove(c.target)
	}
	err := os.MkdirAll(filepath.Dir(c.target), 0o755)
	if err == nil {
		err = source.Replace(c.target, c.after, 0o644)
	}
	if err != nil {
		return fmt.Errorf("write the settings: %w", err)
	}
	if c.undoes {
		return nil
	}
	original, err1 := c.original(c.before, receipts)
	stripped, err2 := c.strip(c.after)
	if err1 == nil && err2 == nil {
		receipts.noteLayout(c.target, c.subject, stripped, original)
	}
	return nil
}

// Remove deletes a file, and the folders of Regent's or of a host's that are then empty.
func Remove(path string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	for dir := filepath.Dir(path); ; dir = filepath.Dir(dir) {
		ours := strings.Contains(filepath.ToSlash(dir)+"/", "/.regent/") ||
			slices.ContainsFunc(Hosts, func(h Host) bool { return h.folder == filepath.Base(dir) })
		if !ours || isLink(dir) || os.Remove(dir) != nil {
			return nil //nolint:nilerr // A folder that holds something stays.
		}
	}
}
