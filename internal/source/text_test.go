package source

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

// savedForms returns text in every encoding, written by another implementation.
func savedForms(t *testing.T, text string) map[string]string {
	t.Helper()
	forms := map[string]string{"UTF-8": text, "UTF-8 with a mark": byteOrderMark + text, "two marks": byteOrderMark + byteOrderMark + text}
	for name, order := range map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian} {
		for suffix, mark := range map[string]string{"": "", ", marked": byteOrderMark} {
			saved, err := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(mark + text)
			if err != nil {
				t.Fatal(err)
			}
			forms[name+suffix] = saved
		}
	}
	return forms
}

func TestEveryFormGivesTheText(t *testing.T) {
	for _, text := range []string{"", "1", "{\"é\": \"\uFFFD\"}\r\n" + strings.Repeat("a𝄞", 2000)} {
		for name, saved := range savedForms(t, text) {
			if got, err := Decode([]byte(saved)); string(got) != text || err != nil {
				t.Errorf("%s decodes as %.20q, %v; want %.20q", name, got, err, text)
			}
			if got, err := io.ReadAll(NewReader(iotest.OneByteReader(strings.NewReader(saved)))); string(got) != text || err != nil {
				t.Errorf("%s streams as %.20q, %v; want %.20q", name, got, err, text)
			}
		}
	}
}

func TestDamagedTextIsRefused(t *testing.T) {
	for data, want := range map[string]EncodingError{
		"a\r\né\xe9":                   {2, 2, utf8Text},
		"a\rb\n\xed\xa0\x80":           {3, 1, utf8Text},
		"\xff\xfea\x00\x00\xd8b\x00":   {1, 2, utf16LEText},
		"\xff\xfea\x00\x00\xd8":        {1, 2, utf16LEText},
		"\xfe\xff\x00a\xdc\x00\x00b":   {1, 2, utf16BEText},
		"\xfe\xff\x00a\x00\n\x00b\x00": {2, 2, utf16BEText},
	} {
		_, err := Decode([]byte(data))
		if got, ok := errors.AsType[*EncodingError](err); !ok || *got != want {
			t.Errorf("%q gives %#v, want %#v", data, err, want)
		}
	}
	for _, data := range []string{"\xff\xfe\x00\x00{\x00\x00\x00", "\x00\x00\xfe\xff", "{\x00\x00\x00"} {
		if _, err := Decode([]byte(data)); !errors.Is(err, errUTF32) {
			t.Errorf("%q gives %v, want %v", data, err, errUTF32)
		}
	}
}

func TestStreamGoesOnAfterDamage(t *testing.T) {
	got, err := io.ReadAll(NewReader(strings.NewReader("a\x00\x00\xd8\n\x00b\x00")))
	if want := "a\xff\nb"; string(got) != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

// waiting stands for a pipe whose writer has nothing more to say yet.
type waiting struct{ t *testing.T }

func (w waiting) Read([]byte) (int, error) {
	w.t.Error("the reader waited for more than it needed")
	return 0, io.EOF
}

func TestLineArrivesWithoutWaitingForMore(t *testing.T) {
	for name, saved := range savedForms(t, "1\n") {
		line, err := bufio.NewReader(NewReader(io.MultiReader(strings.NewReader(saved), waiting{t}))).ReadString('\n')
		if line != "1\n" || err != nil {
			t.Errorf("%s gives %q, %v", name, line, err)
		}
	}
}

func TestRead(t *testing.T) {
	folder := t.TempDir()
	path, missing := filepath.Join(folder, "five"), filepath.Join(folder, "missing")
	if err := os.WriteFile(path, []byte("12345"), 0o600); err != nil {
		t.Fatal(err)
	}
	if data, err := Read(path, 5); string(data) != "12345" || err != nil {
		t.Errorf("got %q, %v", data, err)
	}
	for path, want := range map[string]string{
		path:    "the file is larger than the limit of 4 bytes",
		folder:  "is a folder, not a file",
		missing: "file does not exist",
	} {
		data, err := Read(path, 4)
		if data != nil || err == nil || err.Error() != path+": "+want || errors.Is(err, fs.ErrNotExist) != (path == missing) {
			t.Errorf("got %q, %v; want %s", data, err, want)
		}
	}
}
