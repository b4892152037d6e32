package mcp

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/internal/observe"
	"github.com/regent/regent/pdp"
)

var noID = jsontext.Value("null")

var causes = map[int]observe.Cause{http.StatusRequestEntityTooLarge: observe.TooLarge, http.StatusTooManyRequests: observe.Overload}

// refuse answers a request that could not be judged.
func (g Gate) refuse(req Request, f *fault) Answer {
	var b body
	if req.Method == http.MethodPost {
		b = readPartial(req.Body)
	}
	answer := g.deny(req, b, pdp.Decision{Reason: f.sentence()}, f.code, f.status)
	answer.cause = cmp.Or(causes[f.status], observe.Unreadable)
	return answer
}

// deny writes a decision that does not allow. Wherever it can, it sends the
// request's own reply with HTTP 200, which every client delivers and survives.
// Otherwise it sends status with a JSON-RPC error.
func (g Gate) deny(req Request, b body, d pdp.Decision, code, status int) Answer {
	text := Quote(DenialText(d))
	answer := Answer{Decision: d, Status: http.StatusOK}
	if passedPreflight(req) {
		answer.Header = corsHeaders()
	}
	if code == codeHeaderMismatch || g.Transport == ForwardAuth || repliesByStream(req) {
		answer.Status = status
	}

	var replies [][]byte
	for _, m := range b.messages {
		switch {
		case !m.answerable():
		case m.method == pdp.MethodCallTool && !m.task && !b.batch && answer.Status == http.StatusOK:
			replies = append(replies, toolError(m.id, text))
		default:
			replies = append(replies, protocolError(m.id, code, text))
		}
	}
	switch {
	case len(replies) == 0:
		answer.Status, answer.Body = status, protocolError(noID, code, text)
	case b.batch:
		answer.Body = fmt.Appendf(nil, "[%s]", bytes.Join(replies, []byte(",")))
	default:
		answer.Body = replies[0]
	}
	return answer
}

// toolError is a failed call's result, which clients show to the model. Older
// ones ignore resultType.
func toolError(id, text jsontext.Value) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, id, FailedResult(text))
}

// FailedResult is a failed tool result with a quoted text.
func FailedResult(text jsontext.Value) []byte {
	return fmt.Appendf(nil, `{"resultType":"complete","isError":true,"content":[{"type":"text","text":%s}]}`, text)
}

func protocolError(id jsontext.Value, code int, text jsontext.Value) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, text)
}

// Quote returns s as a JSON string.
func Quote(s string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, s) // it replaces the invalid UTF-8 that it reports
	return quoted
}

// DenialText tells the model why a call is not allowed, and what to do next.
func DenialText(d pdp.Decision) string {
	text := "Denied: " + cmp.Or(strings.TrimSpace(d.Reason), "The policy does not allow this request.")
	next := nextStep(d)
	if next == "" {
		return text
	}
	if last, _ := utf8.DecodeLastRuneInString(text); !unicode.Is(unicode.Sentence_Terminal, last) {
		text += "."
	}
	return text + " " + next
}

func nextStep(d pdp.Decision) string {
	switch {
	case d.Verdict == pdp.RateLimited && d.RetryAfter > 0:
		return "Retry in " + wait(d.RetryAfter) + "."
	case d.Verdict == pdp.RateLimited && !strings.Contains(d.Reason, "waiting will not help"):
		return "Waiting will not help."
	case d.Verdict == pdp.ApprovalRequired:
		return approvalStep(d)
	}
	return ""
}

// approvalStep does not repeat a reason that speaks of approval itself.
func approvalStep(d pdp.Decision) string {
	var sentences []string
	if !strings.Contains(strings.ToLower(d.Reason), "approv") {
		sentences = append(sentences, "A person must approve this call.")
	}
	if d.ApprovalID != "" {
		sentences = append(sentences, "It is held as request "+d.ApprovalID+"; once that is approved, retry the call unchanged.")
	}
	return strings.Join(sentences, " ")
}

// wait formats a time, rounding up so that a retry does not come early.
func wait(d time.Duration) string {
	unit, name := time.Second, "second"
	switch {
	case d > 2*time.Hour:
		unit, name = time.Hour, "hour"
	case d > 2*time.Minute:
		unit, name = time.Minute, "minute"
	}
	if n := (d-1)/unit + 1; n > 1 {
		return fmt.Sprintf("%d %ss", n, name)
	}
	return "1 " + name
}
