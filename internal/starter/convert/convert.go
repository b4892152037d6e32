// Package convert turns another tool's rules into a policy, and says where the
// policy decides differently.
package convert

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/internal/printable"
	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/starter/draft"
)

// MaxBytes is the size of the largest file that is converted.
const MaxBytes = 1 << 20

// The actions of a policy.
const (
	allow = "allow"
	deny  = "deny"
	ask   = "require_approval"
)

type format struct {
	name, title string
	// marker finds a key that the format has. The first format to find one wins.
	marker  func() *regexp.Regexp
	convert func(text []byte, notes *notes) (draft.Object, error)
}

var formats = []format{
	{"claude", "Claude Code's permission rules", lazy.Regexp(`"permissions"\s*:\s*\{|\A\s*\{\s*"(allow|deny|ask|defaultMode)"`), fromClaude},
	{"intercept", "an Intercept policy", lazy.Regexp(`(?m)(^|[{,])\s*["']?(tools|hide)["']?\s*:`), fromIntercept},
}

// Formats returns the names of the formats that [Convert] reads.
func Formats() []string {
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = f.name
	}
	return names
}

// Convert returns a policy for the rules in a file, and a line for each thing
// that was not carried over exactly. The policy repeats those lines as comments.
// If from is empty, the format is detected.
func Convert(data []byte, from string) (policy []byte, differences []string, err error) {
	text, err := source.Decode(data)
	if err != nil {
		return nil, nil, err
	}
	i := slices.IndexFunc(formats, func(f format) bool { return f.name == from || from == "" && f.marker().Match(text) })
	if i < 0 {
		return nil, nil, errors.New(`found neither Claude Code's "permissions" nor Intercept's "tools"`)
	}
	var found notes
	document, err := formats[i].convert(text, &found)
	if err != nil {
		return nil, nil, err
	}
	header := []string{`Written by "regent import" from ` + formats[i].title + "."}
	differences = slices.Concat(found.looser, found.stricter, found.ignored)
	if len(differences) > 0 {
		header = append(header, "", "Not carried over exactly:")
	}
	for _, difference := range differences {
		header = append(header, "- "+difference)
	}
	return draft.Render(header, document), differences, nil
}

// notes are the differences between a policy and its original.
type notes struct{ looser, stricter, ignored []string }

func (n *notes) allowsMore(subject, why string) { addNote(&n.looser, "allows more", subject, why) }
func (n *notes) allowsLess(subject, why string) { addNote(&n.stricter, "allows less", subject, why) }
func (n *notes) leftOut(subject, why string)    { addNote(&n.ignored, "left out", subject, why) }

func addNote(list *[]string, effect, subject, why string) {
	*list = appendNew(*list, printable.Line(fmt.Sprintf("%s: %s: %s", effect, subject, why)))
}

func appendNew(list []string, more ...string) []string {
	for _, text := range more {
		if !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

// entry is the rules of one tool, or of all.
type entry struct {
	action, reason                 string
	require, denyIf, askIf, limits draft.List
	shell                          draft.Object
}

func (e *entry) object() draft.Object {
	if e.action == deny {
		return draft.Object{}.Text("action", deny).Text("reason", e.reason)
	}
	object := draft.Object{}.Text("action", e.action).Text("reason", e.reason)
	if e.shell != nil {
		object = object.With("shell", e.shell)
	}
	return object.List("require", e.require).List("deny_if", e.denyIf).List("require_approval_if", e.askIf).List("limits", e.limits)
}

// assemble returns a policy, without the parts that are empty.
func assemble(description, fallback string, hide []string, allTools *entry, tools draft.Object) draft.Object {
	document := draft.Object{}.Text("version", "1").Text("description", description).Text("default", fallback).
		List("hide", draft.Strings(hide...))
	for _, part := range []draft.Item{{Key: "all_tools", Value: allTools.object()}, {Key: "tools", Value: tools}} {
		if len(part.Value.(draft.Object)) > 0 {
			part.Gap = true
			document = append(document, part)
		}
	}
	return document
}
