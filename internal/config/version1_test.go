package config_test

import (
	"maps"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/regent/regent/internal/callers/issuer"
	"github.com/regent/regent/internal/config"
)

// The files in testdata/version1 never change. A new format gets new ones.
func TestReadsVersion1(t *testing.T) {
	got := *must(config.Load("testdata/version1/regent.yaml"))
	bindings := got.Bindings
	got.Bindings, got.Files, got.Revision, got.Warnings = nil, nil, "", nil
	want := config.Config{
		SessionHeader: "x-conversation",
		JWT: &config.JWT{
			Location:  issuer.Location{Issuer: "https://id.example.com", KeysURL: "https://id.example.com/keys"},
			Audiences: []string{"mcp", "tools"}, GrantClaim: "client_id", Forward: true,
		},
		Grants: []config.Grant{
			{Name: "ci-bot", TokenDigest: config.Digest("foo")},
			{Name: "nightly", Peer: "spiffe://cluster.local/ns/agents/sa/nightly"},
			{Name: "retired", Revoked: true},
			{Name: "routed"},
		},
		Admins: config.Admins{{Name: "ann", TokenDigest: config.Digest("bar")}, {Name: "bob", Revoked: true}},
		Servers: []config.Server{
			{Name: "billing", Match: &config.Match{Host: "mcp.example.com", Path: "/billing"}, ToolPrefix: "billing__"},
			{Name: "terminal"},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	admins, warnings, err := config.LoadAdmins("testdata/version1/admins.yaml")
	if err != nil || len(warnings) > 0 {
		t.Fatal(warnings, err)
	}
	if diff := cmp.Diff(want.Admins, admins); diff != "" {
		t.Error(diff)
	}
	if len(bindings) != 2 {
		t.Fatalf("the bindings are %v", bindings)
	}
	if b := bindings[1]; b.Server != "billing" || b.Grant != "ci-bot" || !maps.Equal(b.Claims, map[string]string{"realm.roles": "support"}) ||
		len(b.Policies) != 1 || b.Policies[0] != bindings[0].Policies[0] || len(b.Shadow) != 1 {
		t.Errorf("the second binding is %+v", b)
	}
}
