// Package source reads the files that people write: their text, JSON and YAML,
// the position of a problem in them, and the word that was probably meant.
package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the bytes of a file of at most limit bytes. Its errors start
// with the path, and one for a missing file is an [fs.ErrNotExist].
func Read(path string, limit int) ([]byte, error) {
	data, err := read(path, limit)
	if err == nil {
		return data, nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fs.ErrNotExist
	} else if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return nil, fmt.Errorf("%s: %w", path, err)
}

// ReadText is [Read] and then [Decode].
func ReadText(path string, limit int) ([]byte, error) {
	data, err := Read(path, limit)
	if err != nil {
		return nil, err
	}
	if data, err = Decode(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

func read(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, errors.New("is a folder, not a file")
	}
	// A pipe has no size to check beforehand.
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	return data, CheckSize(data, limit)
}

// CheckSize refuses data of more than limit bytes, and names the limit.
func CheckSize(data []byte, limit int) error {
	const mebibyte = 1 << 20
	switch {
	case len(data) <= limit:
		return nil
	case limit%mebibyte == 0:
		return fmt.Errorf("the file is larger than the limit of %d MiB", limit/mebibyte)
	default:
		return fmt.Errorf("the file is larger than the limit of %d bytes", limit)
	}
}

const byteOrderMark = "\uFEFF"

var (
	errNoMark  = errors.New("the text is UTF-16 with no byte-order mark, UTF-32 or not text at all; save the file as UTF-8")
	errNotUTF8 = errors.New("the text is not valid UTF-8; save the file as UTF-8")
)

// NewReader returns a reader of r's text as UTF-8 with no byte-order mark. It
// hands on each line as it arrives, so it suits a pipe. Invalid UTF-8 passes
// through, so that the caller can refuse that line and read the next.
func NewReader(r io.Reader) io.Reader {
	return &reader{text: bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))}
}

type reader struct {
	text    *bufio.Reader
	started bool
}

func (r *reader) Read(p []byte) (int, error) {
	for !r.started {
		switch start, _ := r.text.Peek(len(byteOrderMark)); {
		case bytes.Contains(start, []byte{0}):
			return 0, errNoMark
		case string(start) == byteOrderMark:
			// A tool that adds a mark does not always look for one first.
			_, _ = r.text.Discard(len(start))
		default:
			r.started = true
		}
	}
	return r.text.Read(p)
}

// Decode returns data as valid UTF-8 with no byte-order mark. After an error the
// text is the part that came before it.
func Decode(data []byte) ([]byte, error) {
	text, err := io.ReadAll(NewReader(bytes.NewReader(data)))
	if err != nil || utf8.Valid(text) {
		return text, err
	}
	_, valid, _ := encoding.UTF8Validator.Transform(text, text, true)
	return text[:valid], errNotUTF8
}

// DecodeFile is [Decode] with the position of the error.
func DecodeFile(file string, data []byte) ([]byte, List) {
	text, err := Decode(data)
	if err != nil {
		return nil, errorAt(NewLocator(file, text).At(len(text)), "%v", err)
	}
	return text, nil
}
