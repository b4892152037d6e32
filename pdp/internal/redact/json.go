package redact

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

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
	text    string
	decoder *jsontext.Decoder
	nesting int
	edits   []edit
	// cleanKeys has some keys that no rule matches, since the rows of a list repeat them.
	cleanKeys [32]string
	// invalid is set once the text turns out not to be JSON.
	invalid bool
}

func (r *redactor) walk(text string, nesting int) *walker {
	return r.walkFrom(strings.NewReader(text), text, nesting)
}

func (r *redactor) walkFrom(in io.Reader, text string, nesting int) *walker {
	decoder := jsontext.NewDecoder(in, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return &walker{redactor: r, text: text, decoder: decoder, nesting: nesting}
}

// token is a whole JSON value, as it is written.
type token struct {
	start int
	raw   string
}

func (w *walker) next() token {
	value, err := w.decoder.ReadValue()
	if err != nil {
		w.invalid = true
		return token{raw: `""`}
	}
	end := int(w.decoder.InputOffset())
	return token{end - len(value), w.text[end-len(value) : end]}
}

// each visits the members of an object or the elements of an array.
func (w *walker) each(visit func(i int)) {
	_, _ = w.decoder.ReadToken() // It has been peeked at.
	for i := 0; !w.invalid && w.spend(0); i++ {
		if kind := w.decoder.PeekKind(); kind == '}' || kind == ']' {
			_, err := w.decoder.ReadToken()
			w.invalid = err != nil
			return
		}
		visit(i)
	}
}

// text returns what a string says.
func (t token) text() string {
	if strings.IndexByte(t.raw, '\\') < 0 {
		return t.raw[1 : len(t.raw)-1]
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(t.raw)), t.raw) // Half a surrogate pair becomes U+FFFD.
	return string(text)
}

// data goes through a value of the tool's own making, in which even a key may be secret.
func (w *walker) data(name string, paths cursors) {
	kind := w.decoder.PeekKind()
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
		if edits := w.matches("", t.raw); kind == '0' && len(edits) > 0 {
			w.edits = append(w.edits, edit{t.start, t.start + len(t.raw), quotedMarker, edits[0].rule})
		}
	}
}

// key numbers the keys that it redacts in one object, so that they stay distinct.
func (w *walker) key(renamed *int) string {
	t := w.next()
	key := t.text()
	known := &w.cleanKeys[(len(key)*7+int(t.raw[1]))%len(w.cleanKeys)]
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
	switch w.decoder.PeekKind() {
	case '{':
		w.each(func(int) { w.next(); w.take(rule) })
	case '[':
		w.each(func(int) { w.take(rule) })
	case '"':
		w.taken.add(w.next().text(), rule)
	case '0':
		w.taken.addNumber(w.next().raw, rule)
	default:
		w.next()
	}
}

// textEdits returns the edits of a text. One that is JSON is redacted as the data that it
// stands for, since its escapes would hide matches.
func (r *redactor) textEdits(name, text string, paths cursors, nesting int) (edits []edit, isJSON bool) {
	if start := strings.TrimLeft(text, " \t\r\n"); nesting > maxNesting || start == "" || strings.IndexByte(`{["`, start[0]) < 0 {
		return r.plain(name, text), false
	}
	w, hits := r.walk(text, nesting), r.hits
	for !w.invalid && w.err == nil && w.decoder.PeekKind() != 0 {
		w.data(name, paths)
	}
	if _, err := w.decoder.ReadToken(); w.invalid || !errors.Is(err, io.EOF) {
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

// inString adds the edits of what a string says, as edits of how it is written.
func (w *walker) inString(t token, edits []edit) {
	written, said := 1, 0
	place := func(at int) int {
		for said < at {
			switch {
			case t.raw[written] != '\\':
				written, said = written+1, said+1
			case t.raw[written+1] != 'u':
				written, said = written+2, said+1
			default:
				long, short := escapeSizes(t.raw[written:])
				written, said = written+long, said+short
			}
		}
		return t.start + written
	}
	for _, e := range merged(edits) {
		if e.start, e.end = place(e.start), place(e.end); e.with != Marker {
			quoted, _ := jsontext.AppendQuote(nil, e.with) // It is valid UTF-8.
			e.with = string(quoted[1 : len(quoted)-1])
		}
		w.edits = append(w.edits, e)
	}
}

// escapeSizes returns the length of the \u escape that starts a text, and of what it stands for.
func escapeSizes(text string) (written, said int) {
	unit := func(text string) rune {
		if !strings.HasPrefix(text, `\u`) {
			return -1
		}
		n, _ := strconv.ParseUint(text[2:6], 16, 16) // The decoder has checked it.
		return rune(n)
	}
	switch first := unit(text); {
	case !utf16.IsSurrogate(first):
		return 6, utf8.RuneLen(first)
	case utf16.DecodeRune(first, unit(text[6:])) != utf8.RuneError:
		return 12, 4
	}
	return 6, utf8.RuneLen(utf8.RuneError)
}
