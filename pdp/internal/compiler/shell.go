package compiler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

// The sets that the shell rules of all entries add to. Only those of the entries
// that match the tool do, which is how blocks merge.
const (
	setSettings = "shell_settings"
	setMatched  = "shell_matched"
	setWritable = "shell_writable"
	setAllowed  = "shell_allow_list"
)

// shellGenerator writes the rules of a policy's shell blocks.
type shellGenerator struct {
	*generator
	// restricts is set if some block refuses commands that no pattern matches.
	restricts bool
	// defined holds the sets that some rule adds to.
	defined map[string]bool
}

// shell writes the rules of all shell blocks.
func (g *generator) shell() {
	s := shellGenerator{generator: g, defined: map[string]bool{}}
	entries := slices.DeleteFunc(slices.Clone(g.entries()), func(entry *policy.Entry) bool { return len(entry.Shell) == 0 })
	if len(entries) == 0 {
		return
	}
	s.restricts = slices.ContainsFunc(entries, restricts)
	for _, entry := range entries {
		for _, block := range entry.Shell {
			s.blockRules(entry, block)
		}
		if restricts(entry) {
			s.rule("findings contains finding", shellGuard(entry, "some finding in shell_unmatched")...)
		}
	}
	s.common()
}

func restricts(entry *policy.Entry) bool {
	return slices.ContainsFunc(entry.Shell, func(block *policy.Shell) bool {
		return impliedDefault(block) != "" || block.Default.Value == policy.Deny || block.Default.Value == policy.RequireApproval
	})
}

// impliedDefault returns the rule by which a block makes deny the default, if any.
func impliedDefault(block *policy.Shell) string {
	switch {
	case block.HasAllow:
		return block.Pointer + "/allow"
	case slices.ContainsFunc(block.Presets, func(name policy.Located[string]) bool { return name.Value == allowingPreset }):
		return "preset/" + allowingPreset + "/allow"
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
	s.settings(entry, block)
	presets := presetsByFact{}
	for _, item := range inFileOrder(block) {
		if item.action == "" {
			s.preset(entry, item.Text, presets)
		} else {
			s.denyPattern(entry, item.Pattern, item.action)
		}
	}
	s.presetFindings(entry, presets)
	if s.restricts {
		s.allowList(entry, block)
	}
}

// blockRule is a pattern with its action, or a preset's name without one.
type blockRule struct {
	policy.Pattern
	action policy.Action
}

func inFileOrder(block *policy.Shell) (rules []blockRule) {
	for _, pattern := range block.Deny {
		rules = append(rules, blockRule{pattern, policy.Deny})
	}
	for _, pattern := range block.RequireApproval {
		rules = append(rules, blockRule{pattern, policy.RequireApproval})
	}
	for _, preset := range block.Presets {
		for _, name := range rego.ExpandPreset(preset.Value) {
			rules = append(rules, blockRule{Pattern: policy.Pattern{Origin: preset.Origin, Text: name}})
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
	s.rule("# Arguments that hold no commands which can be read.\nfindings contains "+s.judge("problem", "problem"),
		"problems := input.shell.internal.problems", "some problem in problems")
	s.rule("# What cannot be known before it runs.\nfindings contains "+s.judge("unresolved", "item", setSettings),
		"unresolved := input.shell.internal.unresolved", "some item in unresolved")
	sets := []string{setSettings}
	if s.restricts {
		sets = append(sets, setMatched, setWritable, setAllowed)
		s.rule("# Commands, variables and redirects that no pattern matches.\nshell_unmatched contains "+
			s.judge("unmatched", "subject", setSettings, "reason"),
			"some subject in input.shell.internal.subjects",
			"not subject.id in "+setMatched,
			"not "+s.allowMatch("needs_no_pattern", "subject", setWritable),
			"reason := "+s.allowMatch("advice", "subject", setAllowed, setWritable))
	}
	for _, name := range sets {
		if !s.defined[name] {
			s.block(name + " := set()")
		}
	}
}

func (s *shellGenerator) judge(function string, args ...string) string {
	return s.call("regent.shell.judge", function, args)
}

func (s *shellGenerator) call(library, function string, args []string) string {
	return s.use(library) + "." + function + "(" + strings.Join(args, ", ") + ")"
}

// commandsIn returns statements that take each command under a key of one of
// the indexes in the facts. OPA skips the rule if there is none.
func commandsIn(index, key string) []string {
	return []string{"commands := input.shell.internal." + index + selector(key), "some command in commands"}
}
