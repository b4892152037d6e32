package jsonc

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/pdp"
)

var deepest = strings.Repeat("[", pdp.MaxJSONDepth) + strings.Repeat("]", pdp.MaxJSONDepth)

// readable maps a text to the standard JSON that it stands for.
var readable = map[string]string{
	` {"b": 1.50, "a": [-0, 1E+2, true, false, null],} `:        `{"b":1.50,"a":[-0,1E+2,true,false,null]}`,
	"/**/[// a\r1,/* b\n*/2/*/*/,\u00a0\u200b]// c":             `[1,2]`,
	`["// a", "/* b */", "“c”", "d'"]`:                          `["// a","/* b */","“c”","d'"]`,
	`"\"\\\/\b\f\n\r\t\u0001\u00E9\ud834\udd1e\ufffd"`:          `"\"\\/\b\f\n\r\t\u0001é𝄞` + "\ufffd\"",
	"[1, // a\u2028 \"b [\r2, /* \" [ */ \"\u00a0\\\\\"// c\n]": "[1,2,\"\u00a0\\\\\"]",
	`"` + deepest + deepest[:1] + `"`:                           `"` + deepest + deepest[:1] + `"`,
	deepest:                                                     deepest,
}

// unreadable maps a text after which reading stops to its error's place and ending.
var unreadable = map[string]string{
	" // a":                          `1:6: unexpected EOF`,
	"version: 1":                     `1:1: a key needs double quotes, and YAML is not read here`,
	"---\n":                          `1:1: YAML is not read here`,
	`"tools": {}`:                    `1:8: after top-level value`,
	"```json\n{}\n```":               `1:1: remove the Markdown code fence`,
	"{\n<<<<<<< HEAD":                `2:1: the file has an unresolved merge conflict`,
	"{}\r\n}":                        `2:1: after top-level value`,
	"{\r\"é\": [1,":                  `2:9: unexpected EOF`,
	"{/* é\n\n*/\"a\": [1\n}":        `4:1: (expecting ',' or ']')`,
	`["a": 1]`:                       `1:5: (expecting ',' or ']')`,
	`{"a" = 1}`:                      `1:6: after object name`,
	`{"a": 1,, "b": 2}`:              `1:9: at start of value`,
	`[,]`:                            `1:2: at start of value`,
	`[1/**/2]`:                       `1:7: (expecting ',' or ']')`,
	`[{} {}]`:                        `1:5: a comma or a colon may be missing before it`,
	"{\"a\": 1\n\"b\": 2}":           `2:1: a comma or a colon may be missing before it`,
	"[\x1b]":                         `1:2: '\u001b' at start of value`,
	"[1] /* a":                       `1:5: close the comment with "*/"`,
	"# a\n1":                         `1:1: a comment starts with "//"`,
	"[\"a\nb\"]":                     `1:2: the string has no closing quote on its line`,
	"[\"deny”,\n\"a\"]":              `1:2: use straight double quotes (")`,
	`[‘a’]`:                          `1:2: use straight double quotes (")`,
	`['a']`:                          `1:2: use straight double quotes (")`,
	"\"a\tb\"":                       `1:1: invalid literal: "a\tb"`,
	`"C:\users"`:                     `1:1: for a backslash itself, write two (\\)`,
	`[None]`:                         `1:2: true, false and null are in lower case`,
	`[010]`:                          `1:2: invalid literal: 010`,
	"{\n\"caf\xe9\": 1}":             `2:5: the text is not valid UTF-8; save the file as UTF-8`,
	strings.Repeat("[", 100000):      `1:129: lists and objects are nested more than 128 deep`,
	"/*\"*/" + deepest[:1] + deepest: `1:134: lists and objects are nested more than 128 deep`,
}

// refused is the same for a text that is read to its end.
var refused = map[string]string{
	`{"a": 1, "\u0061": 2}`:  `1:10: repeated key "a"; merge it with the one at line 1`,
	`"\udd1e"`:               `1:1: write the character itself`,
	`{"\ud834\u0061": 1}`:    `1:2: write the character itself`,
	strings.Repeat("1", 401): `1:1: a number has more than 400 digits`,
}

func TestReadable(t *testing.T) {
	for text, want := range readable {
		if root, problems := Parse("f", []byte(text)); len(problems) > 0 {
			t.Errorf("%q: %v", text, problems)
		} else if got := string(root.JSON()); got != want {
			t.Errorf("%q reads as %s, want %s", text, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for wantTree, table := range map[bool]map[string]string{false: unreadable, true: refused} {
		for text, want := range table {
			at, ending, _ := strings.Cut(want, " ")
			root, problems := Parse("f", []byte(text))
			if got := problems.Error(); !strings.HasPrefix(got, "f:"+at) || !strings.HasSuffix(got, ending) || (root != nil) != wantTree {
				t.Errorf("%.30q gives a tree: %v, and:\n%v\nwant:\nf:%s", text, root != nil, problems, want)
			}
		}
	}
}

func TestNodeKnowsItsPlace(t *testing.T) {
	root, _ := Parse("f", []byte("\uFEFF{\"𝄞\": 0,\r\n\t\"a/~é\": [1, {}]}"))
	list := root.Member("a/~é")
	element := list.Children[1]
	got := []string{list.KeyPosition().String(), list.Position().String(), element.KeyPosition().String(), element.Pointer(), element.Name()}
	want := []string{"f:2:2", "f:2:10", "f:2:14", "/a~1~0é/1", `an element of "a/~é"`}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzParse holds the reader to two others on standard JSON.
func FuzzParse(f *testing.F) {
	for _, table := range []map[string]string{readable, unreadable, refused} {
		for text := range table {
			f.Add([]byte(text[:min(len(text), 500)]))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		root, problems := Parse("f", data)
		standard := jsontext.Value(data).IsValid()
		if len(problems) > 0 {
			pastLimit := strings.Contains(problems[0].Message, "a number has") || strings.Contains(problems[0].Message, "nested")
			if standard && !pastLimit {
				t.Fatalf("standard JSON is refused: %v", problems)
			}
			return
		}
		if !standard {
			data = root.JSON()
		}
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		var want any
		if err := decoder.Decode(&want); err != nil || !reflect.DeepEqual(root.Value(), want) {
			t.Errorf("read as %#v, want %#v, %v", root.Value(), want, err)
		}
	})
}
