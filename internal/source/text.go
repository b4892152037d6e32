// Package source reads the files that people write: their text however it was
// saved, the position of a problem in it, and the word that was probably meant.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"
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

// EncodingError is the first place where a file is not valid text. Its message
// leaves the place out, so that the caller can print it after the file's name.
type EncodingError struct {
	// Line and Column start at 1, and a column counts characters.
	Line, Column int
	encoding     encoding
}

func (e *EncodingError) Error() string {
	return fmt.Sprintf("the text is not valid %s; save the file as UTF-8", e.encoding)
}

// Decode returns data as valid UTF-8 with no byte-order mark. The result may
// share memory with data. Nothing is replaced or dropped: text that is not
// valid gives an [*EncodingError].
func Decode(data []byte) ([]byte, error) {
	found := detect(data)
	if found == utf32Text {
		return nil, errUTF32
	}
	text := data
	if found != utf8Text {
		var err error
		if text, err = io.ReadAll(NewReader(bytes.NewReader(data))); err != nil {
			return nil, err
		}
	}
	// A tool that adds a mark does not always look for one first.
	text = bytes.TrimLeft(text, byteOrderMark)
	if !utf8.Valid(text) {
		return nil, firstInvalid(text, found)
	}
	return text, nil
}

func firstInvalid(text []byte, found encoding) *EncodingError {
	at := &EncodingError{Line: 1, Column: 1, encoding: found}
	for {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size <= 1 {
			return at
		}
		text = text[size:]
		at.Column++
		if r == '\n' || r == '\r' && !bytes.HasPrefix(text, []byte("\n")) {
			at.Line, at.Column = at.Line+1, 1
		}
	}
}
