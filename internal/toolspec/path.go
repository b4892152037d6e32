package toolspec

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/internal/lazy"
)

var bareKey = lazy.Regexp(`^[\w-]+$`)

// Descend returns a policy's path to a key of the object at path. Whatever the
// key holds, it is one step.
func Descend(path, key string) string {
	if bareKey().MatchString(key) {
		return path + "." + key
	}
	quoted, _ := jsontext.AppendQuote(nil, key) // invalid UTF-8 is replaced, as a JSON reader would
	return path + "[" + string(quoted) + "]"
}
