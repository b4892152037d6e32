package evaluator

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/policy"
)

const maxCounterBytes = 1024

var scopes = []policy.Scope{policy.ScopeGrant, policy.ScopeSession, policy.ScopeServer, policy.ScopePolicy, policy.ScopeGlobal}

// readField sets a field of a custom limit, or says what its value must be.
func (l *Limit) readField(name string, value ast.Value) error {
	text, isText := value.(ast.String)
	var want string
	var ok bool
	switch name {
	case "counter":
		l.Counter = string(text)
		want, ok = "a string of 1 to 1,024 bytes", text != "" && len(text) <= maxCounterBytes
	case "window":
		l.Window, _ = policy.ParseWindow(scalarText(value))
		want, ok = `"minute", "hour", "day", a duration such as "15m", or a number of seconds`, l.Window > 0
	case "max":
		want, ok = "a number from 0 to 9,000,000,000", readAmount(&l.Max, value) && l.Max <= amount.Max
	case "increment":
		want, ok = "a number that is not negative", readAmount(&l.Increment, value)
	case "scope":
		l.Scope = policy.Scope(strings.ToLower(string(text)))
		want, ok = `"grant", "session", "server", "policy" or "global"`, slices.Contains(scopes, l.Scope)
	case "sliding":
		l.Sliding = value == ast.Boolean(true)
		want, ok = "true or false", l.Sliding || value == ast.Boolean(false)
	case "on_exceed":
		action := policy.Action(strings.ToLower(string(text)))
		l.Asks = action == policy.RequireApproval
		want, ok = `"deny" or "require_approval"`, l.Asks || action == policy.Deny
	case "on_deny":
		l.OnDeny, want, ok = string(text), "a string", isText
	case "per", "increment_from":
		return fmt.Errorf(`a custom limit has no %q; work the value into "counter" or "increment" in Rego`, name)
	default:
		return errors.New("a limit has only the fields counter, window, max, scope, sliding, increment, on_exceed and on_deny")
	}
	if !ok {
		return fmt.Errorf("a limit's %q must be %s", name, want)
	}
	return nil
}

func readAmount(into *amount.Amount, value ast.Value) bool {
	number, _ := value.(ast.Number)
	var err error
	*into, err = amount.Parse(string(number))
	return err == nil
}

// ReadCustomLimit reads an element of the custom set "limits". Its errors quote
// no value, as one may come from an argument.
func ReadCustomLimit(value ast.Value) (Limit, error) {
	object, isObject := value.(ast.Object)
	if !isObject {
		return Limit{}, errors.New(`a limit must be an object, such as {"counter": "calls", "window": "day", "max": 100}`)
	}
	limit := Limit{Scope: policy.ScopeGrant, Increment: amount.One}
	for _, key := range object.Keys() {
		if err := limit.readField(scalarText(key.Value), object.Get(key).Value); err != nil {
			return Limit{}, err
		}
	}
	if limit.Counter == "" || limit.Window == 0 || member[ast.Value](value, "max") == nil {
		return Limit{}, errors.New(`a limit needs "counter", "window" and "max"`)
	}
	return limit, nil
}
