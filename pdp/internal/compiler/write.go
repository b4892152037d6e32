package compiler

import (
	"strconv"
	"strings"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/internal/policy"
	"github.com/regent/regent/rego"
)

// kind is a finding's kind of rule, by its name in rego/rank.
type kind string

const (
	kindHide       kind = "hide"
	kindDefault    kind = "default"
	kindAction     kind = "action"
	kindRequire    kind = "require"
	kindDenyIf     kind = "deny_if"
	kindApprovalIf kind = "require_approval_if"
	kindShellRule  kind = "shell_rule"
	kindLimit      kind = "limit"
)

var verdicts = map[policy.Action]pdp.Verdict{
	policy.Deny:            pdp.Deny,
	policy.RequireApproval: pdp.ApprovalRequired,
	policy.Allow:           pdp.Allow,
}

// field is one member of a Rego object. Its value is Rego source.
type field struct{ key, value string }

// finding returns the fields of the finding of the next rule in the policy. Its
// reason is a Rego expression, and an allow has none.
func (g *generator) finding(action policy.Action, k kind, pointer, reason string) []field {
	g.sequence++
	g.at(pointer, "")
	fields := []field{
		{"verdict", quote(verdicts[action].String())},
		{"kind", quote(string(k))},
		{"place", strconv.Itoa(g.sequence)},
		{"rule", quote(pointer)},
	}
	if action == policy.Allow {
		return fields
	}
	return append(fields, field{"reason", reason})
}

// addFinding writes a rule that adds a finding when all of body holds.
func (g *generator) addFinding(fields []field, body ...string) {
	g.rule(g.setPrefix+"findings contains "+object(fields), body...)
}

// at sets the comment of the next rule: its place in the policy, and a remark.
func (g *generator) at(pointer, remark string) {
	quoted := quote(pointer)
	g.comment = quoted[1 : len(quoted)-1]
	if remark != "" {
		g.comment += ": " + remark
	}
}

// rule writes a rule as `opa fmt` would, unless the module has it already.
func (g *generator) rule(head string, body ...string) {
	rule := rego.Rule{Name: rego.RuleName(head)}
	if len(body) > 0 && body[0] == "input.tool == "+quote(g.tool) && !strings.Contains(head, "\nelse ") {
		rule.Tool = g.tool
	}
	switch {
	case len(body) == 1 && !strings.Contains(head+body[0], "\n"):
		head += " if " + body[0]
	case len(body) > 0:
		head += " if " + bracket("{", body, "", "}")
	}
	if rule.Source = head; g.comment != "" {
		rule.Source = "# " + g.comment + "\n" + head
	}
	if !g.written[head] {
		g.blocks = append(g.blocks, rule)
	}
	g.written[head], g.comment = true, ""
}

// note writes a rule that stands for no one place in the policy.
func (g *generator) note(comment, head string, body ...string) {
	g.comment = comment
	g.rule(head, body...)
}

// use imports a library package, such as "regent.check", and returns the name
// by which to refer to it.
func (g *generator) use(name string) string {
	g.imports[name] = true
	return g.include(name)
}

// include is use for a package that is reached through data, and not imported.
func (g *generator) include(name string) string {
	if !g.imports[name] {
		g.imports[name] = false
	}
	return name[strings.LastIndexByte(name, '.')+1:]
}

// call returns a call of a library function, such as "shell.judge.denied".
func (g *generator) call(function string, args ...string) string {
	dot := strings.LastIndexByte(function, '.')
	return g.use("regent."+function[:dot]) + function[dot:] + "(" + strings.Join(args, ", ") + ")"
}

// object lays out a Rego object, a field to a line.
func object(fields []field) string { return bracket("{", members(fields), ",", "}") }

// inline lays out a Rego object on one line.
func inline(fields []field) string { return "{" + strings.Join(members(fields), ", ") + "}" }

func members(fields []field) []string {
	texts := make([]string, len(fields))
	for i, f := range fields {
		texts[i] = quote(f.key) + ": " + f.value
	}
	return texts
}

// list lays out an array or set, on one line if that stays readable.
func list(open string, items []string, end string) string {
	const maxWidth = 72
	if line := strings.Join(items, ", "); len(items) <= 1 || len(line) <= maxWidth {
		return open + line + end
	}
	return bracket(open, items, ",", end)
}

// bracket puts each item on an indented line of its own. Literals never hold a
// raw line break, so indenting cannot alter them.
func bracket(open string, items []string, separator, end string) string {
	lines := "\n" + strings.Join(items, separator+"\n") + separator
	return open + strings.ReplaceAll(lines, "\n", "\n\t") + "\n" + end
}
