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

func inUTF16(t *testing.T, order unicode.Endianness, text string) string {
	t.Helper()
	saved, err := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

// savedForms returns text in every encoding that is read.
func savedForms(t *testing.T, text string) map[string]string {
	t.Helper()
	forms := map[string]string{"UTF-8": text, "UTF-8 with a mark": byteOrderMark + text, "two marks": byteOrderMark + byteOrderMark + text}
	for name, order := range map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian} {
		forms[name] = inUTF16(t, order, byteOrderMark+text)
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

func TestInvalidUTF8IsRefused(t *testing.T) {
	for data, at := range map[string]string{"a\r\né\xe9": "f:2:2", "\uFEFFa\rb\n\xed\xa0\x80": "f:3:1", "\uFFFD\xc3": "f:1:2"} {
		if text, problems := DecodeFile("f", []byte(data)); text != nil || problems.Error() != at+": "+errNotUTF8.Error() {
			t.Errorf("%q gives %q, %v; want an error at %s", data, text, problems, at)
		}
	}
}

func TestOtherEncodingsAreRefused(t *testing.T) {
	for _, data := range []string{
		inUTF16(t, unicode.LittleEndian, "{}"), inUTF16(t, unicode.BigEndian, "{}"),
		"\xff\xfe\x00\x00{\x00\x00\x00", "\x00\x00\xfe\xff", "{\x00\x00\x00",
	} {
		if _, err := Decode([]byte(data)); !errors.Is(err, errNoMark) {
			t.Errorf("%q gives %v, want %v", data, err, errNoMark)
		}
	}
}

func TestStreamGoesOnAfterDamage(t *testing.T) {
	const damaged = "\uFEFFa\xff\nb"
	if got, err := io.ReadAll(NewReader(strings.NewReader(damaged))); string(got) != "a\xff\nb" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

// waiting stands for a pipe whose writer has nothing more to say yet.
type waiting struct{ t *testing.T }

func (w waiting) Read([]byte) (int, error) {
	w.t.Error("the reader waited for more than it needed")
	return 0, io.EOF
}

func TestLineArrivesWithoutWaitingForMore(t *testing.T) {
	for name, saved := range savedForms(t, "{}\n") {
		line, err := bufio.NewReader(NewReader(io.MultiReader(strings.NewReader(saved), waiting{t}))).ReadString('\n')
		if line != "{}\n" || err != nil {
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
