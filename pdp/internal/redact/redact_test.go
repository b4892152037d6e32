package redact

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/policy"
)

// madeUp is put together here, so that no scanner takes it for a credential.
var madeUp = "gh" + "p_" + strings.Repeat("a1B2", 9)

func rulesOf(t *testing.T, specs string) (rules []Rule) {
	t.Helper()
	for spec := range strings.FieldsSeq(specs) {
		rule := Rule{Secrets: spec == "secrets", Invisible: spec == "invisible"}
		if path, err := policy.ParsePath(spec); err == nil {
			rule.Path = path.Steps[1:]
		} else if !rule.Secrets && !rule.Invisible {
			rule.Pattern = NewPattern(spec)
		}
		rules = append(rules, rule)
	}
	return rules
}

func apply(t *testing.T, specs, original string) (string, error) {
	t.Helper()
	redacted, _, err := Apply([]byte(original), rulesOf(t, specs), time.Now().Add(time.Minute))
	if redacted == nil {
		return original, err
	}
	return string(redacted), err
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func textResult(texts ...string) string {
	for i, text := range texts {
		texts[i] = `{"type":"text","text":` + quoted(text) + `}`
	}
	return `{"content":[` + strings.Join(texts, ",") + `]}`
}

func withData(data, result string) string { return `{"structuredContent":` + data + "," + result[1:] }

const ssn, salary = `\b\d{3}-\d{2}-\d{4}\b`, "result.data.people[*].salary"

// In these cases, «what is between guillemets» must become the marker, and all else must stay.
func TestOnlyWhatMatchesChanges(t *testing.T) {
	people := `{"people": [{"name": "Ann", "salary": ‹91000.0›}, {"name": "Bo", "Salary": ‹{"base": "high"}›}, {"salary": null}], "total": 12345678901234567890}`
	for _, c := range [][2]string{
		{"secrets", `{ "content": [{"type":"text","text":"\u00e9\n😀\ud83d\ude00\/ «TOKEN» \"x\""}], "isError": true, "_meta": {"n": 1.50, "t": "«TOKEN»"}}`},
		{"secrets", `{"content":[{"type":"text","text":"«\u0067` + madeUp[1:] + `»"}]}`},
		{"secrets", `{"content":[{"type":"resource","resource":{"uri":"https://u:«pw1»@h/","text":"«TOKEN»"}},{"type":"resource_link","description":"«TOKEN»"}]}`},
		{"secrets", `{"code":-32000,"message":"bad «TOKEN»","data":{"tried":["«TOKEN»"]}}`},
		{"secrets", `{"contents":[{"uri":"a","text":"«TOKEN»"}],"messages":[{"role":"user","content":{"type":"text","text":"«TOKEN»"}}]}`},
		{"secrets", `{"structuredContent":{"«TOKEN»":1,"type":"«TOKEN»","data":"«TOKEN»","api_key":"«` + strings.Repeat("a1", 16) + `»"}}`},
		{ssn, textResult(`{"note": "line\n«000-12-3456»", "id": "1000-12-3456"}`)},
		{`\S+@\S+`, textResult(`{"a":"«x@y»","b":"z"}`)},
		{`"pin":\s*\d+`, textResult(`{«"pin": 12», "n": 12}`)},
		{`\d{16}`, withData(`{"card":‹1234567812345678›}`, textResult(`{"card":‹1234567812345678›}`))},
		{`[a-z/]+`, `{"content":[{"type":"image","data":"abcd","mimeType":"image/png"},{"type":"text","text":"«abc» D"}]}`},
		{`abc bcd \bx`, textResult("«abcd» «x»y")},
		{salary, withData(people, textResult(people))},
		{salary, textResult(people)},
		{salary, withData(people, textResult("Ann's salary is $«91,000», or «91000», Bo's is «high», and 191000 is higher."))},
		{"result.data.result[*].pay", withData(`{"result":[{"pay":‹5›},{"pay":‹7›}]}`, textResult(`{"pay":‹5›,"n":55}`, `{"pay":‹7›}`))},
		{"result.data[1].pay", textResult(`{"pay":5}`, `{"pay":‹7›}`)},
		{"result.data[*].pay", textResult(`{"pay":‹5›}`)},
		{"result.data.a.pay", textResult(`{"a":[{"pay":‹5›}],"pay":5}`)},
		{salary, textResult("people:\n  - name: Ann # first\n    salary: ‹91000›\n    age: 91000\n")},
		{salary, textResult("No people were found.")},
	} {
		text := strings.ReplaceAll(c[1], "TOKEN", madeUp)
		original := strings.NewReplacer("«", "", "»", "", "‹", "", "›", "").Replace(text)
		want := regexp.MustCompile("«.*?»").ReplaceAllString(text, Marker)
		want = regexp.MustCompile("‹.*?›").ReplaceAllString(want, `"`+Marker+`"`)
		if at := strings.Index(want, `"content"`); at >= 0 && strings.Contains(text, "‹") {
			want = want[:at] + strings.ReplaceAll(want[at:], `"`+Marker+`"`, `\"`+Marker+`\"`)
		}
		if got, err := apply(t, c[0], original); got != want || err != nil {
			t.Errorf("%s on %s\n got %s, %v\nwant %s", c[0], original, got, err, want)
		}
	}
}

func TestInvisibleCharacters(t *testing.T) {
	for text, want := range map[string]string{
		"a\u200bb\u202ec\ufeff\U000e0041\U000e0042d\u200de":             "abcde",
		"😀\ufe01\ufe02\U000e0100 é\u200d 😀\u200d\u200d":                 "😀 é 😀",
		"👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 می\u200cرود":             "",
		"🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f": "",
		`{"a\u200b":"b\udb40\udc41"}`:                                   `{"a":"b"}`,
		"x\u200b " + madeUp[:9] + "\u200b" + madeUp[9:] + "\u200b.":     "x " + Marker + ".",
		madeUp[:35] + "\u2060" + madeUp[35:]:                            Marker,
	} {
		if want == "" {
			want = text
		}
		if got, _ := apply(t, "secrets invisible", textResult(text)); got != textResult(want) {
			t.Errorf("%+q became %+q", text, got)
		}
	}
}

func TestTextInBase64AndRepeatedKeys(t *testing.T) {
	blob := func(text string) string {
		return `{"contents":[{"blob":"` + base64.StdEncoding.EncodeToString([]byte(text)) + `"}]}`
	}
	for original, want := range map[string]string{
		blob("key=" + madeUp): blob("key=" + Marker),
		blob("\xff\xfe"):      blob("\xff\xfe"),
		`{"structuredContent":{"000-12-3456":1,"000-12-3457":2}}`: `{"structuredContent":{"[REDACTED]":1,"[REDACTED 2]":2}}`,
	} {
		if got, err := apply(t, "secrets "+ssn, original); got != want || err != nil {
			t.Errorf("%s became %s, %v", original, got, err)
		}
	}
}

func TestWhatCannotBeRedactedFails(t *testing.T) {
	for _, text := range []string{`{"people": [{"salary": 91`, "name,salary\nAnn,91", `Found: {"people": [{"salary": 91}]}`} {
		if _, err := apply(t, salary, textResult(text)); !errors.Is(err, errPathUnread) {
			t.Errorf("%q: %v", text, err)
		}
	}
	if _, err := apply(t, "invisible", `{"structuredContent":{"a":1,"a\u200b":2}}`); !errors.Is(err, errAmbiguous) {
		t.Errorf("keys that become one: %v", err)
	}
	if _, _, err := Apply([]byte(textResult(strings.Repeat("a", 1<<17))), rulesOf(t, "secrets"), time.Time{}); !errors.Is(err, call.ErrDeadline) {
		t.Errorf("past the deadline: %v", err)
	}
}

// TestPatternsAgreeWithRegexp covers both the passing over of text and the mapping of escapes.
func TestPatternsAgreeWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(most int, pieces ...string) (text string) {
		for range 1 + r.IntN(most) {
			text += pieces[r.IntN(len(pieces))]
		}
		return text
	}
	for range 5000 {
		expression := pick(4, "a", "b+", "k?", `\d{2}`, `\b`, `\B`, "^", "$", "(?m:^)", ".", "é", "(?i:k)", "(a|bb)", `[^a]`, `\s`, "(?s:.)", "(ab){0,2}")
		text := "-" + pick(12, "a", "b", "k", "K", "\u212a", "1", "12", " ", "\n", "é", "😀", `"`, `\`, "<", "\u2028")
		want := regexp.MustCompile(expression).ReplaceAllStringFunc(text, func(match string) string { return Marker[:len(Marker)*min(1, len(match))] })
		if got, err := apply(t, expression, textResult(text)); got != textResult(want) || err != nil {
			t.Fatalf("%s on %q gives %s, %v; want %q", expression, text, got, err, want)
		}
	}
}
