package mcp

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
)

const metaRevision = "io.modelcontextprotocol/protocolVersion"

// The names that the specification gives, in any revision.
var (
	envelopeKeys = newNames("jsonrpc", "id", "method", "params", "result", "error")

	paramsKeys = newNames(
		"_meta", "argument", "arguments", "capabilities", "clientInfo", "context", "cursor", "inputResponses",
		"level", "message", "name", "notifications", "progress", "progressToken", "protocolVersion", "reason",
		"ref", "requestId", "requestState", "task", "taskId", "total", "uri",
	)

	methods = newNames(
		"completion/complete", "elicitation/create", "initialize", "logging/setLevel", "ping",
		"prompts/get", "prompts/list",
		"resources/list", "resources/read", "resources/subscribe", "resources/templates/list", "resources/unsubscribe",
		"roots/list", "sampling/createMessage", "server/discover", "subscriptions/listen",
		"tasks/cancel", "tasks/get", "tasks/list", "tasks/result", "tasks/update",
		"tools/call", "tools/list",
		"notifications/cancelled", "notifications/elicitation/complete", "notifications/initialized",
		"notifications/message", "notifications/progress", "notifications/prompts/list_changed",
		"notifications/resources/list_changed", "notifications/resources/updated",
		"notifications/roots/list_changed", "notifications/subscriptions/acknowledged",
		"notifications/tasks/status", "notifications/tools/list_changed",
	)
)

// names maps a folded name to its proper spelling.
type names map[string]string

func newNames(spellings ...string) names {
	n := make(names, len(spellings))
	for _, s := range spellings {
		n[fold(s)] = s
	}
	return n
}

// miscased returns the name that s differs from only by case, if there is one.
func (n names) miscased(s string) (proper string, found bool) {
	proper, found = n[fold(s)]
	return proper, found && proper != s
}

// fold gives one spelling to all that some decoder takes as equal but for case.
func fold(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(s)
	}
	// Java compares by way of upper case, which makes an i of the Turkish ı and
	// İ. Unicode's folding keeps those apart, but expands ß and the ligatures.
	return cases.Fold().String(strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, s))
}

// IsMethod reports whether some revision of MCP has a method of this exact name.
func IsMethod(name string) bool { return name != "" && methods[fold(name)] == name }
