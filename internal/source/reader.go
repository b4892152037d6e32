package source

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/transform"
)

type encoding string

const (
	utf8Text    encoding = "UTF-8"
	utf16LEText encoding = "UTF-16LE"
	utf16BEText encoding = "UTF-16BE"
	utf32Text   encoding = "UTF-32"
)

const byteOrderMark = "\uFEFF"

var errUTF32 = errors.New("the text is UTF-32 or not text at all; save the file as UTF-8")

// detect tells the encoding from the first bytes, of which it uses up to four.
func detect(start []byte) encoding {
	head := string(start[:min(len(start), 4)])
	switch {
	case len(head) < 2:
		return utf8Text
	case head == "\xff\xfe\x00\x00", head[1:] == "\x00\x00\x00", strings.HasPrefix(head, "\x00\x00"):
		return utf32Text
	case head[:2] == "\xff\xfe", head[1] == 0:
		return utf16LEText
	case head[:2] == "\xfe\xff", head[0] == 0:
		return utf16BEText
	default:
		return utf8Text
	}
}

// NewReader returns a reader of r's text as UTF-8 with no byte-order mark. It
// hands on each line as it arrives, so it suits a pipe.
//
// Text that is not valid comes out as invalid UTF-8 and the stream goes on: the
// caller can refuse that line and read the next.
func NewReader(r io.Reader) io.Reader {
	return &reader{source: r}
}

type reader struct {
	source io.Reader
	// text is nil until the first read, so that NewReader never blocks.
	text io.Reader
}

func (r *reader) Read(p []byte) (int, error) {
	if r.text == nil {
		text, err := open(bufio.NewReader(r.source))
		if err != nil {
			return 0, err
		}
		r.text = text
	}
	return r.text.Read(p)
}

func open(source *bufio.Reader) (io.Reader, error) {
	if _, err := source.Peek(2); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	head, _ := source.Peek(source.Buffered())
	text := source
	switch detect(head) {
	case utf32Text:
		return nil, errUTF32
	case utf16LEText:
		text = bufio.NewReader(transform.NewReader(source, fromUTF16{order: binary.LittleEndian}))
	case utf16BEText:
		text = bufio.NewReader(transform.NewReader(source, fromUTF16{order: binary.BigEndian}))
	}
	for {
		r, _, err := text.ReadRune()
		if err != nil {
			return nil, err
		}
		if string(r) != byteOrderMark {
			return text, text.UnreadRune()
		}
	}
}

// fromUTF16 differs from x/text's decoder in one way: that one turns a lone
// surrogate into U+FFFD, after which nobody can tell that the text was damaged.
type fromUTF16 struct {
	transform.NopResetter
	order binary.ByteOrder
}

// invalidByte appears in no valid UTF-8.
const invalidByte = 0xff

func (t fromUTF16) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if len(dst)-written < utf8.UTFMax {
			return written, read, transform.ErrShortDst
		}
		r, size, complete := t.next(src[read:])
		if !complete && !atEOF {
			return written, read, transform.ErrShortSrc
		}
		if utf8.ValidRune(r) {
			written += utf8.EncodeRune(dst[written:], r)
		} else {
			dst[written] = invalidByte
			written++
		}
		read += size
	}
	return written, read, nil
}

// next decodes one character, or returns an invalid rune. It is not complete if
// more bytes could change the answer.
func (t fromUTF16) next(src []byte) (r rune, size int, complete bool) {
	if len(src) < 2 {
		return -1, len(src), false
	}
	r = rune(t.order.Uint16(src))
	if !utf16.IsSurrogate(r) {
		return r, 2, true
	}
	if len(src) < 4 {
		return r, 2, false
	}
	if pair := utf16.DecodeRune(r, rune(t.order.Uint16(src[2:]))); pair != utf8.RuneError {
		return pair, 4, true
	}
	return r, 2, true
}
