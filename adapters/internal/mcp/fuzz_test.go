package mcp

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/pdp"
)

// FuzzRead holds the reader against encoding/json, which ignores case and lets
// the last of two keys win: whatever passes must mean the same to it. Whatever
// is refused must get a well-formed answer.
func FuzzRead(f *testing.F) {
	for _, tr := range transcripts(f) {
		f.Add([]byte(tr.request))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		req, decider := parse(string(raw)), denying()
		sent := bytes.Clone(req.Body)
		answer := Gate{Decider: decider}.Judge(t.Context(), req)
		switch {
		case !bytes.Equal(sent, req.Body):
			t.Fatalf("the body became %q", req.Body)
		case !answer.Decision.Allowed():
			checkDenial(t, answer)
		case len(sent) > 0:
			checkSameReading(t, sent, decider.Calls())
		}
	})
}

func checkDenial(t *testing.T, answer Answer) {
	if !jsontext.Value(answer.Body).IsValid() || !bytes.Contains(answer.Body, []byte(`"Denied: `)) {
		t.Fatalf("malformed denial %q", answer.Body)
	}
	if answer.Status != 200 && answer.Status/100 != 4 {
		t.Fatalf("denial with status %d", answer.Status)
	}
}

func checkSameReading(t *testing.T, data []byte, judged []pdp.Call) {
	if !jsontext.Value(data).IsValid() {
		t.Fatalf("passed %q, which is not strict JSON", data)
	}
	if jsontext.Value(data).Kind() != '[' {
		data = []byte("[" + string(data) + "]")
	}
	var messages []struct {
		Method *string
		Params json.RawMessage
	}
	if err := json.Unmarshal(data, &messages); err != nil {
		t.Fatalf("passed %q: %v", data, err)
	}
	for _, m := range messages {
		if m.Method == nil {
			continue
		}
		if len(judged) == 0 || judged[0].Method != *m.Method || !sameParams(m.Params, judged[0]) {
			t.Fatalf("in %q, a server would run %s %s, but next judged is %+v", data, *m.Method, m.Params, judged)
		}
		judged = judged[1:]
	}
	if len(judged) > 0 {
		t.Fatalf("judged %+v, which is not in %q", judged, data)
	}
}

func sameParams(params json.RawMessage, judged pdp.Call) bool {
	if judged.Method == pdp.MethodCallTool {
		var call struct {
			Name      string
			Arguments json.RawMessage
		}
		return json.Unmarshal(params, &call) == nil && call.Name == judged.Tool &&
			strings.TrimPrefix(string(call.Arguments), "null") == string(judged.Arguments)
	}
	var sent, asked map[string]json.RawMessage
	_, _ = json.Unmarshal(params, &sent), json.Unmarshal(judged.Arguments, &asked) // Either may be absent.
	for _, key := range []string{"_meta", "requestState", "inputResponses"} {
		delete(sent, key)
	}
	return judged.Tool == "" && maps.EqualFunc(sent, asked, slices.Equal)
}
