package mcp

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// methodDiscover stands in for initialize in the revisions that have no session.
const methodDiscover = "server/discover"

// GetsInstructions reports whether a method's result may have the server's instructions.
func GetsInstructions(method string) bool {
	return method == MethodInitialize || method == methodDiscover
}

// FilterInstructions returns a reply with its result's instructions emptied, unless keep
// accepts them. It goes by every key that a lenient client would take for theirs.
func FilterInstructions(reply []byte, keep func(instructions string) bool) []byte {
	r := listReader{reader: newReader(reply, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	var edits []edit
	inObject := func(wanted string, read func()) {
		r.object(func(key string) {
			if strings.EqualFold(key, wanted) {
				read()
			} else {
				r.value()
			}
		})
	}
	inObject("result", func() {
		inObject("instructions", func() {
			var value jsontext.Value
			at := r.measure(func() { value = r.value() })
			instructions := string(value)
			if value.Kind() == '"' {
				instructions = text(value)
			}
			if !r.stopped && instructions != "" && value.Kind() != 'n' && !keep(instructions) {
				edits = append(edits, edit{at, `""`})
			}
		})
	})
	return apply(reply, edits)
}
