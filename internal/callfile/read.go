package callfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp"
)

const (
	// maxArrayBytes bounds an array of calls, which is read whole.
	maxArrayBytes = 64 << 20
	// maxDepth leaves it to the engine to refuse a call that is nested too deep.
	maxDepth = 2 * pdp.MaxJSONDepth
)

type reader struct {
	in       *bufio.Reader
	defaults Line
	maxBytes int
	use      func(Line, error) error
	// lines counts those that have been read, and ended is set after the last.
	lines int
	ended bool
}

// Read gives each call to use, or why a line or an element is not one. What a call
// leaves out comes from defaults, and maxBytes bounds its length. Comments and
// trailing commas are allowed, as in a policy.
func Read(name string, in io.Reader, defaults Line, maxBytes int, use func(Line, error) error) error {
	r := &reader{in: bufio.NewReader(source.NewReader(in)), defaults: defaults, maxBytes: maxBytes, use: use}
	for limit, first := max(maxBytes, maxArrayBytes), true; !r.ended; {
		number := r.lines + 1
		text, plain, err := r.next(limit)
		switch plain = bytes.TrimSpace(plain); {
		case err != nil:
			return err
		case len(plain) == 0:
			continue
		case first && plain[0] == '[':
			err = r.array(name, number, text, limit)
		default:
			err = r.call(number, text, bytes.TrimSuffix(plain, []byte(",")))
		}
		if err != nil {
			return err
		}
		limit, first = maxBytes, false
	}
	return nil
}

// next returns a line, with any more that a comment runs on to, and the same text
// with its comments blanked.
func (r *reader) next(limit int) (text, plain []byte, err error) {
	if text, err = r.appendLine(nil, limit); len(text) > limit || isJSON(text) {
		return text, text, err
	}
	plain, open := source.BlankComments(text)
	for open && err == nil && !r.ended && len(text) <= limit {
		from := len(text)
		if text, err = r.appendLine(text, limit); bytes.Contains(text[from:], []byte("*/")) {
			plain, open = source.BlankComments(text)
		}
	}
	return text, plain, err
}

// isJSON leaves repeated keys for later, as looking for them is slow.
func isJSON(text jsontext.Value) bool { return text.IsValid(jsontext.AllowDuplicateNames(true)) }

// appendLine keeps no more of a long line than shows that it is past the limit.
func (r *reader) appendLine(text []byte, limit int) ([]byte, error) {
	for r.lines++; ; {
		piece, err := r.in.ReadSlice('\n')
		if len(text) <= limit {
			text = append(text, piece...)
		}
		switch r.ended = errors.Is(err, io.EOF); {
		case err == nil || r.ended:
			return text, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, fmt.Errorf("read the calls: %w", err)
		}
	}
}

// call uses a line or an element, which is text as it was written.
func (r *reader) call(number int, text, plain []byte) error {
	if len(text) > r.maxBytes {
		return r.use(Line{}, fmt.Errorf("line %d is longer than the limit of %d bytes (--max-request-bytes)", number, r.maxBytes))
	}
	if err := source.CheckValues(plain, pdp.MaxJSONValues); err != nil {
		return r.use(Line{}, fmt.Errorf("in line %d, %w", number, err))
	}
	if isJSON(plain) {
		text = plain
	} else if value, problems := source.ParseJSON("", plain, maxDepth); problems == nil {
		value.Standardize()
		text = value.Pack()
	}
	return r.use(parse(number, text, r.defaults))
}

// array uses the elements of the array that starts a file, at the line given.
func (r *reader) array(name string, number int, line []byte, limit int) (err error) {
	text := append(bytes.Repeat([]byte("\n"), number-1), line...) // Positions count from the file's start.
	value, problems := source.ParseJSON(name, text, maxDepth)
	if problems != nil {
		for err == nil && !r.ended && len(text) <= limit {
			text, err = r.appendLine(text, limit)
		}
		if err == nil && len(text) > limit {
			err = fmt.Errorf("%s: the array is larger than the limit of %d bytes; write one call to a line, with no array", name, limit)
		}
		if err != nil {
			return err
		}
		if value, problems = source.ParseJSON(name, text, maxDepth); problems != nil {
			return problems
		}
	}
	elements := value.Value.(*hujson.Array).Elements
	if r.lines == number && len(elements) > 0 && elements[0].Value.Kind() != '{' {
		return r.call(number, line, line) // It is one bad line among others.
	}
	number, from := 1, 0
	for _, element := range elements {
		number, from = number+bytes.Count(text[from:element.StartOffset], []byte("\n")), element.StartOffset
		if err := r.call(number, text[from:element.EndOffset], text[from:element.EndOffset]); err != nil {
			return err
		}
	}
	return nil
}
