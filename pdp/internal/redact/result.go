package redact

import (
	"encoding/base64"
	"errors"
	"slices"

	"github.com/regent/regent/pdp/internal/call"
)

// part is one text of a result.
type part struct {
	token
	said string
	// encoded says that the text is a resource's, in base64.
	encoded bool
	edits   []edit
	// hit says that a path led somewhere in it, and unread that one might have.
	hit, unread bool
}

var errPathUnread = errors.New("it names a field that the policy redacts, in text that cannot be read as JSON or YAML with that field")

// result returns the edits of an MCP result or a JSON-RPC error.
func (r *redactor) result(text string) []edit {
	var paths cursors
	for i, rule := range r.rules {
		if rule.Path != nil {
			paths = append(paths, cursor{i, rule.Path})
		}
	}
	w := r.walk(text, 0)
	var parts []part
	w.envelope(paths, &parts, true)
	hasData := r.hits > 0
	for i := range parts {
		own := paths
		if len(parts) > 1 { // Together they may be the elements of a list.
			own = slices.Concat(paths, paths.element(i))
		}
		r.readPart(&parts[i], own)
	}
	r.copies = len(r.taken.rules) > 0
	for _, p := range parts {
		if p.unread && !hasData && r.err == nil {
			r.err = errPathUnread
		}
		if r.copies && !p.hit { // It may tell the same values in words, or in another shape.
			copies, _ := r.textEdits("", p.said, nil, 1)
			p.edits = append(copies, p.edits...)
		}
		if p.encoded && len(p.edits) > 0 {
			encoded := base64.StdEncoding.EncodeToString(rewrite(p.said, slices.Clone(p.edits)))
			w.edits = append(w.edits, edit{p.start + 1, p.start + len(p.raw) - 1, encoded, p.edits[0].rule})
		} else {
			w.inString(p.token, p.edits)
		}
	}
	return w.edits
}

func (r *redactor) readPart(p *part, paths cursors) {
	hits, isJSON := r.hits, false
	p.edits, isJSON = r.textEdits("", p.said, paths, 1)
	if named := paths.namedIn(p.said); !isJSON && len(named) > 0 {
		if text, rule, hit := r.inYAML(p.said, named); hit {
			p.edits = []edit{{0, len(p.said), string(rewrite(text, r.plain("", text))), rule}}
		} else {
			p.unread = true
		}
	}
	p.hit = r.hits > hits
}

// protocolFields are for the client, which would fail if they were changed.
var protocolFields = []string{
	"type", "mimeType", "role", "audience", "priority", "lastModified", "size", "code", "isError", "resultType", "requestState",
	"nextCursor", "taskId", "status", "createdAt", "lastUpdatedAt", "ttl", "ttlMs", "pollInterval", "pollIntervalMs", "cacheScope",
}

// envelope goes through the objects that MCP defines, and sets their texts aside.
func (w *walker) envelope(paths cursors, parts *[]part, isRoot bool) {
	if kind := w.peek(); kind != '{' && kind != '[' {
		w.data("", nil)
		return
	} else if kind == '[' {
		w.each(func(int) { w.envelope(paths, parts, false) })
		return
	}
	w.each(func(int) {
		key := w.next().text()
		switch kind := w.peek(); {
		case key == "structuredContent" || key == "data" && isRoot:
			w.data("", paths)
		case slices.Contains([]string{"content", "contents", "messages", "resource", "annotations", "task"}, key):
			w.envelope(paths, parts, false)
		case kind == '"' && (key == "text" || key == "message"):
			t := w.next()
			*parts = append(*parts, part{token: t, said: t.text()})
		case kind == '"' && key == "blob":
			t := w.next()
			if text, isText := call.BlobText(t.text()); isText {
				*parts = append(*parts, part{token: t, said: text, encoded: true})
			}
		case kind != '{' && (key == "data" || slices.Contains(protocolFields, key)): // The first is an image or a sound.
			w.next()
		default:
			w.data(key, nil)
		}
	})
}
