package policy

import (
	"math/big"
	"strings"
	"time"

	"github.com/regent/regent/internal/source"
	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/jsonc"
)

var limitShape = jsonc.Shape{
	Noun: "a limit",
	Fields: []string{
		"counter", "window", "max", "scope", "sliding", "per",
		"increment", "increment_from", "counts", "on_exceed", "on_deny", "approvers", "id", "description",
	},
	Required: map[string]string{"counter": `"NAME"`, "window": `"minute"`, "max": "10"},
	Mistakes: map[string]string{
		"name": "counter", "period": "window", "interval": "window", "limit": "max", "maximum": "max",
		"cost": "increment", "action": "on_exceed", "reason": "on_deny", "message": "on_deny", "comment": "description",
	},
}

var rateLimitShape = jsonc.Shape{
	Noun:     `"rate_limit"`,
	Fields:   []string{"max", "window"},
	Required: map[string]string{"max": "10", "window": "60"},
	Mistakes: map[string]string{"limit": "max", "maximum": "max", "period": "window", "interval": "window", "per": "window"},
	Misplaced: advise(`"rate_limit" takes only "max" and "window"; for more, write the limit under "limits"`,
		"counter", "scope", "sliding", "increment", "increment_from", "on_exceed", "on_deny", "approvers", "id"),
}

var scopes = jsonc.Keywords[Scope]{
	Noun:     "scope",
	Words:    []Scope{ScopeGrant, ScopeSession, ScopeServer, ScopePolicy, ScopeGlobal},
	Mistakes: map[string]Scope{"user": ScopeGrant, "agent": ScopeGrant, "caller": ScopeGrant, "client": ScopeGrant, "all": ScopeGlobal},
}

var excessActions = jsonc.Keywords[Action]{
	Noun:     "action",
	Words:    []Action{Deny, RequireApproval},
	Mistakes: map[string]Action{"rate_limited": Deny, "block": Deny, "ask": RequireApproval, "approve": RequireApproval, "approval_required": RequireApproval},
}

func (l *loader) limit(n *jsonc.Node) Limit {
	limit := Limit{Origin: origin(n), Scope: ScopeGrant, Increment: amount.One}
	fields := l.fields(n, &limitShape)
	l.limitFields(&limit, fields)
	if increment := fields.Get("increment"); increment != nil && limit.IncrementFrom != nil {
		l.Problems.Errorf(increment.KeyPosition(), `a limit takes "increment" or "increment_from", not both; remove one`)
	}
	return limit
}

func (l *loader) limitFields(limit *Limit, fields jsonc.Fields) {
	numeral := func(name, want string, use func(n *jsonc.Node, text string)) {
		fields.Each(name, func(n *jsonc.Node) {
			if text, ok := l.numeral(n, want); ok {
				use(n, text)
			}
		})
	}
	numeral("window", `"minute", "15m" or a number of seconds`, func(n *jsonc.Node, text string) { limit.Window = l.window(n, text) })
	numeral("max", "a number", func(n *jsonc.Node, text string) { limit.Max = l.maximum(n, text) })
	numeral("increment", "a number", func(n *jsonc.Node, text string) { limit.Increment = l.amount(n, `"increment"`, text) })
	read(fields, "counter", &limit.Counter, l.NonEmpty)
	read(fields, "scope", &limit.Scope, func(n *jsonc.Node) Scope { return scopes.Read(&l.Checker, n) })
	read(fields, "sliding", &limit.Sliding, l.Bool)
	read(fields, "per", &limit.Per, listOf(l, l.scalarPath))
	read(fields, "increment_from", &limit.IncrementFrom, l.amountPath)
	read(fields, "counts", &limit.Counts, func(n *jsonc.Node) Counts { return countsKinds.Read(&l.Checker, n) })
	read(fields, "on_exceed", &limit.Asks, func(n *jsonc.Node) bool { return excessActions.Read(&l.Checker, n) == RequireApproval })
	read(fields, "on_deny", &limit.OnDeny, l.Text)
}

// rateLimit reads the short spelling of a limit.
func (l *loader) rateLimit(n *jsonc.Node) Limit {
	limit := Limit{Origin: origin(n), Scope: ScopeSession, Increment: amount.One}
	limit.Counter = limit.Pointer
	count, window, divided := strings.Cut(n.Text, "/")
	switch {
	case n.Kind == jsonc.Object:
		l.limitFields(&limit, l.Fields(n, &rateLimitShape))
	case n.Kind != jsonc.String:
		l.Mismatch(n, `a rate such as "10/minute" or {"max": 10, "window": 60}`, "")
	case !divided:
		l.Errorf(n, `the rate %s needs a count, a slash and a window, as in "10/minute"`, source.Quote(n.Text))
	default:
		limit.Max = l.maximum(n, strings.TrimSpace(count))
		limit.Window = l.window(n, strings.TrimSpace(window))
	}
	return limit
}

// numeral returns the text of a number, which may stand in quotes.
func (l *loader) numeral(n *jsonc.Node, want string) (string, bool) {
	if n.Kind != jsonc.Number && n.Kind != jsonc.String {
		l.Mismatch(n, want, "")
		return "", false
	}
	return strings.TrimSpace(n.Text), true
}

func (l *loader) amount(n *jsonc.Node, name, text string) amount.Amount {
	value, err := amount.Parse(text)
	switch {
	case !amount.WellFormed(text):
		l.Errorf(n, "%s must be a number such as 1000 or 0.5, not %s", name, source.Quote(text))
	case err != nil && strings.HasPrefix(text, "-"):
		l.Errorf(n, "%s must not be negative", name)
	case err != nil:
		l.Errorf(n, "%v", err)
	case value > amount.Max:
		l.Errorf(n, "%s must be at most %s", name, amount.Max)
	default:
		return value
	}
	return 0
}

func (l *loader) maximum(n *jsonc.Node, text string) amount.Amount {
	value := l.amount(n, `"max"`, text)
	// Rounding up would allow more than the policy says.
	if value > 0 && strings.ContainsAny(text, ".eE") && exactly(text).Cmp(big.NewRat(int64(value), int64(amount.One))) != 0 {
		l.Errorf(n, `"max" must have at most six decimal places`)
	}
	return value
}

// exactly returns the value of a JSON number that has passed [amount.CheckSize].
func exactly(number string) *big.Rat {
	value, _ := new(big.Rat).SetString(number)
	return value
}

func (l *loader) window(n *jsonc.Node, text string) time.Duration {
	window, err := ParseWindow(text)
	if err != nil {
		l.Errorf(n, "window %s %v", source.Quote(text), err)
	} else if strings.TrimLeft(text, "0123456789. ") == "M" {
		l.Warnf(n, `window %s is in minutes, not months; write "m" for minutes or "30d" for a month`, source.Quote(text))
	}
	return window
}

// scalarPath reads a path that must lead to one string or number.
func (l *loader) scalarPath(n *jsonc.Node) Path {
	path := l.path(n)
	switch {
	case len(path.throughLastEvery()) > 0:
		l.Errorf(n, "%s must lead to one value, so it cannot hold [*]", n.Name())
	case len(path.Steps) == 0 && (path.Root == argsRoot || path.Root == claimsRoot):
		l.Errorf(n, `%s must lead to one value, and %q is an object; name a key of it, as in "%[2]s.name"`, n.Name(), path.Root)
	}
	return path
}

func (l *loader) amountPath(n *jsonc.Node) *Path {
	path := l.scalarPath(n)
	if path.Root != "" && path.Root != argsRoot && path.Root != claimsRoot {
		l.Errorf(n, "%s must lead to a number, and %q is a string", n.Name(), path.Root)
	}
	return &path
}
