package config_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/regent/regent/internal/config"
	"github.com/regent/regent/pdp"
)

func TestExampleKeepsOthersOutOfBilling(t *testing.T) {
	bindings := must(config.Load("../../examples/config/regent.yaml")).Bindings
	for _, test := range []struct {
		grant, server, claims string
		admitted              bool
	}{
		{"ann", "billing", `{"groups": ["support"]}`, true},
		{"bob", "billing", `{"groups": ["marketing"]}`, false},
		{"bob", "billing", `{}`, false},
		{"bob", "docs", `{}`, true},
		{"ci-bot", "billing", ``, true},
		{"nightly", "billing", ``, false},
	} {
		err := bindings.Admit(pdp.Caller{Grant: test.grant, Server: test.server, Claims: json.RawMessage(test.claims)})
		if test.admitted != (err == nil) || err != nil && !strings.Contains(err.Error(), `claim "groups"`) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func loadWithPolicy(t *testing.T, yaml string) (*config.Config, error) {
	t.Chdir(t.TempDir())
	write(t, "p.json", `{"version": "1", "default": "allow"}`)
	return config.Load(write(t, "regent.yaml", "version: 1\n"+yaml))
}

func TestRequiredClaimsAreNotWaivedByChance(t *testing.T) {
	bindings := must(loadWithPolicy(t, `
jwt: {issuer: "https://id.example.com", audience: mcp}
grants: {everywhere: , trial: }
servers: {s: {require_claims: {groups: [a, b], scope: mcp}}}
bindings:
  - {policies: p.json}
  - {grant: everywhere, policies: p.json}
  - {grant: trial, server: s, policies: p.json, shadow: p.json}
  - {grant: user, server: s, policies: p.json}`)).Bindings
	for _, grant := range []string{"everywhere", "trial", "user"} {
		for claims, admitted := range map[string]bool{``: false, `{"groups": "b"}`: false, `{"groups": "b", "scope": "openid mcp"}`: true} {
			if err := bindings.Admit(pdp.Caller{Grant: grant, Server: "s", Claims: json.RawMessage(claims)}); admitted != (err == nil) {
				t.Errorf("%s with the claims %s: got %v", grant, claims, err)
			}
		}
	}
}

func TestReviewOfClaims(t *testing.T) {
	const team = "{claims: {groups: a}, policies: p.json}"
	const both = "bindings: [{policies: p.json}, " + team + "]\n"
	for yaml, want := range map[string]string{
		both:                       `list the server in "servers"`,
		both + "servers: {s: }":    `regent.yaml:2:32: warning: a caller without these claims gets in by another binding`,
		"bindings: [" + team + "]": "",

		both + "servers: {s: {require_claims: {}}}":               "",
		both + "servers: {s: {require_claims: {groups: a}}, t: }": `give the server "t" "require_claims"`,
		both + "servers: {s: {require_claims: [groups]}}":         `as in {groups: [support, finance]}`,
		both + "servers: {s: {require_claims: {groups: []}}}":     `"groups" must not be empty`,
		both + "servers: {s: {require_claims: {groups: }}}":       `"groups" has no value`,
	} {
		c, err := loadWithPolicy(t, yaml)
		got := fmt.Sprint(err)
		if err == nil {
			got = c.Warnings.Error()
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s\n got %s\nwant %s", yaml, got, want)
		}
	}
}
