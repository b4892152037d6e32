package callfile

import (
	"fmt"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for text, want := range map[string]string{
		`{"tool":"a"}` + "\n" + `{"tool":"b"}`: "a b",
		`[{"tool":"a"},{"tool":"b"}]`:          "a b",
		"[]":                                   "",
		"\uFEFF// calls\r\n[ // all\r\n  {\r\n    \"tool\": \"a\", /* x */\r\n  },\r\n  7,\r\n  {\"tool\": \"b\"},\r\n]\r\n// end": "a (line 6 is not a JSON object) b",
		"{\"tool\":\"a\",}, // one\n/* {\"tool\":\"x\"}\n{\"tool\":\"y\"}\n*/\n{\"tool\":\"//b/*\"},\n{\"tool\":7}":                `a //b/* (line 6 needs a string for "tool")`,
		`{"tool":"a","arguments":{"n":[9007199254740993,],},}`:                                                                     `a{"n":[9007199254740993 ] }`,
		"[1, 2]\n{\"tool\":\"a\"\n{\"tool\":\"b\"}":                                                                                "(line 1 is not a JSON object) (line 2 is not valid JSON at byte 12: unexpected EOF) b",
		`[{"tool":"a","tool":"b",}]`: `(line 1 repeats the key "tool")`,
		"[\n{\"tool\":\"" + strings.Repeat("x", 100) + "\"},\n{\"tool\":\"b\"}]": "(line 2 is longer than the limit of 100 bytes (--max-request-bytes)) b",
		"\n[\n{\"tool\":\"a\"}\n{\"tool\":\"b\"}]":                               "calls.json:4:1",
	} {
		var got []string
		err := Read("calls.json", strings.NewReader(text), Line{}, 100, func(line Line, fault error) error {
			if fault != nil {
				line.Tool = fmt.Sprintf("(%v)", fault)
			}
			got = append(got, line.Tool+string(line.Arguments))
			return nil
		})
		if err != nil {
			position, _, _ := strings.Cut(err.Error(), ": ")
			got = append(got, position)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q and %v, want %s", text, got, err, want)
		}
	}
}
