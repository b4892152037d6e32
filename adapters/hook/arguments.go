package hook

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The arguments that the hook adds to a built-in tool's own, from what only the
// host's machine knows. A call that brings its own is refused.
const (
	// argumentCwd is the folder in which a shell tool's command starts.
	argumentCwd = "regent_cwd"
	// argumentWrites lists every absolute name of the files that a tool changes.
	argumentWrites = "regent_writes"
)

// arguments returns the tool's own, byte for byte, and after them the added ones.
func (c toolCall) arguments() []byte {
	arguments := c.tool.arguments
	if c.shell && c.dir != "" {
		arguments = with(arguments, argumentCwd, c.dir)
	}
	if c.server != "" {
		return arguments
	}
	if files := allPaths(c.dir, slices.Concat(c.writes.of(c.given), c.deletes.of(c.given))); len(files) > 0 {
		arguments = with(arguments, argumentWrites, files)
	}
	return arguments
}

// with returns an object that has one more member.
func with(object jsontext.Value, key string, value any) jsontext.Value {
	encoded, _ := json.Marshal(value, jsontext.AllowInvalidUTF8(true)) // strings always encode
	open, comma := object[:len(object)-len("}")], ","
	if len(bytes.TrimSpace(open)) == len("{") {
		comma = ""
	}
	return fmt.Appendf(slices.Clip(open), "%s%q:%s}", comma, key, encoded)
}
