package console

import (
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/regent/regent/pdp"
	"github.com/regent/regent/pdp/decisionlog"
	"github.com/regent/regent/pdp/engine"
)

// maxCallBytes leaves room to quote a call of the default limit.
const maxCallBytes = 4 * pdp.DefaultMaxRequestBytes

type policy struct {
	Name     string `json:"name"`
	Revision string `json:"revision"`
	Source   string `json:"source"`
	Rego     string `json:"rego"`
	// Custom has the Rego and the data that the policy names, and those of its bundles.
	Custom   []decisionlog.File `json:"custom,omitempty"`
	Warnings []string           `json:"warnings,omitempty"`
	Bindings []binding          `json:"bindings"`
}

// binding is a set of callers that a policy applies to.
type binding struct {
	Server string            `json:"server,omitempty"`
	Grant  string            `json:"grant,omitempty"`
	Claims map[string]string `json:"claims,omitempty"`
	Shadow bool              `json:"shadow,omitempty"`
}

func newPolicy(p *engine.Policy) *policy {
	shown := &policy{Name: p.Name(), Revision: p.Revision(), Source: p.Source(), Rego: p.Rego(), Custom: p.CustomFiles()}
	for _, warning := range p.Warnings() {
		shown.Warnings = append(shown.Warnings, warning.Position.String()+": "+warning.Message)
	}
	return shown
}

// Reload is how the latest reloads of the policies went.
type Reload struct {
	Loaded time.Time `json:"loaded"`
	// Problems say why the files have not loaded since Failed. There are none if they have.
	Problems []string  `json:"problems,omitempty"`
	Failed   time.Time `json:"failed,omitzero"`
}

func (c *Console) showReload(*http.Request, string) (any, error) {
	return c.options.Rules.Reload(), nil
}

func (c *Console) listPolicies(*http.Request, string) (any, error) {
	policies, seen := []*policy{}, map[*engine.Policy]*policy{}
	for _, b := range c.options.Rules.Policies() {
		for i, p := range slices.Concat(b.Policies, b.Shadow) {
			if seen[p] == nil {
				seen[p] = newPolicy(p)
				policies = append(policies, seen[p])
			}
			seen[p].Bindings = append(seen[p].Bindings, binding{b.Server, b.Grant, b.Claims, i >= len(b.Policies)})
		}
	}
	return policies, nil
}

func (c *Console) explain(r *http.Request, _ string) (any, error) {
	// The engine reads the arguments and claims as typed, mistakes and all.
	var form struct {
		Tool      string `json:"tool"`
		Method    string `json:"method"`
		Arguments string `json:"arguments"`
		Grant     string `json:"grant"`
		Server    string `json:"server"`
		Session   string `json:"session"`
		Claims    string `json:"claims"`
	}
	if err := readBody(r, maxCallBytes, &form); err != nil {
		return nil, err
	}
	return c.options.Rules.Explain(r.Context(), pdp.Call{
		Caller: pdp.Caller{Server: form.Server, Grant: form.Grant, Session: form.Session, Claims: json.RawMessage(form.Claims)},
		Tool:   form.Tool, Method: form.Method, Arguments: json.RawMessage(form.Arguments), DryRun: true,
	})
}
