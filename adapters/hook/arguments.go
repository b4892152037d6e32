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

// builtin describes a tool of a host's own.
type builtin struct {
	shell bool
	// dir is the argument that can move a shell tool out of the host's folder.
	dir string
	// writes returns the files that a call changes, as it names them.
	writes func(arguments object) []string
}

// builtinKeys are the arguments that any builtin reads.
var builtinKeys = []string{
	argumentCwd, argumentWrites, "command", "cwd", "dir_path", "file_path", "notebook_path", "path",
}

// arguments returns the tool's own, byte for byte, and after them the added ones.
func (h host) arguments(p *payload, t tool) []byte {
	var b builtin
	keys := []string{argumentCwd, argumentWrites}
	if known, ok := h.builtins[t.name]; ok && t.server == "" {
		b, keys = known, builtinKeys
	}
	given := p.read(t.arguments, keys...)
	if given.fields[argumentCwd] != nil || given.fields[argumentWrites] != nil {
		p.fail(fmt.Errorf("the arguments %q and %q are reserved", argumentCwd, argumentWrites))
	}
	if p.err != nil {
		return nil
	}

	arguments, dir := t.arguments, resolve(p.cwd(), given.text(b.dir))
	if b.shell && dir != "" {
		arguments = with(arguments, argumentCwd, dir)
	}
	if b.writes != nil {
		if files := allPaths(dir, b.writes(given)); len(files) > 0 {
			arguments = with(arguments, argumentWrites, files)
		}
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
