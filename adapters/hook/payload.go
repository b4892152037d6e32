package hook

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/adapters/internal/mcp"
)

var payloadKeys = []string{
	"hook_event_name", "session_id", "conversation_id", "cwd", "workspace_roots",
	"tool_name", "tool_input", "command", "url", "mcp_server", "mcp_context", "mcp_server_name", "tool_use_id",
	"tool_response", "tool_output", "output", "result_json", "error", "error_message", "prompt", "source", "agent_id",
}

// payload is what a host sends. Its methods keep the first fault in err and
// return zero values, so that a reader can be written straight through.
type payload struct {
	object
	err error
}

// object is the payload or an object in it. A null member counts as absent.
type object struct {
	fields map[string]jsontext.Value
	root   *payload
}

func readPayload(data []byte) (*payload, error) {
	p := &payload{}
	p.object = p.read(data, payloadKeys...)
	return p, p.err
}

func (p *payload) fail(err error) { p.err = cmp.Or(p.err, err) }

func (p *payload) read(data []byte, keys ...string) object {
	fields, err := mcp.ReadFields(data, keys...)
	p.fail(err)
	return object{fields, p}
}

func (p *payload) session() string { return cmp.Or(p.text("conversation_id"), p.text("session_id")) }

// callID returns a name that a call has both before and after it runs. Where the host
// gives it none, calls that are alike share one.
func (p *payload) callID(t tool) string {
	id := p.text("tool_use_id")
	if id == "" {
		arguments := t.arguments.Clone()
		_ = arguments.Format(jsontext.ReorderRawObjects(true)) // If it is not JSON, the call is denied.
		id = t.name + " " + string(arguments)
	}
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(p.session()+"\x00"+id)))
}

// cwd returns the host's working directory, or "" if it gives none.
func (p *payload) cwd() string {
	if dir := p.text("cwd"); isAbsolute(dir) {
		return dir
	}
	if roots := p.roots(); len(roots) > 0 {
		return resolve(roots[0], p.text("cwd"))
	}
	return p.text("cwd")
}

// roots returns the folders that Cursor has open.
func (p *payload) roots() (roots []string) {
	p.decode("workspace_roots", "a list of strings", &roots)
	return roots
}

func (o object) has(key string) bool { return o.fields[key] != nil && o.fields[key].Kind() != 'n' }

func (o object) decode(key, kind string, into any) {
	if o.has(key) && json.Unmarshal(o.fields[key], into) != nil {
		o.root.fail(fmt.Errorf("the request's %q is not %s", key, kind))
	}
}

func (o object) text(key string) (s string) {
	o.decode(key, "a string", &s)
	return s
}

// texts returns a member that is a string or a list of them.
func (o object) texts(key string) (list []string) {
	if o.fields[key].Kind() == '"' {
		return []string{o.text(key)}
	}
	o.decode(key, "a string or a list of strings", &list)
	return list
}

// raw returns the text of a member that is an object.
func (o object) raw(key string) jsontext.Value {
	if o.fields[key].Kind() == '{' {
		return o.fields[key]
	}
	if o.has(key) {
		o.root.fail(fmt.Errorf("the request's %q is not an object", key))
	}
	return jsontext.Value("{}")
}

func (o object) child(key string, keys ...string) object { return o.root.read(o.raw(key), keys...) }
