// Package toolspec reads the tools that an MCP server lists, and finds the
// arguments in which they take shell commands.
package toolspec

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/internal/source"
)

// MaxBytes is the size of the largest tool list that is read.
const MaxBytes = 16 << 20

// Tool is what a server says of one tool. None of it can be trusted.
type Tool struct {
	Name        string
	Description string
	Arguments   Schema
	// Writes and Destroys are set if the server says so. Hints that a tool is
	// harmless are not kept.
	Writes, Destroys bool
	Definition       Definition

	// hasPeer is set if the list has an unmistakable tool of the known server
	// that has this tool's name.
	hasPeer bool
}

// List is a server's tools, in its order.
type List struct {
	Tools []Tool
	// Partial is set if the last page points to a further one.
	Partial bool
	// Instructions are the server's, if they came with the list.
	Instructions string
}

var (
	eventStream = lazy.Regexp(`\A\s*(event|data|id|retry|):`)
	// eventFraming is all of an event stream but its data.
	eventFraming = lazy.Regexp(`(?m)^(data:|(event|id|retry|):.*)`)
)

// Parse reads a tools/list result, a JSON-RPC reply or a bare array of tools. It
// also takes several in a row, among other messages or as an event stream, which
// is what saving a server's output gives.
func Parse(data []byte) (List, error) {
	if err := source.CheckSize(data, MaxBytes); err != nil {
		return List{}, err
	}
	text, err := source.Decode(data)
	if err != nil {
		return List{}, err
	}
	if eventStream().Match(text) {
		text = eventFraming().ReplaceAll(text, nil)
	}
	// A description that was cut short may end in half a surrogate pair.
	decoder := jsontext.NewDecoder(bytes.NewReader(text), jsontext.AllowInvalidUTF8(true))
	r := reader{missing: errors.New(`found no tools; expected a tools/list result, {"tools": [...]}`)}
	for {
		var message any
		if err := json.UnmarshalDecode(decoder, &message); errors.Is(err, io.EOF) {
			markPeers(r.list.Tools)
			return r.list, r.missing
		} else if err != nil {
			return List{}, syntaxError(text, err)
		}
		if err := r.read(message); err != nil {
			return List{}, err
		}
	}
}

func syntaxError(text []byte, err error) error {
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		before := text[:min(int(fault.ByteOffset), len(text))]
		return fmt.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(before, []byte("\n")), fault.Err)
	}
	return err
}

type reader struct {
	list List
	// missing says why there is no list, until a page has been read.
	missing error
}

func (r *reader) read(message any) error {
	page, _ := message.(map[string]any)
	if fault, ok := page["error"].(map[string]any); ok && r.missing != nil {
		reason, _ := fault["message"].(string)
		r.missing = fmt.Errorf("found no tools, but the error %q", reason)
	}
	if result, ok := page["result"].(map[string]any); ok {
		page = result
	}
	if instructions, ok := page["instructions"].(string); ok {
		r.list.Instructions = instructions
	}
	if page != nil {
		message = page["tools"]
	}
	tools, ok := message.([]any)
	if !ok {
		return nil
	}
	cursor, _ := page["nextCursor"].(string)
	r.list.Partial, r.missing = cursor != "", nil
	for _, value := range tools {
		tool := newTool(value)
		if tool.Name == "" {
			return fmt.Errorf(`tool %d has no "name"`, len(r.list.Tools)+1)
		}
		r.list.Tools = append(r.list.Tools, tool)
	}
	return nil
}

func newTool(value any) Tool {
	fields, _ := value.(map[string]any)
	hints, _ := fields["annotations"].(map[string]any)
	tool := Tool{Definition: fields, Writes: hints["readOnlyHint"] == false, Destroys: hints["destructiveHint"] == true}
	tool.Name, _ = fields["name"].(string)
	tool.Description, _ = fields["description"].(string)
	schema := fields["inputSchema"]
	if schema == nil {
		schema = fields["input_schema"] // as Python's models are dumped
	}
	tool.Arguments = Schema{root: schema}.at(schema)
	return tool
}
