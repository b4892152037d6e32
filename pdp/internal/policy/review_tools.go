package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/toolspec"
	"github.com/regent/regent/pdp/internal/jsonc"
)

// ReviewTools warns of what does not fit the tools that a server lists. It does
// not repeat the warnings of [Parse].
func (d *Document) ReviewTools(list toolspec.List) source.List {
	r := newReviewer(d)
	r.commandTools(d.Tools)
	r.List = nil

	var names []string
	served := map[*Entry][]toolspec.Tool{}
	hides := map[int]bool{}
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
		for _, entry := range d.Matching(tool.Name) {
			served[entry] = append(served[entry], tool)
		}
		hidden := r.hide.matches(tool.Name)
		for _, i := range hidden {
			hides[i] = true
		}
		if len(hidden) == 0 {
			r.commandArguments(tool)
			r.innerCall(tool)
		}
	}
	for i, name := range d.Hide {
		if !hides[i] {
			r.unmatched(name.Position, name.Value, names)
		}
	}
	for _, entry := range d.Tools {
		if len(served[entry]) == 0 {
			r.unmatched(entry.Position, entry.Name, names)
		}
	}
	for entry, tools := range served {
		r.argumentPaths(entry, tools)
	}
	if list.Partial {
		r.Warnf(source.Position{File: d.Default.Position.File}, "the tool list ends with a nextCursor, so its later pages were not checked")
	}
	r.Sort()
	return r.List
}

func (r *reviewer) unmatched(at source.Position, name string, names []string) {
	if IsGlob(name) {
		r.Warnf(at, "the pattern %s matches none of the server's tools", source.Quote(name))
		return
	}
	meant, ok := source.Closest(name, names)
	if i := slices.IndexFunc(names, func(other string) bool { return toolspec.BareName(other) == toolspec.BareName(name) }); i >= 0 {
		meant, ok = names[i], true
	}
	r.Warnf(at, "the server has no tool %s%s", source.Quote(name), didYouMean(meant, ok))
}

func didYouMean(meant string, ok bool) string {
	if !ok {
		return ""
	}
	return fmt.Sprintf("; did you mean %s?", source.Quote(meant))
}

// admits returns a tool's entries, and the place that lets its calls in, if one does.
func (r *reviewer) admits(tool string) (entries []*Entry, at source.Position, admitted bool) {
	if entries = r.doc.Matching(tool); len(entries) > 0 && entries[0] != r.doc.AllTools {
		return entries, entries[0].Position, true
	}
	return entries, r.doc.Default.Position, r.doc.Default.Value == Allow
}

// innerCall warns if a tool is allowed and calls others, which no rule then judges.
func (r *reviewer) innerCall(tool toolspec.Tool) {
	entries, at, admitted := r.admits(tool.Name)
	inner, calls := tool.InnerCall()
	switch {
	case !admitted || !calls || slices.ContainsFunc(entries, func(entry *Entry) bool { return entry.Calls != nil || r.stopsAll(entry) }):
	case inner.Unreadable != "":
		r.Warnf(at, "%s is a way around the other tools' rules, as %s; hide it", source.Quote(tool.Name), inner.Unreadable)
	default:
		r.Warnf(at, `%s calls other tools, past their rules; add "calls": {"tool": %s, "arguments": %s}`,
			source.Quote(tool.Name), source.Quote(inner.Tool), source.Quote(inner.Arguments))
	}
}

// stopsAll reports whether an entry denies or holds every call.
func (r *reviewer) stopsAll(entry *Entry) bool {
	return entry.Action.Value == RequireApproval || r.factsOf(entry).refusal != nil || slices.ContainsFunc(entry.RequireApprovalIf, alwaysHolds)
}

// commandArguments warns if a tool is allowed and takes commands that no rule judges.
func (r *reviewer) commandArguments(tool toolspec.Tool) {
	entries, at, admitted := r.admits(tool.Name)
	if !admitted {
		return
	}
	for _, found := range tool.Commands().Sources {
		if slices.ContainsFunc(entries, func(entry *Entry) bool { return r.judges(entry, found) }) {
			continue
		}
		if len(found.Paths) > 0 && slices.ContainsFunc(entries, (*Entry).hasShellPath) {
			r.Warnf(at, `%s takes commands that its shell rules do not see; add the shell block {%s}`, source.Quote(tool.Name), shellFields(found))
			return
		}
		r.warnUnguarded(at, tool.Name, found)
	}
}

// judges reports whether an entry decides on the commands of a source.
func (r *reviewer) judges(entry *Entry, found toolspec.Source) bool {
	if r.stopsAll(entry) {
		return true
	}
	judged := map[string]bool{}
	for _, block := range entry.Shell {
		for _, path := range block.Paths {
			judged[withoutFinalEvery(path).String()] = true
		}
	}
	// A list of whole commands leaves nothing to parse, and so does a ban on any.
	pin := func(predicates []Predicate, ops ...Op) {
		for _, predicate := range predicates {
			for _, c := range predicate.Conditions {
				if slices.Contains(ops, c.Op) && c.Extract != ExtractLength {
					judged[withoutFinalEvery(c.Path).String()] = true
				}
			}
		}
	}
	pin(entry.Require, Eq, In)
	pin(slices.Concat(entry.DenyIf, entry.RequireApprovalIf), Neq, NotIn)
	for _, path := range entry.stoppedBy(true) {
		judged[path.String()] = true
	}
	return len(found.Paths) > 0 && !slices.ContainsFunc(found.Paths, func(path string) bool { return !judged[strings.TrimSuffix(path, "[*]")] })
}

// shellFields returns the fields of a shell block that say where a tool's
// commands are, as JSON without the braces.
func shellFields(found toolspec.Source) string {
	path := jsonc.Quote(found.Paths[0])
	if len(found.Paths) > 1 {
		for _, other := range found.Paths[1:] {
			path += ", " + jsonc.Quote(other)
		}
		path = "[" + path + "]"
	}
	fields := `"path": ` + path
	if found.Form != toolspec.Script {
		fields += `, "form": ` + jsonc.Quote(string(found.Form))
	}
	if found.NoEnter {
		fields += `, "enter": false`
	}
	if found.EnterFrom != "" {
		fields += `, "enter": ` + jsonc.Quote(found.EnterFrom)
	}
	if found.TerminalID != "" {
		fields += `, "terminal_id": ` + jsonc.Quote(found.TerminalID)
	}
	if found.Cwd != "" {
		fields += `, "cwd": ` + jsonc.Quote(found.Cwd)
	}
	if found.Optional {
		fields += `, "optional": true`
	}
	return fields
}
