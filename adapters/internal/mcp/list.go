package mcp

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/pdp"
)

// A span is a part of a message, by its offsets.
type span struct{ start, end int }

// toolList is where the parts of a tools/list reply are.
type toolList struct {
	names []string
	tools []span
	// scope is the value of cacheScope, and is empty if there is none.
	scope span
	// cacheable is set for revisions in which no cacheScope means public.
	cacheable bool
	// end is the end of a member of the result, after which another can go.
	end int
}

// FilterList returns a reply to tools/list without the tools that visible leaves
// out, and marked private if it could be cached. Every other byte stays. It fails
// on a list that could be read in two ways.
func FilterList(reply []byte, visible func([]pdp.ToolDefinition) ([]string, error)) ([]byte, error) {
	list, err := readList(reply)
	if err != nil {
		return nil, err
	}
	keep := make(map[string]bool, len(list.names))
	if len(list.names) > 0 {
		tools := make([]pdp.ToolDefinition, len(list.names))
		for i, at := range list.tools {
			tools[i] = pdp.ToolDefinition{Name: list.names[i], JSON: reply[at.start:at.end:at.end]}
		}
		names, err := visible(tools)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			keep[name] = true
		}
	}
	return apply(reply, append(list.removals(keep), list.privacy()...)), nil
}

// Visible returns the names of the tools that a caller may see, and that are as they were pinned.
func (g Gate) Visible(ctx context.Context, caller pdp.Caller, tools []pdp.ToolDefinition) ([]string, error) {
	changed, err := pdp.CheckDefinitions(ctx, g.Decider, caller, pdp.Definitions{Tools: tools})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, tool := range tools {
		if !slices.Contains(changed.Tools, tool.Name) {
			names = append(names, tool.Name)
		}
	}
	return g.Decider.FilterTools(ctx, caller, names)
}

// An edit puts text in the place of a span.
type edit struct {
	span
	text string
}

// removals cut each tool with the comma before it, or, while none has been
// kept, the one after it.
func (l toolList) removals(keep map[string]bool) (edits []edit) {
	keptOne := false
	for i, tool := range l.tools {
		switch {
		case keep[l.names[i]]:
			keptOne = true
			continue
		case keptOne:
			tool.start = l.tools[i-1].end
		case i+1 < len(l.tools):
			tool.end = l.tools[i+1].start
		}
		edits = append(edits, edit{span: tool})
	}
	return edits
}

func (l toolList) privacy() []edit {
	switch {
	case l.scope != span{}:
		return []edit{{l.scope, `"private"`}}
	case l.cacheable:
		return []edit{{span{l.end, l.end}, `,"cacheScope":"private"`}}
	}
	return nil
}

func apply(data []byte, edits []edit) []byte {
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	out, from := make([]byte, 0, len(data)), 0
	for _, e := range edits {
		out, from = append(append(out, data[from:e.start]...), e.text...), e.end
	}
	return append(out, data[from:]...)
}

// listReader is lenient about the insides of a tool, which are the client's
// concern, and strict about the members that filtering rests on.
type listReader struct {
	*reader
	toolList
}

func readList(reply []byte) (toolList, error) {
	r := listReader{reader: newReader(reply, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	r.members(map[string]func(){"result": r.result})
	switch {
	case r.stopped:
		return toolList{}, errors.New("it is not valid JSON")
	case r.fault != nil:
		return toolList{}, errors.New(r.fault.reason)
	}
	return r.toolList, nil
}

func (r *listReader) result() {
	cacheable := func() { r.cacheable, r.end = true, r.skip().end }
	r.members(map[string]func(){
		"tools":      r.array,
		"cacheScope": func() { r.scope = r.skip() },
		"resultType": cacheable,
		"ttlMs":      cacheable,
	})
}

func (r *listReader) array() {
	if r.peek() != '[' {
		if r.value().Kind() != 'n' {
			r.refuse(invalid(`its "tools" is not an array`))
		}
		return
	}
	r.token()
	for !r.stopped && r.peek() != ']' {
		var name jsontext.Value
		tool := r.measure(func() { r.members(map[string]func(){"name": func() { name = r.value() }}) })
		if name.Kind() != '"' {
			r.refuse(invalid("a tool in it has no name"))
		}
		r.names, r.tools = append(r.names, text(name)), append(r.tools, tool)
	}
	r.token()
}

// members reads an object, in which each key of readers may come once and in
// that spelling only.
func (r *listReader) members(readers map[string]func()) {
	isObject := r.object(func(key string) {
		if read := readers[key]; read != nil {
			readers[key] = nil
			read()
			return
		}
		for name := range readers {
			if strings.EqualFold(key, name) {
				r.refuse(invalid("it repeats or misspells the key %q", name))
			}
		}
		r.value()
	})
	if !isObject {
		r.refuse(invalid("it has something else where an object belongs"))
	}
}

func (r *listReader) skip() span { return r.measure(func() { r.value() }) }

// measure returns the span of the one value that read reads.
func (r *listReader) measure(read func()) span {
	start := int(r.dec.InputOffset())
	read()
	end := int(r.dec.InputOffset())
	return span{end - len(bytes.TrimLeft(r.data[start:end], ":, \t\r\n")), end}
}
