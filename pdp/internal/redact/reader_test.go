package redact

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func randomJSON(random *rand.Rand, depth int) string {
	pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	scalar := pick("null", "true", "false", "0", "-1.5E+3", "91000", `""`, `"a\\"`, `"\"]},"`, `"é\u00e9"`)
	items := make([]string, random.IntN(4))
	if depth == 0 || len(items) == 3 {
		return scalar
	}
	key, brackets := "", "[]"
	if random.IntN(2) == 0 {
		key, brackets = pick(`"k":`, `"{\"" : `), "{}"
	}
	for i := range items {
		items[i] = key + randomJSON(random, depth-1)
	}
	return brackets[:1] + strings.Join(items, pick(",", " ,\r\n\t")) + brackets[1:]
}

func TestReaderFindsTheValuesThatADecoderDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := randomJSON(random, 3) + "\n" + randomJSON(random, 3)
		var got, want []string
		decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true))
		for value, err := decoder.ReadValue(); err == nil; value, err = decoder.ReadValue() {
			want = append(want, string(value))
		}
		valid, whole := validPart(text)
		for r := (reader{text: valid}); r.peek() != 0; {
			got = append(got, r.next().raw)
		}
		if !whole || !slices.Equal(got, want) {
			t.Fatalf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestASecretIsFoundWhereverJSONBreaksOff(t *testing.T) {
	const data = `{"people": [{"name": "A\u00e9\n", "salary": 9.1e4, "tags": [true, null]}, {"salary": {"base": "x\\"}}]}`
	for cut := range len(data) {
		for _, fault := range []string{" ", "\x01 ", "]] "} {
			got, err := apply(t, "secrets "+salary, withData(data, textResult(data[:cut]+fault+madeUp)))
			if err != nil || strings.Contains(got, madeUp) || !jsontext.Value(got).IsValid() {
				t.Errorf("after %q: got %s, %v", data[:cut]+fault, got, err)
			}
		}
	}
}
