package engine_test

// The model is docs/policy.md written as plainly as Go allows. It shares no code
// with the loader, the compiler or the Rego library.

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/regent/regent/pdp"
)

type (
	modelPolicy struct {
		Version  string                `json:"version"`
		Default  string                `json:"default"`
		Hide     []string              `json:"hide,omitempty"`
		Tools    map[string]modelEntry `json:"tools"` // Marshalled in sorted order.
		AllTools modelEntry            `json:"all_tools"`
	}
	modelEntry struct {
		Action            string           `json:"action,omitempty"`
		Require           []modelPredicate `json:"require,omitempty"`
		DenyIf            []modelPredicate `json:"deny_if,omitempty"`
		RequireApprovalIf []modelPredicate `json:"require_approval_if,omitempty"`
		Limits            []modelLimit     `json:"limits,omitempty"`

		pointer string
	}
	modelPredicate struct {
		Conditions []modelCondition `json:"conditions"`
	}
	modelCondition struct {
		Path  modelPath `json:"path"`
		Op    string    `json:"op"`
		Value any       `json:"value"`

		ValueFrom modelPath `json:"value_from,omitempty"`
		Extract   string    `json:"extract,omitempty"`
	}
	modelLimit struct {
		Counter   string `json:"counter"`
		Window    string `json:"window"`
		Scope     string `json:"scope"`
		Max       int    `json:"max"`
		Increment int    `json:"increment"`
		OnExceed  string `json:"on_exceed"`
	}
	// modelPath is a root and its steps: keys, "[0]" and "[*]".
	modelPath []string
	// modelCall is the input, by the roots of paths.
	modelCall map[string]any
)

func (p modelPath) MarshalText() ([]byte, error) {
	return []byte(strings.ReplaceAll(strings.Join(p, "."), ".[", "[")), nil
}

func (c modelCondition) MarshalJSON() ([]byte, error) {
	type fields modelCondition
	if c.ValueFrom == nil {
		return json.Marshal(fields(c))
	}
	return json.Marshal(struct {
		fields
		Value any `json:"value,omitempty"`
	}{fields: fields(c)})
}

type truth int

const (
	no truth = iota
	untold
	yes
)

func truthOf(b bool) truth { return map[bool]truth{false: no, true: yes}[b] }

// What a path can lead to besides a value.
type (
	missing    struct{}
	unreadable struct{}
)

type model struct {
	policy modelPolicy
	counts map[string]int
}

func (m *model) decide(call modelCall) (pdp.Verdict, string) {
	tool := call["tool"].(string)
	for i, name := range m.policy.Hide {
		if nameMatches(name, tool) {
			return pdp.Deny, fmt.Sprint("/hide/", i)
		}
	}
	entries, allowedBy := m.entries(tool)
	rules := map[string][]string{}
	if len(entries) == 1 {
		rules[m.policy.Default] = []string{"/default"}
	}
	for _, entry := range entries {
		rules[entry.Action] = append(rules[entry.Action], entry.pointer+"/action")
	}
	for _, kind := range []string{"require", "deny_if", "require_approval_if"} {
		for _, entry := range entries {
			lists := map[string][]modelPredicate{"require": entry.Require, "deny_if": entry.DenyIf, "require_approval_if": entry.RequireApprovalIf}
			for i, predicate := range lists[kind] {
				action := predicate.action(kind, call)
				rules[action] = append(rules[action], fmt.Sprintf("%s/%s/%d", entry.pointer, kind, i))
			}
		}
	}
	if denials := rules["deny"]; len(denials) > 0 {
		return pdp.Deny, denials[0]
	}
	if holds := rules["require_approval"]; len(holds) > 0 {
		return pdp.ApprovalRequired, holds[0]
	}
	if verdict, rule := m.spend(entries, call); rule != "" {
		return verdict, rule
	}
	return pdp.Allow, allowedBy
}

func (m *model) entries(tool string) (entries []modelEntry, allowedBy string) {
	allowedBy = "/default"
	for _, name := range slices.Sorted(maps.Keys(m.policy.Tools)) {
		if entry := m.policy.Tools[name]; nameMatches(name, tool) {
			entry.pointer = "/tools/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(name)
			if len(entries) == 0 || name == tool {
				allowedBy = entry.pointer
			}
			entries = append(entries, entry)
		}
	}
	all := m.policy.AllTools
	all.pointer = "/all_tools"
	return append(entries, all), allowedBy
}

func nameMatches(pattern, name string) bool {
	return regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$").MatchString(name)
}

func (m *model) spend(entries []modelEntry, call modelCall) (verdict pdp.Verdict, refusedBy string) {
	key := func(l modelLimit) string {
		return fmt.Sprintln(l.Counter, l.Window, l.Scope, map[string]any{"grant": call["grant"]}[l.Scope])
	}
	costs := map[string]int{}
	for _, entry := range entries {
		for _, limit := range entry.Limits {
			costs[key(limit)] = max(costs[key(limit)], limit.Increment)
		}
	}
	for _, action := range []string{"deny", "require_approval"} {
		for _, entry := range entries {
			for i, limit := range entry.Limits {
				if limit.OnExceed == action && m.counts[key(limit)]+costs[key(limit)] > limit.Max {
					verdicts := map[string]pdp.Verdict{"deny": pdp.RateLimited, "require_approval": pdp.ApprovalRequired}
					return verdicts[action], fmt.Sprintf("%s/limits/%d", entry.pointer, i)
				}
			}
		}
	}
	for key, cost := range costs {
		m.counts[key] += cost
	}
	return pdp.Allow, ""
}

// action returns what a predicate in the named list does to a call.
func (p modelPredicate) action(kind string, call modelCall) string {
	if kind == "require" {
		for _, condition := range p.Conditions {
			if slices.ContainsFunc(truths([]modelCondition{condition}, call, nil), func(t truth) bool { return t != yes }) {
				return "deny"
			}
		}
		return ""
	}
	switch all := truths(p.Conditions, call, nil); {
	case slices.Contains(all, untold), slices.Contains(all, yes) && kind == "deny_if":
		return "deny"
	case slices.Contains(all, yes):
		return "require_approval"
	}
	return ""
}

// truths returns the truth of the conditions together, for each way of choosing
// one element at every [*]. Chosen holds the choices so far, by path.
func truths(conditions []modelCondition, call modelCall, chosen map[string]any) []truth {
	result := yes
	for _, condition := range conditions {
		value := call[condition.Path[0]]
		for i, step := range condition.Path[1:] {
			if step != "[*]" {
				value = descend(value, step)
				continue
			}
			at := strings.Join(condition.Path[:i+2], "\n")
			if element, isChosen := chosen[at]; isChosen {
				value = element
				continue
			}
			elements, isArray := value.([]any)
			if !isArray {
				elements = []any{descend(value, "[0]")}
			}
			var all []truth
			for _, element := range elements {
				more := map[string]any{at: element}
				maps.Copy(more, chosen)
				all = append(all, truths(conditions, call, more)...)
			}
			return all
		}
		result = min(result, condition.holds(value, call))
	}
	return []truth{result}
}

func descend(value any, step string) any {
	switch value := value.(type) {
	case nil, missing:
		return missing{}
	case []any:
		if step == "[0]" && len(value) == 0 {
			return missing{}
		} else if step == "[0]" {
			return value[0]
		}
	case map[string]any:
		for key := range value {
			if step == "[0]" || key != step && strings.EqualFold(key, step) {
				return unreadable{}
			}
		}
		if member, found := value[step]; found {
			return member
		} else if step != "[0]" {
			return missing{}
		}
	}
	return unreadable{}
}

func (c modelCondition) holds(value any, call modelCall) truth {
	if c.Extract == "length" {
		value = lengthOf(value)
	}
	if _, is := value.(unreadable); is {
		return untold
	}
	_, isMissing := value.(missing)
	if value == nil && !slices.Contains([]string{"eq", "neq", "in", "not_in"}, c.Op) {
		isMissing = true
	}
	switch {
	case c.Op == "exists":
		return truthOf(c.Value == !isMissing)
	case isMissing && c.Path[0] == "claims":
		return untold
	case isMissing:
		return no
	}
	if c.ValueFrom != nil {
		other := call[c.ValueFrom[0]]
		for _, step := range c.ValueFrom[1:] {
			other = descend(other, step)
		}
		_, isMissing := other.(missing)
		if (isMissing || other == nil) && c.ValueFrom[0] != "claims" {
			return no
		}
		if c.Value = asOperand(c.Op, other); c.Value == nil {
			return untold
		}
	}
	if positive, isNegated := map[string]string{"neq": "eq", "not_in": "in", "not_under": "under", "host_not_in": "host_in"}[c.Op]; isNegated {
		return yes - compare(positive, value, c.Value)
	}
	return compare(c.Op, value, c.Value)
}

func lengthOf(value any) any {
	switch value := value.(type) {
	case nil, missing:
		return missing{}
	case []any:
		return json.Number(fmt.Sprint(len(value)))
	}
	return unreadable{}
}

// asOperand returns nil unless a policy could have given the operator this value.
func asOperand(op string, value any) any {
	items, isArray := value.([]any)
	if !isArray {
		items = []any{value}
	}
	switch value.(type) {
	case nil, missing, unreadable:
		return nil
	}
	_, fits := value.(json.Number)
	switch op {
	case "eq", "neq":
		fits = true
	case "includes":
		fits = shape(value) == "scalar"
	case "in", "not_in":
		value, fits = items, !slices.ContainsFunc(items, func(item any) bool { return shape(item) != "scalar" })
	case "under", "not_under":
		value, fits = items, !slices.ContainsFunc(items, func(item any) bool { return compare("under", item, []any{"/"}) != yes })
	}
	if !fits {
		return nil
	}
	return value
}

// hostIn takes the hosts of the generator's URLs.
func hostIn(host, listed string) truth {
	prefix, err := netip.ParsePrefix(listed)
	if err != nil {
		return truthOf(nameMatches(listed, host))
	}
	address, _ := netip.ParseAddr(host)
	switch {
	case prefix.Contains(address.Unmap()):
		return yes
	case (host == "localhost" || address.IsUnspecified()) && prefix.Addr().IsLoopback(), strings.HasPrefix(host, "64:ff9b:") && prefix.Addr().Is4():
		return untold
	}
	return no
}

func compare(op string, value, operand any) truth {
	text, isText := value.(string)
	number, isNumber := value.(json.Number)
	items, isArray := value.([]any)
	listed, _ := operand.([]any)
	anyListed := func(test func(string) bool) truth {
		return truthOf(slices.ContainsFunc(listed, func(item any) bool { return test(item.(string)) }))
	}
	switch {
	case op == "eq" && shape(value) == shape(operand):
		return truthOf(equal(value, operand))
	case op == "in" && shape(value) == "scalar":
		return truthOf(slices.ContainsFunc(listed, func(item any) bool { return equal(value, item) }))
	case slices.Contains([]string{"lt", "lte", "gt", "gte"}, op) && isNumber:
		order := exact(number).Cmp(exact(operand.(json.Number)))
		return truthOf(map[string]bool{"lt": order < 0, "lte": order <= 0, "gt": order > 0, "gte": order >= 0}[op])
	case op == "regex" && isText:
		return truthOf(regexp.MustCompile(operand.(string)).MatchString(text))
	case op == "contains" && isText:
		return truthOf(strings.Contains(text, fmt.Sprint(operand)))
	case op == "contains" && isArray:
		return truthOf(slices.ContainsFunc(items, func(item any) bool { return equal(item, operand) }))
	case op == "includes" && isArray:
		return truthOf(slices.ContainsFunc(items, func(item any) bool { return equal(item, operand) }))
	case op == "includes" && shape(value) == "scalar":
		return truthOf(equal(value, operand))
	case op == "under" && path.IsAbs(text) && !slices.Contains(strings.Split(text, "/"), ".."):
		return anyListed(func(folder string) bool {
			return folder == "/" || strings.HasPrefix(path.Clean(text)+"/", path.Clean(folder)+"/")
		})
	case op == "host_in" && isText:
		u, err := url.Parse(text)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || strings.ContainsAny(text, " \\") {
			return untold
		}
		host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
		if strings.HasPrefix(host, "0x") {
			return untold
		}
		result := no
		for _, item := range listed {
			result = max(result, hostIn(host, item.(string)))
		}
		return result
	}
	return untold
}

func shape(value any) string {
	switch value.(type) {
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "scalar"
}

func exact(number json.Number) *big.Rat {
	value, _ := new(big.Rat).SetString(number.String())
	return value
}

// equal compares scalars as text, and whatever is inside others strictly.
func equal(a, b any) bool {
	if shape(a) != "scalar" || shape(b) != "scalar" {
		return identical(a, b)
	}
	text := func(value any) string {
		if number, is := value.(json.Number); is {
			return exact(number).RatString()
		}
		encoded, _ := json.Marshal(value)
		return strings.Trim(string(encoded), `"`)
	}
	return text(a) == text(b)
}

func identical(a, b any) bool {
	switch a := a.(type) {
	case json.Number:
		b, is := b.(json.Number)
		return is && exact(a).Cmp(exact(b)) == 0
	case []any:
		b, is := b.([]any)
		return is && slices.EqualFunc(a, b, identical)
	case map[string]any:
		b, is := b.(map[string]any)
		return is && maps.EqualFunc(a, b, identical)
	}
	return a == b
}
