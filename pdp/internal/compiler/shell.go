package compiler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/pdp/internal/shell/programs"
	"github.com/regent/regent/rego"
)

// The sets that the shell rules of all entries add to. Only those of the entries
// that match the tool do, which is how blocks merge.
const (
	setSettings = "shell_settings"
	setMatched  = "shell_matched"
	setWritable = "shell_writable"
	setAllowed  = "shell_allow_list"
	setHeld     = "shell_held"
)

// shellGenerator writes the rules of a policy's shell blocks.
type shellGenerator struct {
	*generator
	// restricts is set if some block refuses commands that no pattern matches.
	restricts bool
	// excepts is set if some block has an exception.
	excepts bool
	// wrappers are those of all blocks.
	wrappers []programs.Wrapper
	// defined holds the sets that some rule adds to.
	defined map[string]bool
}

// shell writes the rules of all shell blocks.
func (g *generator) shell() {
	s := shellGenerator{generator: g, defined: map[string]bool{}}
	entries := slices.DeleteFunc(slices.Clone(g.doc.Entries()), func(entry *policy.Entry) bool { return !hasShell(entry) })
	if s.reads[nil].facts["uses"] != nil {
		s.reads[nil].add(rego.Fact{Kind: "problems"}, rego.Fact{Kind: "unresolved"})
	} else if len(entries) == 0 {
		return
	}
	s.wrappers = policy.Wrappers(entries)
	s.restricts, s.excepts = slices.ContainsFunc(entries, restricts), slices.ContainsFunc(entries, hasExceptions)
	for _, entry := range entries {
		s.enter(entry)
		s.current.add(rego.Fact{Kind: "problems"}, rego.Fact{Kind: "unresolved"})
		for _, block := range entry.Shell {
			s.blockRules(entry, block)
		}
		s.fileRules(entry)
		if restricts(entry) {
			s.current.add(rego.Fact{Kind: "subjects"})
			s.at(entry.Pointer+"/shell", "what no pattern matches")
			s.rule("findings contains finding", shellGuard(entry, "some finding in shell_unmatched")...)
		}
	}
	s.digest = s.factsDigest(entries)
	for _, entry := range entries {
		s.requireFacts(entry)
	}
	s.common()
	s.resourceRules()
}

// requireFacts denies a call whose input was not built for this policy, as no
// shell rule would apply to it.
func (s *shellGenerator) requireFacts(entry *policy.Entry) {
	i := slices.IndexFunc(entry.Shell, func(block *policy.Shell) bool { return len(block.Paths) > 0 })
	var pointer string
	switch {
	case i >= 0:
		pointer = entry.Shell[i].Pointer
	case entry.Files.HasPaths():
		pointer = entry.Files.Pointer
	case entry.SQL != nil:
		pointer = entry.SQL.Pointer
	default:
		return
	}
	head := "findings contains " + s.call("shell.judge.missing_facts", quote(pointer))
	s.at(pointer, "the input must have the facts that this policy needs")
	s.rule(head, append(guard(entry), "not input.shell.internal.digest == "+quote(s.digest))...)
	if s.reads[nil].facts["commands"] != nil && i >= 0 {
		s.rule(head, append(guard(entry), "not input.shell.commands")...)
	}
	if s.reads[nil].facts["uses"] != nil {
		s.rule(head, append(guard(entry), "not input.files")...)
	}
}

// hasShell reports whether the entry has a block whose facts are in input.shell.
func hasShell(entry *policy.Entry) bool {
	return len(entry.Shell) > 0 || entry.Files != nil || entry.SQL != nil
}

func restricts(entry *policy.Entry) bool {
	return slices.ContainsFunc(entry.Shell, func(block *policy.Shell) bool {
		return impliedDefault(block) != "" || block.Default.Value == policy.Deny || block.Default.Value == policy.RequireApproval
	})
}

// impliedDefault returns the rule by which a block makes deny the default, if any.
func impliedDefault(block *policy.Shell) string {
	if block.HasAllow {
		return block.Pointer + "/allow"
	}
	for _, name := range block.Presets {
		for _, preset := range rego.Presets(name.Value) {
			if preset.Allows {
				return "preset/" + preset.Preset + "/allow"
			}
		}
	}
	return ""
}

// shellGuard confines statements to an entry's tools, and under all_tools to
// those that have commands.
func shellGuard(entry *policy.Entry, statements ...string) []string {
	if tools := guard(entry); tools != nil {
		return append(tools, statements...)
	}
	return append([]string{"input.shell"}, statements...)
}

func (s *shellGenerator) blockRules(entry *policy.Entry, block *policy.Shell) {
	s.current.paths = append(s.current.paths, block.Paths...)
	s.current.paths = append(s.current.paths, block.EnterFrom...)
	if block.Cwd != nil {
		s.current.paths = append(s.current.paths, *block.Cwd)
	}
	s.settings(entry, block)
	for _, exception := range block.Except {
		s.exception(entry, exception)
	}
	presets := presetsByFact{}
	for _, item := range inFileOrder(block) {
		if item.preset != nil {
			s.preset(entry, item.Pointer, item.preset, presets)
		} else {
			s.denyPattern(entry, item.Pattern, item.action)
		}
	}
	s.presetFindings(entry, block, presets)
	if s.restricts {
		s.allowList(entry, block)
	}
}

// blockRule is a pattern with its action, or a preset.
type blockRule struct {
	policy.Pattern
	action policy.Action
	preset *rego.Package
}

func inFileOrder(block *policy.Shell) (rules []blockRule) {
	for _, pattern := range block.Deny {
		rules = append(rules, blockRule{pattern, policy.Deny, nil})
	}
	for _, pattern := range block.RequireApproval {
		rules = append(rules, blockRule{pattern, policy.RequireApproval, nil})
	}
	for _, name := range block.Presets {
		for _, preset := range rego.Presets(name.Value) {
			rules = append(rules, blockRule{Pattern: policy.Pattern{Origin: name.Origin}, preset: preset})
		}
	}
	slices.SortStableFunc(rules, func(a, b blockRule) int {
		return cmp.Or(a.Position.Line-b.Position.Line, a.Position.Column-b.Position.Column)
	})
	return rules
}

// settings writes a block's single values.
func (s *shellGenerator) settings(entry *policy.Entry, block *policy.Shell) {
	add := func(name string, action policy.Action, rule string) {
		s.sequence++
		fields := []field{
			{"name", quote(name)},
			{"action", quote(string(action))},
			{"rule", quote(rule)},
			{"block", quote(block.Pointer)},
			{"place", fmt.Sprint(s.sequence)},
		}
		if len(block.Paths) > 0 && len(entry.Shell) > 1 {
			fields = append(fields, field{"not_for", quote(entry.Pointer + "/shell/")})
		}
		s.at(block.Pointer, "")
		s.add(setSettings, object(fields), guard(entry)...)
	}
	if block.Default.Value != "" {
		add("default", block.Default.Value, block.Default.Pointer)
	}
	if rule := impliedDefault(block); rule != "" {
		add("implied default", policy.Deny, rule)
	}
	for _, cause := range slices.Sorted(maps.Keys(block.Unresolved)) {
		add(cause, block.Unresolved[cause].Value, block.Unresolved[cause].Pointer)
	}
}

// add writes a rule that adds to one of the shared sets.
func (s *shellGenerator) add(set, element string, body ...string) {
	s.defined[set] = true
	s.rule(set+" contains "+element, body...)
}

// common writes the rules that serve all blocks.
func (s *shellGenerator) common() {
	s.note("Arguments that hold no commands which can be read.", "findings contains "+s.call("shell.judge.problem", "problem"),
		"problems := "+factRef("problems", ""), "some problem in problems")
	s.note("What cannot be known before it runs.", "findings contains "+s.call("shell.judge.unresolved", "item", setSettings),
		"unresolved := "+factRef("unresolved", ""), "some item in unresolved")
	s.note("Scripts that an earlier call wrote.", "findings contains "+s.call("shell.judge.script", "script"),
		"scripts := "+factRef("scripts", ""), "some script in scripts")
	if s.defined[setHeld] {
		s.note("A command that waits for approval needs no allow pattern.", "findings contains finding", "some finding in "+setHeld)
		s.add(setMatched, "finding.id", "some finding in "+setHeld)
	}
	sets := []string{setSettings}
	if s.restricts {
		sets = append(sets, setMatched, setWritable, setAllowed)
		s.note("Commands, variables and redirects that no pattern matches.", "shell_unmatched contains "+
			s.call("shell.judge.unmatched", "subject", setSettings, "reason"),
			"subjects := "+factRef("subjects", ""),
			"matched := "+setMatched, // In the loop, OPA would go through the index of all patterns each time.
			"some subject in subjects",
			"not subject.id in matched",
			"not "+s.call("shell.allow_match.needs_no_pattern", "subject", setWritable),
			"reason := "+s.call("shell.allow_match.advice", "subject", setAllowed, setWritable))
	}
	for _, name := range sets {
		if !s.defined[name] {
			s.rule(name + " := set()")
		}
	}
}

// commandsIn returns statements that take each command under a key of one of
// the indexes in the facts. OPA skips the rule if there is none.
func (g *generator) commandsIn(index, key string) []string {
	g.current.addAlone(rego.Fact{Kind: index, Key: key})
	return []string{"commands := " + factRef(index, "") + selector(key), "some command in commands"}
}
