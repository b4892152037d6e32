package policy

import (
	"slices"
	"strings"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/toolspec"
)

// terminalWords in a key with a * show that it is meant for a terminal's tools.
// Without one, "create_*" is far more likely to be about issues or files.
var terminalWords = []string{"terminal", "command", "shell", "ht_", "vnc_"}

// commandTools warns of tools that are known to run commands and have no shell block.
func (r *reviewer) commandTools(entries []*Entry) {
	// An ambiguous name counts only beside another tool of the same server.
	servers := map[string]bool{}
	for _, entry := range r.doc.Tools {
		if tool, ok := toolspec.Lookup(entry.Name); ok && !tool.Ambiguous {
			servers[tool.Server] = true
		}
	}
	for _, entry := range entries {
		if tool, ok := toolspec.Lookup(entry.Name); ok {
			if !tool.Ambiguous || servers[tool.Server] {
				r.commandTool(entry, entry.Name, tool)
			}
		} else if IsGlob(entry.Name) && slices.ContainsFunc(terminalWords, func(word string) bool { return strings.Contains(entry.Name, word) }) {
			r.globbedCommandTools(entry)
		}
	}
}

func (r *reviewer) globbedCommandTools(entry *Entry) {
	for _, tool := range toolspec.KnownTools() {
		_, hasOwnEntry := r.doc.index.byKey[tool.Name]
		if !hasOwnEntry && !tool.Ambiguous && Match(entry.Name, tool.Name) && len(r.hide.matches(tool.Name)) == 0 {
			r.commandTool(entry, tool.Name, tool)
		}
	}
}

func (r *reviewer) commandTool(entry *Entry, name string, tool toolspec.Known) {
	if slices.ContainsFunc(r.doc.Matching(name), func(other *Entry) bool { return r.guards(other, tool) }) {
		return
	}
	r.warnUnguarded(entry.Position, name, tool.Source)
}

// warnUnguarded speaks once of each tool.
func (r *reviewer) warnUnguarded(at source.Position, name string, found toolspec.Source) {
	if r.unguarded[name] {
		return
	}
	r.unguarded[name] = true
	if len(found.Paths) == 0 {
		r.Warnf(at, `%s can run commands that no shell rule sees; put it in "hide", or give it "action": "require_approval"`, source.Quote(name))
		return
	}
	r.Warnf(at, `%s runs commands, but has no shell block to judge them; add "shell": {%s, "presets": ["recommended"]}`,
		source.Quote(name), shellFields(found))
}

// guards reports whether an entry shows that its author knows what the tool runs.
func (r *reviewer) guards(entry *Entry, tool toolspec.Known) bool {
	if entry.hasShellPath() || entry.Action.Value == RequireApproval || r.factsOf(entry).refusal != nil ||
		slices.ContainsFunc(entry.RequireApprovalIf, alwaysHolds) {
		return true
	}
	// Where the command is a side feature, conditions are the natural guard.
	if tool.Optional && entry != r.doc.AllTools && len(entry.Require)+len(entry.DenyIf) > 0 {
		return true
	}
	// A list of whole commands leaves nothing to parse.
	return slices.ContainsFunc(entry.Require, func(predicate Predicate) bool {
		return slices.ContainsFunc(predicate.Conditions, func(c Condition) bool {
			return (c.Op == Eq || c.Op == In) && slices.Contains(tool.Paths, c.Path.String())
		})
	})
}

// shellRules warns of patterns and settings that a stricter one always overrules.
func (r *reviewer) shellRules(entries []*Entry) {
	var denied, held patternIndex
	if r.doc.AllTools != nil {
		denied, held = indexPatterns(r.doc.AllTools.Shell...)
	}
	for _, entry := range entries {
		for _, block := range entry.Shell {
			if len(block.Allow)+len(block.RequireApproval) > 0 {
				ownDenied, ownHeld := indexPatterns(block)
				r.overruled(block.RequireApproval, ownDenied, denied)
				r.overruled(block.Allow, ownDenied, denied, ownHeld, held)
			}
			// A tool may set another default than that of all_tools or of a glob.
			if block.Default.Value == Allow && entry != r.doc.AllTools && !IsGlob(entry.Name) && len(block.Allow)+len(block.AllowWrites) > 0 {
				r.Warnf(block.Default.Position, `with "default": "allow", "allow" and "allow_writes" restrict nothing; remove "default" to allow only what they list`)
			}
		}
	}
}

func (r *reviewer) overruled(patterns []Pattern, stricter ...patternIndex) {
	for _, weak := range patterns {
		for _, index := range stricter {
			if strong := index.covering(weak); strong != nil {
				r.Warnf(weak.Position, "the pattern %s can never decide, as the stricter %s at line %d matches every command that it does",
					source.Quote(weak.Text), source.Quote(strong.Text), strong.Position.Line)
				break
			}
		}
	}
}

// patternIndex holds deny or approval patterns by their words. As those ignore
// further words, each covers every pattern that starts with the same ones.
type patternIndex map[string]*Pattern

// maxCoveringWords bounds the starts of a pattern that are looked up.
const maxCoveringWords = 16

func indexPatterns(blocks ...*Shell) (denied, held patternIndex) {
	denied, held = patternIndex{}, patternIndex{}
	for _, block := range blocks {
		denied.add(block.Deny)
		held.add(block.RequireApproval)
	}
	return denied, held
}

func (x patternIndex) add(patterns []Pattern) {
	for i, pattern := range slices.Backward(patterns) {
		x[strings.TrimSuffix(strings.Join(strings.Fields(pattern.Text), " "), " *")] = &patterns[i]
	}
}

func (x patternIndex) covering(pattern Pattern) *Pattern {
	if len(x) == 0 {
		return nil
	}
	words := strings.Fields(pattern.Text)
	for n := range min(len(words), maxCoveringWords) {
		if found := x[strings.Join(words[:n+1], " ")]; found != nil {
			return found
		}
	}
	return nil
}
