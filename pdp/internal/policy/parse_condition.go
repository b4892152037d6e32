package policy

import (
	"errors"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/jsonc"
)

var predicateShape = jsonc.Shape{
	Noun:     "a rule",
	Fields:   []string{"conditions", "on_deny", "approvers", "id", "description"},
	Required: map[string]string{"conditions": `[{"path": …, "op": …, "value": …}]`},
	Mistakes: map[string]string{
		"when": "conditions", "if": "conditions", "all": "conditions",
		"reason": "on_deny", "message": "on_deny", "name": "description", "comment": "description",
	},
}

var conditionShape = jsonc.Shape{
	Noun:      "a condition",
	Fields:    []string{"path", "op", "value", "value_from", "extract"},
	Required:  map[string]string{"path": `"args.NAME"`, "op": `"eq"`},
	Mistakes:  map[string]string{"field": "path", "key": "path", "operator": "op", "val": "value", "pattern": "value"},
	Misplaced: advise(`it belongs on the rule, beside "conditions"`, "on_deny", "approvers", "id", "description"),
}

var operators = jsonc.Keywords[Op]{
	Noun:  "operator",
	Words: []Op{Eq, Neq, In, NotIn, Lt, Lte, Gt, Gte, Regex, Contains, Includes, Exists, Under, NotUnder, HostIn, HostNotIn, NotRegex, SeenIn, NotSeenIn, HasSecret},
	Mistakes: map[string]Op{
		"=": Eq, "==": Eq, "is": Eq, "equal": Eq, "equals": Eq,
		"!=": Neq, "ne": Neq, "not_eq": Neq, "not_equal": Neq, "not_equals": Neq,
		"<": Lt, "less_than": Lt, "<=": Lte, "le": Lte, ">": Gt, "greater_than": Gt, ">=": Gte, "ge": Gte,
		"one_of": In, "nin": NotIn, "has": Includes, "member": Includes,
		"match": Regex, "matches": Regex, "pattern": Regex, "glob": Regex, "starts_with": Regex, "ends_with": Regex,
		"not_exists": Exists, "present": Exists, "not_host_in": HostNotIn,
	},
}

func (l *loader) requirement(n *jsonc.Node) Predicate {
	if list := n.Member("conditions"); list != nil && list.Kind == jsonc.Array && len(list.Children) == 0 {
		l.Errorf(list, `a "require" with no conditions requires nothing; add one, or remove the rule`)
	}
	return l.predicate(n)
}

func (l *loader) predicate(n *jsonc.Node) Predicate {
	predicate := Predicate{Origin: origin(n)}
	if n.Member("conditions") == nil && n.Member("path") != nil {
		l.Errorf(n, `a condition cannot stand here by itself; wrap it as {"conditions": [{"path": …}]}`)
		return predicate
	}
	fields := l.fields(n, &predicateShape)
	read(fields, "conditions", &predicate.Conditions, listOf(l, l.condition))
	read(fields, "on_deny", &predicate.OnDeny, l.Text)
	return predicate
}

func (l *loader) condition(n *jsonc.Node) Condition {
	condition := Condition{Origin: origin(n)}
	fields := l.Fields(n, &conditionShape)
	read(fields, "path", &condition.Path, l.path)
	read(fields, "op", &condition.Op, func(n *jsonc.Node) Op { return operators.Read(&l.Checker, n) })
	if value := fields.Get("value"); value != nil && condition.Op != "" {
		condition.Value = l.operand(condition.Op, value)
		l.checkRootFits(condition, value)
	}
	read(fields, "extract", &condition.Extract, func(n *jsonc.Node) Extract { return l.conditionExtract(condition.Op, n) })
	switch value, from := fields.Get("value"), fields.Get("value_from"); {
	case value == nil && from == nil && n.Kind == jsonc.Object:
		l.Errorf(n, `a condition needs "value"; add "value": … (true or false for "exists")`)
	case value != nil && from != nil:
		l.Problems.Errorf(from.KeyPosition(), `a condition takes "value" or "value_from", not both; remove one`)
	case from != nil:
		condition.ValueFrom = l.valueFrom(condition, from)
	}
	if condition.Extract == ExtractLength {
		l.checkLength(condition, fields.Get("value"))
	}
	if condition.Path.Root == HistoryRoot && condition.Op != "" && condition.Op != Exists && (condition.Op != Eq || condition.Value != true) {
		l.Warnf(n, `%s is true or missing, so test it with "exists"; its values are for "seen_in"`, source.Quote(condition.Path.String()))
	}
	if condition.Op == Contains && condition.Path.Root == claimsRoot {
		l.Warnf(fields.Get("op"), `if the claim is one string, "contains" matches any part of it, as "support" does "no-support"; use "includes" for a group, role or scope`)
	}
	return condition
}

// comparisons are the operators that take "value_from". The value of any other is a
// pattern or a setting, which must be checked when the policy loads.
var comparisons = []Op{Eq, Neq, In, NotIn, Lt, Lte, Gt, Gte, Includes, Under, NotUnder}

func (l *loader) valueFrom(c Condition, n *jsonc.Node) *Path {
	path := l.scalarPath(n)
	switch {
	case c.Op != "" && !slices.Contains(comparisons, c.Op):
		l.Errorf(n, `%q needs a "value"; "value_from" goes with %s`, c.Op, source.Choices(comparisons))
	case path.Root == HistoryRoot:
		l.Errorf(n, `"value_from" cannot read history; test a value against it with "seen_in"`)
	case path.Root == ResultRoot:
		l.Errorf(n, `"value_from" cannot read the result; put the result's path in "path"`)
	case len(c.Path.Steps) == 0 && slices.Contains(objectRoots, c.Path.Root):
		l.Problems.Errorf(c.Path.Position, `%q is an object; name a key of it, as in "%[1]s.name"`, c.Path.Root)
	}
	return &path
}

// checkLength refuses a condition on a length that could never be told, or never be met.
func (l *loader) checkLength(c Condition, value *jsonc.Node) {
	if c.Path.Root != "" && len(c.Path.Steps) == 0 {
		l.Problems.Errorf(c.Path.Position, "%q is not a list, so it has no length", c.Path.Root)
	}
	switch {
	case value == nil:
	case c.Op == Eq || c.Op == Neq:
		l.Is(value, jsonc.Number)
	case c.Op == In || c.Op == NotIn:
		for _, element := range value.Children {
			l.Is(element, jsonc.Number)
		}
	}
}

// operand reads the value of a condition as its operator needs it.
func (l *loader) operand(op Op, n *jsonc.Node) any {
	switch op {
	case In, NotIn:
		for _, element := range l.List(n) {
			if !isScalar(element) {
				l.Errorf(element, `%q lists strings, numbers, true, false or null; compare with %s by "eq" or "neq"`, op, element.Kind)
			}
		}
	case Includes:
		if !isScalar(n) || n.Kind == jsonc.Null {
			l.Errorf(n, `%q takes one string, number, true or false`, op)
		}
	case Lt, Lte, Gt, Gte:
		l.Is(n, jsonc.Number)
	case Exists, HasSecret:
		l.Is(n, jsonc.Bool)
	case SeenIn, NotSeenIn:
		return l.seenNames(n)
	case Regex, NotRegex:
		l.checkRegex(n)
	case Under, NotUnder:
		return l.canonicalList(n, "folder", canonicalFolder)
	case HostIn, HostNotIn:
		return l.canonicalList(n, "host", canonicalHost)
	}
	return n.Value()
}

func isScalar(n *jsonc.Node) bool { return n.Kind != jsonc.Array && n.Kind != jsonc.Object }

// canonicalList reads one string or a list of them. An error of canonical
// completes a sentence that starts with the string.
func (l *loader) canonicalList(n *jsonc.Node, noun string, canonical func(string) (string, error)) []any {
	list := []any{}
	for _, element := range jsonc.OneOrList(n) {
		if l.NonEmpty(element) == "" {
			continue
		}
		text, err := canonical(element.Text)
		if err != nil {
			l.Errorf(element, "%s %s %v", noun, source.Quote(element.Text), err)
		}
		list = append(list, text)
	}
	return list
}

func (l *loader) checkRegex(n *jsonc.Node) {
	expression := l.Text(n)
	_, err := syntax.Parse(expression, syntax.Perl)
	if problem, ok := errors.AsType[*syntax.Error](err); ok {
		l.Errorf(n, "the regex does not compile: %s: %s%s", problem.Code, source.Quote(problem.Expr), regexAdvice(problem))
	} else if strings.Contains(expression, "\b") {
		l.Warnf(n, `in JSON, \b is a backspace; for a word boundary write \\b`)
	}
}

func regexAdvice(problem *syntax.Error) string {
	starts := func(prefix string) bool { return strings.HasPrefix(problem.Expr, prefix) }
	switch {
	case slices.ContainsFunc([]string{"(?=", "(?!", "(?<=", "(?<!"}, starts):
		return `; RE2 has no lookaround, so put what must match in "require" and what must not in "deny_if"`
	case problem.Code == syntax.ErrInvalidEscape && strings.ContainsAny(problem.Expr, "123456789"):
		return "; RE2 has no backreferences"
	case problem.Code == syntax.ErrMissingRepeatArgument && starts("*"):
		return `; any run of characters is ".*"`
	default:
		return ""
	}
}

// checkRootFits refuses a condition that no call could ever let Regent tell: a
// path with no steps has a known type.
func (l *loader) checkRootFits(c Condition, value *jsonc.Node) {
	if c.Path.Root == "" || len(c.Path.Steps) > 0 || c.Op == Exists || c.Op == HasSecret {
		return
	}
	equality := c.Op == Eq || c.Op == Neq
	switch {
	case slices.Contains(objectRoots, c.Path.Root):
		if !equality || value.Kind != jsonc.Object {
			l.Problems.Errorf(c.Path.Position, `%q is an object; name a key of it, as in "%[1]s.name"`, c.Path.Root)
		}
	case slices.Contains([]Op{Lt, Lte, Gt, Gte}, c.Op):
		l.Problems.Errorf(c.Path.Position, "%q is a string, and %q compares numbers", c.Path.Root, c.Op)
	case (equality || c.Op == Contains) && !isScalar(value):
		l.Errorf(value, `%q is a string, so it cannot be compared with %s; "in" and "not_in" take a list of names`, c.Path.Root, value.Kind)
	}
}
