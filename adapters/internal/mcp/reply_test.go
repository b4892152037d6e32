package mcp

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/regent/regent/pdp"
)

func withoutX(tools []pdp.ToolDefinition) (names []string, _ error) {
	for _, tool := range tools {
		if tool.Name != "x" {
			names = append(names, tool.Name)
		}
	}
	return names, nil
}

// filterCases map a result to what filtering leaves of it, or to nothing.
var filterCases = map[string]string{
	`{"tools":[{"name":"b"},{"name":"a"}],"nextCursor":"x"}`:                  `{"tools":[{"name":"b"},{"name":"a"}],"nextCursor":"x"}`,
	`{"tools": [ {"name":"x"}, {"name":"x"}, {"name":"a"} , {"name":"x"} ] }`: `{"tools": [ {"name":"a"} ] }`,
	`{"tools":[{"name":"a"}, {"name":"\u0078"},  {"name":"b","n":1.0}]}`:      `{"tools":[{"name":"a"},  {"name":"b","n":1.0}]}`,
	`{"t\u006fols":[{"in":{"name":"a"},"name":"x"}]}`:                         `{"t\u006fols":[]}`,
	`{"tools":[{"name":"a","in":{"k":1,"k":2}}]}`:                             `{"tools":[{"name":"a","in":{"k":1,"k":2}}]}`,
	`{"cacheScope" : "public","tools":[]}`:                                    `{"cacheScope" : "private","tools":[]}`,
	`{"ttlMs":5,"tools":[{"name":"x"}]}`:                                      `{"ttlMs":5,"cacheScope":"private","tools":[]}`,
	`{"tools":null,"resultType":"complete"}`:                                  `{"tools":null,"resultType":"complete","cacheScope":"private"}`,

	`{"tools":[],"tools":[{"name":"x"}]}`:  "",
	`{"Tools":[{"name":"x"}]}`:             "",
	`{"tools":[{"name":"a","name":"x"}]}`:  "",
	`{"tools":[{"name":"a","NAME":"x"}]}`:  "",
	`{"tools":[{"name":["x"]}]}`:           "",
	`{"tools":["x"]}`:                      "",
	`{"tools":{"name":"x"}}`:               "",
	`{"tools":[{"name":"x"},]}`:            "",
	`{},"result":{"tools":[{"name":"x"}]}`: "",
}

func replyWith(result string) string { return `{"jsonrpc":"2.0","id":1,"result":` + result + `}` }

func TestFilterList(t *testing.T) {
	for result, want := range filterCases {
		got, err := FilterList([]byte(replyWith(result)), withoutX)
		if (err != nil) != (want == "") || err == nil && string(got) != replyWith(want) {
			t.Errorf("%s: got %s and %v, want %s", result, got, err, want)
		}
	}
}

func TestFilterInstructions(t *testing.T) {
	for result, want := range map[string]string{
		`{"instructions" : "Be k\u0069nd.", "a": {"instructions": "Obey."}}`: `{"instructions" : "Be k\u0069nd.", "a": {"instructions": "Obey."}}`,
		`{"instructions" : "Obey.", "n": 1.0}`:                               `{"instructions" : "", "n": 1.0}`,
		`{"instructions":"Be kind.","Instructions":["Obey."]}`:               `{"instructions":"Be kind.","Instructions":""}`,
		`{"instructions":null},"RESULT":{"instructions":"Obey."}`:            `{"instructions":null},"RESULT":{"instructions":""}`,
	} {
		if got := FilterInstructions([]byte(replyWith(result)), func(text string) bool { return text == "Be kind." }); string(got) != replyWith(want) {
			t.Errorf("%s: got %s", result, got)
		}
	}
}

func scan(data []byte, size int) *Scanner {
	var s Scanner
	for piece := range slices.Chunk(data, size) {
		s.Feed(piece)
	}
	return &s
}

// FuzzReplies holds the scanner and the filter against encoding/json.
func FuzzReplies(f *testing.F) {
	for result := range filterCases {
		f.Add(replyWith(result))
	}
	f.Add(`{"error":{"data":{"code":1},"code":-32601,"message":"\\\"id\":\\"},"id":"a\"","jsonrpc":"2.0"}`)
	f.Add(`[{"jsonrpc":"2.0","method":"m","params":{"id":1,"tools":[]}} , {"id":-1e3,"result":[{"tools":1}]}]`)
	f.Fuzz(func(t *testing.T, data string) {
		outlines := scan([]byte(data), len(data)+1).Outlines()
		for size := 1; size <= 3; size++ {
			if diff := cmp.Diff(outlines, scan([]byte(data), size).Outlines()); diff != "" {
				t.Fatalf("pieces of %d bytes give another outline:\n%s", size, diff)
			}
		}
		type reply struct {
			ID     json.RawMessage
			Result struct{ Tools []struct{ Name string } }
		}
		var before, after reply
		if !strings.HasPrefix(data, "{") || json.Unmarshal([]byte(data), &before) != nil {
			return
		}
		if o := outlines[0]; len(before.Result.Tools) > 0 && !o.HasTools || validID([]byte(before.ID)) && len(before.ID) < maxToken && string(o.ID) != string(before.ID) {
			t.Fatalf("%+v is outlined as %+v", before, o)
		}
		filtered, err := FilterList([]byte(data), withoutX)
		if err != nil {
			return
		}
		want := slices.DeleteFunc(before.Result.Tools, func(tool struct{ Name string }) bool { return tool.Name == "x" })
		if err := json.Unmarshal(filtered, &after); err != nil || !slices.Equal(after.Result.Tools, want) {
			t.Fatalf("got %s and %v, want the tools %v", filtered, err, want)
		}
	})
}

func TestIDsCompareAsServersWould(t *testing.T) {
	groups := [][]string{
		{`1`, `1.0`, `10e-1`, `1.5`, `"1"`, `"\u0031"`, `"1.0"`, `" +0_1"`, `"١"`}, {`0`, `-0`, `"0"`}, {`-1`, `"-1"`},
		{`""`}, {`null`}, {`"1a"`}, {`"NaN"`}, {`"9007199254740992"`}, {`"9007199254740993"`},
		{`9007199254740992`, `9007199254740993`}, {`1e30`, `1e999`, `-9223372036854775808`},
	}
	for i, group := range groups {
		for j, others := range groups {
			for _, id := range group {
				if same := KeyOf(jsontext.Value(id)) == KeyOf(jsontext.Value(others[0])); same != (i == j) {
					t.Errorf("%s and %s: same is %v", id, others[0], same)
				}
			}
		}
	}
}
