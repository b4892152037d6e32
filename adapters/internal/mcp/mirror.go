package mcp

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/http/httpguts"
)

// Stateless reports whether a revision has no sessions, and repeats parts of a
// request's body in its headers.
func Stateless(revision string) bool { return revision >= firstStateless }

// Mirrors maps a tool's name to the arguments that its schema wants repeated in
// Mcp-Param headers.
type Mirrors map[string][]mirror

type mirror struct {
	path   []string
	header string
}

type schema struct {
	Header     json.RawMessage            `json:"x-mcp-header"`
	Properties map[string]json.RawMessage `json:"properties"`
}

// maxMirrorDepth bounds the search of a schema, which is read anew at each level.
const maxMirrorDepth = 16

// Learn reads the schemas in a reply to tools/list.
func (m Mirrors) Learn(reply []byte) {
	list, _ := readList(reply) // empty, if it cannot be read
	for i, tool := range list.tools {
		found := findMirrors(lookUp(reply[tool.start:tool.end], "inputSchema"), nil)
		if m[list.names[i]] = found; found == nil {
			delete(m, list.names[i])
		}
	}
}

func findMirrors(data []byte, path []string) (found []mirror) {
	var s schema
	if len(path) > maxMirrorDepth || json.Unmarshal(data, &s) != nil {
		return nil
	}
	if name := text(jsontext.Value(s.Header)); len(path) > 0 && httpguts.ValidHeaderFieldName(name) {
		found = append(found, mirror{path, "Mcp-Param-" + name})
	}
	for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
		found = append(found, findMirrors(s.Properties[key], append(slices.Clip(path), key))...)
	}
	return found
}

// SetHeaders repeats a message in the headers of a stateless revision.
func (m Mirrors) SetHeaders(header http.Header, msg Message) {
	if msg.Method == "" {
		return
	}
	header.Set("Mcp-Method", msg.Method)
	if msg.name == nil {
		return
	}
	header.Set("Mcp-Name", headerValue(text(msg.name)))
	for _, mirror := range m[text(msg.name)] {
		if value, ok := primitive(lookUp(msg.arguments, mirror.path...)); ok {
			header.Set(mirror.header, headerValue(value))
		}
	}
}

// lookUp returns the value at a path of keys, or nil.
func lookUp(data []byte, path ...string) []byte {
	for _, key := range path {
		var object map[string]json.RawMessage
		if json.Unmarshal(data, &object) != nil {
			return nil
		}
		data = object[key]
	}
	return data
}

// primitive formats a string, a boolean or an integer that a double holds exactly.
func primitive(v jsontext.Value) (string, bool) {
	switch v.Kind() {
	case '"':
		return text(v), true
	case 't', 'f':
		return string(v), true
	case '0':
		n, err := strconv.ParseFloat(string(v), 64)
		return strconv.FormatInt(int64(n), 10), err == nil && n == math.Trunc(n) && math.Abs(n) < 1<<53
	}
	return "", false
}

// headerValue uses base64 for text that a header would not carry unchanged.
func headerValue(s string) string {
	unsafe := strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
	if !unsafe && s == strings.TrimSpace(s) && carries([]string{s}, s) {
		return s
	}
	return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(s)) + "?="
}
