package mcp

import (
	"fmt"
	"net/http"
	"strings"
)

// JSON-RPC error codes.
const (
	codeParse               = -32700
	codeInvalidRequest      = -32600
	codeMethodNotFound      = -32601
	codeInvalidParams       = -32602
	codeHeaderMismatch      = -32020
	codeUnsupportedRevision = -32022
	// CodeDenied is ours, and so lies outside the reserved -32768 to -32000.
	CodeDenied = -31000
	// CodeFailed is ours too: a proxy has no reply from the server to give.
	CodeFailed = -31001
)

// A fault is why a request is refused without being judged.
type fault struct {
	// reason starts with "the". It may name a key, but never quotes a value of
	// the arguments.
	reason string
	code   int
	// status is for when the refusal cannot be sent as the request's reply.
	status int
}

func invalid(format string, args ...any) *fault {
	return &fault{reason: fmt.Sprintf(format, args...), code: codeInvalidRequest, status: http.StatusBadRequest}
}

// sentence formats the reason as a Decider would.
func (f *fault) sentence() string {
	if rest, ok := strings.CutPrefix(f.reason, "the "); ok {
		return "The " + rest + "."
	}
	return f.reason + "."
}

func (f *fault) withCode(code int) *fault {
	f.code = code
	return f
}

func (f *fault) withStatus(status int) *fault {
	f.status = status
	return f
}
