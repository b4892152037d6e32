package policy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/internal/jsonc"
)

const maxApprovers = 20

// Approvers is one "approvers". Its Origin is of that field.
type Approvers = Located[admin.Approvers]

var approversShape = jsonc.Shape{
	Noun:   `"approvers"`,
	Fields: []string{"group", "count"},
	Mistakes: map[string]string{
		"groups": "group", "team": "group", "role": "group", "min": "count", "quorum": "count", "required": "count", "number": "count",
	},
}

// ParseApprovers checks the members of an "approvers". A count that is left out is empty.
func ParseApprovers(group, count string) (admin.Approvers, error) {
	if group == "" && count == "" {
		return admin.Approvers{}, errors.New(`"approvers" needs a "group", a "count" or both, as in {"group": "finance", "count": 2}`)
	}
	if err := admin.CheckGroup(group); group != "" && err != nil {
		return admin.Approvers{}, err
	}
	if count == "" {
		return admin.Approvers{Group: group, Count: 1}, nil
	}
	n, err := strconv.Atoi(count)
	if err != nil || n < 1 || n > maxApprovers {
		return admin.Approvers{}, fmt.Errorf(`"count" must be a whole number from 1 to %d`, maxApprovers)
	}
	return admin.Approvers{Group: group, Count: n}, nil
}

func (l *loader) noteApprovers(owner, n *jsonc.Node) {
	if n.Kind != jsonc.Object {
		l.Mismatch(n, "an object", `write one such as {"group": "finance", "count": 2}`)
		return
	}
	var group, count string
	known := len(l.Problems)
	fields := l.Fields(n, &approversShape)
	read(fields, "group", &group, l.NonEmpty)
	fields.Each("count", func(n *jsonc.Node) {
		if l.Is(n, jsonc.Number) {
			count = n.Text
		}
	})
	if len(l.Problems) > known {
		return
	}
	approvers, err := ParseApprovers(group, count)
	if err != nil {
		l.Errorf(n, "%v", err)
		return
	}
	if l.approvers == nil {
		l.approvers = map[string]Approvers{}
	}
	l.approvers[owner.Pointer()] = Approvers{origin(n), approvers}
}

// checkApproversAreAsked refuses approvers whom nothing would ask: their author
// believes in a protection that is not there.
func (l *loader) checkApproversAreAsked(doc *Document) {
	if len(doc.Approvers) == 0 {
		return
	}
	asking := doc.askingRules()
	for owner, approvers := range doc.Approvers {
		if !slices.ContainsFunc(asking, func(rule string) bool { return strings.HasPrefix(rule+"/", owner+"/") }) {
			l.Problems.Errorf(approvers.Position, `nothing here asks for approval, so "approvers" has no effect; `+
				`put it on a rule with "require_approval", or on a block that holds one`)
		}
	}
}

// askingRules returns the pointers of all that may ask for approval.
func (d *Document) askingRules() (rules []string) {
	addIf := func(asks bool, at Origin) {
		if asks {
			rules = append(rules, at.Pointer)
		}
	}
	addIf(d.Default.Value == RequireApproval || len(d.Rego)+len(d.Bundles) > 0, Origin{})
	for _, entry := range slices.Concat(d.Entries(), d.Methods) {
		addIf(entry.Action.Value == RequireApproval, entry.Origin)
		for _, predicate := range entry.RequireApprovalIf {
			addIf(true, predicate.Origin)
		}
		for _, limit := range entry.Limits {
			addIf(limit.Asks, limit.Origin)
		}
		for _, block := range entry.Shell {
			addIf(block.Default.Value == RequireApproval || len(block.Presets) > 0, block.Origin)
			for _, setting := range block.Unresolved {
				addIf(setting.Value == RequireApproval, block.Origin)
			}
		}
		rules = append(rules, entry.askingPatterns(func(string) bool { return true })...)
	}
	return rules
}

// askingPatterns returns the pointers of the patterns, globs and exceptions that ask. It
// selects them by their text, or by the rule that they are an exception to.
func (e *Entry) askingPatterns(selects func(string) bool) (rules []string) {
	addIf := func(asks bool, at Origin, text string) {
		if asks && selects(text) {
			rules = append(rules, at.Pointer)
		}
	}
	for _, block := range e.Shell {
		for _, pattern := range block.RequireApproval {
			addIf(true, pattern.Origin, pattern.Text)
		}
		for _, exception := range block.Except {
			addIf(exception.Action == RequireApproval, exception.Origin, exception.Rule)
		}
	}
	if e.Files != nil {
		for _, rule := range e.Files.Rules {
			addIf(rule.Action == RequireApproval, rule.Origin, rule.Text)
		}
	}
	return rules
}

// ApproversOf returns those of the rule that a decision names: its own, or else those of the
// nearest block around it. A preset has those of each of the entries' blocks that lists it.
func (d *Document) ApproversOf(rule string, entries []*Entry) []Approvers {
	if rest, isPreset := strings.CutPrefix(rule, "preset/"); isPreset {
		name, _, _ := strings.Cut(rest, "/")
		return d.approversAt(blocksWhere(entries, func(block *Shell) bool { return block.hasPreset(name) })...)
	}
	if !strings.HasPrefix(rule, "/") {
		rule = "" // A custom rule stands in no block.
	}
	return d.approversAt(rule)
}

// ApproversInDoubt returns those of the rules that a command may match once it runs, so that
// hiding a word in a variable does not get it past them. The rule is a pattern's text, a
// pointer or a preset's rule. If it is empty, the command could be anything.
func (d *Document) ApproversInDoubt(rule string, entries []*Entry) (all []Approvers) {
	for _, entry := range entries {
		all = append(all, d.approversAt(entry.askingPatterns(func(text string) bool {
			return rule == "" || strings.HasPrefix(rule+"/", text+"/")
		})...)...)
	}
	if rule == "" {
		return append(all, d.approversAt(blocksWhere(entries, func(block *Shell) bool { return len(block.Presets) > 0 })...)...)
	}
	return append(all, d.ApproversOf(rule, entries)...)
}

func blocksWhere(entries []*Entry, test func(*Shell) bool) (pointers []string) {
	for _, entry := range entries {
		for _, block := range entry.Shell {
			if test(block) {
				pointers = append(pointers, block.Pointer)
			}
		}
	}
	return pointers
}

func (d *Document) approversAt(pointers ...string) (all []Approvers) {
	for _, pointer := range pointers {
		for pointer != "" && d.Approvers[pointer].Value.Count == 0 {
			pointer = pointer[:strings.LastIndexByte(pointer, '/')]
		}
		if approvers, found := d.Approvers[pointer]; found {
			all = append(all, approvers)
		}
	}
	return all
}
