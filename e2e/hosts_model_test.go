//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

type fields = map[string]any

// modelCall is a call that the scripted model makes.
type modelCall struct {
	tool      string
	arguments fields
}

// scriptedModel makes its calls one after another, in the streaming APIs of
// Anthropic, OpenAI and Google, and then says that it is done.
type scriptedModel struct {
	url   string
	calls []modelCall
	// seen holds the requests, and so all that the host has told the model.
	seen transcript
}

func startModel(t *testing.T, calls []modelCall) *scriptedModel {
	m := &scriptedModel{calls: calls}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a host that has gone needs no answer
	fmt.Fprintf(&m.seen, "%s\n", body)
	// next goes by the results in the request. One that offers no tools is a side task, such as a title.
	next := func(result string) (id string, call *modelCall) {
		n := strings.Count(string(body), result)
		if n < len(m.calls) && strings.Contains(string(body), `"`+m.calls[n].tool+`"`) {
			call = &m.calls[n]
		}
		return fmt.Sprint("call_", n), call
	}
	var events []fields
	switch {
	case r.URL.Path == "/v1/messages":
		events = anthropicEvents(next(`"type":"tool_result"`))
	case r.URL.Path == "/v1/responses":
		events = openAIEvents(next(`"type":"function_call_output"`))
	case strings.HasSuffix(r.URL.Path, ":streamGenerateContent"):
		events = googleEvents(next(`"functionResponse":`))
	default:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", must(json.Marshal(event)))
	}
}

func anthropicEvents(id string, call *modelCall) []fields {
	block, delta, stop := fields{"type": "text", "text": ""}, fields{"type": "text_delta", "text": "Done."}, "end_turn"
	if call != nil {
		block, stop = fields{"type": "tool_use", "id": id, "name": call.tool, "input": fields{}}, "tool_use"
		delta = fields{"type": "input_json_delta", "partial_json": string(must(json.Marshal(call.arguments)))}
	}
	usage := fields{"input_tokens": 1, "output_tokens": 1}
	return []fields{
		{"type": "message_start", "message": fields{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": fields{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

func openAIEvents(id string, call *modelCall) []fields {
	item := fields{"type": "message", "role": "assistant", "content": []fields{{"type": "output_text", "text": "Done."}}}
	if call != nil {
		item = fields{"type": "function_call", "call_id": id, "name": call.tool, "arguments": string(must(json.Marshal(call.arguments)))}
	}
	return []fields{
		{"type": "response.created", "response": fields{"id": id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": fields{"id": id}},
	}
}

func googleEvents(id string, call *modelCall) []fields {
	part := fields{"text": "Done."}
	if call != nil {
		part = fields{"functionCall": fields{"id": id, "name": call.tool, "args": call.arguments}}
	}
	return []fields{{"candidates": []fields{{"content": fields{"role": "model", "parts": []fields{part}}, "finishReason": "STOP"}}}}
}
