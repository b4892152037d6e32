package redact

import (
	"math/rand/v2"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestStringsAreReadAsTheDecoderReadsThem(t *testing.T) {
	pieces := []string{"a", "u", "plain text", "é", "😀", `\"`, `\\`, `\/`, `\b`, `\f`, `\n`, `\r`, `\t`, `\u0000`, `\u00e9`, `\u200B`, `\ufffd`, `\ud83d`, `\ude00`}
	unquote := func(raw string) string {
		text, _ := jsontext.AppendUnquote(nil, raw) // Half a surrogate pair becomes U+FFFD.
		return string(text)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		raw := `"`
		for range random.IntN(12) {
			raw += pieces[random.IntN(len(pieces))]
		}
		quoted := token{raw: raw + `"`}
		want, last := unquote(quoted.raw), place{written: 1}
		if got := quoted.text(); got != want {
			t.Fatalf("%s says %q, want %q", quoted.raw, got, want)
		}
		for at := range want + "." {
			if last = quoted.advance(last, at); unquote(raw[:last.written]+`"`) != want[:at] {
				t.Fatalf("byte %d of what %s says is not at %d", at, quoted.raw, last.written)
			}
		}
	}
}
