package mcp

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/regent/regent/internal/testutil/pdptest"
	"github.com/regent/regent/pdp"
)

// parse reads a request as it would be typed: a request line, headers, an empty
// line and the body. Text that has no request line is the body of a POST.
func parse(raw string) Request {
	head, body, found := strings.Cut(raw, "\n\n")
	if !found {
		head, body = "POST /mcp", raw
	}
	lines := strings.Split(head, "\n")
	method, target, _ := strings.Cut(lines[0], " ")
	_, query, _ := strings.Cut(target, "?")
	header := http.Header{}
	for _, line := range lines[1:] {
		name, value, _ := strings.Cut(line, ": ")
		header.Add(name, value)
	}
	return Request{Method: method, Query: query, Header: header.Values, Body: []byte(body)}
}

// denying refuses the tool rm and whatever is about resources.
func denying() *pdptest.Decider {
	return &pdptest.Decider{Answer: func(_ context.Context, call pdp.Call) pdp.Decision {
		if call.Tool == "rm" || strings.Contains(call.Method, "resources/") {
			return pdp.Decision{Reason: "No."}
		}
		return pdp.Decision{Verdict: pdp.Allow}
	}}
}

func TestTranscripts(t *testing.T) {
	for _, tr := range transcripts(t) {
		t.Run(tr.name, func(t *testing.T) {
			decider := denying()
			answer := Gate{Decider: decider}.Judge(t.Context(), parse(tr.request))

			var got []string
			for _, call := range decider.Calls() {
				asked := fmt.Sprintf("? %s %s %s", call.Method, call.Tool, call.Arguments)
				if asked = strings.TrimSpace(asked); call.Session != "" {
					asked += " in " + call.Session
				}
				got = append(got, asked)
			}
			if answer.Decision.Allowed() {
				got = append(got, "< pass")
			} else {
				got = append(got, fmt.Sprintf("< %d %s", answer.Status, answer.Body))
			}
			if got := strings.Join(got, "\n"); got != tr.want {
				t.Errorf("%s\ngot:\n%s\nwant:\n%s", tr.request, got, tr.want)
			}
		})
	}
}

func toolCall(arguments string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ls","arguments":` + arguments + `}}`
}

func nested(depth int) string {
	return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth)
}

func TestLimits(t *testing.T) {
	batch := func(n int) string {
		const note = `{"jsonrpc":"2.0","method":"notifications/progress"}`
		return "[" + strings.Repeat(note+",", n-1) + note + "]"
	}
	sized := func(n int) string {
		return toolCall(`{"a":"` + strings.Repeat("x", n-len(toolCall(`{"a":""}`))) + `"}`)
	}
	tests := []struct {
		name, body string
		status     int // zero when the request passes
		reason     string
	}{
		{"deepest", toolCall(nested(128)), 0, ""},
		{"too deep", toolCall(nested(129)), 200, "limit of 128 levels"},
		{"deeper than the decoder goes", toolCall(nested(20000)), 200, "limit of 128 levels"},
		{"too deep in a reply", `{"jsonrpc":"2.0","id":1,"result":` + nested(129) + `}`, 400, "limit of 128 levels"},
		{"largest", sized(32 << 20), 0, ""},
		{"too large", sized(32<<20 + 1), 200, "limit of 33554432 bytes (--max-request-bytes)"},
		{"too large and no message", strings.Repeat(" ", 32<<20+1), 413, "limit of 33554432 bytes"},
		{"too many values, and the id last", `{"jsonrpc":"2.0","method":"ping","params":{"a":[` + strings.Repeat("0,", pdp.MaxJSONValues) + `0]},"id":1}`, 200, "limit of 2000000 values"},
		{"longest batch", batch(2000), 0, ""},
		{"too long a batch", batch(2001), 400, "limit of 2000 messages"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			answer := Gate{Decider: denying()}.Judge(t.Context(), parse(tt.body))
			if answer.Decision.Allowed() != (tt.status == 0) || answer.Status != tt.status || !strings.Contains(string(answer.Body), tt.reason) {
				t.Errorf("got %v %d %s, want %d with %q", answer.Decision.Verdict, answer.Status, answer.Body, tt.status, tt.reason)
			}
		})
	}
}

func TestDenialText(t *testing.T) {
	limited := func(wait time.Duration) pdp.Decision {
		return pdp.Decision{Verdict: pdp.RateLimited, Reason: "Too many", RetryAfter: wait}
	}
	tests := []struct {
		decision pdp.Decision
		want     string
	}{
		{pdp.Decision{}, `Denied: The policy does not allow this request.`},
		{pdp.Decision{Verdict: 99, Reason: "Odd."}, `Denied: Odd.`},
		{pdp.Decision{Reason: "\"}]}\n\xff%s", RefundToken: "secret"}, `Denied: \"}]}\n` + "\uFFFD%s"},
		{limited(time.Millisecond), `Denied: Too many. Retry in 1 second.`},
		{limited(30 * time.Second), `Denied: Too many. Retry in 30 seconds.`},
		{limited(30*time.Second + 1), `Denied: Too many. Retry in 31 seconds.`},
		{limited(10*time.Minute + time.Second), `Denied: Too many. Retry in 11 minutes.`},
		{limited(23*time.Hour + time.Minute), `Denied: Too many. Retry in 24 hours.`},
		{limited(0), `Denied: Too many. Waiting will not help.`},
		{pdp.Decision{Verdict: pdp.ApprovalRequired, Reason: "Large!"}, `Denied: Large! A person must approve this call.`},
		{
			pdp.Decision{Verdict: pdp.ApprovalRequired, Reason: "Large.", ApprovalID: "a1"},
			`Denied: Large. A person must approve this call. It is held as request a1; once that is approved, retry the call unchanged.`,
		},
		{
			pdp.Decision{Verdict: pdp.ApprovalRequired, Reason: "It needs approval.", ApprovalID: "a1"},
			`Denied: It needs approval. It is held as request a1; once that is approved, retry the call unchanged.`,
		},
	}
	for _, tt := range tests {
		answer := Gate{Decider: pdptest.Always(tt.decision)}.Judge(t.Context(), parse(toolCall("{}")))
		want := `{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete","isError":true,"content":[{"type":"text","text":"` + tt.want + `"}]}}`
		if answer.Status != http.StatusOK || string(answer.Body) != want {
			t.Errorf("got %d %s\nwant 200 %s", answer.Status, answer.Body, want)
		}
	}
}

func TestForwardAuthNeverDeniesWith200(t *testing.T) {
	gate := Gate{Decider: denying(), Transport: ForwardAuth}
	for _, tr := range transcripts(t) {
		answer := gate.Judge(t.Context(), parse(tr.request))
		allowed := answer.Decision.Allowed()
		if allowed != strings.HasSuffix(tr.want, "< pass") || !allowed && (answer.Status/100 != 4 || !strings.Contains(string(answer.Body), `"error":{`)) {
			t.Errorf("%s: got %v %d %s", tr.name, answer.Decision.Verdict, answer.Status, answer.Body)
		}
	}
}

func TestStdioHasNoHeadersToAgree(t *testing.T) {
	const line = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"_meta":{%q:"2026-07-28"}}}`
	gate := Gate{Decider: denying(), Transport: Stdio}
	for tool, want := range map[string]int{"ls": 0, "rm": http.StatusOK} {
		answer := gate.Judge(t.Context(), Request{Body: fmt.Appendf(nil, line, tool, metaRevision)})
		if answer.Decision.Allowed() != (want == 0) || answer.Status != want {
			t.Errorf("%s: got %v %d %s", tool, answer.Decision.Verdict, answer.Status, answer.Body)
		}
	}
}

func TestStdioMessageIsOneLine(t *testing.T) {
	gate := Gate{Decider: denying(), Transport: Stdio}
	for line, want := range map[string]bool{
		toolCall("{}") + "\r\n": true,
		`{"jsonrpc":"2.0","id":1,"method":"ping","x":` + "\r" + toolCall("{}") + "\r}": false,
	} {
		if answer := gate.Judge(t.Context(), Request{Body: []byte(line)}); answer.Decision.Allowed() != want {
			t.Errorf("%q: got %v %s", line, answer.Decision.Verdict, answer.Body)
		}
	}
}

func TestCallerReachesTheDecider(t *testing.T) {
	decider := denying()
	req := parse("POST /mcp\nMcp-Session-Id: from-agent\n\n" + toolCall("{}"))
	req.Caller = pdp.Caller{Server: "s", Grant: "g", Session: "from-operator", Claims: []byte(`{"sub":"x"}`)}
	Gate{Decider: decider}.Judge(t.Context(), req)
	if calls := decider.Calls(); len(calls) != 1 || !reflect.DeepEqual(calls[0].Caller, req.Caller) {
		t.Errorf("got %+v, want one call from %+v", calls, req.Caller)
	}
}

func TestPanicDenies(t *testing.T) {
	var log strings.Builder
	gate := Gate{
		Decider: &pdptest.Decider{Answer: func(context.Context, pdp.Call) pdp.Decision { panic("boom") }},
		Logger:  slog.New(slog.NewTextHandler(&log, nil)),
	}
	answer := gate.Judge(t.Context(), parse(toolCall("{}")))
	if answer.Decision.Allowed() || !strings.Contains(string(answer.Body), "internal error") ||
		!strings.Contains(log.String(), "panicked") || strings.Contains(log.String(), "boom") {
		t.Errorf("got %s and the log %q", answer.Body, log.String())
	}
}

func TestPanicInReadingDenies(t *testing.T) {
	gate := Gate{Decider: &pdptest.Decider{}, Transport: ForwardAuth, Logger: slog.New(slog.DiscardHandler)}
	answer := gate.Judge(t.Context(), Request{Header: func(string) []string { panic("boom") }})
	if answer.Decision.Allowed() || answer.Status/100 != 4 || !strings.Contains(string(answer.Body), "internal error") {
		t.Errorf("got %d %s", answer.Status, answer.Body)
	}
}

func BenchmarkRead(b *testing.B) {
	data := []byte(toolCall(`{"command":"git status && go test ./...","timeout":30}`))
	b.ReportAllocs()
	for b.Loop() {
		if _, f := read(data); f != nil {
			b.Fatal(f.reason)
		}
	}
}

// refundCounter is a Decider that charges every request but a denied one.
type refundCounter struct {
	pdp.Decider
	refunded []string
}

func (r *refundCounter) Decide(ctx context.Context, call pdp.Call) pdp.Decision {
	d := r.Decider.Decide(ctx, call)
	d.RefundToken = call.Method
	return d
}

func (r *refundCounter) Refund(_ context.Context, token string) (bool, error) {
	r.refunded = append(r.refunded, token)
	return true, nil
}

func TestADeniedBatchIsNotCharged(t *testing.T) {
	decider := &refundCounter{Decider: denying()}
	const batch = `[{"jsonrpc":"2.0","id":1,"method":"prompts/get"},{"jsonrpc":"2.0","id":2,"method":"resources/read"}]`
	if answer := (Gate{Decider: decider}).Judge(t.Context(), parse(batch)); answer.Decision.Allowed() || fmt.Sprint(decider.refunded) != "[prompts/get]" {
		t.Errorf("got %s, and the refunds %q", answer.Body, decider.refunded)
	}
}
