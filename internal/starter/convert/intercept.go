package convert

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/regent/regent/internal/lazy"
	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/internal/starter/draft"
	"github.com/regent/regent/internal/toolspec"
)

// maxQuota is the largest "max" that a limit may have.
const maxQuota = 9_000_000_000

type interceptFile struct {
	Version     string
	Description string
	Default     string
	Hide        []string
	Tools       map[string]yaml.Node
	Unknown     map[string]yaml.Node `yaml:",inline"`
}

type interceptTool struct {
	Rules   []yaml.Node
	Unknown map[string]yaml.Node `yaml:",inline"`
}

type interceptRule struct {
	Name       string
	Action     string
	RateLimit  string `yaml:"rate_limit"`
	Conditions []interceptCondition
	OnDeny     string `yaml:"on_deny"`
	State      *interceptState
	Unknown    map[string]yaml.Node `yaml:",inline"`
}

type interceptState struct {
	Counter       string
	Window        string
	Increment     int64
	IncrementFrom string               `yaml:"increment_from"`
	Unknown       map[string]yaml.Node `yaml:",inline"`
}

var (
	interceptWindows = []string{"minute", "hour", "day"}
	interceptRate    = lazy.Regexp(`^\s*(\d+)\s*/\s*(minute|hour|day)\s*$`)
	// regentField finds what a tool's rules have in a policy.json and not in Intercept.
	regentField = lazy.Regexp(`^(require|deny_if|require_approval_if|limits|shell)$`)
)

func fromIntercept(text []byte, notes *notes) (draft.Object, error) {
	file, err := readIntercept(text)
	if err != nil {
		return nil, err
	}
	notes.unknownFields("the file", file.Unknown)
	for _, name := range file.Hide {
		if name != "*" && strings.Contains(name, "*") {
			notes.allowsLess("hide "+name, "* now matches any run of characters")
		}
	}
	allTools, tools := &entry{}, draft.Object{}
	inFileOrder := func(a, b string) int { return cmp.Or(file.Tools[a].Line-file.Tools[b].Line, cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(file.Tools), inFileOrder) {
		t := interceptEntry{notes: notes, tool: name}
		if err := t.read(new(file.Tools[name])); err != nil {
			return nil, err
		}
		switch {
		case name == "*":
			allTools = t.forAllTools()
		case strings.Contains(name, "*") && (file.Default == deny || strings.Trim(name, "*") == ""):
			notes.leftOut(name, "Intercept takes the * literally, and here it would let other tools in")
		default:
			if strings.Contains(name, "*") {
				notes.allowsLess(name, "* now matches any run of characters, so its rules apply to more tools")
			}
			tools = append(tools, draft.Item{Key: name, Value: t.object()})
		}
	}
	return assemble(file.Description, file.Default, file.Hide, allTools, tools), nil
}

func readIntercept(text []byte) (file interceptFile, err error) {
	document, problems := source.ParseYAMLData("", text)
	if problems != nil {
		return file, problems
	}
	if document != nil {
		if err := document.Decode(&file); err != nil {
			return file, err
		}
	}
	file.Default = cmp.Or(strings.ToLower(file.Default), allow)
	switch _, isRegent := file.Unknown["all_tools"]; {
	case isRegent:
		return file, errAlreadyPolicy
	case file.Tools == nil && file.Hide == nil:
		return file, errors.New(`found no "tools", so this is not an Intercept policy`)
	case file.Version != "1" && file.Version != "":
		return file, fmt.Errorf(`unknown version %q; Intercept's is "1"`, file.Version)
	case file.Default != allow && file.Default != deny:
		return file, fmt.Errorf(`"default" must be "allow" or "deny", not %q`, file.Default)
	}
	return file, nil
}

var errAlreadyPolicy = errors.New("this is a policy.json, which Regent reads as it is")

func (n *notes) unknownFields(owner string, fields map[string]yaml.Node) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		n.leftOut(fmt.Sprintf("%q in %s", name, owner), "the field is unknown, so whatever it restricts is not restricted")
	}
}

// interceptEntry converts the rules of one tool.
type interceptEntry struct {
	entry
	notes *notes
	tool  string
}

func (t *interceptEntry) read(node *yaml.Node) error {
	var tool interceptTool
	if err := node.Decode(&tool); err != nil {
		return err
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(tool.Unknown)), regentField().MatchString) {
		return errAlreadyPolicy
	}
	t.notes.unknownFields(t.tool, tool.Unknown)
	for _, node := range tool.Rules {
		var rule interceptRule
		if err := node.Decode(&rule); err != nil {
			return err
		}
		subject := fmt.Sprintf("%s, rule %q", t.tool, rule.Name)
		t.notes.unknownFields(subject, rule.Unknown)
		if err := t.add(rule, subject); err != nil {
			return fmt.Errorf("line %d: %s: %w", node.Line, subject, err)
		}
	}
	return nil
}

func (t *interceptEntry) add(rule interceptRule, subject string) error {
	switch strings.ToLower(rule.Action) {
	case "", "evaluate":
		return t.evaluate(rule, subject)
	case deny:
		if len(rule.Conditions) > 0 {
			t.notes.leftOut(subject, "its conditions; a deny rule refuses every call, as in Intercept")
		}
	default:
		t.notes.allowsLess(subject, fmt.Sprintf("the action %q is unknown, so every call is denied", rule.Action))
	}
	if t.action != deny {
		t.action, t.reason = deny, rule.OnDeny
	}
	return nil
}

func (t *interceptEntry) evaluate(rule interceptRule, subject string) error {
	if rule.RateLimit != "" {
		match := interceptRate().FindStringSubmatch(rule.RateLimit)
		if match == nil {
			return fmt.Errorf(`rate_limit %q is not a count per minute, hour or day, such as "5/hour"`, rule.RateLimit)
		}
		count, _ := strconv.ParseFloat(match[1], 64) // digits that overflow give +Inf, which limit caps
		t.limit(rule, subject, interceptState{Counter: "_rate", Window: match[2]}, count)
	}
	var required []draft.Item
	most := math.Inf(1)
	for _, c := range rule.Conditions {
		t.notes.unknownFields(subject, c.Unknown)
		condition, err := c.convert()
		switch ceiling, isCap := t.ceiling(rule, c); {
		case err != nil:
			return err
		case isCap:
			most = min(most, ceiling)
		case strings.HasPrefix(c.Path, "state."):
			t.action = cmp.Or(t.action, ask)
			t.notes.allowsMore(subject, c.Path+" "+c.Op+" is not the cap of the rule's own counter; every call waits for a person instead")
		default:
			required = append(required, condition)
		}
	}
	if len(required) > 0 {
		t.require = append(t.require, named(rule, draft.Rule(rule.OnDeny, required...)))
		t.notes.allowsLess("conditions", "an argument of the wrong type, or in another letter case, denies the call")
	}
	return t.counter(rule, subject, most)
}

// ceiling returns the largest count that a condition lets the rule's own counter
// reach. Intercept counts in whole numbers.
func (t *interceptEntry) ceiling(rule interceptRule, c interceptCondition) (float64, bool) {
	var bound float64
	if rule.State == nil || c.Path != "state."+t.counterName(*rule.State) || c.Value.Decode(&bound) != nil {
		return 0, false
	}
	if c.Op == "lt" {
		return math.Trunc(bound) - 1, true
	}
	return math.Trunc(bound), c.Op == "lte"
}

func (t *interceptEntry) counterName(state interceptState) string {
	if t.tool == "*" {
		return "_global." + state.Counter
	}
	return t.tool + "." + state.Counter
}

func (t *interceptEntry) counter(rule interceptRule, subject string, most float64) error {
	if rule.State == nil {
		return nil
	}
	t.notes.unknownFields(subject, rule.State.Unknown)
	if rule.State.IncrementFrom != "" {
		t.notes.allowsLess("increment_from", "fractions count exactly, against a max that is a whole number")
	}
	switch {
	case !slices.Contains(interceptWindows, rule.State.Window):
		return fmt.Errorf("the window must be minute, hour or day, not %q", rule.State.Window)
	case rule.State.Increment < 0 || rule.State.Increment > maxQuota:
		return fmt.Errorf("the increment must be from 1 to %d", int64(maxQuota))
	case math.IsInf(most, 1):
		t.notes.leftOut(subject, "its counter, on which the rule puts no lt or lte cap")
	case most < 0:
		t.denyIf = append(t.denyIf, named(rule, draft.Rule(rule.OnDeny)))
	default:
		t.limit(rule, subject, *rule.State, most)
	}
	return nil
}

func (t *interceptEntry) limit(rule interceptRule, subject string, state interceptState, most float64) {
	if most > maxQuota {
		most = maxQuota
		t.notes.allowsLess(subject, "the cap is lowered to 9,000,000,000, the largest that a limit takes")
	}
	// Intercept keeps one count for all callers.
	limit := draft.Object{}.Text("counter", t.counterName(state)).Text("window", state.Window).
		With("max", draft.Int(int64(most))).Text("scope", "policy")
	if state.IncrementFrom != "" {
		limit = limit.Text("increment_from", argumentPath(state.IncrementFrom))
	} else if state.Increment > 1 {
		limit = limit.With("increment", draft.Int(state.Increment))
	}
	t.limits = append(t.limits, named(rule, draft.Item{Value: limit.Text("on_deny", rule.OnDeny)}))
	t.notes.allowsLess("limits", "a call that reaches the server and fails still counts, where Intercept gives it back")
}

// forAllTools spells the action as a rule, since all_tools takes none.
func (t *interceptEntry) forAllTools() *entry {
	switch t.action {
	case deny:
		return &entry{denyIf: draft.List{draft.Rule(t.reason)}}
	case ask:
		t.action, t.askIf = "", draft.List{draft.Rule("")}
	}
	return &t.entry
}

func named(rule interceptRule, item draft.Item) draft.Item {
	if rule.Name != "" {
		item.Comments = []string{rule.Name}
	}
	return item
}

// argumentPath converts a path in which only dots are special.
func argumentPath(dotted string) string {
	path := "args"
	for key := range strings.SplitSeq(strings.TrimPrefix(dotted, "args."), ".") {
		path = toolspec.Descend(path, key)
	}
	return path
}
