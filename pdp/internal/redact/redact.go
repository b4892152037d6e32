// Package redact takes text out of a tool's result. It changes only the bytes that a rule
// matches, and its errors quote nothing of the result.
package redact

import (
	"cmp"
	"errors"
	"slices"
	"time"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/regent/regent/pdp/internal/call"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/secret"
)

// Marker stands in place of what is taken out.
const Marker = "[REDACTED]"

// maxEdits bounds the memory that one result takes.
const maxEdits = 1_000_000

var (
	errTooManyEdits = errors.New("it has more than the limit of 1,000,000 places to redact")
	errAmbiguous    = errors.New("two keys of an object would be the same")
)

// Rule says what to take out. One of its fields is set.
type Rule struct {
	Secrets, Invisible bool
	Pattern            *Pattern
	// Path leads into the result's data.
	Path []policy.Step
}

// Apply returns a result or an error object with all that the rules match in the original
// taken out, and the index of the first rule that matched. It returns nil if none did.
// The original must be valid JSON. At the deadline it fails with [call.ErrDeadline].
func Apply(original []byte, rules []Rule, deadline time.Time) (redacted []byte, first int, err error) {
	r := &redactor{
		rules: rules, deadline: deadline,
		secrets:   slices.IndexFunc(rules, func(rule Rule) bool { return rule.Secrets }),
		invisible: slices.IndexFunc(rules, func(rule Rule) bool { return rule.Invisible }),
	}
	text := unsafe.String(unsafe.SliceData(original), len(original)) // No part of it outlives this call.
	edits := r.result(text)
	if r.err != nil || len(edits) == 0 {
		return nil, 0, r.err
	}
	first = slices.MinFunc(edits, func(a, b edit) int { return a.rule - b.rule }).rule
	if redacted = rewrite(text, edits); r.changedKeys && !jsontext.Value(redacted).IsValid() {
		return nil, 0, errAmbiguous
	}
	return redacted, first, nil
}

type redactor struct {
	rules    []Rule
	deadline time.Time
	// secrets and invisible are the first rules of those kinds, or -1.
	secrets, invisible int
	// taken has the values that paths have led to, and copies is set while they are looked for.
	taken       literals
	copies      bool
	hits        int
	changedKeys bool

	work, edits int
	err         error
}

// spend counts some bytes of work, and reports whether to go on.
func (r *redactor) spend(bytes int) bool {
	if r.work += bytes + 64; r.work > 1<<16 {
		if r.work = 0; time.Now().After(r.deadline) {
			r.err = call.ErrDeadline
		}
	}
	return r.err == nil
}

// edit replaces some bytes of a text.
type edit struct {
	start, end int
	with       string
	rule       int
}

func (r *redactor) add(edits []edit, e edit) []edit {
	if r.edits++; r.edits > maxEdits {
		r.err = errTooManyEdits
		return edits
	}
	return append(edits, e)
}

// merged sorts edits, and makes one of those that overlap.
func merged(edits []edit) []edit {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	out := edits[:0]
	for _, e := range edits {
		if len(out) == 0 || e.start >= out[len(out)-1].end {
			out = append(out, e)
			continue
		}
		last := &out[len(out)-1]
		if last.rule = min(last.rule, e.rule); e.end > last.end {
			last.end, last.with = e.end, Marker
		}
	}
	return out
}

func rewrite(text string, edits []edit) []byte {
	out, at := make([]byte, 0, len(text)+len(edits)*len(quotedMarker)), 0
	for _, e := range merged(edits) {
		out, at = append(append(out, text[at:e.start]...), e.with...), e.end
	}
	return append(out, text[at:]...)
}

// plain returns the edits of a text that has no structure. Its name is its key, if it has one.
func (r *redactor) plain(name, text string) []edit {
	edits := r.matches(name, text)
	if r.invisible < 0 {
		return edits
	}
	var gaps []edit
	for start, end := range invisible(text) {
		gaps = r.add(gaps, edit{start, end, "", r.invisible})
	}
	if len(gaps) == 0 {
		return edits
	}
	// Closing the gaps must not put together what a rule would have matched.
	next, shift := 0, 0
	place := func(at int) int {
		for ; next < len(gaps) && gaps[next].start <= at+shift; next++ {
			shift += gaps[next].end - gaps[next].start
		}
		return at + shift
	}
	for _, e := range merged(r.matches(name, string(rewrite(text, gaps)))) {
		e.start, e.end = place(e.start), place(e.end-1)+1
		edits = append(edits, e)
	}
	return append(edits, gaps...)
}

func (r *redactor) matches(name, text string) (edits []edit) {
	if !r.spend(len(text)) {
		return nil
	}
	if r.secrets >= 0 {
		for _, span := range secret.Find(name, text) {
			edits = r.add(edits, edit{span.Start, span.End, Marker, r.secrets})
		}
	}
	for i := range r.rules {
		if p := r.rules[i].Pattern; p != nil && len(text) >= p.shortest {
			edits = r.findPattern(edits, i, text)
		}
	}
	if r.copies {
		edits = r.findCopies(edits, text)
	}
	return edits
}
