// Package scan writes a first policy from the tools that a server lists.
package scan

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/regent/regent/internal/printable"
	"github.com/regent/regent/internal/starter/draft"
	"github.com/regent/regent/internal/toolspec"
)

// maxExcerpt is how many characters of a server's text a comment shows.
const maxExcerpt = 160

// treatments says what a policy does with each class.
var treatments = [...]struct {
	name, heading string
	perMinute     int64
}{
	read:        {"read", "READ: allowed.", 0},
	write:       {"write", "WRITE: 30 calls a minute of each tool, for each grant.", 30},
	execute:     {"execute", "EXECUTE: 10 calls a minute of each tool, for each grant.", 10},
	financial:   {"financial", "FINANCIAL: every call waits for a person.", 0},
	destructive: {"destructive", `DESTRUCTIVE: hidden and denied. To allow one, move it to "tools".`, 0},
}

// keysPerMinute limits the writes for a pager, a menu or an editor.
const keysPerMinute = 120

// Policy returns a commented policy for a server's tools, and notes for the
// person who asked for it.
func Policy(list toolspec.List) (policy []byte, notes []string) {
	tools, notes := listable(list.Tools)
	if list.Partial {
		notes = append(notes, "The list ends with a nextCursor, so it lacks the later pages. Their tools are denied.")
	}
	example := exampleFor(tools)
	var sections [len(treatments)][]draft.Item
	for _, tool := range tools {
		a, tuned := assess(tool), example.entry(tool.Name)
		if tuned.Get("action") == draft.String("deny") {
			a.raise(destructive, "it is a way around the shell rules")
		}
		sections[a.class] = append(sections[a.class], a.item(tuned))
	}
	if example.name != "" {
		notes = append(notes, fmt.Sprintf(`"regent init %s" writes a policy that is tuned for this server.`, example.name))
	}
	header := []string{`Written by "regent scan", from the names, arguments and hints of the server's tools. ` +
		"Those can mislead, so read it before you rely on it. A tool that the server adds later is denied."}
	for _, note := range notes {
		header = append(header, "", note)
	}
	return draft.Render(header, document(sections[:])), append([]string{summary(sections[:])}, notes...)
}

// listable returns each tool once, without those that a policy cannot name.
func listable(tools []toolspec.Tool) (kept []toolspec.Tool, notes []string) {
	first, differs := map[string]toolspec.Tool{}, map[string]bool{}
	var names []string
	for _, tool := range tools {
		if earlier, seen := first[tool.Name]; !seen {
			first[tool.Name], names = tool, append(names, tool.Name)
		} else if !reflect.DeepEqual(earlier, tool) {
			differs[tool.Name] = true
		}
	}
	for _, name := range names {
		switch {
		case strings.Contains(name, "*"):
			notes = append(notes, fmt.Sprintf("%q is left out, and so denied: in a policy its * would match other tools.", excerpt(name)))
		case differs[name]:
			notes = append(notes, fmt.Sprintf("%q is left out, and so denied: the server lists different tools by that name.", excerpt(name)))
		default:
			kept = append(kept, first[name])
		}
	}
	return kept, notes
}

func document(sections [][]draft.Item) draft.Object {
	var tools draft.Object
	for c, items := range sections {
		if len(items) == 0 {
			continue
		}
		items[0].Gap = true
		items[0].Comments = append([]string{treatments[c].heading, ""}, items[0].Comments...)
		if class(c) != destructive {
			tools = append(tools, items...)
		}
	}
	document := draft.Object{}.Text("version", "1").Text("default", "deny")
	if hidden := sections[destructive]; len(hidden) > 0 {
		document = append(document, draft.Item{Gap: true, Key: "hide", Value: draft.List(hidden)})
	}
	return append(document, draft.Item{Gap: true, Key: "tools", Value: tools})
}

func summary(sections [][]draft.Item) string {
	var counts []string
	for c, items := range sections {
		if len(items) > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", len(items), treatments[c].name))
		}
	}
	return "Tools: " + cmp.Or(strings.Join(counts, ", "), "none") + "."
}

// item returns the tool's entry, or its element of "hide".
func (a assessment) item(tuned draft.Object) draft.Item {
	comments := []string{fmt.Sprintf("%s: %s.", treatments[a.class].name, excerpt(a.reason))}
	if description := excerpt(a.Description); description != "" {
		// The marker keeps a server's words from passing for Regent's.
		comments[0] += " Server: “" + strings.NewReplacer("“", `"`, "”", `"`).Replace(description) + "”"
	}
	if a.class == destructive {
		return draft.Item{Gap: true, Comments: comments, Value: draft.String(a.Name)}
	}
	return draft.Item{Gap: true, Comments: comments, Key: a.Name, Value: a.entry(tuned)}
}

func (a assessment) entry(tuned draft.Object) draft.Object {
	entry := draft.Object{}
	if a.class == financial {
		entry = entry.Text("action", "require_approval")
	}
	if a.inner.Tool != "" {
		entry = entry.With("calls", draft.Object{}.Text("tool", a.inner.Tool).Text("arguments", a.inner.Arguments))
	}
	switch blocks := a.shellBlocks(tuned); len(blocks) {
	case 0:
	case 1:
		entry = entry.With("shell", blocks[0].Value)
	default:
		entry = entry.With("shell", blocks)
	}
	for _, field := range []string{"opens_terminal", "closes_terminal"} {
		if value := tuned.Get(field); value != nil {
			entry = entry.With(field, value)
		}
	}
	require, _ := tuned.Get("require").(draft.List)
	denyIf, _ := tuned.Get("deny_if").(draft.List)
	if denyIf == nil {
		denyIf = a.sideDoors()
	}
	entry = entry.List("require", require).List("deny_if", denyIf).List("require_approval_if", a.unjudgedWords())
	if most := treatments[a.class].perMinute; most > 0 {
		limit := draft.Object{}.Text("counter", a.Name).Text("window", "minute").With("max", draft.Int(most)).Text("scope", "grant")
		limits := draft.List{{Value: limit}}
		if slices.ContainsFunc(a.commands.Sources, func(s toolspec.Source) bool { return s.TerminalID != "" }) {
			keys := draft.Object{}.Text("counter", "keys").Text("window", "minute").With("max", draft.Int(keysPerMinute)).Text("scope", "grant")
			limits = draft.List{{Value: limit.Text("counts", "commands")}, {Value: keys.Text("counts", "keys")}}
		}
		entry = entry.With("limits", limits)
	}
	return entry
}

func (a assessment) shellBlocks(tuned draft.Object) (blocks draft.List) {
	for _, source := range a.commands.Sources {
		block := draft.Object{}.Text("path", source.Paths[0])
		if len(source.Paths) > 1 {
			block[0].Value = draft.Strings(source.Paths...)
		}
		if source.Form != toolspec.Script {
			block = block.Text("form", string(source.Form))
		}
		if source.NoEnter {
			block = block.With("enter", draft.Bool(false))
		}
		if source.AlsoEnter != "" {
			block = block.With("enter", draft.Strings(source.EnterFrom, source.AlsoEnter))
		} else {
			block = block.Text("enter", source.EnterFrom)
		}
		block = block.Text("terminal_id", source.TerminalID).Text("cwd", source.Cwd)
		if source.Optional {
			block = block.With("optional", draft.Bool(true))
		}
		block = block.With("presets", draft.Strings("recommended", "careful"))
		if shell, _ := tuned.Get("shell").(draft.Object); shell.Get("replies") != nil && source.Form == toolspec.Terminal {
			block = block.With("replies", shell.Get("replies"))
		}
		blocks = append(blocks, draft.Item{Value: block})
	}
	return blocks
}

func exists(path string) draft.Item { return draft.Condition(path, "exists", draft.Bool(true)) }

// sideDoors denies the arguments that would run or destroy what no rule has judged.
func (a assessment) sideDoors() (rules draft.List) {
	for _, path := range a.commands.Shells {
		rules = append(rules, draft.Rule("Only bash commands can be checked. Use bash, or name no shell.", exists(path),
			draft.Condition(path, "not_in", draft.Strings("bash", "/bin/bash", "/usr/bin/bash", "sh", "/bin/sh"))))
	}
	for _, path := range a.commands.Environments {
		rules = append(rules, draft.Rule("Variables can run code that is not checked. Set them in the command instead.", exists(path)))
	}
	for _, c := range a.destructiveChoices {
		rules = append(rules, draft.Rule("That action is destructive.",
			draft.Condition(toolspec.Descend("args", c.key), "in", draft.Strings(c.values...))))
	}
	return rules
}

func (a assessment) unjudgedWords() (rules draft.List) {
	for _, path := range a.commands.Words {
		rules = append(rules, draft.Rule("Words that are given apart from the command cannot be checked with it.", exists(path+"[0]")))
	}
	return rules
}

// excerpt returns the start of a server's text, on one line.
func excerpt(text string) string {
	return printable.Line(printable.Shorten(strings.Join(strings.Fields(text), " "), maxExcerpt))
}
