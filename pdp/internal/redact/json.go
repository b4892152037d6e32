package redact

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	quotedMarker = `"` + Marker + `"`
	// maxNesting bounds how deep JSON in a string is read as JSON.
	maxNesting = 4
)

// walker goes through one JSON text, and gathers its edits.
type walker struct {
	*redactor
	reader
	nesting int
	edits   []edit
	// cleanKeys has some keys that no rule matches, since the rows of a list repeat them.
	cleanKeys [32]string
}

func (r *redactor) walk(text string, nesting int) *walker {
	return &walker{redactor: r, reader: reader{text: text}, nesting: nesting}
}

// each visits the members of an object or the elements of an array.
func (w *walker) each(visit func(i int)) {
	w.at++ // Its bracket has been peeked at.
	for i := 0; w.spend(0); i++ {
		if first := w.peek(); first == '}' || first == ']' || first == 0 {
			w.at++
			return
		}
		visit(i)
	}
}

// data goes through a value of the tool's own making, in which even a key may be secret.
func (w *walker) data(name string, paths cursors) {
	kind := w.peek()
	if kind != '[' {
		paths = paths.outsideList()
	}
	switch rule, ends := paths.end(); {
	case ends && kind != 'n':
		t := w.next()
		w.hits++
		w.walk(t.raw, w.nesting).take(rule)
		w.edits = w.add(w.edits, edit{t.start, t.start + len(t.raw), quotedMarker, rule})
	case kind == '{':
		renamed := 0
		w.each(func(int) { key := w.key(&renamed); w.data(key, paths.member(key)) })
	case kind == '[':
		w.each(func(i int) { w.data(name, paths.element(i)) })
	case kind == '"':
		t := w.next()
		edits, _ := w.textEdits(name, t.text(), paths, w.nesting+1)
		w.inString(t, edits)
	default:
		t := w.next()
		if edits := w.matches("", t.raw); t.isNumber() && len(edits) > 0 {
			w.edits = append(w.edits, edit{t.start, t.start + len(t.raw), quotedMarker, edits[0].rule})
		}
	}
}

// key numbers the keys that it redacts in one object, so that they stay distinct.
func (w *walker) key(renamed *int) string {
	t := w.next()
	key := t.text()
	known := &w.cleanKeys[(len(key)*7+int(t.raw[1])+3*int(t.raw[len(t.raw)/2]))%len(w.cleanKeys)]
	if *known == key {
		return key
	}
	edits := merged(w.plain("", key))
	if len(edits) == 0 {
		*known = key
	}
	for i := range edits {
		if w.changedKeys = true; edits[i].with == "" {
			continue
		}
		if *renamed++; *renamed > 1 {
			edits[i].with = fmt.Sprintf("[REDACTED %d]", *renamed)
		}
	}
	w.inString(t, edits)
	return key
}

// take notes every string and number in a value that a path has led to.
func (w *walker) take(rule int) {
	switch w.peek() {
	case '{':
		w.each(func(int) { w.next(); w.take(rule) })
	case '[':
		w.each(func(int) { w.take(rule) })
	case '"':
		w.taken.add(w.next().text(), rule)
	default:
		if t := w.next(); t.isNumber() {
			w.taken.addNumber(t.raw, rule)
		}
	}
}

// textEdits returns the edits of a text. One that is JSON is redacted as the data that it
// stands for, since its escapes would hide matches.
func (r *redactor) textEdits(name, text string, paths cursors, nesting int) (edits []edit, isJSON bool) {
	if nesting > maxNesting || !startsAsJSON(text) {
		return r.plain(name, text), false
	}
	valid, whole := validPart(text)
	w, hits := r.walk(valid, nesting), r.hits
	// What a path leads to in broken JSON is still taken out wherever else it stands.
	for (whole || len(paths) > 0) && w.err == nil && w.peek() != 0 {
		w.data(name, paths)
	}
	if !whole || w.err != nil {
		r.hits = hits
		return r.plain(name, text), false
	}
	// A pattern may also be written for the JSON itself, with a key and its value.
	edits = w.edits
	for i, rule := range r.rules {
		if rule.Pattern == nil {
			continue
		}
		own := merged(slices.DeleteFunc(slices.Clone(w.edits), func(e edit) bool { return e.rule != i }))
		for _, e := range r.findPattern(nil, i, text) {
			for len(own) > 0 && own[0].end <= e.start {
				own = own[1:]
			}
			if len(own) == 0 || own[0].start >= e.end {
				edits = append(edits, e)
			}
		}
	}
	return edits, true
}

func startsAsJSON(text string) bool {
	for _, b := range []byte(text) {
		if b != ' ' && b != '\t' && b != '\r' && b != '\n' {
			return b == '{' || b == '[' || b == '"'
		}
	}
	return false
}

// inString adds the edits of what a string says, as edits of how it is written.
func (w *walker) inString(t token, edits []edit) {
	end := place{written: 1}
	for _, e := range merged(edits) {
		start := t.advance(end, e.start)
		end = t.advance(start, e.end)
		if e.start, e.end = t.start+start.written, t.start+end.written; e.with != Marker {
			quoted, _ := jsontext.AppendQuote(nil, e.with) // It is valid UTF-8.
			e.with = string(quoted[1 : len(quoted)-1])
		}
		w.edits = append(w.edits, e)
	}
}
