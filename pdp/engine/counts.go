package engine

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/regent/regent/pdp/admin"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/internal/amount"
	"github.com/regent/regent/pdp/internal/policy"
)

// Limit is a rule that spends from a count.
type Limit struct {
	Policy string      `json:"policy"`
	Rule   string      `json:"rule"`
	Max    json.Number `json:"max,string"`
	// Per has the paths whose values split the count.
	Per []string `json:"per,omitempty"`

	// certain is set if its policy applies to every caller who has the count.
	certain bool
	size    amount.Amount
	paths   []policy.Path
}

// BindingsOf returns policies in the form of bindings. Nil has none.
func BindingsOf(policies Policies) Bindings {
	if lone, isLone := policies.(*Policy); isLone {
		return Bindings{{Policies: []*Policy{lone}}}
	}
	bindings, _ := policies.(Bindings)
	return bindings
}

// Limits returns the rules that may spend from a count. A grant, unless empty, selects those
// that it may be held to, and the count does not apply if it is only for others. A shared
// count that has no known rule, such as that of custom Rego, applies to everyone.
func (bindings Bindings) Limits(count admin.Usage, grant string) (limits []Limit, applies bool) {
	if grant != "" && count.Grant != "" && count.Grant != grant {
		return nil, false
	}
	if limits = bindings.limits(count); grant == "" || count.Grant != "" || len(limits) == 0 {
		return limits, true
	}
	count.Grant = grant
	limits = bindings.limits(count)
	return limits, len(limits) > 0
}

// maxInForce returns the lowest max that a count's callers are held to. A count does not
// say which claims they had, but if a limit still has the max of its latest call, that tells.
func maxInForce(latest json.Number, limits []Limit) json.Number {
	if slices.ContainsFunc(limits, func(l Limit) bool { return l.Max == latest }) {
		limits = slices.DeleteFunc(slices.Clone(limits), func(l Limit) bool { return !l.certain && l.Max != latest })
	}
	if len(limits) == 0 {
		return latest
	}
	return slices.MinFunc(limits, func(a, b Limit) int { return cmp.Compare(a.size, b.size) }).Max
}

func (bindings Bindings) limits(count admin.Usage) (limits []Limit) {
	excludes := func(bound, its string) bool { return bound != "" && its != "" && bound != its }
	for _, b := range bindings {
		if excludes(b.Server, count.Server) || excludes(b.Grant, count.Grant) {
			continue
		}
		policies := b.Policies
		if count.Shadow {
			policies = b.Shadow
		}
		for _, p := range policies {
			for _, l := range p.limitsOf(count) {
				at := slices.IndexFunc(limits, func(known Limit) bool { return known.Policy == l.Policy && known.Rule == l.Rule })
				if at < 0 {
					at, limits = len(limits), append(limits, l)
				}
				if len(b.Claims) == 0 && (b.Server == "" || count.Server != "") && (b.Grant == "" || count.Grant != "") {
					limits[at].certain = true
				}
			}
		}
	}
	return limits
}

func (p *Policy) limitsOf(count admin.Usage) (limits []Limit) {
	if count.Policy != "" && count.Policy != p.absolutePath {
		return nil
	}
	for _, entry := range slices.Concat(p.document.Entries(), p.document.Methods) {
		for _, l := range entry.Limits {
			if l.Counter != count.Counter || l.Window != count.Window || l.Sliding != count.Sliding || string(l.Scope) != count.Scope || (len(l.Per) > 0) != (count.Per != "") {
				continue
			}
			found := Limit{Policy: p.name, Rule: l.Pointer, Max: json.Number(l.Max.String()), size: l.Max, paths: l.Per}
			for _, path := range l.Per {
				found.Per = append(found.Per, path.String())
			}
			limits = append(limits, found)
		}
	}
	return limits
}

// Values returns what a record has at each path of Per, or nil if it lacks any.
func (l Limit) Values(r *decisionlog.Record) (values []string) {
	for _, path := range l.paths {
		var value any = map[string]string{"tool": r.Tool, "server": r.Server, "grant": r.Grant, "session": r.Session}[path.Root]
		if logged, isLogged := map[string][]byte{"args": r.Arguments, "claims": r.Claims}[path.Root]; isLogged {
			value = exactJSON(logged)
		}
		for _, step := range path.Steps {
			object, _ := value.(map[string]any)
			array, _ := value.([]any)
			if value = object[step.Key]; step.Kind == policy.IndexStep && step.Index < len(array) {
				value = array[step.Index]
			}
		}
		if value == nil {
			return nil
		}
		values = append(values, scalarText(value))
	}
	return values
}

// TypedValues returns the ways to read what a person types for the values that split a
// count: as one text, and as a JSON scalar or an array of them.
func TypedValues(typed string) (readings [][]string) {
	readings = [][]string{{typed}}
	if !json.Valid([]byte(typed)) {
		return readings
	}
	value := exactJSON([]byte(typed))
	elements, isArray := value.([]any)
	if !isArray {
		elements = []any{value}
	}
	values := make([]string, len(elements))
	for i, element := range elements {
		values[i] = scalarText(element)
	}
	return append(readings, values)
}

// exactJSON keeps numbers' digits. It returns nil for what is not JSON.
func exactJSON(text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

func scalarText(value any) string {
	if number, isNumber := value.(json.Number); isNumber && amount.IsNumber(string(number)) {
		return amount.Canonical(string(number))
	}
	return fmt.Sprint(value)
}

// PerDigest returns the [admin.Usage.Per] of the count for some values. A digest keeps
// them out of the store, and keys short.
func PerDigest(values []string) string {
	digest := sha256.New()
	for _, value := range values {
		fmt.Fprintf(digest, "%d:%s", len(value), value)
	}
	return hex.EncodeToString(digest.Sum(nil)[:16])
}
